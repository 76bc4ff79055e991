// Runs in the page's own world, where its timers and requests can be seen. It counts the ones that the agent's last
// action caused and that are still pending, and tells the probe. A page that forges this changes only how long a call
// waits, and that is capped.
(() => {
  const MARK = Symbol.for("tabreins.causes");
  if (MARK in window) return;

  /** @typedef {{ action: number, depth: number, waitMs: number }} Cause How much more of a chain is worth following. */
  const DEPTH = 8;
  /** A debounce is shorter than this. A timer that hides a message again is longer. */
  const ACTION_WAIT_MS = 999;
  const LOAD_WAIT_MS = 250;
  /** Timers are followed this much further for a batch that repeats. No single action waits for those. */
  const LATE_WAIT_MS = 10_000;
  /** A frame counts as this much waiting, so that an endless animation is followed for only a few. */
  const FRAME_COST_MS = 300;
  /** Work that arrives by an unwrapped route, such as a framework's scheduler, this soon after caused work is caused. */
  const FOLLOW_UP_MS = 50;
  const STRAY_REQUESTS = 10;
  const WATCH_MS = 10_000;

  const { apply } = Reflect;
  const { CustomEvent, PointerEvent, Proxy } = window;
  const now = performance.now.bind(performance);
  const tell = window.dispatchEvent.bind(window);
  const [setTimeout, clearTimeout] = [window.setTimeout.bind(window), window.clearTimeout.bind(window)];
  const soon = queueMicrotask.bind(window);
  const nextTask = new MessageChannel();

  let action = 0;
  let pending = 0;
  let unfinished = { requests: 0, timers: 0 };
  let strayRequests = STRAY_REQUESTS;
  /** @type {Cause} */
  let root = { action, depth: DEPTH, waitMs: LOAD_WAIT_MS };
  let watchUntil = document.readyState === "loading" ? now() + WATCH_MS : 0;
  /** @type {Cause | null | undefined} Null while unrelated work runs, undefined when the route is unknown. */
  let running;
  let latest = { cause: root, at: now() };
  /** @type {Event | boolean} Whether the page is at a job that this action did not give it, such as a clock's tick. */
  let ownWork = false;
  const isOwnWork = () => (typeof ownWork === "boolean" ? ownWork : ownWork.eventPhase !== Event.NONE);

  nextTask.port1.onmessage = () => (running = undefined);

  /** @param {Cause | null} cause Holds for this task, promise continuations included. */
  function enter(cause) {
    if (now() > watchUntil) return;
    if (running === undefined) nextTask.port2.postMessage(0);
    running = cause?.action === action ? cause : null;
    if (running && running.waitMs >= 0) latest = { cause: running, at: now() };
  }

  /**
   * Holds while the event is dispatched, or else until the mutation observers that the job wakes have run.
   * @param {Event} [event]
   */
  function enterOwnWork(event) {
    enter(null);
    ownWork = event ?? true;
    if (!event) soon(() => soon(() => soon(() => (ownWork = false))));
  }

  /**
   * Counts work that starts now, if the action caused it.
   * @param {number | "request"} cost
   * @returns {{ cause: Cause | null, end: () => void }}
   */
  function start(cost) {
    let parent = now() > watchUntil ? null : running;
    if (parent === undefined) {
      const unowned = document.readyState !== "complete" || (cost === "request" && strayRequests-- > 0);
      parent = now() - latest.at < FOLLOW_UP_MS ? latest.cause : unowned ? root : null;
    }
    const waitMs = (parent?.waitMs ?? 0) - (cost === "request" ? 0 : cost);
    if (!parent?.depth || waitMs < -LATE_WAIT_MS) return { cause: null, end() {} };
    const cause = { action, depth: parent.depth - 1, waitMs };
    const [counts, kind] = /** @type {const} */ ([unfinished, cost === "request" ? "requests" : "timers"]);
    let ended = false;
    counts[kind]++;
    if (waitMs >= 0) pending++;
    return {
      cause,
      end() {
        if (ended) return;
        ended = true;
        counts[kind]--;
        if (waitMs >= 0 && cause.action === action && --pending === 0) report();
      },
    };
  }

  function report() {
    tell(new CustomEvent("tabreins-pending", { detail: pending }));
  }

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(original: Function, self: any, args: any[]) => unknown} call
   */
  function wrap(owner, name, call) {
    owner[name] = new Proxy(owner[name], { apply: call });
  }

  /** For `pending-messages.js`, which adds `afterRequest`, and `script-origins.js`, which adds `noteOrigin`. */
  const causes = {
    setTimeout, clearTimeout, start, enter, enterOwnWork, isOwnWork, wrap,
    isLoading: () => action === 0,
    /** @type {((url: string, status: number) => void) | undefined} */
    afterRequest: undefined,
    /** @type {((callback?: Function) => () => void) | undefined} */
    noteOrigin: undefined,
  };
  Object.defineProperty(window, MARK, { value: causes });

  /** @typedef {Map<unknown, () => void>} Ends */
  /** @type {[string, string, Ends, (delay: unknown) => number][]} */
  const schedulers = [
    ["requestAnimationFrame", "cancelAnimationFrame", new Map(), () => FRAME_COST_MS],
    ["setTimeout", "clearTimeout", new Map(), (delay) => Math.max(0, Number(delay) || 0)],
  ];
  schedulers.push(["setInterval", "clearInterval", schedulers[1][2], schedulers[1][3]]);
  for (const [schedule, cancel, ends, costOf] of schedulers) {
    wrap(window, schedule, (original, self, [callback, ...rest]) => {
      if (typeof callback !== "function") return apply(original, self, [callback, ...rest]);
      const work = start(costOf(rest[0]));
      const started = causes.noteOrigin?.(callback);
      let scheduledIn = isOwnWork() ? -1 : action;
      /** @type {(this: unknown, ...args: unknown[]) => unknown} */
      const run = function (...args) {
        // What an endless animation draws may well be an action's effect.
        if (scheduledIn === action || schedule === "requestAnimationFrame") enter(work.cause);
        else enterOwnWork();
        scheduledIn = -1;
        // Only an interval's first round is the action's doing.
        work.cause = null;
        ends.delete(id);
        work.end();
        started?.();
        return apply(callback, this, args);
      };
      const id = apply(original, self, [run, ...rest]);
      if (work.cause) ends.set(id, work.end);
      return id;
    });
    wrap(window, cancel, (original, self, args) => {
      ends.get(args[0])?.();
      ends.delete(args[0]);
      return apply(original, self, args);
    });
  }

  /** @type {Parameters<typeof wrap>[2]} */
  function followPromise(original, self, args) {
    const promise = apply(original, self, args);
    const work = start("request");
    const started = causes.noteOrigin?.();
    const resume = () => (started?.(), enter(work.cause));
    /** @param {unknown} result */
    const answered = (result) => {
      if (work.cause && result instanceof Response) causes.afterRequest?.(result.url, result.status);
      return result;
    };
    return promise.finally(resume).then(answered).finally(work.end);
  }
  wrap(window, "fetch", followPromise);
  for (const name of ["json", "text", "blob", "arrayBuffer"]) wrap(Response.prototype, name, followPromise);

  wrap(XMLHttpRequest.prototype, "send", (original, request, args) => {
    apply(original, request, args);
    if (request.readyState === XMLHttpRequest.DONE) return;
    const work = start("request");
    const resume = () => enter(work.cause);
    request.addEventListener("readystatechange", resume, true);
    const finish = () => {
      request.removeEventListener("readystatechange", resume, true);
      if (work.cause) causes.afterRequest?.(request.responseURL, request.status);
      work.end();
    };
    request.addEventListener("loadend", finish, { once: true });
  });

  const INPUT = "pointerover pointerdown pointerup click keydown keyup beforeinput input change scroll drop focus";
  for (const type of [...INPUT.split(" "), "DOMContentLoaded", "load", "popstate", "hashchange", "tabreins-tool-called"]) {
    addEventListener(type, () => enter(root), { capture: true, passive: true });
  }
  // These listeners come before all of the page's own, which the probe's cannot. They let it keep from the page
  // the person's press on the indicator, and the agent's press that misses.
  for (const type of "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu".split(" ")) {
    /** @param {Event} event */
    const relay = (event) => {
      const { clientX, clientY, isTrusted, target } = /** @type {MouseEvent} */ (event);
      if (isTrusted) tell(new CustomEvent(`tabreins-${type}`));
      if (!isTrusted || now() > watchUntil) return;
      if (tell(new PointerEvent(`tabreins-press-${type}`, { clientX, clientY, relatedTarget: target, cancelable: true }))) return;
      // A cancelled `pointerdown` would take the `mouseup` with it.
      if (type !== "pointerdown") event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener(type, relay, true);
  }
  addEventListener("tabreins-begin", () => {
    root = { action: ++action, depth: DEPTH, waitMs: ACTION_WAIT_MS };
    [watchUntil, pending, strayRequests, running] = [now() + WATCH_MS, 0, STRAY_REQUESTS, undefined];
    latest = { cause: root, at: -Infinity };
    unfinished = { requests: 0, timers: 0 };
  });
  addEventListener("tabreins-count", report);
  addEventListener("tabreins-ask-origin", () => {
    if (isOwnWork() || running) tell(new CustomEvent("tabreins-origin", { detail: isOwnWork() ? "page" : "action" }));
  });
  addEventListener("tabreins-count-all", () => {
    const { requests, timers } = unfinished;
    if (requests + timers > 0) watchUntil = now() + WATCH_MS;
    tell(new CustomEvent("tabreins-unfinished", { detail: `${requests} ${timers}` }));
  });
})();
