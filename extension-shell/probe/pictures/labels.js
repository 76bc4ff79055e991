// Drawing each control's ref beside it, so that none covers another.

/** @import { Label } from "../operations.js" */
import { boxInArea } from "../see/image-maps.js";
import { knownNode } from "../shared/nodes.js";
import { undoAfterCapture } from "./undo.js";

const COLOR = "#d6006e";
const TAG_HEIGHT = 13;
/** The font has a fixed width, so nothing needs measuring. */
const CHARACTER_WIDTH = 7;
const TAG_PADDING = 2;
/** Where the places next to a control are taken, its tag may stand this many rows away, on a line. */
const FURTHEST_ROW = 4;

/** @type {HTMLElement | undefined} */
let labelLayer;

/**
 * @param {DOMRect} a
 * @param {DOMRect} b
 */
function overlap(a, b) {
  return a.left < b.right - 0.5 && b.left < a.right - 0.5 && a.top < b.bottom - 0.5 && b.top < a.bottom - 0.5;
}

/**
 * The first free place for a tag: above its control, below it, inside it, or further off.
 * @param {DOMRect} box
 * @param {number} width
 * @param {DOMRect[]} tags Those placed so far.
 * @param {DOMRect[]} boxes Every control's.
 */
function placeTag(box, width, tags, boxes) {
  const left = Math.max(0, Math.min(box.left, innerWidth - width));
  /** @param {number} top */
  const at = (top) => new DOMRect(left, top, width, TAG_HEIGHT);
  /** @param {number} row */
  const around = (row) => [at(box.top - (row + 1) * (TAG_HEIGHT + 1)), at(box.bottom + 1 + row * (TAG_HEIGHT + 1))];
  const inside = at(Math.max(0, box.top));
  const further = Array.from({ length: FURTHEST_ROW }, (_, row) => around(row + 1)).flat();
  /** @param {DOMRect} place */
  const isFree = (place) => place.top >= 0 && place.bottom <= innerHeight && !tags.some((tag) => overlap(tag, place));
  // On another control, a tag would be read as that one's.
  /** @param {DOMRect} place */
  const isClear = (place) => isFree(place) && !boxes.some((other) => overlap(other, place) && !overlap(other, box));
  return [...around(0), inside, ...further].find(isClear) ?? [inside, ...around(0), ...further].find(isFree) ?? inside;
}

/**
 * @param {ShadowRoot} root
 * @param {DOMRect} area
 * @param {string} style
 */
function draw(root, { x, y, width, height }, style) {
  const drawn = root.appendChild(document.createElement("div"));
  drawn.style.cssText = `position: absolute; left: ${x + scrollX}px; top: ${y + scrollY}px; width: ${width}px;
    height: ${height}px; ${style}`;
  return drawn;
}

/** @param {Label[]} labels */
export function drawLabels(labels) {
  labelLayer?.remove();
  if (labels.length === 0 || !(document.documentElement instanceof HTMLElement)) return;
  const layer = (labelLayer = document.createElement("tabreins-indicator"));
  layer.popover = "manual";
  layer.style.cssText = "all: initial; position: absolute; left: 0; top: 0; pointer-events: none";
  const root = layer.attachShadow({ mode: "closed" });
  const controls = labels.flatMap(({ node, text }) => {
    const element = /** @type {Element | undefined} */ (knownNode(node));
    return element ? { text, box: boxInArea(element) ?? element.getBoundingClientRect() } : [];
  });
  const boxes = controls.map(({ box }) => box);
  /** @type {DOMRect[]} */
  const tags = [];
  /** @param {string} text */
  const widthOf = (text) => text.length * CHARACTER_WIDTH + TAG_PADDING;
  for (const { box, text } of controls) {
    draw(root, box, `outline: 2px solid ${COLOR}; outline-offset: -1px`);
    const shown = widthOf(text) < box.width ? text : text.replace(/\D/g, "");
    const tag = placeTag(box, widthOf(shown), tags, boxes);
    tags.push(tag);
    const [from, to] = [Math.min(tag.bottom, box.bottom), Math.max(tag.top, box.top)];
    if (to > from) draw(root, new DOMRect(tag.left, from, 2, to - from), `background: ${COLOR}`);
    const look = `z-index: 1; font: bold 11px/${TAG_HEIGHT}px monospace; text-align: center; white-space: nowrap`;
    draw(root, tag, `${look}; color: #fff; background: ${COLOR}; outline: 1px solid #fff`).textContent = shown;
  }
  document.documentElement.append(layer);
  layer.showPopover();
  undoAfterCapture.push(() => layer.remove());
}
