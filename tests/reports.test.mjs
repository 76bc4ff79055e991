// What a report claims, and what it spends its tokens on. crates/page/tests/reports.rs has what needs no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks, launched, refOf } from "./support/index.mjs";

const { site, agent, open } = await launched();

const NOTHING = "Nothing changed on the page.";
const click = (target, more) => agent.ok("click", { target, ...more });
const drag = (target, to) => agent.ok("mouse", { action: "drag", target, to });
const linesOf = (report) => report.split("\n").slice(2).filter((line) => !line.startsWith("The input was synthetic"));

test("a change that no line shows is named, with its place", async () => {
  const page = await open(`<style>.lit { background: gold } i { display: inline-block; width: 9px; height: 9px }</style>
    <button id="lamp" onclick="lamp.classList.toggle('lit')">Lamp</button>
    <button onclick="bar.style.width = '90px'">Widen</button><p id="bar">Level</p>
    <button onclick="dots.append(document.createElement('i'))">Dot</button><p id="dots">Tally</p>
    <button onclick="lamp.classList.add('x'); lamp.classList.remove('x'); dots.innerHTML += ''; unseen.className = 'y'">Idle</button>
    <p id="unseen" hidden>Unseen</p><p>A sentence to select</p><input id="field" aria-label="Word" value="abc">
    <button onclick="pane.scrollTop = 40">Down</button><div id="pane" aria-label="Pane" style="height: 40px; overflow: auto"><p style="height: 200px">Long</p></div>`);
  assert.match(await click('button "Lamp"'), /^~ button "Lamp" \[ref_\d+\] \(class \+"lit"\)$/m);
  assert.equal(await page.read("lamp.className"), "lit");
  assertHas(await click('button "Widen"'), '~ text "Level" (style "width" changed)');
  assertHas(await click('button "Dot"'), '~ text "Tally" (an element added)');
  assertHas(await click('button "Idle"'), NOTHING);
  assertHas(await click('button "Down"'), "(scrolled)");
  assertHas(await click("text=A sentence to select", { count: 3 }), '~ text "A sentence to select" (text selected)');
  await agent.ok("keyboard", { target: 'textbox "Word"', keys: "End" });
  assertHas(await agent.ok("keyboard", { keys: "ArrowLeft" }), "(caret moved)");
  assert.equal(await page.read("field.selectionStart"), 2);
});

test("a canvas is never said to be unchanged, and a drawing tells what it gained", async () => {
  await open(`<button onclick="pad.getContext('2d').fillRect(0, 0, 9, 9)">Stamp</button>
    <canvas id="pad" tabindex="0" width="200" height="80"></canvas><p id="out"></p>
    <svg id="plan" width="300" height="100"><text x="10" y="50">Source</text><text x="200" y="50">Sink</text></svg>
    <script>plan.onpointerup = () => {
      plan.insertAdjacentHTML("beforeend", '<path d="M60 40L200 50" stroke="black"/>');
      out.textContent = "Unsaved";
    }</script>`);
  const redrawn = /^~ canvas \[ref_\d+\] \(may have been redrawn; `screenshot` shows it\)/m;
  assert.match(await click('button "Stamp"'), redrawn);
  for (const text of ["a", "b"]) assert.match(await agent.ok("keyboard", { target: "canvas", text }), redrawn);
  assertHas(await drag("text=Source", "text=Sink"), '+ text "Unsaved"', "(drawing changed: 1 shape added)");
});

test("a move names where the thing landed", async () => {
  const column = (title, ...cards) =>
    `<div class="column"><h2>${title}</h2><div>${cards.map((it) => `<div class="card"><b>${it}</b><p>About ${it}</p></div>`).join("")}</div></div>`;
  const page = await open(`<style>.column { float: left; width: 150px } body { user-select: none }
    #pin, #map { position: absolute; top: 300px; padding: 20px } #map { left: 300px }</style>
    ${column("Planned", "Paint", "Sand")}${column("Started", "Drill")}${column("Finished")}<div id="map">Map</div><div id="pin">Pin</div>
    <script>let held, drops = 0;
      onpointerdown = ({ target }) => (held = target.closest(".card, #pin"));
      onpointerup = ({ x, y }) => {
        const target = document.elementFromPoint(x, y), card = target.closest(".card");
        if (held === pin) pin.style.left = "308px";
        else drops++ && card ? card.after(held) : target.closest(".column").lastChild.prepend(held);
      }</script>`);
  assert.deepEqual(linesOf(await drag("text=Sand", 'heading "Started"')), ['~ text "Sand" (moved to the top of "Started")']);
  assert.deepEqual(linesOf(await drag("text=Paint", "text=Drill")), ['~ text "Paint" (moved to "Started", after "Drill")']);
  assert.deepEqual(linesOf(await drag("text=Sand", "text=Drill")), ['~ text "Sand" (moved after "Drill")']);
  assertHas(await drag("text=Paint", 'heading "Finished"'), '~ text "Paint" (moved to the top of "Finished")');
  assert.deepEqual(await page.read(`[...document.querySelectorAll("h2, b")].map((it) => it.textContent)`),
    ["Planned", "Started", "Drill", "Sand", "Finished", "Paint"]);
  assertHas(await drag("text=Pin", "text=Map"), '~ text "Pin" (moved 300 px right, onto text "Map")');
});

test("what a page changes by itself does not pass for the action's effect", async () => {
  const page = await open(`<p id="clock">10:00:00</p><p id="jobs">0 jobs</p><p id="mark">Live</p><button>Idle</button>
    <button onclick="this.className = 'on'">Switch</button><button onclick="jobs.textContent = '-1 jobs'; clearInterval(timer)">Reset</button>
    <script>var ticks = 0, timer = setInterval(() => {
      clock.innerHTML = "<div>" + new Date(++ticks * 1000).toISOString().slice(11, 19) + "</div>";
      jobs.firstChild.data = ticks + " jobs";
      mark.className = "step-" + ticks;
    }, 10)</script>`);
  const afterTicks = async (target) => (await page.until(`ticks > ${(await page.read("ticks")) + 3}`), click(target));
  await afterTicks('button "Idle"');
  assert.match(linesOf(await afterTicks('button "Idle"')).join("\n"), /^Nothing changed on the page, apart from what ticks by itself: "\d+ jobs"\.$/);
  const switched = await afterTicks('button "Switch"');
  assertHas(switched, '(class +"on")');
  assertLacks(switched, "step-", ":0");
  assertHas(await afterTicks('button "Reset"'), '~ text "-1 jobs"');
});

test("a new page leads with what is wrong, and folds what the last page also had", async () => {
  const links = Array.from({ length: 60 }, (_, n) => `<a href="/shelf?number=${n}">Shelf number ${n}</a>`).join(" ");
  site.route("/shelf", ({ query }) => `<!doctype html><nav aria-label="Shelves">${links}</nav><h1>Shelf ${query.number}</h1>`);
  const form = (notice, state, hint) => `<!doctype html><nav aria-label="Shelves">${links}</nav><main><h1>Edit</h1>
    <form method="post"><button>Store</button>${notice}<div style="height: 2000px"></div>
    <input aria-label="Weight" ${state} aria-describedby="why"><p id="why">${hint}</p></form></main>`;
  const url = site.route("/edit", ({ method }) =>
    method === "GET" ? form("", "", "") : form('<p class="form-error">Not stored.</p>', 'aria-invalid="true"', "Too heavy."));
  assertHas(await agent.ok("navigate", { url }), "Shelf number 30");
  const report = await click('button "Store"');
  assert.deepEqual(linesOf(report).slice(1, 5).map((line) => line.replace(/ \[ref_\d+\]/, "")), [
    'text "Not stored."',
    'textbox "Weight" (invalid)',
    'text "Too heavy."',
    '(61 lines as before: navigation "Shelves". find lists them.)',
  ]);
  assertHas(report, 'button "Store"');
  assertLacks(report, "Shelf number 30", "cursor=");
  for (const query of ["error", "invalid fields"]) assertHas(await agent.ok("find", { query }), 'textbox "Weight"');
  assertHas(await agent.ok("find", { query: "errors" }), "Not stored.", "Too heavy.");

  assertHas(await click('link "Shelf number 30"'), 'heading "Shelf 30"', "61 lines as before");
  assertHas(await agent.ok("snapshot"), "Shelf number 31");
  assertHas(await agent.ok("navigate", { url }), "Shelf number 31");
});

test("a long table's rows speak for their links, and a confirmation leads a page that was seen before", async () => {
  const rows = Array.from({ length: 14 }, (_, n) => `<tr><td><a href="/plant?n=${n}">Plant ${n}</a><td>Bed ${n}`).join("");
  const url = site.route("/plants", ({ query }) =>
    `<!doctype html><h1>Plants</h1><table>${rows}</table>${query.sown ? '<p class="note success">It was sown.</p>' : ""}`);
  site.route("/plant", () => `<!doctype html><form action="/plants"><button name="sown" value="1">Sow</button></form>`);
  const list = await agent.ok("navigate", { url });
  assertHas(list, 'link "Plant 1"', 'row "Plant 9 | Bed 9"', '>> link');
  assertLacks(list, 'link "Plant 9"');
  await click('row "Plant 9" >> link');
  assert.equal(site.requestsTo("/plant").at(-1).query.n, "9");
  const report = await click('button "Sow"');
  assert.equal(linesOf(report)[1], 'text "It was sown."');
  assertLacks(report, "Bed 9");
  assertHas(await agent.ok("snapshot"), 'link "Plant 9"', 'href="/plant?n=9"');
});

test("a snapshot of one target counts as seen, and the rest does not", async () => {
  const page = await open(`<main id="panel"><p>Empty</p></main><p id="side">Offline</p><p id="out"></p>`);
  await page.read(`panel.innerHTML = '<button onclick="out.append(1)">Saw</button><button>Plane</button>'; side.textContent = "Online"`);
  const report = await click(refOf(await agent.ok("snapshot", { target: "main" }), "Saw"));
  assert.deepEqual(linesOf(report), ['~ text "Online" was="Offline"', '+ text "1"']);
});

test("a long value is not said back, a pane is not named by its contents, and an awaited line is never cut", async () => {
  const page = await open(`<textarea id="note" aria-label="Note"></textarea>
    <textarea id="loud" aria-label="Loud" oninput="value = value.replace('end', 'END')"></textarea>
    <div id="pane" style="height: 40px; overflow: auto"><p style="height: 200px">Stock list</p></div><div id="out"></div>`);
  const value = `${"Water the ferns twice a week. ".repeat(5)}The end`;
  assertLacks(await agent.ok("fill", { fields: [{ target: 'textbox "Note"', value }] }), "The end");
  assertHas(await agent.ok("fill", { fields: [{ target: 'textbox "Loud"', value }] }), "The END");
  assert.equal(await page.read("note.value"), value);
  assert.match(await click("css=#pane"), /^Clicked scrollable \[ref_\d+\]\.$/m);
  const word = (n) => n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const lines = Array.from({ length: 300 }, (_, n) => `<p>Seed of kind ${word(n)}</p>`).join("");
  await page.read(`void (out.innerHTML = "${lines}<p>All sown</p>")`);
  assertHas(await agent.ok("wait", { text: "all sown" }), '+ text "All sown"', "more changes");
});

test("a first view leaves out the lines that only repeat their neighbour, and a snapshot has them", async () => {
  const picture = `<img alt="Kiln" width="20" height="20" src="data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==">`;
  const { snapshot } = await open(`<nav aria-label="Filter"><h2>Filter</h2><button aria-label="Fold">«</button></nav>
    <div>${picture}<p>Kiln</p></div><button aria-label="Favourite">★</button>`);
  const repeats = ['heading "Filter"', 'text "«"', 'img "Kiln"'];
  assertLacks(snapshot, ...repeats);
  assertHas(snapshot, 'navigation "Filter"', 'button "Fold"', 'text "Kiln"', "★");
  assertHas(await agent.ok("snapshot"), ...repeats);
});
