// The peers are installed only for the benchmark, and run with nothing that phones home.
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { connectAgent } from "../support/agent.mjs";
import { scratch } from "../support/scratch.mjs";

const here = (path) => join(import.meta.dirname, path);
const modified = (path) => statSync(here(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

const QUIET = {
  CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
  AGENT_BROWSER_NO_VERSION_CHECK: "1",
};

export const PEER_VERSIONS = JSON.parse(readFileSync(here("package.json"))).dependencies;

export function installPeers() {
  if (modified("node_modules/.package-lock.json") >= modified("package-lock.json")) return;
  execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: here("."), stdio: "inherit" });
}

/** Starts a peer's MCP server in an empty account, and gives a contestant's connection to it. */
export async function connectPeer(program, args, browser, env) {
  const command = here(`node_modules/.bin/${program}`);
  const account = { PATH: process.env.PATH, HOME: scratch(), TMPDIR: scratch(), ...QUIET, ...env };
  return overMcp(await connectAgent({ command, args, env: account, stderr: "ignore" }), browser);
}

export function overMcp(agent, browser) {
  return {
    call: (tool, args) => agent.call(tool, args),
    tools: async () => (await agent.client.listTools()).tools,
    person: () => browser.join(),
    roots: () => [agent.pid],
    close: () => agent.close(),
  };
}

/** Finds a ref in a peer's snapshot: the first group of `pattern` on the line that holds `label`. */
export function refBy(pattern) {
  return (snapshot, label) => {
    const line = snapshot.split("\n").find((line) => line.includes(label) && pattern.test(line));
    return line?.match(pattern)[1];
  };
}
