// `read` as JSON: tables and cards as objects with the same keys, and lists that draw or load their rows as they scroll.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, launched, until } from "./support/index.mjs";

const { site, agent, open } = await launched();
const range = (count, make) => Array.from({ length: count }, (_, at) => make(at));
let files = 0;

async function saved(ending, args) {
  const save = `rows-${files++}.${ending}`;
  const result = await agent.ok("read", { save, ...args });
  return { result, text: readFileSync(join(agent.cwd, save), "utf8") };
}
const records = async (args) => JSON.parse((await saved("json", args)).text);

test("a table's keys come from its stacked headers, and merged cells are in each of their rows", async () => {
  await open(`<nav><ul>${range(30, (at) => `<li><a href="/${at}">Chapter ${at}</a> <i>new</i>`).join("")}</ul></nav>
    <table><thead><tr><th rowspan="2"><th rowspan="2">Region<th colspan="2">2025<th rowspan="2">Note<th rowspan="2">Note<tr><th>Q1<th>Q2</thead>
    <tr><th colspan="6">Europe<tr><td><input type="checkbox" checked><td rowspan="2"><a href="north">North</a><td>=1+1<td>-2<td>[ref_1]<td>
    <tr><td><input type="checkbox"><td colspan="2">closed<td>"a", b<td>x<tfoot><tr><td colspan="5">Total<td>9</table>`);
  const north = { Region: "North", "Region url": site.url("/north"), group: "Europe" };
  const expected = [
    { "column 1": "☑", ...north, "2025 / Q1": "=1+1", "2025 / Q2": "-2", Note: "[ref_1]", "Note 2": "" },
    { "column 1": "☐", ...north, "2025 / Q1": "closed", "2025 / Q2": "closed", Note: '"a", b', "Note 2": "x" },
  ];
  assert.deepEqual(await records(), expected);
  const shown = await agent.ok("read", { format: "json" });
  assert.deepEqual(JSON.parse(shown.match(/^\[$.*^\]$/ms)[0]), expected);
  assertHas(shown, "Left out: 1 row that is a footer");
  assert.deepEqual((await saved("jsonl")).text.trimEnd().split("\n").map((line) => JSON.parse(line)), expected);
  await agent.fails("invalid_argument", "read", { save: "more.json", append: true });
});

test("a header in a table of its own names the rows under it, and a table without rows is empty", async () => {
  await open("<div><table><tr><th>Tree<th>Age</table></div><div><table><tr><td>Oak<td>90<tr><td>Elm<td>7</table></div>");
  assert.deepEqual(await records(), [{ Tree: "Oak", Age: "90" }, { Tree: "Elm", Age: "7" }]);
  await open(`<ul><li>Help<li>About us</ul><table><tr><th>Tree<th>Age<tr><td colspan="2">No results</table>`);
  assert.deepEqual(await records(), []);
  await open("<h1>Tides</h1><p>One paragraph.<p>And another.");
  await agent.fails("not_found", "read", { format: "json" });
});

test("cards get the same keys from their labels, roles and classes, whatever each lacks", async () => {
  const card = ({ name, badge, price, stock, tags }) => `<div class="product ${badge ? "on-sale" : ""}">
    ${badge ? `<span class="badge">${badge}</span>` : ""}<h3><a href="/p/${name}">${name}</a></h3>
    ${price ? `<span class="product__price text-sm">$${price}</span>` : ""}<p>Stock: <b>${stock}</b></p>
    <ul class="tags">${tags.map((tag) => `<li>${tag}`).join("")}</ul><button>Add</button></div>`;
  const products = range(8, (at) => ({ name: `Mug${at}`, badge: at === 3 ? "Sale" : "", price: at === 5 ? "" : at + 1, stock: 2 * at, tags: ["clay", "blue", "tall"].slice(0, 1 + (at % 3)) }));
  const rows = range(3, (row) => `<div class="row">${products.slice(3 * row, 3 * row + 3).map(card).join("")}</div>`);
  await open(`<div class="side"><ul id="sizes"><li>Small<li>Large</ul></div><div class="main"><h1>Mugs</h1>${rows.join("")}</div>`);
  const found = await records();
  assert.deepEqual(
    found.map(({ title, url, badge, price, Stock, button }) => [title, url, badge, price, Stock, button]),
    products.map((it) => [it.name, site.url(`/p/${it.name}`), it.badge, it.price && `$${it.price}`, `${it.stock}`, "Add"]),
  );
  assert.deepEqual(found.map((it) => it.tags ?? it.text), products.map((it) => it.tags.join(", ")));
  assert.equal(new Set(found.map((it) => Object.keys(it).join())).size, 1);
  assert.deepEqual(await records({ target: 'link "Mug4"' }), found);
  assert.deepEqual(await records({ target: "css=#sizes" }), [{ text: "Small" }, { text: "Large" }]);
  assert.equal((await saved("csv")).text.trimEnd().split("\n").length, 9);
});

test("terms name their values in any order, and a subject is no label", async () => {
  const mail = (from, subject, facts) => `<li><span class="sender">${from}</span> <span class="subject">${subject}</span> <time>May 3</time><dl>${facts}</dl>`;
  await open(`<ul>${mail("Al", "Re: Kiln", "<dt>Size<dd>1<dt>Tag<dd>a")}${mail("Bo", "Re: Clay", "<dt>Tag<dd>b<dt>Size<dd>2")}${mail("Cy", "Hi", "<dt>Tag<dd>c")}</ul>`);
  assert.deepEqual(await records(), [
    { sender: "Al", subject: "Re: Kiln", date: "May 3", Size: "1", Tag: "a" },
    { sender: "Bo", subject: "Re: Clay", date: "May 3", Size: "2", Tag: "b" },
    { sender: "Cy", subject: "Hi", date: "May 3", Size: "", Tag: "c" },
  ]);
});

/** Draws only the rows and columns in its pane, a moment after it is scrolled. Some rows are equal. */
const recycling = ({ indexed }) => `<div id="pane" role="grid" style="height: 300px; width: 500px; overflow: auto">
  <div id="room" style="position: relative; height: ${61 * 30}px; width: 1200px"></div></div><script>
  var textAt = (row, column) => (row ? Math.floor(row / 3) + "/" : "c") + column;
  function draw() {
    const within = (from, size, count, most) => Array.from({ length: count }, (_, at) => Math.floor(from / size) + at).filter((at) => at < most);
    const cell = (row, column) => '<div role="' + (row ? "gridcell" : "columnheader") + '" ${indexed ? "aria" : "data"}-colindex="' + (column + 1) + '" style="position: absolute; left: ' + 150 * column + 'px">' + textAt(row, column) + "</div>";
    room.innerHTML = within(pane.scrollTop, 30, 12, 61).map((row) => '<div role="row" ${indexed ? "aria" : "data"}-rowindex="' + (row + 1) + '" style="position: absolute; width: 100%; height: 30px; top: ' + 30 * row + 'px">' + within(pane.scrollLeft, 150, 5, 8).map((column) => cell(row, column)).join("") + "</div>").join("");
  }
  pane.onscroll = () => setTimeout(draw, 20);
  pane.scrollTo(200, 700);
  draw();</script>`;

for (const indexed of [true, false]) {
  test(`a grid that recycles rows and columns ${indexed ? "with" : "without"} indexes is read whole, and scrolled back`, async () => {
    const page = await open(recycling({ indexed }));
    const lines = range(61, (row) => range(8, (column) => (row ? `${Math.floor(row / 3)}/` : "c") + column).join());
    assert.deepEqual((await saved("csv")).text.trimEnd().split("\n"), lines);
    await until("the pane to be back", () => page.read("pane.scrollLeft === 200 && pane.scrollTop === 700"));
  });
}

/** Each page of results comes in an element of its own, when the end of the list comes near. */
function feed(path, answer) {
  site.route(path, ({ query }) => answer(Number(query.page)));
  return `<div id="feed"></div><p id="end"></p><footer style="height: 1500px">Imprint</footer><script>
    let page = 0, busy = false;
    async function more() {
      if (busy || end.getBoundingClientRect().top > innerHeight) return;
      busy = true;
      const response = await fetch("${path}?page=" + page++);
      const names = response.ok ? await response.json() : [];
      if (!names.length) return;
      feed.insertAdjacentHTML("beforeend", "<div>" + names.map((name) => '<article style="height: 90px"><h2>' + name + "</h2>Posted</article>").join("") + "</div>");
      busy = false;
    }
    onscroll = more;
    more();</script>`;
}
const postsOf = (page) => range(10, (at) => `Post ${10 * page + at}`);

test("a list that loads more as it scrolls is read to its end, or says that a request failed", async () => {
  await open(feed("/posts", (page) => ({ json: page < 4 ? postsOf(page) : [] })));
  assert.deepEqual((await records()).map(({ title }) => title), range(4, postsOf).flat());
  await open(feed("/failing", (page) => (page < 2 ? { json: postsOf(page) } : { status: 500, body: "" })));
  const { result, text } = await saved("json");
  assert.equal(JSON.parse(text).length, 20);
  assertHas(result, "(HTTP 500) failed", "rows may be missing");
});

test("rows that a collapsed box hides are not scrolled into view", async () => {
  await open(`<ul style="height: 60px; overflow: hidden; margin: 0">${range(40, (at) => `<li style="height: 30px">Row ${at}`).join("")}</ul>`);
  assert.deepEqual(await records(), [{ text: "Row 0" }, { text: "Row 1" }]);
});
