// What a person understands from looks alone: layout, indentation, icons and classes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks, launched, pictureOf } from "./support/index.mjs";

const { agent, open } = await launched();

const withoutRefs = (text) => text.replace(/ \[ref_\d+\]/g, "");
const linesOf = async (html) => withoutRefs((await open(html)).snapshot);
const click = (target) => agent.ok("click", { target });
const RECORD_CLICKS = `<script>var clicked = []; addEventListener("click", (event) => { event.preventDefault(); clicked.push(event.target.id); }, true)</script>`;

test("fields are named by what stands beside and above them, and dates say what they take", async () => {
  const page = await open(`
    <div><label>Street</label><input id="street"><label>Town:</label><div><input id="town" name="city"></div></div>
    <div><input type="checkbox"><label>Gift</label><input type="checkbox"><label>Express</label></div>
    <div><label for="gone">Owner</label><select id="gone" hidden></select><span role="combobox" aria-labelledby="now" tabindex="0"><span id="now">Ann</span></span></div>
    <div><span>Floor</span><input></div><div><label>PIN</label><input value="4821"></div>
    <div><p>We never share this.</p><input name="mail"></div>
    <table><tr><th colspan="2">Dish<th>Day<th>Drop?<tr><td>7<td>Soup<td><input type="date"><td><input id="drop" type="checkbox"></table>
    <label>From <input type="time"></label>`);
  const lines = withoutRefs(page.snapshot);
  assertHas(lines, 'textbox "Street"\ntextbox "Town:"\ncheckbox "Gift"\ncheckbox "Express"\ncombobox "Owner" value="Ann"');
  assertHas(lines, 'textbox hint="Floor"', 'textbox "PIN" value=(hidden)', 'textbox hint="mail"');
  assertHas(lines, 'textbox hint="Day" type=date format=YYYY-MM-DD', 'textbox "From" type=time format=HH:MM');
  // A flow may know the second field by the guess that it had before its label counted.
  const fields = { "text=Street": "Elm", 'textbox "city"': "Ely", 'row "Soup" >> checkbox "Drop?"': "true" };
  await agent.ok("fill", { fields: Object.entries(fields).map(([target, value]) => ({ target, value })) });
  assert.deepEqual(await page.read("[street.value, town.value, drop.checked]"), ["Elm", "Ely", true]);
});

test("code keeps its indentation, and is read as one block without escapes", async () => {
  const row = (...cells) => `<tr>${cells.map((cell) => `<td>${cell}`).join("")}`;
  const code = (text) => `<code style="white-space: pre-wrap">${text}</code>`;
  const lines = await linesOf(`
    <table>${row(8, code("for a_b in c:")) + row(9, code("\t<b>go</b>(a_b * 2)")) + row(10, code("")) + row(11, code("1"))}</table><p>Diff</p>
    <table>${row(1, 1, "", code("x")) + row(2, "", "-", code("  y")) + row("", 2, "+", code("  z"))}</table><p>Lines</p>
    <div style="font-family: monospace; white-space: pre"><div>[a]</div><div>   <i>*b*</i></div></div><p>Data</p>
    <table>${row(404, code("gone")) + row(200, code("fine"))}</table>
    <div contenteditable aria-label="Cell" style="font-family: monospace; white-space: pre"><div>if <b>a_1</b>:</div><div><br></div><div>  <b>b</b></div></div>`);
  assertHas(lines, 'row "9 | \\tgo(a_b * 2)"', 'text "   *b*"', 'value="if a_1:\\n\\n  b"');
  const read = await agent.ok("read", { scope: "page" });
  const blocks = ["for a_b in c:\n\tgo(a_b * 2)\n\n1", " x\n-  y\n+  z", "[a]\n   *b*", "if a_1:\n\n  b"];
  assertHas(read, ...blocks.map((block) => `\`\`\`\n${block}\n\`\`\``), "| 404 |");
});

test("the table inside a canvas is listed, found, read and typed into", async () => {
  const page = await open(`<canvas tabindex="0" onkeydown="window.got = event.target.textContent + event.key">No canvas here <p>Upgrade now</p>
    <table role="grid" aria-colcount="9"><tr><th>Tree<th>Age<tr><td tabindex="-1">Oak<td tabindex="-1">90</table></canvas>
    <canvas hidden><table><tr><td>Unseen</table></canvas>`);
  assertHas(page.snapshot, 'row "Oak | 90"');
  assertLacks(page.snapshot, "No canvas", "Upgrade", "Unseen", "gridcell");
  assertHas(await agent.ok("find", { query: "oak" }), 'row "Oak | 90"');
  assertHas(await agent.ok("read", { format: "csv" }), "Tree,Age\nOak,90", "2 of its 9 columns");
  assertLacks(await agent.ok("keyboard", { target: 'gridcell "Oak"', keys: "F2" }), "Clicked");
  assert.equal(await page.read("got"), "OakF2");
  await agent.ok("keyboard", { keys: "Enter" });
  assert.equal(await page.read("got"), "OakEnter");
});

test("the areas of an image map are links, whatever their shape", async () => {
  const areas = { Bay: ["poly", "0,0,90,0,90,90,80,90,80,10,10,10,10,90,0,90"], Well: ["circle", "150,50,12"], Barn: ["rect", "200,60,240,90"] };
  const area = ([name, [shape, coords]]) => `<area id="${name}" alt="${name}" href="/${name}" shape="${shape}" coords="${coords}">`;
  const page = await open(`${RECORD_CLICKS}<map name="farm">${Object.entries(areas).map(area).join("")}</map>
    <map name="unused"><area alt="Nowhere" href="/" coords="0,0,9,9"></map><div style="height: 2000px"></div>
    <img usemap="#farm" alt="Farm" width="250" height="100" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">`);
  assertLacks(await agent.ok("snapshot", { scope: "page" }), "Nowhere");
  for (const name of Object.keys(areas)) await click(`link "${name}"`);
  assert.deepEqual(await page.read("clicked"), Object.keys(areas));
  assertHas(withoutRefs(await agent.ok("snapshot")), 'link "Well" href="/Well"');
});

test("a class disables a control only where the control looks it", async () => {
  const page = await open(`${RECORD_CLICKS}<style>.off-disabled, .disabled a { cursor: default }</style>
    <a href="#" class="off-disabled">Publish</a><ul><li class="page disabled"><a href="#">Older</a></ul>
    <button id="sound" class="sound-disabled">Sound</button><button class="disabled:faint">Send</button>`);
  assertHas(withoutRefs(page.snapshot), 'link "Publish" (disabled)\nlink "Older" (disabled)\nbutton "Sound"\nbutton "Send"');
  await agent.fails("disabled", "click", { target: 'link "Older"' });
  await click('button "Sound"');
  assert.deepEqual(await page.read("clicked"), ["sound"]);
});

test("icons, close icons and submenus are listed, and text of no size is not", async () => {
  const page = await open(`${RECORD_CLICKS}<style>button, i, u { display: inline-block; width: 20px; height: 20px } u { cursor: pointer }</style>
    <button class="ed-strikethrough"></button><button class="step step-down"> <i class="icon icon-wedge-s"></i> </button><u class="bookmark"></u>
    <span class="my-long-flow-pin-output"><u class="my-long-flow-pin"></u></span><button class="p-2 flex rounded"></button>
    <div role="tab">Notes<i id="cross" class="tabCloseIcon"></i></div><p><i class="icon-close"></i> No support</p>
    <ul role="menu"><li aria-haspopup="true">Recent<li><a href="#">Export</a><ul hidden><li><a href="#">PDF</a></ul></ul>
    <p>Paid <span style="font-family: 'Some Icons'">check_circle</span></p><u style="font-size: 0">Whisper</u>`);
  const lines = withoutRefs(page.snapshot);
  assert.deepEqual(lines.match(/(?<=hint=")[^"]+/g), ["strikethrough", "down", "bookmark", "pin output", "tab close"]);
  assertHas(lines, 'menuitem "Recent" (submenu)', 'link "Export" (submenu)', 'img "check_circle"');
  assertLacks(lines, "Whisper");
  assertHas(await agent.ok("find", { query: "bookmark" }), 'hint="bookmark"');
  await click('tab "Notes" >> clickable "close"');
  assert.deepEqual(await page.read("clicked"), ["cross"]);
});

test("a menu's wrapper does not pass for its first entry", async () => {
  const entries = (tag, names) => names.map((name) => `<${tag} id="${name}">${name}</${tag}>`).join("");
  const page = await open(`${RECORD_CLICKS}<style>body > div { cursor: pointer }</style>
    <div><ul>${entries("li", ["Pin", "Erase", "Hide"])}</ul></div><div>${entries("div", ["Copy", "Cut", "Crop"])}</div>
    <div>${entries("button", ["Yes", "No"])}<p>Choose one</p></div><div><div>Mug</div><div>$5</div><div>In stock</div></div>`);
  assert.deepEqual(page.snapshot.match(/(?<=^clickable ")[^"]+/gm), ["Copy", "Cut", "Crop", "Choose one", "Mug"]);
  await click('listitem "Pin"');
  await click('clickable "Copy"');
  assert.deepEqual(await page.read("clicked"), ["Pin", "Copy"]);
});

test("a dialog that covers the page without being opened as a modal comes first", async () => {
  const { snapshot } = await open(`<button>Behind</button>
    <dialog open aria-modal="true" style="inset: 0; margin: 0; width: 100%; height: 100%"><button>Fine</button></dialog>`);
  assertHas(snapshot, "behind the modal dialog");
  assertLacks(snapshot, '"Behind"');
});

test("each button of a toolbar has a label of its own in an annotated picture", async () => {
  const [count, side, left, top] = [10, 28, 100, 100];
  await open(`<div style="position: absolute; left: ${left}px; top: ${top}px; display: flex">
    ${`<button style="width: ${side}px; height: ${side}px; padding: 0"></button>`.repeat(count)}</div>`);
  const { pixels, width } = await pictureOf(agent, { format: "png", annotate: true, region: [0, 0, 500, 200] });
  // Along the top edge of the labels, above their digits, labels that overlapped would be one band.
  const isInked = (x) => pixels[4 * ((top - 14) * width + x) + 1] < 100;
  const starts = Array.from({ length: width }, (_, x) => x).filter((x) => isInked(x) && !isInked(x - 1));
  assert.deepEqual(starts, Array.from({ length: count }, (_, at) => left + at * side));
});
