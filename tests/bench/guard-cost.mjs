// Times a click on a harmless control with and without `--confirm risky`, turn by turn in one browser. Given a build
// from before the guards, it also times that one's click in a browser of its own.
//
//   node tests/bench/guard-cost.mjs [OTHER_DIST]
import assert from "node:assert/strict";
import { join } from "node:path";
import { startAgent } from "../support/agent.mjs";
import { watchedBrowser } from "../support/launched.mjs";
import { refOf } from "../support/results.mjs";
import { startSite } from "../support/site.mjs";
import { teardown } from "../support/teardown.mjs";

const ROUNDS = 301;
const fields = Array.from({ length: 10 }, (_, index) => `<p><label>Field ${index} <input value="Text"></label>`).join("");
// "Save" does not say what it does, so its whole form is read.
const PAGE = `<h1>Profile</h1><form>${fields}<button type=button onclick="clicks.value++">Save</button></form><output id=clicks>0</output>`;

try {
  const url = (await startSite()).page(PAGE);
  const launching = () => ["--launch", "--browser", watchedBrowser().path];
  const runs = [];
  async function add(name, options) {
    const agent = await startAgent(options);
    runs.push({ name, agent, target: refOf(await agent.ok("navigate", { url }), 'button "Save"'), times: [] });
    return agent;
  }
  const { home } = await add("no guard", { flags: launching() });
  await add("--confirm risky", { home, flags: ["--confirm", "risky"] });
  await add("no guard, again", { home });
  if (process.argv[2]) await add("the other build", { command: join(process.argv[2], "tabreins"), flags: launching() });
  for (let round = 0; round < ROUNDS; round++) {
    for (const { agent, target, times } of runs.map((_, place) => runs[(place + round) % runs.length])) {
      const begun = performance.now();
      await agent.ok("click", { target });
      times.push(performance.now() - begun);
    }
  }
  for (const { name, agent, times } of runs) {
    assert.match(await agent.ok("snapshot"), new RegExp(`"${ROUNDS}"`));
    const extra = times.map((time, round) => time - runs[0].times[round]);
    const [own, more] = [times, extra].map((all) => all.toSorted((one, other) => one - other)[ROUNDS >> 1]);
    console.log(`${name}: ${own.toFixed(1)} ms, ${more.toFixed(1)} ms more than the first`);
  }
} finally {
  await teardown();
}
