// Runs in the page's own world. The print dialog freezes its page until a person closes it, and no extension can. So a
// page that asks for it on an agent's behalf gets none, and the agent is told. The person's own printing goes through.
(() => {
  const MARK = Symbol.for("tabreins.print");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  /** A page that no probe has come to by then is not an agent's. */
  const PROBE_EXPECTED_MS = 5000;
  const MESSAGE = '"print"';
  const { apply } = Reflect;
  const { CustomEvent, Proxy } = window;
  const tell = window.dispatchEvent.bind(window);
  const debuggerChannel = () => /** @type {any} */ (window)[Symbol.for("tabreins.debugger")];

  /** @type {"expected" | "working" | "resting" | "gone"} Of the DOM driver's probe. */
  let presence = debuggerChannel() ? "gone" : "expected";
  let isUnheard = false;
  const tellProbe = () => tell(new CustomEvent("tabreins-news", { detail: MESSAGE }));

  addEventListener("tabreins-presence", (/** @type {any} */ { detail }) => {
    presence = detail;
    if (isUnheard) tellProbe();
    isUnheard = false;
  });

  const isDebugged = () => (debuggerChannel()?.stance ?? "gone") !== "gone";

  /** Whether what the page does now is for an agent, and not for the person. */
  function isForAgent() {
    if (isDebugged()) return debuggerChannel().stance !== "front";
    if (presence === "gone" || (presence === "expected" && performance.now() > PROBE_EXPECTED_MS)) return false;
    // This driver's input is synthetic, so a real gesture is the person's.
    return document.hidden || (presence === "working" && !navigator.userActivation.isActive);
  }

  function tellAgent() {
    if (isDebugged()) debuggerChannel().tell(MESSAGE);
    else if (presence === "expected") isUnheard = true;
    else tellProbe();
  }

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(args: any[]) => boolean} isWithheld
   * @param {unknown} [answer] What a withheld call gives.
   */
  function withhold(owner, name, isWithheld, answer) {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => (isWithheld(args) ? (tellAgent(), answer) : apply(original, self, args)),
    });
  }

  withhold(window, "print", isForAgent);
  withhold(Document.prototype, "execCommand", ([name]) => /^print$/i.test(name) && isForAgent(), true);

  // A window that the page opens and fills shares its process, and prints before any driver has come to it.
  window.open = new Proxy(window.open, {
    apply(original, self, args) {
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
})();
