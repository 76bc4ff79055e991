// Runs the page-level suites on the DOM driver, in Chromium (`dom`) or in Firefox (`firefox`), and holds the results
// against differences.json. A listed test still runs, and is an error once it passes.
//
//   node tests/drivers/run.mjs dom|firefox [SUITE...]
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { run } from "node:test";
import { ROOT } from "../support/product.mjs";
import { teardown } from "../support/teardown.mjs";
import { distWithoutDebugger } from "./without-debugger.mjs";

const { suites, differences } = JSON.parse(readFileSync(join(import.meta.dirname, "differences.json"), "utf8"));
const [driver, ...named] = process.argv.slice(2);

if (driver === "dom") process.env.TABREINS_DIST = distWithoutDebugger();
else if (driver !== "firefox") throw new Error("usage: node tests/drivers/run.mjs dom|firefox [SUITE...]");
process.env.TABREINS_TEST_BROWSER = driver;

const chosen = named.length ? named : suites;
const expected = differences
  .filter(({ on }) => on.includes(driver))
  .flatMap(({ tests, ...why }) => Object.entries(tests).flatMap(([suite, names]) => names.map((name) => ({ suite, name, ...why }))))
  .filter(({ suite }) => chosen.includes(suite));

const results = [];
const files = chosen.map((suite) => join(ROOT, `tests/${suite}.test.mjs`));
for await (const { type, data } of run({ files, concurrency: 3, timeout: 150_000 })) {
  if (type === "test:stderr") process.stderr.write(data.message);
  if ((type !== "test:pass" && type !== "test:fail") || data.skip) continue;
  const suite = basename(data.file, ".test.mjs");
  const known = expected.find((it) => it.suite === suite && it.name === data.name);
  const result = { known, passed: type === "test:pass" };
  results.push(result);
  const title = `${suite}: ${data.name} (${Math.round(data.details.duration_ms)} ms)`;
  if (known) console.log(result.passed ? `✖ ${title}\n  passes now: take it out of differences.json` : `≠ ${title}: ${known.why}`);
  else console.log(result.passed ? `✔ ${title}` : `✖ ${title}\n${data.details.error.cause?.message ?? data.details.error}\n`);
}
await teardown();

const missing = expected.filter((it) => !results.some(({ known }) => known === it));
for (const { suite, name } of missing) console.log(`✖ ${suite}: ${name}\n  is in differences.json, but did not run`);
const surprises = results.filter(({ known, passed }) => passed === Boolean(known)).length + missing.length;
const counted = results.filter(({ known }) => !known?.leftAside);
const passed = results.filter((result) => result.passed).length;
const share = (of) => `${passed} of ${of.length} (${((100 * passed) / of.length).toFixed(1)}%)`;
console.log(`\n${driver}: ${share(results)} pass; ${share(counted)} leaving aside dialogs and trusted input`);
console.log(`${surprises} unexpected, in ${Math.round(process.uptime())} s`);
process.exitCode = surprises > 0 || passed === 0 ? 1 : 0;
