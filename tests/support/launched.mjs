// The quick set-up: `tabreins mcp --launch`, which never prompts, with a person looking on.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startAgent } from "./agent.mjs";
import { CHROMIUM, LOOPBACK_ONLY } from "./chromium.mjs";
import { watchedFirefox } from "./firefox.mjs";
import { joinBrowser } from "./person.mjs";
import { IN_FIREFOX } from "./product.mjs";
import { refOf, tabOf } from "./results.mjs";
import { scratch } from "./scratch.mjs";
import { startSite } from "./site.mjs";

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** A program for `--browser` that is Chromium with a DevTools port, and a way to join it. */
export function watchedBrowser(flags = []) {
  const folder = scratch();
  const [path, log] = [join(folder, "chromium"), join(folder, "stderr")];
  const added = ["--remote-debugging-port=0", LOOPBACK_ONLY, ...flags].map(quoted).join(" ");
  const script = `#!/bin/sh\nexec ${quoted(CHROMIUM)} "$@" ${added} 2>>${quoted(log)}\n`;
  writeFileSync(path, script, { mode: 0o755 });
  writeFileSync(log, "");
  return { path, join: () => joinBrowser(() => readFileSync(log, "utf8")) };
}

/**
 * Gives `{site, agent, person, ownUrl, open, visit, closeTabs}`. The person is looking at `ownUrl`,
 * so the agent works in the background. `flags` go to `tabreins mcp`, `chromiumFlags` to the browser.
 */
export async function launched({ flags = [], chromiumFlags, firefox = IN_FIREFOX, firefoxPreferences } = {}) {
  const browser = firefox ? watchedFirefox(firefoxPreferences) : watchedBrowser(chromiumFlags);
  const site = await startSite();
  const agent = await startAgent({ flags: ["--launch", "--browser", browser.path, ...flags] });
  await agent.ok("tabs");
  const person = await browser.join();
  const ownUrl = site.page("<title>My own tab</title><h1>Mine</h1>", { host: "mine.localhost" });
  await person.open(ownUrl);

  /** Navigates to `url`. Gives the person's view of it, with `{url, snapshot, tab, ref(label)}`. */
  async function visit(url) {
    const snapshot = await agent.ok("navigate", { url });
    assert.ok(!(await person.frontTabs()).includes(url), "the agent's tab came to the front");
    const ref = (label) => refOf(snapshot, label);
    return Object.assign(await person.page(url), { url, snapshot, tab: tabOf(snapshot), ref });
  }

  /** Serves `html` and visits it. */
  const open = (html, options) => visit(site.page(html, options));

  /** Closes the session's tabs, so that the next test inherits nothing. */
  async function closeTabs() {
    for (const [, tab] of (await agent.ok("tabs")).matchAll(/^\[tab (\d+)\]/gm)) {
      await agent.ok("tabs", { action: "close", tab: Number(tab) });
    }
  }

  return { site, agent, person, ownUrl, open, visit, closeTabs };
}
