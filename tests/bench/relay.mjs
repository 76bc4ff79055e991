// What the relay adds to a command: `node tests/bench/relay.mjs`, on whatever build is in dist/.
// Both connections go to the same page of the same browser, and take turns.
import { DevTools } from "../support/devtools.mjs";
import { watchedBrowser } from "../support/launched.mjs";
import { rawTab, startRelay } from "../support/relay.mjs";
import { startSite } from "../support/site.mjs";
import { teardown } from "../support/teardown.mjs";

const WARM_UP = 0.2;
const COMMANDS = [
  ["evaluate", 1000, "Runtime.evaluate", { expression: "1 + 1" }],
  ["layout metrics", 1000, "Page.getLayoutMetrics", {}],
  ["insert text", 300, "Input.insertText", { text: "x" }],
  ["a result of 100 kB", 200, "Runtime.evaluate", { expression: "'x'.repeat(100_000)" }],
  ["screenshot", 30, "Page.captureScreenshot", { format: "jpeg" }],
];

const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];

try {
  const [site, browser] = [await startSite(), watchedBrowser()];
  const relay = await startRelay({ flags: ["--launch", "--browser", browser.path] });
  const relayed = await rawTab(await DevTools.connect(relay.url), site.page("<h1>Bench</h1><input>"));
  await relayed.read("document.querySelector('input').focus()");
  const direct = await (await browser.join()).devtools.attach(relayed.targetId);

  console.log("| command | direct, median | relayed, median | added | added at the 95th percentile |\n| --- | --- | --- | --- | --- |");
  for (const [name, rounds, method, params] of COMMANDS) {
    const times = [[], []];
    for (let round = -rounds * WARM_UP; round < rounds; round++) {
      for (const [way, send] of [direct, relayed].entries()) {
        const start = performance.now();
        await send(method, params);
        if (round >= 0) times[way].push(performance.now() - start);
      }
    }
    const [medians, tails] = [0.5, 0.95].map((share) => times.map((way) => quantile(way, share)));
    const cells = [...medians, medians[1] - medians[0], tails[1] - tails[0]].map((ms) => `${ms.toFixed(2)} ms`);
    console.log(`| ${name} | ${cells.join(" | ")} |`);
  }
} finally {
  await teardown();
}
