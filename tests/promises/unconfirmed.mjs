// The tests that a guard is never dropped unnoticed by an older extension, host or hub.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { WebSocket } from "ws";
import { connected } from "../support/everyday.mjs";
import { pair } from "../support/hub.mjs";
import { startRelay } from "../support/relay.mjs";
import { assertHas } from "../support/results.mjs";
import { current } from "./builds.mjs";
import { startBrowser, surroundings } from "./use.mjs";

const GUARDS = [["--confirm", "risky"], ["--confirm", "writes"], ["--sensitive", "bank.localhost"]];

/** `installed` runs the native host and the hub. The agent is always today's. */
export function testUnconfirmed(title, { installed, extension, advice }) {
  test(title, async () => {
    const setUp = await surroundings(installed);
    const { account, site, hub } = setUp;
    await startBrowser(setUp, extension);
    await connected(await account.startAgent({ command: current.binary }));
    const { code, token } = await hub.offer("Build bot");
    await pair(setUp.person, hub.url, code);
    const url = site.page("<h1>Unguarded</h1>", { path: "/unguarded" });
    for (const flags of GUARDS.flatMap((guard) => [guard, [...guard, "--hub", hub.url]])) {
      const agent = await account.startAgent({ command: current.binary, flags, env: { ...account.env, TABREINS_HUB_TOKEN: token } });
      assertHas(await agent.fails("unsupported", "navigate", { url }), flags[0], "No call was run", advice);
      await agent.close();
    }
    const relay = await startRelay({ home: account.home, env: account.env, flags: GUARDS[0] });
    await assert.rejects(once(new WebSocket(relay.url), "open"), /503/);
    assertHas(await (await fetch(`http://127.0.0.1:${relay.port}/json/version?token=${relay.token}`)).text(), "unsupported");
    assert.deepEqual([site.requestsTo("/unguarded"), await setUp.person.pages("prompt.html")], [[], []]);
    await setUp.browser.quit();
  });
}
