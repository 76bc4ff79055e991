// Runs in the page's own world under the debugger, and is the channel between the driver and the other scripts there.
// A page that forges what goes over it only writes to its own log. See crates/worker/src/cdp/page_world.rs.
(() => {
  const MARK = Symbol.for("tabreins.debugger");
  if (MARK in window) return;

  const { debug } = console;
  const channel = {
    /** @type {"background" | "front" | "acting" | "gone"} Set by the driver. */
    stance: "gone",
    /** @param {string} message JSON. As a console message, it keeps its place among the page's own. */
    tell: (message) => debug("tabreins-news", message),
    /** Sends what `console.js` has held back. */
    flushLog() {},
  };
  Object.defineProperty(window, MARK, { value: channel });

  // A debugger that is thrown off cannot say so. But it kept the page visible, and no longer does.
  addEventListener("visibilitychange", () => document.hidden && (channel.flushLog(), (channel.stance = "gone")), true);
  addEventListener("tabreins-presence", (/** @type {any} */ { detail }) => detail === "working" && (channel.stance = "gone"));
})();
