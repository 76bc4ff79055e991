// Runs in the page's own world under the DOM driver, and stands in for what only a debugger can see or do: dialogs,
// popups, file choosers and pointer capture. The page can forge all that this tells, so the worker
// takes none of it as more than the page's own word.
(() => {
  const MARK = Symbol.for("tabreins.stand-ins");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  /** A page that no probe has come to by then is not an agent's. */
  const PROBE_EXPECTED_MS = 5000;
  const { apply } = Reflect;
  const { CustomEvent, Proxy, SubmitEvent } = window;
  const { parse, stringify } = JSON;
  const tell = window.dispatchEvent.bind(window);

  /** @type {"expected" | "working" | "resting" | "gone"} */
  let presence = "expected";
  /** @type {string[]} */
  const unheard = [];
  /** @type {{ kind: string, message: string, answer: unknown } | undefined} */
  let keptAnswer;

  /** @type {(type: string, detail: unknown) => unknown} */
  const send = (type, detail) => tell(new CustomEvent(`tabreins-${type}`, { detail }));
  /** @param {object} event */
  const report = (event) => (presence === "expected" ? unheard.push(stringify(event)) : send("news", stringify(event)));
  /** @type {(type: string, hear: (event: any) => void) => void} */
  const on = (type, hear) => addEventListener(`tabreins-${type}`, hear, true);
  /** @param {SubmitEvent} event */
  const elementIn = (event) => event.submitter ?? event.composedPath()[0];

  /**
   * A submitter is the one element that an event carries to another world unchanged, from any tree or none.
   * @param {string} type
   * @param {Element} element
   */
  function handOver(type, element) {
    if (element instanceof HTMLElement) tell(new SubmitEvent(`tabreins-${type}`, { submitter: element }));
    else element.dispatchEvent(new Event(`tabreins-${type}`, { composed: true }));
  }

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(original: Function, self: any, args: any[]) => unknown} call
   */
  function replace(owner, name, call) {
    owner[name] = new Proxy(owner[name], { apply: call });
  }

  on("presence", ({ detail }) => {
    presence = detail;
    unheard.splice(0).forEach((event) => send("news", event));
  });

  // Nothing but the browser's own dialog can hold a script up, and no extension can answer that one.
  for (const [kind, dismissal] of /** @type {const} */ ([["alert", undefined], ["confirm", false], ["prompt", null]])) {
    replace(window, kind, (original, self, args) => {
      const hasDriver = presence === "resting" || (presence === "expected" && performance.now() < PROBE_EXPECTED_MS);
      if (presence !== "working" && !(hasDriver && document.hidden)) return apply(original, self, args);
      const [message, kept] = [String(args[0] ?? "").toWellFormed(), keptAnswer];
      keptAnswer = undefined;
      if (kept?.kind === kind && kept.message === message) return kept.answer;
      report({ dialog: { kind, message, suggestion: String(args[1] ?? "").toWellFormed() } });
      return dismissal;
    });
  }
  on("keep-answer", ({ detail }) => (keptAnswer = parse(detail)));

  replace(window, "open", (original, self, args) => {
    const url = URL.parse(args[0] || "about:blank", document.baseURI)?.href;
    if (presence !== "working" || !url || /^_(self|parent|top)$/i.test(args[1])) return apply(original, self, args);
    // With `noopener` the answer is null whether or not the popup blocker stepped in, so it is not even tried.
    const opened = /noopener|noreferrer/i.test(args[2]) ? null : apply(original, self, args);
    if (!opened) report({ opens: url });
    else if (opened.top === opened && opened !== top) report({ opened: url });
    return opened;
  });

  for (const [owner, name] of /** @type {const} */ ([[HTMLElement, "click"], [HTMLInputElement, "showPicker"]])) {
    replace(owner.prototype, name, (original, input, args) => {
      const choosesFiles = presence === "working" && input instanceof HTMLInputElement && input.type === "file";
      return choosesFiles ? handOver("chooser", input) : apply(original, input, args);
    });
  }

  replace(Element.prototype, "setPointerCapture", (original, element, args) => {
    if (presence !== "working") return apply(original, element, args);
    handOver("capture", element);
  });

  // A `javascript:` link that a content script clicks is held to the extension's own policy, and so never runs.
  on("click", (event) => /** @type {HTMLElement} */ (elementIn(event)).click());

  // Firefox hides from a page whatever a content script puts into a `DataTransfer`.
  for (const type of ["paste", "copy"]) {
    on(`make-${type}`, ({ detail: data }) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", data);
      const init = { clipboardData, dataType: "text/plain", data, bubbles: true, cancelable: true, composed: true };
      send("made", new ClipboardEvent(type, init));
    });
  }
  on("make-transfer", ({ detail: files }) => {
    const transfer = new DataTransfer();
    for (const file of files) transfer.items.add(file);
    send("made", transfer);
  });
})();
