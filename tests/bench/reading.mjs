// `read` beside Readability.js on the labelled articles, in the same tab. `node tests/bench/reading.mjs` runs it alone.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ARTICLES_FOLDER, readArticle, score, serveArticles } from "../support/articles.mjs";
import { launched } from "../support/launched.mjs";
import { teardown } from "../support/teardown.mjs";
import { PEER_VERSIONS, installPeers } from "./peers.mjs";

const READABILITY = "@mozilla/readability";
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timed(work) {
  const start = performance.now();
  return { text: await work(), ms: performance.now() - start };
}

/** Prints a table. With `quick`, of every tenth article. */
export async function measureReading({ quick = false } = {}) {
  const { site, agent, person } = await launched();
  const articles = serveArticles(site).filter((_, index) => !quick || index % 10 === 0);
  if (articles.length === 0) return console.log(`Reading is not measured: ${ARTICLES_FOLDER} is missing.`);
  const source = readFileSync(join(import.meta.dirname, "node_modules", READABILITY, "Readability.js"), "utf8");
  const script = `(() => { ${source}\nreturn new Readability(document.cloneNode(true)).parse()?.textContent ?? "" })()`;
  const results = { "Tabreins `read`, the whole MCP call": [], [`Readability.js ${PEER_VERSIONS[READABILITY]}, in the page`]: [] };
  const [ours, theirs] = Object.values(results);
  console.error("Measuring reading");
  for (const { url, truth } of articles) {
    await agent.ok("navigate", { url });
    const page = await person.page(url);
    ours.push({ truth, ...(await timed(() => readArticle(agent))) });
    theirs.push({ truth, ...(await timed(() => page.read(script))) });
  }
  await agent.close();
  console.log(`\n| ${articles.length} articles | F1 | precision | recall | ms a page (median) |\n| --- | --- | --- | --- | --- |`);
  for (const [name, pages] of Object.entries(results)) {
    const { f1, precision, recall } = score(pages);
    const figures = [f1, precision, recall].map((figure) => figure.toFixed(3));
    console.log(`| ${name} | ${figures.join(" | ")} | ${median(pages.map(({ ms }) => ms)).toFixed(0)} |`);
  }
}

if (process.argv[1] === import.meta.filename) {
  installPeers();
  await measureReading({ quick: process.argv.includes("--quick") }).finally(teardown);
}
