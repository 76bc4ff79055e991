// Finding what really scrolls, and seeing whether it moved.

const SCROLL_GRID = [0.5, 0.2, 0.8].flatMap((down) => [0.5, 0.2, 0.8].map((across) => [across, down]));
/** A wheel that has moved nothing after this many frames never will. */
const FRAMES_TO_START = 6;
const USUAL_FRAME_MS = 16;
const LONGEST_FRAME_MS = 300;

/** @type {{ scroller: Element, left: number, top: number }[]} Innermost first. */
let watchedScrollers = [];

/** A frame that is out of view paints nothing, so this ends without one too. */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve(null));
    void pause(isThrottled() ? USUAL_FRAME_MS : LONGEST_FRAME_MS).then(resolve);
  });
}

function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/**
 * @param {Element} element
 * @param {boolean} vertical
 */
function scrollersAround(element, vertical) {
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

/** @param {{ vertical: boolean }} args What lies under a grid of points, the middle first. */
methods.scrollSurvey = ({ vertical }) =>
  SCROLL_GRID.map(([across, down]) => {
    const point = { x: innerWidth * across, y: innerHeight * down };
    const hit = elementAt(point) ?? document.documentElement;
    const [scroller] = scrollersAround(hit, vertical);
    const inDialog = !!scroller && [...outwards(hit)].some((it) => it.matches("dialog, [role=dialog]"));
    return { point, scroller: scroller ? idOf(scroller) : null, inDialog, inFrame: hit.matches("iframe, frame") };
  });

/** @param {{ point: AimPoint, vertical: boolean }} args Answers how much of the scroller shows. */
methods.watchScroll = ({ point, vertical }) => {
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

/** @param {{ vertical: boolean, by: number }} args Waits for a wheel's scrolling to arrive or come to rest. */
methods.scrollAtRest = async ({ vertical, by }) => {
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

/** @param {{ vertical: boolean, by: number }} args */
methods.scrollByScript = async ({ vertical, by }) => {
  for (const { scroller } of watchedScrollers) {
    if (!scrollState(vertical).moved) scroller.scrollBy({ [vertical ? "top" : "left"]: by, behavior: "instant" });
  }
  await nextFrame();
  return scrollState(vertical);
};

methods.nextFrame = nextFrame;
