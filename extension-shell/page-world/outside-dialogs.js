// Runs in the page's own world. The print dialog freezes its page until a person closes it, and no extension can. An
// address for another program, such as `mailto:`, throws the debugger off, or brings up a question that keeps all input
// from the tab. So a page that asks for either on an agent's behalf gets neither, and the agent is told. What the
// person does goes through.
(() => {
  const MARK = Symbol.for("tabreins.outside-dialogs");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  /** A page that no probe has come to by then is not an agent's. */
  const PROBE_EXPECTED_MS = 5000;
  const PRINT = '"print"';
  /** The browser deals with these itself. */
  const OWN_SCHEMES = /^(https?|wss?|about|blob|data|javascript|file|filesystem|view-source|chrome.*|.*-extension):$/;
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { CustomEvent, Proxy } = window;
  const tell = window.dispatchEvent.bind(window);
  const debuggerChannel = () => /** @type {any} */ (window)[Symbol.for("tabreins.debugger")];

  /** @type {"expected" | "working" | "resting" | "gone"} Of the DOM driver's probe. */
  let presence = debuggerChannel() ? "gone" : "expected";
  /** @type {Set<string>} */
  const unheard = new Set();
  /** @param {string} detail */
  const tellProbe = (detail) => tell(new CustomEvent("tabreins-news", { detail }));

  addEventListener("tabreins-presence", (/** @type {any} */ { detail }) => {
    presence = detail;
    unheard.forEach(tellProbe);
    unheard.clear();
  });

  const isDebugged = () => (debuggerChannel()?.stance ?? "gone") !== "gone";

  /** Whether what the page does now is for an agent, and not for the person. */
  function isForAgent() {
    if (isDebugged()) return debuggerChannel().stance !== "front";
    if (presence === "gone" || (presence === "expected" && performance.now() > PROBE_EXPECTED_MS)) return false;
    // This driver's input is synthetic, so a real gesture is the person's.
    return document.hidden || (presence === "working" && !navigator.userActivation.isActive);
  }

  /** @param {string} message */
  function tellAgent(message) {
    if (isDebugged()) debuggerChannel().tell(message);
    else if (presence === "expected") unheard.add(message);
    else tellProbe(message);
  }

  /**
   * Answers whether the address is for another program and must not be opened, and then tells the agent.
   * @param {unknown} address
   */
  function withholdsAddress(address) {
    const url = URL.parse(String(address));
    if (!url || OWN_SCHEMES.test(url.protocol) || !isForAgent()) return false;
    tellAgent(stringify({ other_program: url.href }));
    return true;
  }

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(args: any[]) => boolean} isWithheld
   * @param {unknown} [answer] What a withheld call gives.
   */
  function withhold(owner, name, isWithheld, answer) {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => (isWithheld(args) ? (tellAgent(PRINT), answer) : apply(original, self, args)),
    });
  }

  withhold(window, "print", isForAgent);
  withhold(Document.prototype, "execCommand", ([name]) => /^print$/i.test(name) && isForAgent(), true);

  // A window that the page opens and fills shares its process, and prints before any driver has come to it.
  window.open = new Proxy(window.open, {
    apply(original, self, args) {
      if (withholdsAddress(args[0])) return null;
      const isAgents = isForAgent();
      const opened = apply(original, self, args);
      try {
        if (isAgents && opened && !(MARK in opened)) {
          withhold(opened, "print", () => !opened.navigator.userActivation.hasBeenActive && isForAgent());
        }
      } catch {
        // It belongs to another site.
      }
      return opened;
    },
  });

  window.navigation?.addEventListener("navigate", (event) => withholdsAddress(event.destination.url) && event.preventDefault());

  // A link may open in another tab. The last listener on the click's way sees whether the page has dealt with it.
  for (const type of ["click", "auxclick"]) {
    /** @param {Event} click */
    const followClick = (click) => {
      const path = click.composedPath();
      const link = path.find((it) => it instanceof HTMLAnchorElement || it instanceof HTMLAreaElement);
      if (!link?.href || OWN_SCHEMES.test(link.protocol) || /** @type {MouseEvent} */ (click).button === 2) return;
      /** @param {Event} heard */
      const judge = (heard) => {
        const isLast = heard.cancelBubble || heard.currentTarget === window;
        if (heard === click && isLast && !click.defaultPrevented && withholdsAddress(link.href)) click.preventDefault();
      };
      for (const stop of path) stop.addEventListener(type, judge, { once: true });
    };
    addEventListener(type, followClick, true);
  }

  // Pages that offer to open their desktop app often ask through a hidden frame, whose first load fires no event.
  const frames = HTMLIFrameElement.prototype;
  const { set: setSource, ...source } = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(frames, "src"));
  /** @type {(original: Function, address: (args: any[]) => unknown) => any} */
  const unlessWithheld = (original, address) =>
    new Proxy(original, { apply: (_, self, args) => (withholdsAddress(address(args)) ? undefined : apply(original, self, args)) });
  Object.defineProperty(frames, "src", { ...source, set: unlessWithheld(/** @type {Function} */ (setSource), ([address]) => address) });
  frames.setAttribute = unlessWithheld(frames.setAttribute, ([name, address]) => name === "src" && address);
})();
