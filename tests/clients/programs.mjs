// Other makers' command lines, installed on first use. They are large, so only `--full` uses them.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { deadUrl, shell } from "../support/index.mjs";

const FOLDER = import.meta.dirname;
const changedAt = (name) => statSync(join(FOLDER, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: FOLDER, stdio: "inherit" });
}

const SCRIPTS = {
  claude: "@anthropic-ai/claude-code/cli-wrapper.cjs",
  codex: ".bin/codex",
  conformance: ".bin/conformance",
  gemini: ".bin/gemini",
  mcpb: ".bin/mcpb",
};

/** Whatever they would send to their makers goes to a proxy that is not there. */
const proxy = await deadUrl();
const OFFLINE = Object.fromEntries(
  Object.entries({ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, ALL_PROXY: proxy, NO_PROXY: "127.0.0.1,localhost" }).flatMap(
    ([name, value]) => [[name, value], [name.toLowerCase(), value]],
  ),
);

/** Runs one to its end. It does not inherit TABREINS_HOME, which only its settings may give it. */
export function runProgram(name, args, { env, cwd } = {}) {
  const script = join(FOLDER, "node_modules", SCRIPTS[name]);
  return shell([script, ...args], { binary: process.execPath, cwd, env: { ...OFFLINE, TABREINS_HOME: undefined, ...env } });
}
