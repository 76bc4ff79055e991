// The paging recipe: a repeated batch saves each row once, or fails. Every case is judged by the saved file.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertHas, FULL, launched } from "./support/index.mjs";

const { site, agent, open, visit } = await launched();

const NEXT = { tool: "click", args: { target: "text=Next" } };
const PAGES = [["a", "b"], ["c", "d"], ["e"]];
let files = 0;

/** Runs the recipe. Gives the result, and the file's content as `saved`. */
async function collect({ ending = "csv", read, turn = NEXT, ...batch } = {}) {
  const save = `list-${++files}.${ending}`;
  const steps = [{ tool: "read", args: { save, append: true, ...read } }, turn];
  const result = await agent.call("batch", { steps, repeat: 100, ...batch }, { timeout: 200_000 });
  return { ...result, saved: readFileSync(join(agent.cwd, save), "utf8") };
}

const csv = (rows) => `Name,Kind\n${rows.map((row) => `${row},tea\n`).join("")}`;

function assertWhole({ text, isError, saved }, pages = PAGES) {
  assert.equal(saved, csv(pages.flat()), text);
  assert.ok(!isError, text);
  assertHas(text, "The rounds ended at", `collected ${pages.flat().length} rows`);
}

/** A table whose Next runs `turn`. `draw()` shows page `n`, and `go()` the next one, with Next disabled on the last. */
const pager = (turn, { pages = PAGES, numbered = true } = {}) => `<div id="box"><table id="grid">
  <thead><tr><th>Name<th>Kind<tbody id="rows"></table></div><p id="place"></p><button id="next">Next</button>
  <script>
    const pages = ${JSON.stringify(pages)}, last = pages.length - 1, table = grid, body = rows;
    let n = 0;
    const html = (list) => list.map((row) => "<tr><td>" + row + "<td>tea").join("");
    function draw() { body.innerHTML = html(pages[n]); if (${numbered}) place.textContent = "Page " + (n + 1); }
    function go() { n++; draw(); next.disabled = n === last; }
    /** A delay that no wrapped timer or request shows. */
    function unseen(ms, work) { document.body.animate({ color: ["black", "black"] }, ms).finished.then(work); }
    draw();
    next.onclick = async () => { ${turn} };
  </script>`;

site.route("/slow", async ({ query }) => (await sleep(Number(query.ms)), { json: {} }));
site.route("/broken", () => ({ status: 500, json: {} }));

/** CI runs the quick cases; the others wait out long delays. */
const slow = { skip: !FULL && "waits long, so it runs with TABREINS_FULL=1" };

for (const [name, turn, options, only] of [
  ["is disabled during a slow request", `next.disabled = true; await fetch("/slow?ms=" + (n ? 0 : 5000)); go()`, {}, slow],
  ["draws after a timer", "setTimeout(go, 1300)"],
  ["redraws the last page", "n = Math.min(n + 1, last); draw()"],
  ["puts a spinner in the table's place", `box.innerHTML = "<progress></progress>"; setTimeout(() => { box.replaceChildren(table); go() }, 2500)`, {}, slow],
  ["shows a row that says Loading", `body.innerHTML = "<tr><td colspan=2>Loading…"; unseen(2000, go)`, {}, slow],
  ["shows placeholder rows", `body.innerHTML = "<tr><td>—<td>—".repeat(2); setTimeout(go, 1300)`, {}, slow],
  ["changes the page's number first", `place.textContent = "Page " + (n + 2); unseen(2500, go)`, {}, slow],
  ["draws row by row", "go(); body.innerHTML = html(pages[n].slice(0, 1)); setTimeout(draw, 1800)", {}, slow],
  ["rests after each press", "go(); next.disabled = true; setTimeout(() => (next.disabled = n === last), 4000)"],
  ["does nothing on the last page", "if (n < last) n++, draw()", {}, slow],
  ["redraws the last of pages without numbers", "n = Math.min(n + 1, last); draw()", { numbered: false }, slow],
  ["comes round to the first page", "n = (n + 1) % pages.length; draw()", {}, slow],
  ["leads to an empty page", `if (++n > last) body.innerHTML = "<tr><td colspan=2>No results"; else draw()`, {}, slow],
  ["leads through equal pages", "go()", { pages: [["a", "a"], ["a", "a"], ["a", "b"], ["b", "c"], ["b", "c"]] }, slow],
  ["leads through equal pages without numbers", "go()", { pages: [["a", "b"], ["a", "b"], ["c"]], numbered: false }, slow],
  ["adds to the table", `body.insertAdjacentHTML("beforeend", html(pages[++n])); next.hidden = n === last`, { pages: [["a", "b"], ["a", "b"], ["c"]] }],
  ["adds to the table and drops its oldest row", `body.insertAdjacentHTML("beforeend", html(pages[++n])); body.rows[0].remove(); next.hidden = n === last`, { pages: [["a", "b"], ["c"], ["d"]] }, slow],
]) {
  test(`each row is saved once when Next ${name}`, only ?? {}, async () => {
    await open(pager(turn, options));
    assertWhole(await collect(), options?.pages);
  });
}

test("each row is saved once across whole page loads that draw late, with a Next that stays", slow, async () => {
  const url = site.route("/list", ({ query }) => {
    const n = Number(query.n ?? 0);
    const rows = PAGES[n].map((row) => `<tr><td>${row}<td>tea`).join("");
    return `<!doctype html><table><thead><tr><th>Name<th>Kind<tbody id="rows"></table><a href="?n=${Math.min(n + 1, 2)}">Next</a>
      <script>setTimeout(() => (rows.innerHTML = "${rows}"), ${n === 2 ? 0 : 1300})</script>`;
  });
  await visit(url);
  assertWhole(await collect());
  const byRef = await collect({ turn: { tool: "click", args: { target: (await visit(url)).ref('link "Next"') } } });
  assert.equal(byRef.code, "stale_ref", byRef.text);
});

test("a list that loads more is saved once as text", slow, async () => {
  await open(`<h1>Teas</h1><ul id="list"><li>Assam<li>Oolong</ul>
    <button onclick="setTimeout(() => { list.innerHTML += '<li>' + more.shift(); this.hidden = !more.length }, 1100)">Next</button>
    <script>const more = ["Sencha", "Assam"]</script>`);
  const { saved, isError } = await collect({ ending: "md" });
  assert.deepEqual([saved.match(/(?<=- )\w+/g), isError], [["Assam", "Oolong", "Sencha", "Assam"], false]);
});

test("a header of plain cells is written once, and a first row that comes again is kept", slow, async () => {
  for (const [pages, expected] of [
    [["Name a", "Name b", "Name c"], "Name a b c"],
    [["a b", "c d", "a e"], "a b c d a e"],
  ]) {
    await open(`<table id="t"></table><button onclick="draw(); this.disabled = !pages.length">Next</button><script>
      const pages = ${JSON.stringify(pages)}, draw = () => (t.innerHTML = pages.shift().replace(/\\w+/g, "<tr><td>$&<td>x")); draw()</script>`);
    assert.equal((await collect()).saved, expected.split(" ").map((row) => `${row},x\n`).join(""));
  }
});

test("the call fails when a page does not come, and says how much it has", async () => {
  await open(pager(`if (n === 0) return go(); await fetch("/broken"); draw()`));
  const broken = await collect();
  assert.deepEqual([broken.code, broken.saved], ["navigation_failed", csv(["a", "b", "c", "d"])]);
  assertHas(broken.text, "HTTP 500", "collected 4 rows");

  site.route("/never", () => undefined);
  await open(pager(`next.disabled = true; await fetch("/never")`));
  const hanging = await collect({ timeout_ms: 4000 });
  assert.deepEqual([hanging.code, hanging.saved], ["timeout", csv(["a", "b"])]);
});

test("an error page or a sign-in is not the end of a list", slow, async () => {
  const signIn = site.page("<h1>Sign in</h1>", { path: "/sign-in" });
  for (const [address, ending] of [[signIn, "csv"], [signIn, "md"], ["/broken", "md"]]) {
    await open(pager(`location = "${address}"`));
    const { code, text, saved } = await collect({ ending });
    assert.equal(code, "navigation_failed", text);
    assert.doesNotMatch(saved, /Sign in|\{\}/);
  }
});

test("a page without a table is refused in the first round", async () => {
  await open("<button>Next</button>");
  const steps = [{ tool: "read", args: { save: "none.csv", append: true } }, NEXT];
  await agent.fails("not_found", "batch", { steps, repeat: 5, timeout_ms: 5000 });
});

test("a result says when repeat ran out before the list did", async () => {
  await open(pager("go()"));
  const { text, saved } = await collect({ repeat: 2 });
  assert.equal(saved, csv(["a", "b", "c", "d"]));
  assertHas(text, "the list may go on", "collected 4 rows from 2 pages");
});

test("a grid that counts its rows is collected whole, or the call fails", slow, async () => {
  const indexed = `[...body.rows].forEach((row, at) => (row.ariaRowIndex = 2 + 2 * n + at))`;
  const grid = (count) => `${pager(`go(); ${indexed}`)}<script>table.ariaRowCount = ${count}; table.rows[0].ariaRowIndex = 1; ${indexed}</script>`;
  await open(grid(6));
  assertWhole(await collect());
  await open(grid(40));
  assertHas((await collect()).text, "unsupported:", "40 rows");
});

test("rounds that only look also wait for the last press", async () => {
  await open(pager("next.disabled = true; setTimeout(go, 1300)"));
  const text = await agent.ok("batch", { steps: [{ tool: "read", args: { format: "text" } }, NEXT], repeat: 9 });
  assert.deepEqual(text.match(/^\w(?=\ttea)/gm), PAGES.flat());
});
