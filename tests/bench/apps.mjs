// Prints the calls, result tokens and seconds of each job in the real applications, for Tabreins and its peers.
// TABREINS_DIST names another build. The peers' scripts, and the rules for them, are in jobs/.
//
//   node tests/bench/apps.mjs [--tool NAME]... [--rounds N] [--job PATTERN] [--transcripts FOLDER] [APPLICATION...]
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { transcript } from "../apps/jobs.mjs";
import { teardown } from "../support/teardown.mjs";
import { report } from "./jobs/report.mjs";
import { TOOLS } from "./jobs/tools.mjs";

const APPLICATIONS = ["django", "gitea", "jupyterlab", "node-red", "streamlit"];
const USAGE =
  `usage: node tests/bench/apps.mjs [--tool ${Object.keys(TOOLS).join("|")}]... ` +
  `[--rounds N] [--job PATTERN] [--transcripts FOLDER] [${APPLICATIONS.join("|")}]...`;

const { values: options, positionals } = parseArgs({
  options: {
    tool: { type: "string", multiple: true, default: Object.keys(TOOLS) },
    rounds: { type: "string", default: "1" },
    job: { type: "string", default: "" },
    transcripts: { type: "string" },
  },
  allowPositionals: true,
});
const rounds = Number(options.rounds);
const known = positionals.every((name) => APPLICATIONS.includes(name)) && options.tool.every((name) => Object.hasOwn(TOOLS, name));
if (!(Number.isInteger(rounds) && rounds > 0 && known)) throw new Error(USAGE);
const tools = Object.entries(TOOLS).flatMap(([key, tool]) => (options.tool.includes(key) ? [tool] : []));

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

function saveTranscript(name, calls) {
  mkdirSync(options.transcripts, { recursive: true });
  writeFileSync(join(options.transcripts, `${name.replace(/\W+/g, "-")}.txt`), transcript(calls));
}

/** Gives `{passed, calls, tokens, seconds}`. The medians are of the rounds that passed. Only `steps` is timed. */
async function measure(label, job, steps, attempt) {
  const passed = [];
  for (let round = 1; round <= rounds; round++) {
    let seconds;
    async function timed(agent, task) {
      const start = performance.now();
      const answer = await steps(agent, task);
      seconds = (performance.now() - start) / 1000;
      return answer;
    }
    const { calls, error } = await attempt({ ...job, steps: timed });
    if (error) console.error(`${label}, round ${round}: ${error.message}`);
    else passed.push({ calls: calls.length, tokens: calls.reduce((total, call) => total + call.tokens, 0), seconds });
    if (options.transcripts && (error || passed.length === 1)) saveTranscript(error ? `${label} failed ${round}` : label, calls);
  }
  const middle = (key) => median(passed.map((figures) => figures[key]));
  return { passed: passed.length, calls: middle("calls"), tokens: middle("tokens"), seconds: middle("seconds") };
}

/** Gives an outcome for each of `jobs`. Each tool gets the application newly started, and the machine to itself. */
async function measureTool(tool, name, application, jobs) {
  console.error(`Measuring ${tool.name} in ${application.name}`);
  const outcomes = [];
  let running;
  try {
    for (const job of jobs) {
      const script = await tool.scriptFor(name, job);
      if (typeof script !== "function") {
        outcomes.push({ untried: !script, cannot: script?.cannot });
        continue;
      }
      running ??= await tool.start(application);
      outcomes.push(await measure(`${tool.prefix}${name}: ${job.name}`, job, script, running.attempt));
    }
  } finally {
    await teardown();
  }
  return outcomes;
}

const rows = [];
for (const name of positionals.length > 0 ? positionals : APPLICATIONS) {
  const { application } = await import(`../apps/${name}/app.mjs`);
  const jobs = (await import(`../apps/${name}/jobs.mjs`)).jobs.filter((job) => new RegExp(options.job).test(job.name));
  if (jobs.length === 0) continue;
  const byTool = [];
  for (const tool of tools) byTool.push(await measureTool(tool, name, application, jobs));
  rows.push(...jobs.map((job, index) => ({ application: application.name, job: job.name, outcomes: byTool.map((all) => all[index]) })));
}
console.log(report(tools, rows, rounds));
const failed = rows.some(({ outcomes }) => outcomes.some(({ passed }) => passed < rounds));
process.exitCode = rows.length > 0 && !failed ? 0 : 1;
