// Scrolling to a given position, and waiting for a page to come to rest.

const LONGEST_IDLE_WAIT_MS = 200;

/** @param {{ left: number | null, top: number | null }} args Moves the page, or the pane that scrolls in its stead. */
methods.scrollToPosition = async ({ left, top }) => {
  const middle = elementAt({ x: innerWidth / 2, y: innerHeight / 2 }) ?? document.documentElement;
  const scroller = scrollersAround(middle, typeof top === "number").at(-1) ?? pageScroller();
  scroller.scrollTo({ left: left ?? scroller.scrollLeft, top: top ?? scroller.scrollTop, behavior: "instant" });
  await nextFrame();
  return { x: Math.round(scroller.scrollLeft), y: Math.round(scroller.scrollTop) };
};

methods.paintedAndIdle = async () => {
  await nextFrame();
  await nextFrame();
  await Promise.race([new Promise((resolve) => window.requestIdleCallback(resolve)), pause(LONGEST_IDLE_WAIT_MS)]);
  return null;
};
