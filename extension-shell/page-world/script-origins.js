// Runs in the page's own world under the debugger, after `pending-work.js`. The browser blames a long task on the function
// that it called, which for a timer or a response is a wrapper from there. This notes which of the page's scripts it was for.
(() => {
  const causes = /** @type {any} */ (window)[Symbol.for("tabreins.causes")];
  if (!causes || causes.noteOrigin) return;

  const MOST_RECENT = 500;
  /** As many as the browser keeps of the long frames themselves. */
  const MOST_SLOW = 200;
  const SLOW_MS = 20;
  const { CustomEvent, Error } = window;
  const { stringify } = JSON;
  const now = performance.now.bind(performance);
  const tell = window.dispatchEvent.bind(window);

  /** @typedef {{ at: number, callback?: Function, origin: Error }} Start */
  /** @type {Start[]} */
  const recent = [];
  /** @type {Start[]} */
  const slow = [];
  let started = 0;

  /**
   * Called as the page asks for work. Gives the function to call as that work starts.
   * @param {Function} [callback]
   */
  causes.noteOrigin = (callback) => {
    const origin = new Error();
    return () => void (recent[started++ % MOST_RECENT] = { at: now(), callback, origin });
  };

  new PerformanceObserver((frames) => {
    for (const { startTime, duration, sourceURL } of frames.getEntries().flatMap((/** @type {any} */ frame) => frame.scripts)) {
      if (sourceURL || duration < SLOW_MS || slow.length >= MOST_SLOW) continue;
      const [first] = recent.filter(({ at }) => at >= startTime - 1 && at < startTime + duration).sort((a, b) => a.at - b.at);
      if (first) slow.push({ ...first, at: startTime });
    }
  }).observe({ type: "long-animation-frame" });

  addEventListener("tabreins-list-origins", () => {
    const origins = slow.map(({ at, callback, origin }) => ({ at, name: callback?.name, stack: origin.stack }));
    tell(new CustomEvent("tabreins-origins", { detail: stringify(origins) }));
  });
})();
