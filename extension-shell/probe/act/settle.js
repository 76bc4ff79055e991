// Waiting for what an action set going in this document. `page-world/pending-work.js` counts its timers and requests.

/** @import { Operations } from "../operations.js" */
import { unpaintedEnd } from "../dom-driver/unpainted.js";
import { markActedOn } from "../guard/indicator.js";
import { beginObserving, noteSettled } from "../see/observations.js";
import { isThrottled } from "../shared/driver-ports.js";
import { tellPage } from "../shared/page-world.js";
import { nextFrame, pause } from "../shared/timing.js";
import { PRESSABLE } from "./aim.js";

/** Animations of these can reveal, hide or move something. A colour fading cannot. */
export const REVEALING = /^(opacity|visibility|display|transform|translate|scale|clipPath|.*[hH]eight|.*[wW]idth|top|left|right|bottom|margin.*|grid.*)$/;
const LONGEST_ANIMATION_MS = 800;
const MUTATING_TASKS = 4;
const LONGEST_IDLE_WAIT_MS = 200;

export const lastAction = {
  /** @type {Set<Animation>} */
  earlierAnimations: new Set(),
  /** @type {WeakRef<Element> | undefined} */
  element: undefined,
  download: false,
  /** @type {Promise<unknown> | undefined} */
  settling: undefined,
};

/** @param {Element} element */
export function noteActedOn(element) {
  lastAction.element = new WeakRef(element);
  markActedOn(element);
}

export function watchForDownloads() {
  // A link with `download` starts no load, so nothing else tells that a download is on its way.
  globalThis.navigation?.addEventListener("navigate", (event) => (lastAction.download ||= event.downloadRequest !== null));
}

/** @type {Operations["beginAction"]} */
export const beginAction = () => {
  Object.assign(lastAction, { earlierAnimations: new Set(document.getAnimations()), element: undefined, download: false });
  beginObserving();
  dispatchEvent(new Event("tabreins-begin"));
};

function pendingCauses() {
  let count = 0;
  /** @param {Event} event */
  const hear = (event) => (count = Number(/** @type {CustomEvent} */ (event).detail));
  addEventListener("tabreins-pending", hear);
  dispatchEvent(new Event("tabreins-count"));
  removeEventListener("tabreins-pending", hear);
  return count;
}

/**
 * All the requests and timers of the last action that are yet to end, those that `settled` leaves running included.
 * @type {Operations["listUnfinished"]}
 */
export const listUnfinished = () => {
  let counts = [0, 0];
  /** @param {Event} event */
  const hear = (event) => (counts = String(/** @type {CustomEvent} */ (event).detail).split(" ").map(Number));
  addEventListener("tabreins-unfinished", hear);
  dispatchEvent(new Event("tabreins-count-all"));
  removeEventListener("tabreins-unfinished", hear);
  return { requests: counts[0] > 0, timers: counts[1] > 0 };
};

/** The short animations that began with the action, but not a pressed button's own flourish. */
function revealingAnimations() {
  const pressed = lastAction.element?.deref();
  return document.getAnimations().filter((animation) => {
    const { effect } = animation;
    if (!(effect instanceof KeyframeEffect) || lastAction.earlierAnimations.has(animation)) return false;
    if (animation.playState !== "running" || Number(effect.getComputedTiming().endTime) > LONGEST_ANIMATION_MS) return false;
    const revealing = effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => REVEALING.test(name)));
    return revealing && !(pressed?.matches(PRESSABLE) && pressed.contains(effect.target));
  });
}

/** @type {Operations["settled"]} */
export const settled = ({ limitMs }) => (lastAction.settling = untilSettled(limitMs));

/** @param {number} limitMs */
async function untilSettled(limitMs) {
  let isLate = false;
  const late = pause(limitMs).then(() => (isLate = true));
  let mutated = false;
  const observer = new MutationObserver(() => (mutated = true));
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  for (let spareTasks = MUTATING_TASKS; !isLate; ) {
    if (isThrottled()) tellPage("look");
    await pause(0);
    const animations = revealingAnimations();
    if (pendingCauses() > 0) {
      await Promise.race([late, new Promise((resolve) => addEventListener("tabreins-pending", resolve, { once: true }))]);
      // A framework renders what arrived in a task of its own.
      await pause(0);
    } else if (animations.length) {
      await Promise.race([late, Promise.allSettled(animations.map((it) => (isThrottled() ? unpaintedEnd(it) : it.finished)))]);
      animations.forEach((animation) => lastAction.earlierAnimations.add(animation));
    } else if (!mutated || spareTasks-- === 0) {
      break;
    }
    mutated = false;
  }
  observer.disconnect();
  noteSettled();
  return { busy: pendingCauses() > 0, download: lastAction.download };
}

/** @type {Operations["paintedAndIdle"]} */
export const paintedAndIdle = async () => {
  await nextFrame();
  await nextFrame();
  await Promise.race([new Promise((resolve) => window.requestIdleCallback(resolve)), pause(LONGEST_IDLE_WAIT_MS)]);
};
