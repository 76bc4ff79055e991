// Scrolling through a list for `read`, and measuring where its rows are.

/** @import { ListStop, Operations } from "../operations.js" */
import { scrollersAround } from "../act/scroll.js";
import { beginAction, listUnfinished, settled } from "../act/settle.js";
import { tellOfScrolling } from "../dom-driver/unpainted.js";
import { restorePage, revealForPicture } from "../pictures/prepare.js";
import { undoAfterCapture } from "../pictures/undo.js";
import { NodeGone, elementOf, idOf, knownNode } from "../shared/nodes.js";
import { overrideStyle } from "../shared/style-override.js";
import { nextFrame } from "../shared/timing.js";
import { elementAt, outwards, pageScroller } from "../shared/tree.js";

/** If the worker falls silent for this long it has died, and the person gets their page back. */
const SILENCE_MS = 20_000;
/** A pane that spills by less only has a border or a rounding error. */
const LEAST_RANGE_PX = 4;
const MOST_DRAWING_FRAMES = 8;
const ROW_CHANGES = { subtree: true, childList: true, characterData: true, attributeFilter: ["aria-rowindex", "aria-colindex", "href", "style"] };

/** @type {{ down?: Element, across?: Element, changes: number, wasRedrawn: boolean, timer: number } | undefined} */
let list;

/** @type {(scroller: Element, vertical: boolean) => number} */
const rangeOf = (scroller, vertical) =>
  vertical ? scroller.scrollHeight - scroller.clientHeight : scroller.scrollWidth - scroller.clientWidth;

/**
 * A list with a scroll bar of its own making hides the browser's. Unlike a collapsed box, it is mostly blank room.
 * @param {Element} element
 * @param {Element} item
 */
function hidesItsScrollBar(element, item) {
  if (getComputedStyle(element).overflowY !== "hidden" || !item.parentElement) return false;
  const drawn = [...item.parentElement.children].filter((it) => it.textContent?.trim());
  return element.scrollHeight > element.clientHeight + 2 * drawn.length * item.getBoundingClientRect().height;
}

/**
 * @param {Element} part
 * @param {boolean} vertical
 */
function scrollerOf(part, vertical) {
  const canvas = Element.prototype.closest.call(part, "canvas");
  const box = canvas?.getBoundingClientRect();
  // A grid on a canvas is scrolled through a layer that lies over it.
  const start = (box && elementAt({ x: box.x + box.width / 2, y: box.y + box.height / 2 })) ?? canvas ?? part;
  const open = scrollersAround(start, vertical).find((it) => it !== part && rangeOf(it, vertical) > LEAST_RANGE_PX);
  const around = vertical && !canvas ? [...outwards(part)].slice(1) : [];
  return around.find((it) => it === open || (it !== document.body && hidesItsScrollBar(it, part))) ?? open;
}

/**
 * Where its content starts, which is below 0 for a chat's pane and for a page that reads from the right.
 * @param {Element} scroller
 * @param {boolean} vertical
 */
function originOf(scroller, vertical) {
  const { flexDirection, direction } = getComputedStyle(scroller === pageScroller() ? (document.body ?? scroller) : scroller);
  const isReversed = vertical ? flexDirection === "column-reverse" && scroller !== pageScroller() : direction === "rtl";
  return isReversed ? -rangeOf(scroller, vertical) : 0;
}

function currentList() {
  if (!list || [list.down, list.across].some((it) => it && !it.isConnected)) throw new NodeGone();
  clearTimeout(list.timer);
  list.timer = window.setTimeout(restorePage, SILENCE_MS);
  return list;
}

/** @returns {ListStop} */
function stop() {
  const { down, across, wasRedrawn } = Object.assign(currentList(), { changes: 0 });
  const { requests, timers } = /** @type {{ requests: boolean, timers: boolean }} */ (listUnfinished());
  return {
    pane: {
      x: across ? across.scrollLeft - originOf(across, false) : 0,
      y: down ? down.scrollTop - originOf(down, true) : 0,
      width: Math.min(across?.clientWidth ?? innerWidth, innerWidth),
      height: Math.min(down?.clientHeight ?? innerHeight, innerHeight),
    },
    range: { x: across ? rangeOf(across, false) : 0, y: down ? rangeOf(down, true) : 0 },
    awaitsRequest: requests,
    awaitsTimer: timers,
    wasRedrawn,
  };
}

/**
 * @param {Element | undefined} scroller
 * @param {ScrollToOptions} to
 */
function move(scroller, to) {
  const { scrollLeft, scrollTop } = scroller ?? {};
  scroller?.scrollTo({ ...to, behavior: "instant" });
  if (scroller && document.hidden && (scroller.scrollLeft !== scrollLeft || scroller.scrollTop !== scrollTop)) tellOfScrolling(scroller);
}

/** @type {Operations["beginListScroll"]} */
export const beginListScroll = ({ item, cell }) => {
  restorePage();
  const row = elementOf(item);
  // A pane draws, and its page loads more, only while it is in view.
  const pane = Element.prototype.closest.call(row, "canvas") ?? scrollerOf(row, true);
  if (pane && pane !== pageScroller()) revealForPicture({ node: idOf(pane) });
  const [down, across] = [scrollerOf(row, true), scrollerOf(elementOf(cell), false)];
  if (!down && !across) return null;
  list = { down, across, changes: 0, wasRedrawn: false, timer: 0 };
  const begun = list;
  const observer = new MutationObserver((records) => {
    begun.wasRedrawn = true;
    if (records.some((record) => record.attributeName !== "style")) begun.changes++;
  });
  for (const watched of new Set([row.getRootNode(), document])) observer.observe(watched, ROW_CHANGES);
  const undo = [...new Set([down, across])].flatMap((scroller) => {
    if (!scroller) return [];
    const { scrollLeft: left, scrollTop: top } = scroller;
    // Snapping would skip or repeat a part.
    const unsnapped = overrideStyle(scroller, { scrollSnapType: "none" });
    return [() => move(scroller, { left, top }), () => unsnapped.cancel()];
  });
  undoAfterCapture.unshift(...undo, () => (observer.disconnect(), clearTimeout(begun.timer), (list = undefined)));
  return stop();
};

async function framesOfDrawing() {
  const drawing = currentList();
  // The page hears of a scroll with the next frame, and its observers just after.
  await nextFrame();
  for (let frames = 0, before = -1; drawing.changes !== before && frames < MOST_DRAWING_FRAMES; frames++) {
    before = drawing.changes;
    await nextFrame();
  }
  return stop();
}

/** @type {Operations["scrollList"]} */
export const scrollList = ({ to }) => {
  const { down, across } = currentList();
  beginAction();
  move(down, { top: down && originOf(down, true) + to.y });
  move(across, { left: across && originOf(across, false) + to.x });
  return framesOfDrawing();
};

/** @type {Operations["awaitList"]} */
export const awaitList = async ({ limitMs }) => {
  await settled({ limitMs });
  return framesOfDrawing();
};

/** @type {Operations["measureList"]} */
export const measureList = ({ nodes }) => {
  const { down, across, changes } = currentList();
  const { pane, range } = stop();
  /** @param {Element | undefined} scroller */
  const corner = (scroller) => (scroller && scroller !== pageScroller() ? scroller.getBoundingClientRect() : { x: 0, y: 0 });
  const [left, top] = [corner(across).x, corner(down).y];
  const boxes = nodes.map((node) => {
    const element = knownNode(node);
    if (!(element instanceof Element)) return { x: 0, y: 0, width: 0, height: 0 };
    const style = getComputedStyle(element);
    const { x, y, width, height } = (style.display === "contents" ? (element.firstElementChild ?? element) : element).getBoundingClientRect();
    // A frozen column is where it would be with the list scrolled to its side.
    const scrolled = style.position !== "sticky" ? pane.x : style.left !== "auto" ? 0 : style.right !== "auto" ? range.x : pane.x;
    return { x: x - left + scrolled, y: y - top + pane.y, width, height };
  });
  return { boxes, redrawn: changes > 0 };
};
