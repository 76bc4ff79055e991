import { spawn } from "node:child_process";
import { joinBrowser } from "./person.mjs";
import { family, killAll, survivors } from "./processes.mjs";
import { EXTENSION } from "./product.mjs";
import { scratch } from "./scratch.mjs";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";

export const CHROMIUM = process.env.CHROMIUM ?? "chromium";

/** Whatever a page or the browser asks for, only loopback is reached. */
export const LOOPBACK_ONLY =
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1";

const FLAGS = [
  "--window-size=1280,900",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  // These load pages for the address bar ahead of time, which doubles the work of starting.
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
  "--password-store=basic",
  "--remote-debugging-port=0",
  // Nothing is said over the pipe: the browser quits when it closes, even if the test is killed.
  "--remote-debugging-pipe",
  LOOPBACK_ONLY,
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];

/**
 * Profiles whose extension was reloaded, and which load it by themselves from then on. Naming it again would load it
 * twice at once, and Chromium then sometimes never runs the worker's script.
 */
export const remembering = new Set();

/**
 * Starts a Chromium that the product knows nothing about. Gives `{person, pid, profile, quit, kill}`.
 * Start another with the same `profile` to restart it. It is headless unless it is given an X `display`.
 */
export async function startChromium(options = {}) {
  const { profile = scratch(), extensions = [EXTENSION], flags = [], env, display } = options;
  const own = [`--user-data-dir=${profile}`, ...(remembering.has(profile) ? [] : [`--load-extension=${extensions.join(",")}`])];
  // `--test-type` drops the warning about the flags above, which would push every page down.
  const screen = display ? ["--ozone-platform=x11", "--window-position=0,0", "--test-type"] : ["--headless"];
  const child = spawn(CHROMIUM, [...screen, ...FLAGS, ...own, ...flags, "about:blank"], {
    env: { ...process.env, TABREINS_HOME: undefined, TMPDIR: scratch(), DISPLAY: display, ...env },
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => (log += text));

  async function end(how) {
    if (child.exitCode !== null || child.signalCode !== null) return;
    const started = family(child.pid);
    await how(started);
    await until("the browser to end", () => survivors(started).length === 0);
  }
  const kill = () => end(killAll);
  onTeardown(kill);

  const person = await joinBrowser(() => log);
  // The browser may go before it answers.
  const quit = () => end(() => person.devtools.send("Browser.close").catch(() => {}));
  return { person, pid: child.pid, profile, quit, kill };
}
