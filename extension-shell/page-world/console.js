// Runs in the page's own world, and passes on what the page logs and fails to catch: to the probe under the DOM driver,
// and by letting the browser report it under the debugger. All tabs share one way to the worker, so a flood is held back
// here, and only its end follows, in one message. A page that forges this only writes to its own log.
(() => {
  const MARK = Symbol.for("tabreins.console");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  const KEPT_ENTRIES = 1000;
  /** So many errors outlast the other lines of a flood. */
  const KEPT_ERRORS = 100;
  const KEPT_CHARS = 200_000;
  const ENTRY_CHARS = 2000;
  const SHOWN_MEMBERS = 8;
  const MOST_VALUES = 30;
  /** So many lines go singly at once, and as many again each second. */
  const BURST = 100;
  const HOLD_MS = 1000;
  /** A page that no probe has come to by then is not an agent's. */
  const PROBE_EXPECTED_MS = 5000;
  const LEVELS = { info: "info", debug: "debug", warn: "warning", error: "error", assert: "error" };
  const PLAIN = "log dir dirxml table trace group groupCollapsed".split(" ");
  /** Only the browser knows what these would print. */
  const UNWORDED = "count timeLog timeEnd groupEnd clear".split(" ");
  const { apply } = Reflect;
  const { CustomEvent, setTimeout } = window;
  const { stringify } = JSON;
  const now = performance.now.bind(performance);
  const tell = window.dispatchEvent.bind(window);
  const debuggerChannel = () => /** @type {any} */ (window)[Symbol.for("tabreins.debugger")];
  const isDebugged = () => (debuggerChannel()?.stance ?? "gone") !== "gone";

  /** @typedef {{ level: string, parts: string[], source?: string, column?: number }} Entry */
  /** @type {Entry[]} */
  let held = [];
  let dropped = 0;
  let isFlushDue = false;
  let allowance = { lines: BURST, at: now() };
  /** @type {"expected" | "working" | "resting" | "gone"} Of the DOM driver's probe. */
  let presence = debuggerChannel() ? "gone" : "expected";

  /**
   * Getters are not run, for logging must change nothing.
   * @param {any} value
   * @param {boolean} nested
   * @returns {string}
   */
  function describe(value, nested) {
    if (typeof value !== "object" || value === null) return String(value).slice(0, ENTRY_CHARS);
    if (value instanceof Error) return String(value).slice(0, ENTRY_CHARS);
    if (value instanceof Element) return `<${value.localName}>`;
    const isList = Array.isArray(value);
    if (nested) return isList ? `Array(${value.length})` : "Object";
    const names = Object.keys(isList || ArrayBuffer.isView(value) ? apply([].slice, value, [0, SHOWN_MEMBERS + 1]) : value);
    const members = names.slice(0, SHOWN_MEMBERS).map((name) => {
      const text = describe(Object.getOwnPropertyDescriptor(value, name)?.value, true);
      return isList ? text : `${name}: ${text}`;
    });
    const listed = [...members, ...(names.length > SHOWN_MEMBERS ? ["…"] : [])].join(", ");
    return isList ? `[${listed}]` : `{${listed}}`;
  }

  /** @param {Entry} entry */
  const isError = ({ level }) => level === "error" || level === "uncaught";

  /** @param {unknown[]} values The browser would send each of them whole. */
  function isHuge(values) {
    /** @param {unknown} value */
    const text = (value) => (value instanceof Error ? Object.getOwnPropertyDescriptor(value, "message")?.value : value);
    return values.length > MOST_VALUES || values.map(text).some((it) => typeof it === "string" && it.length > ENTRY_CHARS);
  }

  function takeAllowance() {
    const at = now();
    allowance = { lines: Math.min(BURST, allowance.lines + ((at - allowance.at) * BURST) / 1000), at };
    return allowance.lines >= 1 && allowance.lines-- > 0;
  }

  /** Keeps the latest errors, and the latest of the rest that fit. */
  function trim() {
    let [entries, chars, errors] = [KEPT_ENTRIES, KEPT_CHARS, KEPT_ERRORS];
    /** @param {Entry} entry */
    const fits = ({ parts }) => entries-- > 0 && (chars -= parts.reduce((sum, part) => sum + part.length, 0)) >= 0;
    const kept = held.reverse().filter((entry) => fits(entry) || (isError(entry) && errors-- > 0));
    dropped += held.length - kept.length;
    held = kept.reverse();
  }

  function flush() {
    if (!(held.length || dropped) || (presence === "expected" && !isDebugged())) return;
    trim();
    const entries = held.map((entry) => ({ ...entry, parts: entry.parts.map((part) => part.toWellFormed()) }));
    const message = stringify({ logged: { entries, dropped } });
    [held, dropped] = [[], 0];
    if (isDebugged()) debuggerChannel().tell(message);
    else tell(new CustomEvent("tabreins-news", { detail: message }));
  }

  /**
   * Answers whether the browser may report the line itself.
   * @param {string | undefined} level
   * @param {unknown[]} values
   * @param {string} [source]
   * @param {number} [column]
   */
  function record(level, values, source, column) {
    const debugged = isDebugged();
    if (!debugged && (presence === "gone" || !level)) return true;
    let isLight = false;
    try {
      const goesNow = !isFlushDue && takeAllowance();
      isLight = goesNow && !isHuge(values);
      if (debugged && isLight) return true;
      if (level) held.push({ level, parts: values.slice(0, MOST_VALUES).map((it) => describe(it, false)), source, column });
      else dropped++;
      if (held.length > 3 * KEPT_ENTRIES) trim();
      if (goesNow) flush();
      else if (!isFlushDue) {
        isFlushDue = true;
        setTimeout(() => ((isFlushDue = false), flush()), HOLD_MS);
      }
    } catch {
      // A value that cannot be described must not break the page that logs it.
      dropped++;
    }
    // Even with no debugger, each line goes to the browser's main process, which all tabs wait for.
    return !debugged && (isLight || (presence === "expected" && now() > PROBE_EXPECTED_MS));
  }

  const methods = /** @type {any} */ (console);
  for (const [name, level] of [...Object.entries(LEVELS), ...PLAIN.map((it) => [it, "log"]), ...UNWORDED.map((it) => [it])]) {
    methods[name] = new Proxy(methods[name], {
      apply(original, self, args) {
        const values = name !== "assert" ? args : args.length > 1 ? args.slice(1) : ["console.assert"];
        if ((name === "assert" && args[0]) || record(level, values)) return apply(original, self, args);
      },
    });
  }
  addEventListener("error", (event) => {
    const { error, message, filename, lineno, colno } = event;
    if (!record("uncaught", [error ?? message], filename ? `${filename}:${lineno}` : undefined, colno)) event.preventDefault();
  });
  addEventListener("unhandledrejection", (event) => record("uncaught", [event.reason]) || event.preventDefault());

  if (debuggerChannel()) debuggerChannel().flushLog = flush;
  addEventListener("tabreins-presence", (/** @type {any} */ { detail }) => {
    const wasExpected = presence === "expected";
    presence = detail;
    if (wasExpected) flush();
  });
  // An action's report names the errors that it caused.
  addEventListener("tabreins-count", () => held.some(isError) && flush());
  addEventListener("tabreins-flush-log", flush);
  addEventListener("pagehide", flush);
  globalThis.navigation?.addEventListener("navigate", ({ destination }) => destination.sameDocument || flush());
})();
