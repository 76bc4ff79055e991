// `node tests/bench/floods.mjs [--quick]`: one session's snapshots while another's page floods its logs.
import { startAgent } from "../support/agent.mjs";
import { launched } from "../support/launched.mjs";
import { teardown } from "../support/teardown.mjs";
import { shown } from "./scoreboard.mjs";

const FLOODS = {
  "50,000 lines at once": `for (let n = 0; n < 50000; n++) console.log("Line", n, { n })`,
  "50,000 lines over 2 s": `for (let n = 0; n < 50000; n++) { console.log("Line", n); if (n % 500 === 0) await pause(20) }`,
  "5,000 uncaught errors": `for (let n = 0; n < 5000; n++) queueMicrotask(() => { throw new Error(n) })`,
  "200 lines of 1 MB": `for (let n = 0; n < 200; n++) console.log(n + "x".repeat(1e6))`,
  "1,000 requests": `await Promise.all(Array.from({ length: 1000 }, (_, n) => fetch("/ping?" + n)))`,
};
/** What a page holds back follows within this time, so it counts as part of the flood. */
const AFTERMATH_MS = 1300;

const mean = (times) => times.reduce((sum, time) => sum + time) / times.length;
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

export async function measureFloods({ quick }) {
  const { site, agent, open } = await launched();
  site.route("/ping", () => "");
  const other = await startAgent({ home: agent.home });
  await other.ok("navigate", { url: site.page("<h1>Calm</h1><button>Go</button>", { host: "calm.localhost" }) });

  /** The times of the other session's snapshots, one after another, while `script` runs in the page and just after. */
  async function during(page, script) {
    let end = Infinity;
    const pause = "const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))";
    const running = page.read(`(async () => { ${pause}; ${script} })()`).finally(() => (end = performance.now() + AFTERMATH_MS));
    const times = [];
    for (let start = performance.now(); start < end; start = performance.now()) {
      await other.ok("snapshot");
      times.push(performance.now() - start);
    }
    await running;
    return times;
  }

  console.log("\n| Another session's snapshot, ms | quiet, mean | flood, mean | ratio | first in the flood | slowest, quiet | slowest, flood |");
  console.log(`|${" --- |".repeat(7)}`);
  for (const [name, script] of Object.entries(FLOODS)) {
    const rounds = [];
    for (let round = 0; round < (quick ? 1 : 5); round++) {
      const page = await open("<h1>Noisy</h1>");
      await during(page, "");
      rounds.push({ quiet: await during(page, ""), flood: await during(page, script) });
    }
    const figure = (of) => shown(median(rounds.map(of)));
    const cells = [
      figure(({ quiet }) => mean(quiet)),
      figure(({ flood }) => mean(flood)),
      `${figure(({ quiet, flood }) => mean(flood) / mean(quiet))}×`,
      figure(({ flood }) => flood[0]),
      figure(({ quiet }) => Math.max(...quiet)),
      figure(({ flood }) => Math.max(...flood)),
    ];
    console.log(`| ${[name, ...cells].join(" | ")} |`);
  }
}

if (process.argv[1] === import.meta.filename) {
  try {
    await measureFloods({ quick: process.argv.includes("--quick") });
  } finally {
    await teardown();
  }
}
