// Runs in the page's own world under the DOM driver. A hidden tab runs its timers once a second and its animation
// frames hardly ever, so during a call they are run from here, on ticks that the worker sends.
(() => {
  const MARK = Symbol.for("tabreins.pace");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  const FRAME_MS = 16;
  const LONGEST_ANIMATION_MS = 2000;
  const SHORTEST_INTERVAL_MS = 4;
  const { apply } = Reflect;
  const { CustomEvent, Map, Proxy } = window;
  const now = performance.now.bind(performance);
  const tell = window.dispatchEvent.bind(window);
  const nextTask = new MessageChannel();

  /** @typedef {{ due: number, run: () => void }} Job */
  /** @type {Map<unknown, Job>} */
  const timers = new Map();
  /** @type {Map<unknown, Job>} */
  const frames = new Map();
  let paced = false;
  let alarm = Infinity;

  function earliest() {
    /** @type {Job | undefined} */
    let first;
    for (const jobs of [timers, frames]) jobs.forEach((job) => (first = first && first.due <= job.due ? first : job));
    return first;
  }

  /** @param {number} due */
  function askForTick(due) {
    if (!paced || due >= alarm) return;
    alarm = due;
    tell(new CustomEvent("tabreins-alarm", { detail: due - now() }));
  }

  // Each job gets a task of its own, as it would from the browser.
  nextTask.port1.onmessage = () => {
    const job = earliest();
    if (!job || !paced) return;
    if (job.due > now()) return askForTick(job.due);
    nextTask.port2.postMessage(0);
    job.run();
  };
  addEventListener("tabreins-tick", (event) => {
    [paced, alarm] = [/** @type {CustomEvent} */ (event).detail === true, Infinity];
    nextTask.port2.postMessage(0);
  });

  /** @type {[string, string, Map<unknown, Job>][]} */
  const schedulers = [
    ["setTimeout", "clearTimeout", timers],
    ["setInterval", "clearInterval", timers],
    ["requestAnimationFrame", "cancelAnimationFrame", frames],
  ];
  const scope = /** @type {any} */ (window);
  for (const [schedule, cancel, jobs] of schedulers) {
    const cancelNatively = scope[cancel];
    scope[schedule] = new Proxy(scope[schedule], {
      apply(original, self, [callback, ...rest]) {
        if (typeof callback !== "function") return apply(original, self, [callback, ...rest]);
        const repeats = schedule === "setInterval";
        const delay = jobs === frames ? FRAME_MS : Math.max(repeats ? SHORTEST_INTERVAL_MS : 0, rest[0] | 0);
        let ranEarly = false;
        /** @param {unknown[]} args */
        const run = (args) => {
          if (repeats) job.due = now() + delay;
          else jobs.delete(id);
          apply(callback, window, args);
        };
        const job = {
          due: now() + delay,
          run() {
            ranEarly = true;
            // A wrapper beneath this one hears of the end too.
            if (!repeats) apply(cancelNatively, window, [id]);
            run(jobs === frames ? [now()] : rest.slice(1));
          },
        };
        /** @param {unknown[]} args */
        const onBrowsersTime = (...args) => {
          if (ranEarly && now() < job.due) return;
          ranEarly = false;
          run(args);
        };
        const id = apply(original, self, [onBrowsersTime, ...rest]);
        jobs.set(id, job);
        askForTick(job.due);
        return id;
      },
    });
    scope[cancel] = new Proxy(cancelNatively, {
      apply(original, self, args) {
        jobs.delete(Number(args[0]));
        return apply(original, self, args);
      },
    });
  }

  // An animation that is never painted runs its course, but does not say when it has.
  Element.prototype.animate = new Proxy(Element.prototype.animate, {
    apply(original, element, args) {
      const animation = apply(original, element, args);
      const length = Number(animation.effect?.getComputedTiming().endTime);
      if (!paced || length > LONGEST_ANIMATION_MS) return animation;
      const announce = () => animation.playState === "finished" && animation.dispatchEvent(new AnimationPlaybackEvent("finish"));
      const overdue = setTimeout(announce, length + 3 * FRAME_MS);
      animation.addEventListener("finish", () => clearTimeout(overdue));
      return animation;
    },
  });
})();
