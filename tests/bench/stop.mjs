// `node tests/bench/stop.mjs`: from the person's click on Stop to the agent's `stopped`, beside a bare click's own time.
import assert from "node:assert/strict";
import { indicatorButton, openOptions } from "../support/controls.mjs";
import { launched } from "../support/launched.mjs";
import { teardown } from "../support/teardown.mjs";
import { until } from "../support/until.mjs";
import { Scoreboard } from "./scoreboard.mjs";

const ROUNDS = 21;
const CALLS = {
  wait: { text: "never" },
  evaluate: { script: "new Promise(() => {})" },
  keyboard: { keys: "a b c d e f g h", repeat: 100 },
};

try {
  const { agent, person, open } = await launched();
  const page = await open("<h1>Work</h1><input autofocus>");
  const options = await openOptions(person);
  const scoreboard = new Scoreboard(["Tabreins", "raw CDP click"]);
  const tools = Object.keys(CALLS);
  let slowest = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const tool = tools[round % tools.length];
    await page.bringToFront();
    const answered = agent.call(tool, CALLS[tool]);
    const point = await until("Stop", () => indicatorButton(page, "Stop"));
    await page.session(async (send) => {
      const since = (start) => ({ "From a click on Stop to the answer, ms": performance.now() - start });
      const press = (at) => (type) => send("Input.dispatchMouseEvent", { type, ...at, button: "left", clickCount: 1 });
      const click = (at) => Promise.all(["mousePressed", "mouseReleased"].map(press(at)));
      const start = performance.now();
      const clicked = click(point);
      assert.equal((await answered).code, "stopped");
      scoreboard.add("Tabreins", since(start));
      slowest = Math.max(slowest, performance.now() - start);
      await clicked;
      const bare = performance.now();
      await click({ x: 5, y: 5 });
      scoreboard.add("raw CDP click", since(bare));
    });
    await options.bringToFront();
    await options.click("Resume Test agent");
    await options.until("!document.querySelector('[aria-label^=Resume]')");
  }
  console.log(`${scoreboard.markdown()}\n\nThe slowest of ${ROUNDS} took ${slowest.toFixed(0)} ms.`);
} finally {
  await teardown();
}
