// Times `fill` on a plain text field in this build and in another, turn by turn.
//
//   node tests/bench/text-field.mjs OTHER_DIST
import assert from "node:assert/strict";
import { join } from "node:path";
import { connectAgent } from "../support/agent.mjs";
import { watchedBrowser } from "../support/launched.mjs";
import { DIST, environment } from "../support/product.mjs";
import { refOf } from "../support/results.mjs";
import { scratch } from "../support/scratch.mjs";
import { startSite } from "../support/site.mjs";
import { teardown } from "../support/teardown.mjs";

const ROUNDS = 101;

async function start(dist, url) {
  const browser = watchedBrowser();
  const server = { command: join(dist, "tabreins"), args: ["mcp", "--launch", "--browser", browser.path] };
  const agent = await connectAgent({ ...server, env: environment(scratch()) });
  return { agent, browser, target: refOf(await agent.ok("navigate", { url }), 'textbox "Name"'), times: [] };
}

try {
  const url = (await startSite()).page(`<title>Form</title><form><label>Name <input id="field"></label><button>Save</button></form>`);
  const builds = [await start(DIST, url), await start(process.argv[2], url)];
  for (let round = 0; round < ROUNDS; round++) {
    for (const { agent, target, times } of round % 2 ? builds : builds.toReversed()) {
      const begun = performance.now();
      await agent.ok("fill", { fields: [{ target, value: `Ada ${round}` }] });
      times.push(performance.now() - begun);
    }
  }
  for (const { browser } of builds) assert.equal(await (await (await browser.join()).page(url)).read("field.value"), `Ada ${ROUNDS - 1}`);
  const [own, other] = builds.map(({ times }) => times.toSorted((one, two) => one - two)[ROUNDS >> 1]);
  console.log(`this build ${own.toFixed(1)} ms, the other ${other.toFixed(1)} ms: ${(own / other).toFixed(2)}×`);
} finally {
  await teardown();
}
