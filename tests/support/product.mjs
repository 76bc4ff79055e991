import { join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");
export const DIST = resolve(process.env.TABREINS_DIST ?? join(ROOT, "dist"));
export const BINARY = join(DIST, process.platform === "win32" ? "tabreins.exe" : "tabreins");
export const EXTENSION = join(DIST, "chrome");

/** Soaks and other long cases run only under `./build.sh test --full`. */
export const FULL = process.env.TABREINS_FULL === "1";

/** With TABREINS_TEST_BROWSER=firefox, `launched()` uses Firefox. */
export const IN_FIREFOX = process.env.TABREINS_TEST_BROWSER === "firefox";

/** `drivers/run.mjs` is running this suite on the DOM driver. */
export const WITHOUT_DEBUGGER = process.env.TABREINS_TEST_BROWSER !== undefined;

/** The environment of a `tabreins` process whose state lives in `home`. */
export function environment(home, extra = {}) {
  return { ...process.env, TABREINS_SESSION: undefined, CLAUDE_CODE_SESSION_ID: undefined, TABREINS_HOME: home, ...extra };
}
