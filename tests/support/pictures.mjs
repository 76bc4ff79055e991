// Screenshots are judged by where plain squares of colour appear in them.
import assert from "node:assert/strict";
import jpeg from "jpeg-js";
import { GifReader } from "omggif";
import { PNG } from "pngjs";

export const COLOURS = { red: [255, 0, 0], lime: [0, 255, 0], blue: [0, 0, 255] };
/** What a GIF's overlays are drawn in. */
const OVERLAYS = { accent: [255, 90, 54], plate: [29, 31, 33] };
const JPEG_TOLERANCE = 40;

/** HTML for a square whose id is its colour. */
export function square(colour, left, top, side = 40) {
  const box = `left: ${left}px; top: ${top}px; width: ${side}px; height: ${side}px`;
  return `<div id="${colour}" style="position: absolute; ${box}; background: ${colour}"></div>`;
}

class Picture {
  constructor({ width, height, data }, mimeType) {
    Object.assign(this, { mimeType, width, height, pixels: data });
  }

  /** `{centre, share}` of the pixels of that colour, or nothing if there are none in the region. */
  find(colour, [left, top, right, bottom] = [0, 0, this.width, this.height]) {
    const wanted = COLOURS[colour] ?? OVERLAYS[colour];
    let [count, sumX, sumY] = [0, 0, 0];
    for (let index = 0; index < this.width * this.height; index++) {
      const near = (value, channel) => Math.abs(this.pixels[index * 4 + channel] - value) < JPEG_TOLERANCE;
      const [x, y] = [index % this.width, Math.floor(index / this.width)];
      if (x < left || x >= right || y < top || y >= bottom || !wanted.every(near)) continue;
      count++;
      sumX += x;
      sumY += y;
    }
    const centre = [Math.round(sumX / count), Math.round(sumY / count)];
    return count > 0 ? { centre, share: count / (this.width * this.height) } : undefined;
  }

  /** Which of the colours appear. */
  colours() {
    return Object.keys(COLOURS).filter((colour) => this.find(colour));
  }
}

/** Takes a screenshot, checks it against the contract's size limits, and decodes it. */
export async function pictureOf(agent, args = {}) {
  return pictureIn(await agent.call("screenshot", args));
}

/** The one picture of a result, checked and decoded. */
export function pictureIn({ images, text }) {
  assert.equal(images.length, 1, `expected one image, but got: ${text}`);
  const [{ data, mimeType }] = images;
  const bytes = Buffer.from(data, "base64");
  const picture = new Picture(mimeType === "image/png" ? PNG.sync.read(bytes) : jpeg.decode(bytes), mimeType);
  const { width, height } = picture;
  assert.ok(Math.max(width, height) <= 1568, `${width}x${height} is too long a side`);
  assert.ok(Math.ceil(width / 28) * Math.ceil(height / 28) <= 1568, `${width}x${height} is too many tokens`);
  assert.ok(mimeType === "image/png" || data.length <= 1_398_100, `${data.length} characters is too many`);
  return picture;
}

/** What a GIF shows at each of its frames. */
export function framesOf(bytes) {
  const gif = new GifReader(bytes);
  const { width, height } = gif;
  const shown = new Uint8Array(width * height * 4);
  return Array.from({ length: gif.numFrames() }, (_, index) => {
    gif.decodeAndBlitFrameRGBA(index, shown);
    return new Picture({ width, height, data: shown.slice() }, "image/gif");
  });
}
