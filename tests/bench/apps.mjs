// Prints the calls and result tokens of each job in the real applications. TABREINS_DIST names another build.
//
//   node tests/bench/apps.mjs [--rounds N] [--job PATTERN] [--transcripts FOLDER] [APPLICATION...]
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { startWithBrowser, transcript } from "../apps/jobs.mjs";
import { teardown } from "../support/teardown.mjs";

const APPLICATIONS = ["django", "gitea", "jupyterlab", "node-red", "streamlit"];
const USAGE = `usage: node tests/bench/apps.mjs [--rounds N] [--job PATTERN] [--transcripts FOLDER] [${APPLICATIONS.join("|")}]...`;

const { values: options, positionals } = parseArgs({
  options: { rounds: { type: "string", default: "1" }, job: { type: "string", default: "" }, transcripts: { type: "string" } },
  allowPositionals: true,
});
const rounds = Number(options.rounds);
if (!(Number.isInteger(rounds) && rounds > 0) || positionals.some((name) => !APPLICATIONS.includes(name))) throw new Error(USAGE);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? 0;
const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** The medians are of the rounds that passed. */
async function measure(name, job, attempt) {
  const passed = [];
  for (let round = 1; round <= rounds; round++) {
    const { calls, error } = await attempt(job);
    if (error) console.error(`${name}: ${job.name}, round ${round}: ${error.message}`);
    else passed.push(calls);
    if (options.transcripts && (error || passed.length === 1)) {
      const file = `${name}-${job.name.replace(/\W+/g, "-")}${error ? `-failed-${round}` : ""}.txt`;
      mkdirSync(options.transcripts, { recursive: true });
      writeFileSync(join(options.transcripts, file), transcript(calls));
    }
  }
  const tokens = median(passed.map((calls) => sum(calls.map((call) => call.tokens))));
  return { passed: passed.length, calls: median(passed.map((calls) => calls.length)), tokens };
}

printRow("application", "job", "passed", "calls", "tokens");
printRow(...Array(5).fill("---"));
const results = [];
for (const name of positionals.length > 0 ? positionals : APPLICATIONS) {
  const { application } = await import(`../apps/${name}/app.mjs`);
  const { jobs } = await import(`../apps/${name}/jobs.mjs`);
  const chosen = jobs.filter((job) => new RegExp(options.job).test(job.name));
  if (chosen.length === 0) continue;
  try {
    const { attempt } = await startWithBrowser(application);
    for (const job of chosen) {
      const result = await measure(name, job, attempt);
      results.push(result);
      printRow(application.name, job.name, `${result.passed} of ${rounds}`, result.calls, result.tokens);
    }
  } finally {
    await teardown();
  }
}
const total = (key) => sum(results.map((result) => result[key]));
printRow("All", "", `${total("passed")} of ${results.length * rounds}`, total("calls"), total("tokens"));
process.exitCode = results.length > 0 && total("passed") === results.length * rounds ? 0 : 1;
