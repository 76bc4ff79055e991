// `fill` on fields that a page builds itself, one behaviour each, and what a failed `fill` leaves behind.
// The real libraries that behave so are in gallery.test.mjs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { servePage } from "./gallery/serve.mjs";
import { assertHas, assertLacks, launched, recording } from "./support/index.mjs";

const { site, agent, open, visit } = await launched();

const fieldsOf = (values) => Object.entries(values).map(([target, value]) => ({ target, value }));
/** A picker takes many steps, which a busy machine must not turn into a timeout. */
const args = (values, submit) => ({ fields: fieldsOf(values), submit, timeout_ms: 40_000 });
const fill = (values, submit) => agent.ok("fill", args(values, submit));

test("text arrives inside a key press, and its field is left once", async () => {
  const page = await open(`${recording("focusin keydown input keyup change focusout", "event.type")}<input aria-label="Town">`);
  await fill({ textbox: "Ely" });
  assert.deepEqual(await page.read("events"), ["focusin", "keydown", "input", "keyup", "change", "focusout"]);
});

test("keys that follow a fill go to its field", async () => {
  const page = await open(`<input aria-label="Town" onkeydown="if (event.key === 'Enter') window.sent = this.value">`);
  await fill({ textbox: "Ely" });
  await agent.ok("keyboard", { keys: "Enter" });
  assert.equal(await page.read("sent"), "Ely");
});

test("masks that add a prefix, want a decimal comma or take only single keys get their values", async () => {
  const page = await open(`<input id="phone" aria-label="Phone" oninput="value = value.replace(/^(\\d{3})(\\d{6})$/, '+44 $1 $2')">
    <input id="fee" aria-label="Fee" onchange="value = Number(value.replace('.', '').replace(',', '.')).toLocaleString('de')">
    <input id="room" aria-label="Room" onbeforeinput="return false" onkeypress="value += event.key.toUpperCase(); return false">`);
  await fill({ 'textbox "Phone"': "770900123", 'textbox "Room"': "b12", 'textbox "Fee"': "1980.5" });
  assert.deepEqual(await page.read("[phone.value, room.value, fee.value]"), ["+44 770 900123", "B12", "1.980,5"]);
});

test("a failed fill puts its field back, and tells what it had set and what changed", async () => {
  const page = await open(`<input id="first" aria-label="First"><p id="hint"></p>
    <input id="code" aria-label="Code" value="OLD" maxlength="5" oninput="hint.textContent = 'Five letters at most'">
    <input id="last" aria-label="Last">`);
  const said = await agent.fails("rejected", "fill", args({ "css=#first": "one", "css=#code": "ABCDEFGH", "css=#last": "two" }));
  assertHas(said, 'Filled textbox "First"', '"ABCDE"', "as it was before", '+ text "Five letters at most"');
  assert.deepEqual(await page.read("[first.value, code.value, last.value]"), ["one", "OLD", ""]);
});

test("a field that acts on its text and empties itself gets it only once", async () => {
  const page = await open(`<ul id="scans"></ul><input aria-label="Scan" oninput="scans.innerHTML += '<li>Item ' + value; value = ''">`);
  assertHas(await agent.fails("rejected", "fill", args({ textbox: "4006" })), "Item 4006");
  assert.equal(await page.read("scans.children.length"), 1);
});

test("text that the page spreads over a path, or over several boxes, is taken", async () => {
  const page = await open(`<p><b id="path"></b><input id="file" aria-label="File"
      oninput="const parts = value.split('/'); value = parts.pop(); path.append(...parts.map((part) => part + '/'))"></p>
    <p id="seat" role="group" aria-label="Seat">${'<input maxlength="1" oninput="nextElementSibling?.focus()">'.repeat(3)}</p>`);
  await fill({ 'textbox "File"': "docs/guide.md", 'group "Seat"': "24c" });
  assert.deepEqual(await page.read("[path.textContent, file.value, ...[...seat.children].map((box) => box.value)]"), ["docs/", "guide.md", "2", "4", "c"]);
});

/** Suggests after a pause, with no role, and drops its list when the focus leaves. */
const SUGGESTING = `<input id="port" aria-label="Port" autocomplete="off"><div id="list" style="position: absolute; background: white"></div>
  <input id="crew" aria-label="Crew" style="margin-left: 300px"><script>
  var picked, timer;
  const suggest = () => (list.innerHTML = ["Bergen", "Bergen op Zoom"].filter((it) => it.startsWith(port.value)).map((it) => "<p>" + it).join(""));
  port.oninput = () => (clearTimeout(timer), (timer = setTimeout(suggest, 100)));
  port.onblur = () => (clearTimeout(timer), list.replaceChildren());
  list.onmousedown = ({ target }) => (picked = port.value = target.textContent);
</script>`;

test("suggestions that would vanish with the focus are picked from, or else listed", async () => {
  const page = await open(SUGGESTING);
  await fill({ 'textbox "Port"': "Bergen", 'textbox "Crew"': "4" });
  assert.deepEqual(await page.read("[picked, crew.value]"), ["Bergen", "4"]);
  assertHas(await fill({ 'textbox "Port"': "Berg" }), "Bergen op Zoom");
  assert.equal(await page.read("port.value"), "Berg");
});

/** A picker whose role is on a wrapper, and whose options have none. `takes` is what a press on one does. */
const picker = (takes) => `<div role="combobox" aria-label="Wood" aria-expanded="false" id="box" style="border: 1px solid; width: 240px">
    <span id="choice">Pine</span><input id="query" type="search" style="border: 0; width: 100px"></div>
  <div id="list" style="position: absolute; background: white"></div><script>
  const show = (names) => ((box.ariaExpanded = names.length > 0), (list.innerHTML = names.map((it) => "<p>" + it).join("")));
  query.onfocus = () => setTimeout(() => (query.value = ""));
  query.oninput = () => show(["Pine", "Oak", "Devil’s walnut"].filter((it) => it.includes(query.value)));
  query.onblur = () => ((query.value = ""), show([]));
  list.onmousedown = (event) => event.preventDefault();
  list.onclick = ({ target }) => { ${takes}; query.onblur() };
</script>`;

test("a picker with no roles for its options, whose query resets on focus, takes any kind of apostrophe", async () => {
  const page = await open(picker("choice.textContent = target.textContent"));
  await fill({ combobox: "Devil's walnut" });
  assert.equal(await page.read("choice.textContent"), "Devil’s walnut");
});

test("a picker that took nothing is never said to be filled", async () => {
  const page = await open(picker(""));
  assertLacks(await agent.fails("rejected", "fill", args({ combobox: "Oak" })), "Filled", "Picked");
  assert.deepEqual(await page.read("[choice.textContent, query.value, list.innerText]"), ["Pine", "", ""]);
});

test("a picker that reacts only to keys is worked with them, and its Enter submits nothing", async () => {
  const page = await open(`${recording("submit")}<form><input id="size" role="combobox" aria-label="Size" aria-controls="list" readonly>
    <button>Order</button><ul id="list" role="listbox" hidden>${["S", "M", "L"].map((it) => `<li role="option" id="${it}">${it}`).join("")}</ul></form>
    <script>
      let at = -1;
      size.onkeydown = ({ key }) => {
        if (key === "ArrowDown") size.setAttribute("aria-activedescendant", list.children[(at = Math.min(at + 1, 2))].id);
        if (key === "Enter") size.value = list.children[at].id;
        list.hidden = key !== "ArrowDown";
      };
    </script>`);
  await fill({ combobox: "L" });
  assert.deepEqual(await page.read("[size.value, events]"), ["L", []]);
});

test("a box that suggests but takes any text submits that text", async () => {
  const page = await open(`<form onsubmit="window.sent = topic.value; return false"><input id="topic" role="combobox" aria-label="Topic"
    aria-controls="list" oninput="list.innerHTML = '<li role=option>' + value + ' recipes'"></form><ul id="list" role="listbox"></ul>`);
  assertHas(await fill({ combobox: "leek" }, true), "No option was picked");
  assert.equal(await page.read("sent"), "leek");
});

test("a multiple picker reports its removals, and is put back when one value is not on offer", async () => {
  const page = await visit(`${await servePage(site, "fields/react-select")}?held`);
  const basket = () => page.read("gallery.states().Basket");
  assertHas(await fill({ 'combobox "Basket"': ["Banana", "Lemon"] }), 'Removed "Grapefruit"');
  assertHas(await agent.fails("not_found", "fill", args({ 'combobox "Basket"': '["Lemon", "Quince"]' })), '"Apricot"', "as it was before");
  assert.deepEqual(await basket(), ["Banana", "Lemon"]);
  await fill({ 'combobox "Basket"': "" });
  assert.deepEqual(await basket(), []);
});

/** Each segment ignores its selection, adds digits up, and is named in no language that `fill` knows. */
const SEGMENTS = `<p role="group" aria-label="Sailing" id="date">${[["päivä", 31, 15], ["kuukausi", 12, 1], ["vuosi", 9999, 2025]]
  .map(([name, max, now]) => `<span role="spinbutton" contenteditable aria-label="${name}" aria-valuemax="${max}">${now}</span>`)
  .join(".")}</p><script>
  for (const part of date.children) {
    let digits;
    part.onfocus = () => (digits = "");
    part.onbeforeinput = (event) => {
      event.preventDefault();
      digits = Number(digits + event.data) > part.ariaValueMax ? event.data : digits + event.data;
      part.textContent = Number(digits);
    };
  }
</script>`;

test("a date in segments takes an ISO date or one part, and is put back after a part that it refuses", async () => {
  const page = await open(SEGMENTS);
  await fill({ 'group "Sailing"': "2031-11-28" });
  assert.equal(await page.read("date.textContent"), "28.11.2031");
  await fill({ 'spinbutton "päivä"': "2" });
  await agent.fails("rejected", "fill", args({ 'spinbutton "kuukausi"': "14" }));
  await agent.fails("invalid_argument", "fill", args({ 'group "Sailing"': "2031-02-30" }));
  assert.equal(await page.read("date.textContent"), "2.11.2031");
});

test("a slider whose input is clipped is listed and set, and is put back after a value between its steps", async () => {
  const page = await open(`<div style="position: relative; margin: 50px; width: 14px; height: 14px; background: teal">
    <span style="position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0)">
      <input id="heat" type="range" aria-label="Heat" value="20" step="5" onkeyup="window.taken = value"></span>
    <b style="position: absolute; top: -30px; color: teal">mild</b></div>`);
  assertHas(page.snapshot, "mild");
  await fill({ [page.ref('slider "Heat"')]: "65" });
  await agent.fails("rejected", "fill", args({ slider: "33" }));
  assert.deepEqual(await page.read("[heat.value, taken]"), ["65", "65"]);
});

test("a calendar that opens with the focus is closed again, and one that stays does not keep the next field from its value", async () => {
  const days = Array.from({ length: 31 }, (_, at) => `<td>${at + 1}${at % 7 === 6 ? "<tr>" : ""}`).join("");
  const calendar = `<table id="calendar" hidden style="position: absolute; top: 50px; width: 400px; background: white"><caption>May 2031</caption><tr>${days}</table>`;
  const next = `<p style="margin-top: 60px"><input id="berth" aria-label="Berth">`;
  const closing = await open(`${SEGMENTS}${calendar}<script>
    date.addEventListener("focusin", () => (calendar.hidden = false));
    date.onkeydown = ({ key }) => void (calendar.hidden ||= key === "Escape");
  </script>`);
  await fill({ 'group "Sailing"': "2031-05-20" });
  assert.deepEqual(await closing.read("[date.textContent, calendar.hidden]"), ["20.5.2031", true]);
  const staying = await open(`<p><input id="day" aria-label="Day" onfocus="calendar.hidden = false"></p>${calendar}${next}`);
  await fill({ 'textbox "Day"': "2031-05-20", 'textbox "Berth"': "7" });
  assert.deepEqual(await staying.read("[day.value, berth.value]"), ["2031-05-20", "7"]);
});
