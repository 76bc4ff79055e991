// What a page hears of only when it is painted, which a hidden one never is.

import { watchedScrollers } from "../act/scroll.js";
import { knownNode } from "../shared/nodes.js";
import { USUAL_FRAME_MS, pause } from "../shared/timing.js";
import { outwards, pageScroller } from "../shared/tree.js";

/**
 * A hidden page hears of scrolling with its next frame, which never comes. Gives a function that tells it instead.
 * @param {unknown} node What the call is about.
 */
export function watchScrolling(node) {
  if (!document.hidden || !document.documentElement) return () => {};
  const subject = knownNode(Number(node));
  const watched = [pageScroller(), ...watchedScrollers.map(({ scroller }) => scroller)];
  const scrollers = [...new Set([...watched, ...(subject instanceof Element ? outwards(subject) : [])])];
  /** @param {Element} scroller */
  const offset = (scroller) => `${scroller.scrollLeft} ${scroller.scrollTop}`;
  const before = scrollers.map(offset);
  return () => {
    scrollers.filter((scroller, place) => offset(scroller) !== before[place]).forEach(tellOfScrolling);
  };
}

/** @param {Element} scroller */
export function tellOfScrolling(scroller) {
  const isPage = scroller === pageScroller();
  for (const type of ["scroll", "scrollend"]) (isPage ? document : scroller).dispatchEvent(new Event(type, { bubbles: isPage }));
}

/** @param {Animation} animation One that is not painted runs its course, but the page is not told when it has. */
export async function unpaintedEnd(animation) {
  const { target } = /** @type {KeyframeEffect} */ (animation.effect);
  const end =
    animation instanceof CSSTransition
      ? new TransitionEvent("transitionend", { bubbles: true, propertyName: animation.transitionProperty })
      : animation instanceof CSSAnimation && new AnimationEvent("animationend", { bubbles: true, animationName: animation.animationName });
  // A script hears of its own animation's end from the animation.
  const [hearer, news] = end ? [target, end] : [animation, new AnimationPlaybackEvent("finish")];
  let wasTold = false;
  hearer?.addEventListener(news.type, () => (wasTold = true), { once: true });
  await pause(Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime) + 3 * USUAL_FRAME_MS);
  if (!wasTold && animation.playState === "finished") hearer?.dispatchEvent(news);
}
