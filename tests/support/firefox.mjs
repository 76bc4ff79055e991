// Firefox with a WebDriver BiDi port, through which a test plays the person.
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { joinFirefox } from "./firefox-person.mjs";
import { family, killAll, survivors } from "./processes.mjs";
import { DIST, ROOT } from "./product.mjs";
import { scratch } from "./scratch.mjs";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";

const FIREFOX = process.env.FIREFOX ?? "firefox";
const WATCHING = ["--remote-debugging-port=0", "--remote-allow-system-access"];
/** Without name lookups, only loopback is reached. */
const LOOPBACK_ONLY = 'user_pref("network.dns.disabled", true);';
/** Optimising a debug build's large modules would keep a core busy for longer than most suites run. */
const QUICK_WASM = 'user_pref("javascript.options.wasm_optimizingjit", false);';
const ENVIRONMENT = { MOZ_CRASHREPORTER_DISABLE: "1", MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" };

/** A program for `--browser`, and a way to join it. `preferences` are added to the launcher's. */
export function watchedFirefox(preferences = {}) {
  const folder = scratch();
  const [path, log, added] = ["firefox", "stderr", "user.js"].map((name) => join(folder, name));
  const lines = Object.entries(preferences).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`);
  writeFileSync(added, [LOOPBACK_ONLY, QUICK_WASM, ...lines, ""].join("\n"));
  // The launcher's first arguments are `--profile DIR`.
  const run = `exec '${FIREFOX}' "$@" ${WATCHING.join(" ")} >>'${log}' 2>&1`;
  writeFileSync(path, `#!/bin/sh\ncat '${added}' >>"$2/user.js"\n${run}\n`, { mode: 0o755 });
  writeFileSync(log, "");
  return { path, join: () => joinFirefox(() => readFileSync(log, "utf8")) };
}

/** Starts a Firefox that the product knows nothing about, and loads `extension` as a person would. */
export async function startFirefox({ extension = join(DIST, "firefox"), env } = {}) {
  const profile = scratch();
  const quiet = readFileSync(join(ROOT, "crates/link/src/launch/firefox.prefs"), "utf8");
  writeFileSync(join(profile, "user.js"), `${quiet}${LOOPBACK_ONLY}\n${QUICK_WASM}\n`);
  const child = spawn(FIREFOX, ["--profile", profile, "--headless", "--no-remote", ...WATCHING, "about:blank"], {
    env: { ...process.env, ...ENVIRONMENT, TABREINS_HOME: undefined, HOME: scratch(), TMPDIR: scratch(), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  onTeardown(async () => {
    const started = family(child.pid);
    killAll(started);
    await until("Firefox to end", () => survivors(started).length === 0);
  });
  const person = await joinFirefox(() => log);
  await person.bidi.send("webExtension.install", { extensionData: { type: "path", path: extension } });
  return { person, pid: child.pid };
}
