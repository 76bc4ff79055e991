// `node tests/bench/hub.mjs`: what a hub adds to a call on loopback, and its memory with many browsers.
import assert from "node:assert/strict";
import { startAgent } from "../support/agent.mjs";
import { httpAgent, pair, standInBrowser, startHub } from "../support/hub.mjs";
import { launched } from "../support/launched.mjs";
import { family } from "../support/processes.mjs";
import { teardown } from "../support/teardown.mjs";
import { Scoreboard } from "./scoreboard.mjs";

const [WARM_UPS, ROUNDS, BROWSERS] = [50, 300, 200];

try {
  const [{ site, person, agent }, hub] = await Promise.all([launched(), startHub()]);
  const { code, token } = await hub.offer("Bench");
  await pair(person, hub.url, code);
  const agents = {
    "no hub": agent,
    "mcp --hub": await startAgent({ flags: ["--hub", hub.url], env: { TABREINS_HUB_TOKEN: token } }),
    "MCP over HTTP": await httpAgent(hub.url, token),
  };
  const scoreboard = new Scoreboard(Object.keys(agents));
  for (const each of Object.values(agents)) await each.ok("navigate", { url: site.page("<script>calls = 0</script>") });
  for (let round = 1; round <= WARM_UPS + ROUNDS; round++) {
    for (const [name, each] of Object.entries(agents)) {
      const start = performance.now();
      const text = await each.ok("evaluate", { script: "++calls" });
      if (round > WARM_UPS) scoreboard.add(name, { "Evaluate, ms": performance.now() - start });
      assert.ok(text.endsWith(`\n${round}`), text);
    }
  }
  console.log(scoreboard.markdown());

  for (let number = 0; number < BROWSERS; number++) {
    const offer = await hub.offer(`Agent ${number}`);
    await standInBrowser(hub.url, offer.code, `browser ${number}`);
    assert.equal(await (await httpAgent(hub.url, offer.token)).ok("tabs"), `browser ${number}`);
  }
  const megabytes = family(hub.command.child.pid)[0].residentKb / 1024;
  console.log(`\nWith ${BROWSERS} simulated browsers, each with an agent that has called it: ${megabytes.toFixed(0)} MB resident.`);
} finally {
  await teardown();
}
