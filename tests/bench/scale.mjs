// Time and memory against the size of the page: `node tests/bench/scale.mjs [ELEMENTS...]` after a release build.
import { launched } from "../support/launched.mjs";
import { family } from "../support/processes.mjs";
import { teardown } from "../support/teardown.mjs";
import { proportionalKb } from "./runner.mjs";

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [15_000, 150_000];
const ELEMENTS_IN_A_ROW = 6;
const ROUNDS = 5;
const PATIENT = { timeout_ms: 120_000 };

function page(elements) {
  const row = (_, n) => `<div><a href="/orders/${n}">Order ${n}</a> <span>Customer <b>${n % 97}</b></span>
    <span>$${n % 400}.50</span> <button>Refund</button></div>`;
  return `<button onclick="count.textContent++">Press</button><p id="count">0</p>
    ${Array.from({ length: elements / ELEMENTS_IN_A_ROW }, row).join("")}`;
}

async function measure(elements) {
  const { site, agent } = await launched();
  const megabytes = () => family(agent.pid).reduce((sum, row) => sum + proportionalKb(row), 0) / 1024;
  const once = async (tool, args) => {
    const start = performance.now();
    await agent.ok(tool, { ...args, ...PATIENT });
    return performance.now() - start;
  };
  const median = async (tool, args) => {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) times.push(await once(tool, args));
    return times.sort((a, b) => a - b)[ROUNDS >> 1];
  };
  await agent.ok("navigate", { url: site.page(page(60)) });
  const empty = megabytes();
  await agent.ok("navigate", { url: site.page(page(elements)), ...PATIENT });
  const loaded = megabytes();
  const figures = {
    "viewport snapshot, ms": await median("snapshot"),
    "first whole-page snapshot, ms": await once("snapshot", { scope: "page" }),
    "whole-page snapshot again, ms": await median("snapshot", { scope: "page" }),
    "find, ms": await median("find", { query: "refund order 1234" }),
    "click with its report, ms": await median("click", { target: 'button "Press"' }),
    "memory of the page itself, MB": loaded - empty,
    "memory added by reading it, MB": megabytes() - loaded,
  };
  await teardown();
  return figures;
}

const columns = [];
try {
  for (const size of SIZES) columns.push(await measure(size));
} finally {
  await teardown();
}
const line = (cells) => console.log(`| ${cells.join(" | ")} |`);
line(["", ...SIZES.map((size) => `${size.toLocaleString("en")} elements`), "growth"]);
line(Array(SIZES.length + 2).fill("---"));
for (const name of Object.keys(columns[0])) {
  const values = columns.map((figures) => figures[name]);
  line([name, ...values.map(Math.round), `${(values.at(-1) / values[0]).toFixed(1)}x`]);
}
