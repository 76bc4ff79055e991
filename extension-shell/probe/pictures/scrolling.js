// Scrolling through a page for a whole-page capture, and putting it back afterwards.

/** @import { Operations } from "../operations.js" */
import { SCROLL_GRID, scrollersAround } from "../act/scroll.js";
import { beginAction, settled } from "../act/settle.js";
import { NodeGone, elementOf, idOf } from "../shared/nodes.js";
import { BLANKED, overrideStyle } from "../shared/style-override.js";
import { nextFrame, pause } from "../shared/timing.js";
import { elementAt, elementsThroughShadows, outwards, pageScroller } from "../shared/tree.js";
import { undoAfterCapture } from "./undo.js";

/** If the worker falls silent for this long it has died, and the person gets their page back. */
const SCROLLING_TIMEOUT_MS = 15_000;
/** How long the end of a page is given to grow. */
const GROWTH_MS = 200;
/** Without `page-world/pending-work.js` a page's requests cannot be waited for, so each screen is given this long instead. */
const UNCOUNTED_WAIT_MS = 400;
const UNSTUCK = { top: "auto", bottom: "auto" };

/** @type {{ scroller: Element, left: number, top: number, changes: Animation[], timer: number } | undefined} */
let scrolling;

/** @param {Element} element */
function scrollRangeOf(element) {
  return element.scrollHeight - element.clientHeight;
}

/** @param {Element} scroller The part of the viewport in which it shows its content. */
function paneOf(scroller) {
  const { clientLeft, clientTop, clientWidth, clientHeight } = scroller;
  if (scroller === pageScroller()) return { x: 0, y: 0, width: clientWidth, height: Math.min(clientHeight, innerHeight) };
  const box = scroller.getBoundingClientRect();
  const [left, top] = [box.x + clientLeft, box.y + clientTop];
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  const [right, bottom] = [Math.min(left + clientWidth, innerWidth), Math.min(top + clientHeight, innerHeight)];
  return { x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) };
}

/** @param {Element} element */
function paneFacts(element) {
  const { width, height } = paneOf(element);
  const share = (width * height) / (innerWidth * innerHeight) || 0;
  return { node: idOf(element), range: scrollRangeOf(element), share };
}

/** @param {Element} element */
function mayBePane(element) {
  return element !== pageScroller() && element !== document.documentElement && element.localName !== "textarea";
}

/** @type {Operations["surveyPanes"]} */
export const surveyPanes = ({ known }) => {
  const hits = SCROLL_GRID.map(([across, down]) => elementAt({ x: innerWidth * across, y: innerHeight * down }));
  const underGrid = new Set(hits.flatMap((hit) => (hit ? scrollersAround(hit, true) : [])));
  return {
    known: [...document.querySelectorAll(known.join())].map(paneFacts),
    windowRange: scrollRangeOf(pageScroller()),
    underGrid: [...underGrid].filter(mayBePane).map(paneFacts),
  };
};

/**
 * The large elements that move when `scrollTop` is set.
 * @type {Operations["movablePanes"]}
 */
export const movablePanes = ({ leastShare }) => {
  /** @param {Element} element */
  const moves = (element) => {
    const top = element.scrollTop;
    if (top !== 0) return true;
    element.scrollTo({ top: 1, behavior: "instant" });
    const moved = element.scrollTop !== top;
    element.scrollTo({ top, behavior: "instant" });
    return moved;
  };
  const spilling = [...elementsThroughShadows(document)].filter((it) => scrollRangeOf(it) > 0 && mayBePane(it));
  const shown = spilling.filter((it) => it.checkVisibility({ visibilityProperty: true, opacityProperty: true }));
  return shown.filter((it) => paneFacts(it).share >= leastShare && moves(it)).map(paneFacts);
};

function endScrolling() {
  if (!scrolling) return;
  const { scroller, left, top, changes, timer } = scrolling;
  scrolling = undefined;
  clearTimeout(timer);
  changes.forEach((change) => change.cancel());
  scroller.scrollTo({ left, top, behavior: "instant" });
}

function currentScrolling() {
  if (!scrolling?.scroller.isConnected) throw new NodeGone();
  clearTimeout(scrolling.timer);
  scrolling.timer = window.setTimeout(endScrolling, SCROLLING_TIMEOUT_MS);
  return scrolling;
}

/** @type {Operations["beginScrolling"]} */
export const beginScrolling = ({ node }) => {
  endScrolling();
  const scroller = node === null ? pageScroller() : elementOf(node);
  scrolling = { scroller, left: scroller.scrollLeft, top: scroller.scrollTop, changes: [], timer: 0 };
  // Snapping would skip or repeat a part.
  const unsnapped = overrideStyle(scroller, { scrollSnapType: "none" });
  undoAfterCapture.push(endScrolling, () => unsnapped.cancel());
  currentScrolling();
};

function picturesInViewLoaded() {
  const loading = [...document.images].filter((image) => {
    const { top, bottom } = image.getBoundingClientRect();
    return !image.complete && bottom >= 0 && top <= innerHeight && image.checkVisibility();
  });
  return Promise.allSettled(loading.map((image) => image.decode()));
}

/**
 * Scrolls, and waits for what that makes the page load.
 * @type {Operations["scrollToScreen"]}
 */
export const scrollToScreen = async ({ top, limitMs }) => {
  const { scroller } = currentScrolling();
  const late = pause(limitMs);
  // A chat's pane counts upwards from its end.
  const origin = () => (getComputedStyle(scroller).flexDirection === "column-reverse" ? -scrollRangeOf(scroller) : 0);
  const position = () => scroller.scrollTop - origin();
  const atEnd = () => position() > 0 && position() + 1 >= scrollRangeOf(scroller);
  beginAction();
  scroller.scrollTo({ top: origin() + top, behavior: "instant" });
  // The page hears of a scroll with the next frame, and its observers just after.
  await nextFrame();
  await nextFrame();
  let isUncounted = true;
  const hearCount = () => (isUncounted = false);
  addEventListener("tabreins-pending", hearCount);
  await settled({ limitMs });
  removeEventListener("tabreins-pending", hearCount);
  if (isUncounted) await Promise.race([late, pause(UNCOUNTED_WAIT_MS)]);
  for (const until = performance.now() + GROWTH_MS; atEnd() && performance.now() < until; ) await nextFrame();
  await Promise.race([late, picturesInViewLoaded()]);
  const viewport = { x: 0, y: 0, width: innerWidth, height: innerHeight };
  return { top: position(), range: scrollRangeOf(scroller), pane: paneOf(scroller), viewport };
};

/**
 * Which edge of the pane an element floats over while the content moves under it, if it does.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Element} scroller
 */
function floatingEdge(element, style, scroller) {
  const isOutside = () => scroller !== pageScroller() && ![...outwards(element)].includes(scroller);
  if (style.position !== "fixed" && !(style.position === "absolute" && isOutside())) return null;
  const [box, pane] = [element.getBoundingClientRect(), paneOf(scroller)];
  const overlaps = box.right > pane.x && box.left < pane.x + pane.width && box.bottom > pane.y && box.top < pane.y + pane.height;
  if (!overlaps || Number(style.zIndex) < 0 || [...outwards(scroller)].includes(element)) return null;
  const middle = { x: pane.x + pane.width / 2, y: pane.y + pane.height / 2 };
  const fillsPane = box.width >= pane.width && box.height >= pane.height;
  // A backdrop that the content lies on must stay, or light text would be lost on white.
  if (fillsPane && ![...outwards(elementAt(middle) ?? scroller)].includes(element)) return null;
  return box.top > middle.y ? "bottom" : "top";
}

/**
 * Sticky bars go to their own places, and floating ones to one end.
 * @type {Operations["pinOnce"]}
 */
export const pinOnce = async ({ first, last }) => {
  const { scroller, changes } = currentScrolling();
  changes.splice(0).forEach((change) => change.cancel());
  if (first && last) return;
  // All styles are read before any is changed, or each change would cost a layout.
  const wanted = [...elementsThroughShadows(document)].flatMap((element) => {
    const style = getComputedStyle(element);
    if (style.position === "sticky") return [() => overrideStyle(element, UNSTUCK)];
    const edge = floatingEdge(element, style, scroller);
    return edge && !(edge === "top" ? first : last) ? [() => overrideStyle(element, BLANKED)] : [];
  });
  changes.push(...wanted.map((change) => change()));
  await nextFrame();
};
