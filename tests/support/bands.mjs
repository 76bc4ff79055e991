// A long picture is judged by the bands of colour down its middle.
import { PNG } from "pngjs";
import { COLOURS } from "./pictures.mjs";

/** `[colour, height]` for each run of a known colour in a PNG, from the top. */
export function bandsIn(bytes) {
  const { width, height, data } = PNG.sync.read(bytes);
  const bands = [];
  let before;
  for (let y = 0; y < height; y++) {
    const at = (y * width + Math.floor(width / 2)) * 4;
    const colour = Object.keys(COLOURS).find((name) => COLOURS[name].every((value, channel) => data[at + channel] === value));
    if (colour && colour === before) bands.at(-1)[1]++;
    else if (colour) bands.push([colour, 1]);
    before = colour;
  }
  return bands;
}
