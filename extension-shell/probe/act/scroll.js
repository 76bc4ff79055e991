// Finding what really scrolls, and seeing whether it moved.

/** @import { Operations, Point } from "../operations.js" */
import { elementOf, idOf } from "../shared/nodes.js";
import { nextFrame } from "../shared/timing.js";
import { elementAt, outwards, pageScroller } from "../shared/tree.js";

export const SCROLL_GRID = [0.5, 0.2, 0.8].flatMap((down) => [0.5, 0.2, 0.8].map((across) => [across, down]));
/** Under a modal, whose pane may be small or at an edge. */
const FINE_GRID = Array.from({ length: 121 }, (_, at) => [at % 11, Math.floor(at / 11)].map((step) => (((step + 5) % 11) + 0.5) / 11));
/** A wheel that has moved nothing after this many frames never will. */
const FRAMES_TO_START = 6;

/** @type {{ scroller: Element, left: number, top: number }[]} Innermost first. */
export let watchedScrollers = [];
/** @type {{ named?: Element, event?: Event, pageBehind?: ScrollToOptions, watch?: AbortController }} */
let wheel = {};

/**
 * The element and those around it that take it along as they scroll. A positioned box leaves some of them out.
 * @param {Element} start
 */
function* boxesAround(start) {
  let position = "static";
  for (const element of outwards(start)) {
    const style = getComputedStyle(element);
    const holdsAll = () => [style.transform, style.filter, style.perspective].some((it) => it !== "none") || /paint|layout|strict|content/.test(style.contain);
    const isLeftOut = position === "fixed" ? !holdsAll() : position === "absolute" && style.position === "static" && !holdsAll();
    if (isLeftOut) continue;
    position = style.position;
    yield element;
    if (element.matches(":modal, :popover-open")) return;
  }
}

/**
 * Those that have something to scroll, innermost first.
 * @param {Element} element
 * @param {boolean} vertical
 */
export function scrollersAround(element, vertical) {
  /** @param {Element} it */
  const overflow = (it) => getComputedStyle(it)[vertical ? "overflowY" : "overflowX"];
  /** @param {Element} it */
  const spills = (it) => (vertical ? it.scrollHeight - it.clientHeight : it.scrollWidth - it.clientWidth) > 1;
  const rootOverflow = overflow(document.documentElement);
  const pageOverflow = rootOverflow === "visible" && document.body ? overflow(document.body) : rootOverflow;
  const boxes = [...boxesAround(element)].filter((it) => it !== document.documentElement && it !== pageScroller());
  const own = boxes.filter((it) => /auto|scroll/.test(overflow(it)) && (it !== document.body || rootOverflow !== "visible"));
  return [...own, ...(/hidden|clip/.test(pageOverflow) ? [] : [pageScroller()])].filter(spills);
}

/**
 * Those that a wheel over the element would try, one after the other.
 * @param {Element} element
 * @param {boolean} vertical
 */
export function scrollersUnderWheel(element, vertical) {
  const all = scrollersAround(element, vertical);
  const last = all.findIndex((it) => getComputedStyle(it)[vertical ? "overscrollBehaviorY" : "overscrollBehaviorX"] !== "auto");
  return last < 0 ? all : all.slice(0, last + 1);
}

/** @param {Element} scroller The part of the viewport in which it shows its content. */
function windowOf(scroller) {
  if (scroller === pageScroller()) return new DOMRect(0, 0, innerWidth, innerHeight);
  const { x, y } = scroller.getBoundingClientRect();
  return new DOMRect(x + scroller.clientLeft, y + scroller.clientTop, scroller.clientWidth, scroller.clientHeight);
}

/**
 * Whether a point of the element lies outside a pane that it scrolls in.
 * @param {Element} element
 * @param {Point} point
 */
export function isScrolledAway(element, { x, y }) {
  const windows = [true, false].flatMap((vertical) => scrollersAround(element, vertical)).filter((it) => it !== element).map(windowOf);
  return windows.some(({ left, right, top, bottom }) => x < left || x >= right || y < top || y >= bottom);
}

/**
 * Brings a point of the element to the middle of each scroller that has it out of view or within `edge` of a side.
 * Answers whether anything moved.
 * @param {Element} element
 * @param {() => Point} measure
 * @param {number} edge A share of the scroller's length.
 */
export function scrollPointIntoView(element, measure, edge) {
  const before = JSON.stringify(scrolledAround(element));
  for (const vertical of [true, false]) {
    for (const scroller of scrollersAround(element, vertical).filter((it) => it !== element)) {
      const [shown, point] = [windowOf(scroller), measure()];
      const [place, length] = vertical ? [point.y - shown.y, shown.height] : [point.x - shown.x, shown.width];
      if (place >= length * edge && place < length * (1 - edge)) continue;
      scroller.scrollBy({ [vertical ? "top" : "left"]: place - length / 2, behavior: "instant" });
    }
  }
  return before !== JSON.stringify(scrolledAround(element));
}

/** @param {Element} element How far it and all around it have scrolled, in sum. */
export function scrolledAround(element) {
  return [...boxesAround(element)].reduce(({ x, y }, it) => ({ x: x + it.scrollLeft, y: y + it.scrollTop }), { x: 0, y: 0 });
}

/** @param {number[][]} grid */
function sample(grid) {
  return grid.map(([across, down]) => {
    const point = { x: innerWidth * across, y: innerHeight * down };
    return { point, hit: elementAt(point) ?? document.documentElement };
  });
}

/** @param {Element} element */
const isInDialog = (element) => [...outwards(element)].some((it) => it.matches("dialog, [role=dialog], [role=alertdialog]"));
/** @param {Element} element Whether it stays where it is when the page scrolls. */
const staysPut = (element) => getComputedStyle([...boxesAround(element)].at(-1) ?? element).position === "fixed";

/** Whether something that stays put lies over all of the page, as a modal and its backdrop do. */
function isPageCovered() {
  return !!document.querySelector(":modal") || sample(SCROLL_GRID).every(({ hit }) => staysPut(hit));
}

/**
 * What lies under a grid of points, the middle first.
 * @type {Operations["scrollSurvey"]}
 */
export const scrollSurvey = ({ vertical }) => {
  const isCovered = isPageCovered();
  return sample(isCovered ? FINE_GRID : SCROLL_GRID).map(({ point, hit }) => {
    const [[scroller], inFrame] = [scrollersAround(hit, vertical), hit.matches("iframe, frame")];
    const hasOwn = !!scroller && scroller !== pageScroller();
    const inModal = (hasOwn || inFrame) && (isCovered || isInDialog(hit));
    return { point, scroller: scroller && (hasOwn || !inModal) ? idOf(scroller) : null, inModal, inFrame };
  });
};

/**
 * Answers how much of the scroller shows.
 * @type {Operations["watchScroll"]}
 */
export const watchScroll = ({ point, vertical, node }) => {
  const hit = elementAt(point) ?? document.documentElement;
  const reached = scrollersUnderWheel(hit, vertical);
  const own = reached.filter((it) => it !== pageScroller());
  // Some pages are one fixed layer that follows the window's scrolling. Those have no pane, and are no dialog.
  const isModal = (own.length > 0 || isInDialog(hit)) && isPageCovered();
  const scrollers = isModal ? own : reached;
  watchedScrollers = scrollers.map((scroller) => ({ scroller, left: scroller.scrollLeft, top: scroller.scrollTop }));
  wheel.watch?.abort();
  const watch = new AbortController();
  wheel = { watch, named: node === null ? undefined : elementOf(node), pageBehind: isModal ? { left: scrollX, top: scrollY } : undefined };
  addEventListener("wheel", (event) => (wheel.event = event), { capture: true, passive: true, once: true, signal: watch.signal });
  const window = vertical ? innerHeight : innerWidth;
  return Math.min(window, scrollers[0]?.[vertical ? "clientHeight" : "clientWidth"] ?? window);
};

/** @param {boolean} vertical */
function scrollState(vertical) {
  const states = watchedScrollers.map(({ scroller: it, left, top }) =>
    vertical
      ? { moved: it.scrollTop - top, position: it.scrollTop, range: it.scrollHeight - it.clientHeight }
      : { moved: it.scrollLeft - left, position: it.scrollLeft, range: it.scrollWidth - it.clientWidth },
  );
  const state = states.find(({ moved }) => moved) ?? states[0] ?? { moved: 0, position: 0, range: 0 };
  return { ...state, taken: !!wheel.event?.defaultPrevented };
}

/**
 * Waits for a wheel's scrolling to arrive or come to rest.
 * @type {Operations["scrollAtRest"]}
 */
export const scrollAtRest = async ({ vertical, by }) => {
  let state = scrollState(vertical);
  for (let still = 0; Math.abs(state.moved - by) >= 1 && still < (state.moved ? 3 : FRAMES_TO_START); ) {
    await nextFrame();
    const next = scrollState(vertical);
    still = next.moved === state.moved ? still + 1 : 0;
    state = next;
  }
  // A pane at its end hands the wheel on to the page, which nobody meant to move.
  if (wheel.pageBehind) scrollTo({ ...wheel.pageBehind, behavior: "instant" });
  // The page hears of a scroll with the next frame.
  await nextFrame();
  return state;
};

/**
 * A wheel that the page took, as a map does to zoom, moves only a scroller that the agent named.
 * @type {Operations["scrollByScript"]}
 */
export const scrollByScript = async ({ vertical, by }) => {
  const { taken } = scrollState(vertical);
  for (const { scroller } of watchedScrollers.filter((it) => !taken || it.scroller === wheel.named)) {
    if (!scrollState(vertical).moved) scroller.scrollBy({ [vertical ? "top" : "left"]: by, behavior: "instant" });
  }
  await nextFrame();
  return scrollState(vertical);
};

/**
 * Moves the page, or the pane that scrolls in its stead.
 * @type {Operations["scrollToPosition"]}
 */
export const scrollToPosition = async ({ left, top }) => {
  const middle = elementAt({ x: innerWidth / 2, y: innerHeight / 2 }) ?? document.documentElement;
  const scroller = scrollersAround(middle, typeof top === "number").at(-1) ?? pageScroller();
  scroller.scrollTo({ left: left ?? scroller.scrollLeft, top: top ?? scroller.scrollTop, behavior: "instant" });
  await nextFrame();
  return { x: Math.round(scroller.scrollLeft), y: Math.round(scroller.scrollTop) };
};
