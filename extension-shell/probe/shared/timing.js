// Waiting, also in a hidden tab, whose timers are slow and whose frames never come.

import { isThrottled, postToWorker } from "./driver-ports.js";

export const USUAL_FRAME_MS = 16;
export const LONGEST_FRAME_MS = 300;

/** @type {Set<{ due: number, wake: () => void }>} */
const pauses = new Set();

export function askForAlarm() {
  const due = Math.min(...[...pauses].map((waiting) => waiting.due));
  if (due < Infinity && isThrottled()) postToWorker({ alarm: Math.ceil(Math.max(0, due - performance.now())) });
}

export function hearAlarm() {
  for (const waiting of pauses) if (waiting.due <= performance.now() + 1) waiting.wake();
  askForAlarm();
}

/**
 * A timer that keeps time in a hidden tab too.
 * @param {number} ms
 * @returns {Promise<void>}
 */
export function pause(ms) {
  return new Promise((resolve) => {
    const waiting = { due: performance.now() + ms, wake: () => (pauses.delete(waiting), resolve()) };
    setTimeout(waiting.wake, ms);
    pauses.add(waiting);
    askForAlarm();
  });
}

/** Lets the page's promises and messages run, as they would between two real input events. */
export function yieldToPage() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

/**
 * A frame that is out of view paints nothing, so this ends without one too.
 * @returns {Promise<void>}
 */
export function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    void pause(isThrottled() ? USUAL_FRAME_MS : LONGEST_FRAME_MS).then(resolve);
  });
}
