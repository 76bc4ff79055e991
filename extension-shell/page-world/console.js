// Runs in the page's own world under the DOM driver, and tells the probe what the page logs and fails to catch.
// A page that forges this only writes to its own log.
(() => {
  const MARK = Symbol.for("tabreins.console");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  const KEPT_ENTRIES = 1000;
  const ENTRY_CHARS = 2000;
  const SHOWN_MEMBERS = 8;
  const LEVELS = { log: "log", info: "info", debug: "debug", warn: "warning", error: "error", assert: "error" };
  const { apply } = Reflect;
  const { CustomEvent } = window;
  const { stringify } = JSON;
  const tell = window.dispatchEvent.bind(window);

  /** @type {string[] | null} What was logged before the probe came. */
  let unheard = [];

  /**
   * Getters are not run, for logging must change nothing.
   * @param {any} value
   * @param {boolean} nested
   * @returns {string}
   */
  function describe(value, nested) {
    if (typeof value !== "object" || value === null) return String(value).slice(0, ENTRY_CHARS);
    if (value instanceof Error) return String(value);
    if (value instanceof Element) return `<${value.localName}>`;
    const isList = Array.isArray(value);
    if (nested) return isList ? `Array(${value.length})` : "Object";
    const names = Object.keys(value);
    const members = names.slice(0, SHOWN_MEMBERS).map((name) => {
      const text = describe(Object.getOwnPropertyDescriptor(value, name)?.value, true);
      return isList ? text : `${name}: ${text}`;
    });
    const listed = [...members, ...(names.length > SHOWN_MEMBERS ? ["…"] : [])].join(", ");
    return isList ? `[${listed}]` : `{${listed}}`;
  }

  /** @param {string} detail */
  const send = (detail) => tell(new CustomEvent("tabreins-news", { detail }));

  /**
   * @param {string} level
   * @param {unknown[]} values
   * @param {string} [source]
   */
  function record(level, values, source) {
    try {
      const news = stringify({ logged: { level, parts: values.map((it) => describe(it, false).toWellFormed()), source } });
      if (!unheard) send(news);
      else if (unheard.push(news) > KEPT_ENTRIES) unheard.shift();
    } catch {
      // A value that cannot be described must not break the page that logs it.
    }
  }

  for (const [name, level] of Object.entries(LEVELS)) {
    const methods = /** @type {any} */ (console);
    methods[name] = new Proxy(methods[name], {
      apply(original, self, args) {
        if (name !== "assert") record(level, args);
        else if (!args[0]) record(level, args.length > 1 ? args.slice(1) : ["console.assert"]);
        return apply(original, self, args);
      },
    });
  }
  addEventListener("error", ({ error, message, filename, lineno }) => {
    record("uncaught", [error ?? message], filename ? `${filename}:${lineno}` : undefined);
  });
  addEventListener("unhandledrejection", ({ reason }) => record("uncaught", [reason]));
  addEventListener("tabreins-presence", () => {
    unheard?.forEach(send);
    unheard = null;
  });
})();
