/**
 * Follows the timers, animation frames and requests that agents' scripts start in this document, so that Stop can end
 * them. They are told from the page's own by the call stack, which also shows the turns of an async loop.
 * @param {string} source The name that agents' scripts have in a stack. This function is part of that source.
 */
function followScriptTimers(source) {
  const MARK = Symbol.for("tabreins.script-timers");
  const scope = /** @type {any} */ (window);
  if (MARK in scope) return scope[MARK].goOn();

  const FRAMES_READ = 30;
  const { apply } = Reflect;
  const errors = /** @type {any} */ (Error);
  /** @type {Set<() => void>} */
  const cancellations = new Set();
  let stops = 0;
  let isStopped = false;
  Object.defineProperty(scope, MARK, { value: { goOn: () => void (isStopped = false) } });

  /** @param {Function} wrapper */
  function isCalledByScript(wrapper) {
    const [trace, { stackTraceLimit }] = [{ stack: "" }, errors];
    Reflect.set(errors, "stackTraceLimit", FRAMES_READ);
    errors.captureStackTrace(trace, wrapper);
    Reflect.set(errors, "stackTraceLimit", stackTraceLimit);
    const frames = `${trace.stack}`.split("\n").filter((line) => /:\d+/.test(line));
    // What the page's own listener does about a script's click is the page's, and it may break without it.
    return (scope.event ? frames.slice(0, 1) : frames).some((frame) => frame.includes(source));
  }

  /**
   * @param {string} name
   * @param {(start: (args: any[]) => any, args: any[]) => unknown} forScript
   */
  function wrap(name, forScript) {
    /** @type {(original: Function, self: unknown, args: any[]) => unknown} */
    const wrapper = (original, self, args) =>
      isCalledByScript(wrapper) ? forScript((args) => apply(original, self, args), args) : apply(original, self, args);
    if (scope[name]) scope[name] = new Proxy(scope[name], { apply: wrapper });
  }

  for (const [schedule, cancel] of [
    ["setTimeout", "clearTimeout"],
    ["setInterval", "clearInterval"],
    ["requestAnimationFrame", "cancelAnimationFrame"],
    ["requestIdleCallback", "cancelIdleCallback"],
  ]) {
    wrap(schedule, (start, [callback, ...rest]) => {
      if (isStopped) return 0;
      const cancellation = () => scope[cancel](id);
      /** @type {(this: unknown, ...args: unknown[]) => unknown} */
      const run = function (...args) {
        if (schedule !== "setInterval") cancellations.delete(cancellation);
        return apply(callback, this, args);
      };
      const id = start([typeof callback === "function" ? run : callback, ...rest]);
      cancellations.add(cancellation);
      return id;
    });
  }

  // A loop that awaits a request ends there, because the answer never comes.
  wrap("fetch", (start, args) => {
    const stopsBefore = stops;
    /** @param {(value: unknown) => void} settle */
    const unlessStopped = (settle) => (/** @type {unknown} */ value) => stops === stopsBefore && settle(value);
    return new Promise((resolve, reject) => isStopped || start(args).then(unlessStopped(resolve), unlessStopped(reject)));
  });

  addEventListener("tabreins-end-scripts", (event) => {
    [isStopped, stops] = [true, stops + 1];
    cancellations.forEach((cancellation) => cancellation());
    cancellations.clear();
    // Says that a script has run here. Its listeners, observers and workers go on until a reload.
    event.preventDefault();
  });
  return undefined;
}
