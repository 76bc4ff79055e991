// Figures keep their meaning: raised, lowered and struck-out text, and grids that draw only a part of themselves.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, assertLacks, launched } from "./support/index.mjs";

const { agent, open } = await launched();
const file = (name) => readFileSync(join(agent.cwd, name), "utf8");

const FIGURES = [
  ["$19<sup>99</sup>", "$19⁹⁹"],
  ["1,250<sup><b></b>3</sup>", "1,250³"],
  ["H<sub>2</sub>O", "H₂O"],
  ["10<sup>−3</sup>", "10⁻³"],
  ["2<sup>n+1</sup>", "2^(n+1)"],
  ["1<sup>st</sup> Tea<sup>®</sup>", "1st Tea®"],
  ['$7<span style="vertical-align: super">49</span>', "$7⁴⁹"],
  ['$8<span style="position: relative; top: -6px; font-size: 60%">25</span>', "$8²⁵"],
  ['$6<span style="vertical-align: top; font-size: 60%">75</span>', "$6⁷⁵"],
  ['CO<span style="vertical-align: sub">2</span>', "CO₂"],
  ['4<span style="vertical-align: top">2</span>', "42"],
  ["<s>$25</s> $20", "~~$25~~ $20"],
  ["<del>$<span>31</span><sup>50</sup></del>$30", "~~$31⁵⁰~~$30"],
  ['<span style="text-decoration: line-through">$45</span> $40', "~~$45~~ $40"],
  ['<div style="text-decoration: line-through">$55 <span style="display: inline-block">$50</span></div>', "~~$55~~ $50"],
];
const marked = FIGURES.map(([, text]) => text);

test("raised, lowered and struck-out text keeps its meaning in each format and in snapshots", async () => {
  await open(`<table><tr><th>Figure${FIGURES.map(([html]) => `<tr><td>${html}`).join("")}</table>`);
  await agent.ok("read", { save: "figures.csv" });
  assert.equal(file("figures.csv").replaceAll('"', ""), `Figure\n${marked.join("\n")}\n`);
  for (const layout of [false, true]) {
    if (layout) await open(FIGURES.map(([html]) => `<div>${html}</div>`).join(""));
    assertHas(await agent.ok("read"), ...marked.map((text) => text.replaceAll("$", "\\$")));
    assertHas(await agent.ok("read", { format: "text" }), ...marked);
    assertHas(await agent.ok("snapshot", { scope: "page" }), ...marked);
    assertHas(await agent.ok("read", { format: "html" }), "$19<sup>99</sup>", "$7<sup>49</sup>", "CO<sub>2</sub>", "<del>$45</del>");
  }
});

test("a name has its marks, and a target matches with or without them", async () => {
  const page = await open(`<script>var presses = 0</script><button onclick="presses++">Buy <s>$25</s> $19<sup>99</sup></button>`);
  assertHas(page.snapshot, 'button "Buy ~~$25~~ $19⁹⁹"');
  for (const target of ['button "Buy ~~$25~~ $19⁹⁹"', 'button "Buy $25 $1999"']) await agent.ok("click", { target });
  assert.equal(await page.read("presses"), 2);
});

test("a column that a style sheet strikes out is marked far down a large page, and no other is", async () => {
  await open(`<style>td:nth-child(2) { text-decoration: line-through }</style>
    <table><tr><th>Item<th>Was<th>Now${"<tr><td>Tea<td>9<td>7".repeat(900)}</table>`);
  await agent.ok("read", { save: "long.csv" });
  assert.deepEqual([...new Set(file("long.csv").trim().split("\n"))], ["Item,Was,Now", "Tea,~~9~~,7"]);
});

test("a grid that draws a part of itself says what is missing, and is not saved", async () => {
  const row = (index, role, columns) =>
    `<div role="row" aria-rowindex="${index}">${columns.map((column) => `<span role="${role}" aria-colindex="${column}">v${column} </span>`).join("")}</div>`;
  const grid = (counts, head, body = head, index = 2) => `<div role="grid" ${counts}>${row(1, "columnheader", head)}${row(index, "gridcell", body)}</div>`;
  for (const [html, missing] of [
    [grid('aria-colcount="12"', [1, 2]), "2 of its 12 columns"],
    [grid('aria-colcount="3"', [1, 2, 3], [1, 2]), "2 of its 3 columns"],
    [grid('aria-colcount="12" aria-rowcount="90"', [5, 6]), "2 of its 90 rows and 2 of its 12 columns"],
    [grid('aria-rowcount="-1"', [1, 2]), "2 of an unknown number of rows"],
    [grid("", [1, 7], [1, 7], 30), "unknown number of rows and 2 of an unknown number of columns"],
  ]) {
    await open(html);
    for (const format of ["csv", "markdown"]) assertHas(await agent.ok("read", { format }), missing);
    for (const args of [{ save: "part.csv" }, { save: "part.csv", append: true }, { save: "part.md" }]) {
      assertHas(await agent.fails("unsupported", "read", args), missing);
      assert.ok(!existsSync(join(agent.cwd, args.save)));
    }
  }
  await open(grid('aria-colcount="2" aria-rowcount="2"', [1, 2]));
  assertLacks(await agent.ok("read", { save: "all.csv" }), "A grid has");
  assert.equal(file("all.csv"), "v1,v2\nv1,v2\n");
});
