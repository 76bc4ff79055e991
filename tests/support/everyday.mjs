// The everyday set-up: the product installed for a person, in a browser that they started.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { startAgent } from "./agent.mjs";
import { startChromium } from "./chromium.mjs";
import { BINARY } from "./product.mjs";
import { scratch } from "./scratch.mjs";
import { shell } from "./shell.mjs";
import { startSite } from "./site.mjs";
import { until } from "./until.mjs";

const PROFILE = process.platform === "darwin" ? "Library/Application Support/Chromium" : ".config/chromium";

/**
 * Runs `tabreins install` in a scratch account that has used Chromium. Gives its `home`
 * (TABREINS_HOME), `profile` and `env`, and `shell`, `startAgent` and `startChromium` for it.
 */
export async function installed({ binary = BINARY } = {}) {
  const [userHome, home, cwd] = [scratch(), scratch(), scratch()];
  const profile = join(userHome, PROFILE);
  mkdirSync(profile, { recursive: true });
  const env = { HOME: userHome, XDG_CONFIG_HOME: undefined, XDG_DATA_HOME: undefined };
  const account = {
    home,
    profile,
    env,
    shell: (args, options) => shell(args, { home, cwd, env, binary, ...options }),
    startAgent: (options) => startAgent({ home, env, command: binary, ...options }),
    startChromium: (options) => startChromium({ profile, env, ...options }),
  };
  const { status, stdout, stderr } = await account.shell(["install"]);
  assert.equal(status, 0, `install failed: ${stdout}${stderr}`);
  return account;
}

/** Waits until a browser that has just started can be reached. */
export function connected(agent) {
  return until("the browser to connect", async () => {
    return (await agent.call("tabs")).code !== "no_browser";
  });
}

/**
 * All of `installed`, with a `site`, a running `browser`, its `person` looking at a tab of their
 * own (`ownUrl`), and a connected `agent`. `flags` go to `tabreins mcp`, `chromium` to the browser.
 */
export async function everyday({ flags, chromium } = {}) {
  const [account, site] = await Promise.all([installed(), startSite()]);
  const browser = await account.startChromium(chromium);
  const ownUrl = site.page("<title>My own tab</title><h1>Mine</h1>", { host: "mine.localhost" });
  await browser.person.open(ownUrl);
  const agent = await account.startAgent({ flags });
  await connected(agent);
  return { ...account, site, browser, person: browser.person, ownUrl, agent };
}
