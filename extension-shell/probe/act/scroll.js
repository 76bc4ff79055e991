// Finding what really scrolls, and seeing whether it moved.

/** @import { Operations } from "../operations.js" */
import { idOf } from "../shared/nodes.js";
import { nextFrame } from "../shared/timing.js";
import { elementAt, outwards, pageScroller } from "../shared/tree.js";

export const SCROLL_GRID = [0.5, 0.2, 0.8].flatMap((down) => [0.5, 0.2, 0.8].map((across) => [across, down]));
/** A wheel that has moved nothing after this many frames never will. */
const FRAMES_TO_START = 6;

/** @type {{ scroller: Element, left: number, top: number }[]} Innermost first. */
export let watchedScrollers = [];

/**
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
  const boxes = [...outwards(element)].filter((it) => it !== document.documentElement && it !== pageScroller());
  const own = boxes.filter((it) => /auto|scroll/.test(overflow(it)) && (it !== document.body || rootOverflow !== "visible"));
  return [...own, ...(/hidden|clip/.test(pageOverflow) ? [] : [pageScroller()])].filter(spills);
}

/**
 * What lies under a grid of points, the middle first.
 * @type {Operations["scrollSurvey"]}
 */
export const scrollSurvey = ({ vertical }) =>
  SCROLL_GRID.map(([across, down]) => {
    const point = { x: innerWidth * across, y: innerHeight * down };
    const hit = elementAt(point) ?? document.documentElement;
    const [scroller] = scrollersAround(hit, vertical);
    const inDialog = !!scroller && [...outwards(hit)].some((it) => it.matches("dialog, [role=dialog]"));
    return { point, scroller: scroller ? idOf(scroller) : null, inDialog, inFrame: hit.matches("iframe, frame") };
  });

/**
 * Answers how much of the scroller shows.
 * @type {Operations["watchScroll"]}
 */
export const watchScroll = ({ point, vertical }) => {
  const scrollers = scrollersAround(elementAt(point) ?? document.documentElement, vertical);
  watchedScrollers = scrollers.map((scroller) => ({ scroller, left: scroller.scrollLeft, top: scroller.scrollTop }));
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
  return states.find((state) => state.moved) ?? states[0] ?? { moved: 0, position: 0, range: 0 };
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
  // The page hears of a scroll with the next frame.
  await nextFrame();
  return state;
};

/** @type {Operations["scrollByScript"]} */
export const scrollByScript = async ({ vertical, by }) => {
  for (const { scroller } of watchedScrollers) {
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
