// `./build.sh bench [--quick] [--chart FILE] [NAME...]`: Tabreins beside its peers, taking turns in one run.
// Names keep only the contestants whose name holds one of them. --quick takes few samples.
import { statSync, writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { connected, installed } from "../support/everyday.mjs";
import { EXTENSION } from "../support/product.mjs";
import { startSite } from "../support/site.mjs";
import { teardown } from "../support/teardown.mjs";
import { chart } from "./chart.mjs";
import { CONTESTANTS } from "./contestants/index.mjs";
import { measureFloods } from "./floods.mjs";
import { servePages } from "./pages.mjs";
import { PEER_VERSIONS, installPeers } from "./peers.mjs";
import { measureReading } from "./reading.mjs";
import { Runner } from "./runner.mjs";
import { measureScale } from "./scale.mjs";
import { Scoreboard } from "./scoreboard.mjs";
import { targetsTable } from "./targets.mjs";
import { atWorkbench, idle, joinRunning, memory, signUp, signUpInBatch, snapshots, startUp, wake } from "./trials.mjs";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean" }, chart: { type: "string" } },
  allowPositionals: true,
});
const ROUNDS = values.quick
  ? { start: 1, join: 2, action: 5, task: 2, snapshot: 1 }
  : { start: 3, join: 7, action: 21, task: 7, snapshot: 3 };

const isNamed = ({ name }) => positionals.some((word) => name.toLowerCase().includes(word.toLowerCase()));
const contestants = positionals.length > 0 ? CONTESTANTS.filter(isNamed) : CONTESTANTS;
const names = contestants.map(({ name }) => name);
if (names.length === 0) throw new Error(`name one of: ${CONTESTANTS.map(({ name }) => name).join("; ")}`);
const scoreboard = new Scoreboard(names);

/** Runs `trial(index, round)` for each contestant in turn, starting each round with the next one. */
async function takeTurns(what, rounds, trial, { warmUps = 0 } = {}) {
  console.error(`Measuring ${what}`);
  for (let round = 0; round < warmUps + rounds; round++) {
    for (const turn of names.keys()) {
      const index = (turn + round) % names.length;
      const figures = await trial(index, round);
      if (round >= warmUps) scoreboard.add(names[index], figures);
    }
  }
}

async function measureInRunningBrowser() {
  const account = await installed();
  const browser = await account.startChromium();
  const running = { ...account, browser, devtoolsUrl: browser.person.devtoolsUrl };
  const agent = await account.startAgent();
  await connected(agent);
  await takeTurns("joining a browser", ROUNDS.join, (index) => joinRunning(contestants[index], running), { warmUps: 1 });
  const wasm = { "Worker's WASM, MB": statSync(join(EXTENSION, "wasm/worker_bg.wasm")).size / 1e6 };
  const ours = async (index) => (contestants[index] === CONTESTANTS[0] ? { ...(await wake(running, agent)), ...wasm } : {});
  await takeTurns("the worker's start", ROUNDS.join, ours);
  await teardown();
}

async function measureEverything(pages) {
  await takeTurns("start-up", ROUNDS.start, (index) => startUp(contestants[index], pages));

  const [runners, workbenches] = [[], []];
  for (const contestant of contestants) {
    runners.push(await Runner.start(contestant));
    workbenches.push(await atWorkbench(runners.at(-1), pages));
  }
  for (const action of Object.keys(workbenches[0])) {
    await takeTurns(action, ROUNDS.action, (index, round) => workbenches[index][action](round), { warmUps: 2 });
  }
  await takeTurns("the sign-up task", ROUNDS.task, (index) => signUp(runners[index], pages), { warmUps: 1 });
  await takeTurns("the task as a batch", ROUNDS.task, (index) => signUpInBatch(runners[index], pages));
  for (const page of pages.documents) {
    await takeTurns(`snapshots of ${page.name}`, ROUNDS.snapshot, (index) => snapshots(runners[index], page));
  }
  await takeTurns("memory", 1, (index) => memory(runners[index]));
  (await idle(runners, pages)).forEach((figures, index) => scoreboard.add(names[index], figures));
  return (await runners[0].person.devtools.send("Browser.getVersion")).product;
}

try {
  installPeers();
  const [load] = loadavg();
  await measureInRunningBrowser();
  const browser = await measureEverything(servePages(await startSite()));
  const versions = Object.entries(PEER_VERSIONS).map((entry) => entry.join(" "));
  console.log(`\n${scoreboard.markdown()}\n`);
  console.log(`Median (middle half of the samples), and its ratio to ${names[0]}. Tokens are o200k.`);
  console.log(
    `${cpus().length} × ${cpus()[0].model}, load ${load.toFixed(1)} before the run; ${browser}; Node ${process.version}.`,
  );
  console.log(`${versions.join(", ")}.`);
  if (values.chart) writeFileSync(values.chart, chart(scoreboard));
  await teardown();
  if (contestants[0] === CONTESTANTS[0]) console.log(`\n${targetsTable(scoreboard, await measureScale(values))}\n`);
  await measureFloods(values);
  await teardown();
  await measureReading(values);
} finally {
  await teardown();
}
