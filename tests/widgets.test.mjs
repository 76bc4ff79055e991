// Tasks on real libraries from npm, judged by each application's own state. Single fields are in gallery.test.mjs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { servePage } from "./gallery/serve.mjs";
import { assertHas, launched, refsOf } from "./support/index.mjs";

const { site, agent, visit } = await launched();

const openWidget = async (name, query = "") => visit((await servePage(site, `tasks/${name}`)) + query);

const fieldsOf = (values) => Object.entries(values).map(([target, value]) => ({ target, value }));
const fill = (values, submit = false) => agent.ok("fill", { fields: fieldsOf(values), submit });
const click = (target) => agent.ok("click", { target });

for (const framework of ["react", "vue"]) {
  test(`a controlled ${framework} form holds exactly the new values`, async () => {
    const page = await openWidget(`${framework}-form`);
    const values = {
      'textbox "Name"': "Zoë 山田",
      'combobox "Plan"': "Team",
      'checkbox "News"': "true",
      'radio "Large"': "true",
      "text=Day": "2031-02-28",
      'slider "Volume"': "70",
      'textbox "Bio"': "One\nTwo",
    };
    await fill(values, true);
    const expected = {
      name: "Zoë 山田",
      bio: "One\nTwo",
      plan: "team",
      news: true,
      size: "l",
      day: "2031-02-28",
      volume: "70",
    };
    assert.deepEqual(await page.read("submitted"), expected);
  });
}

test("a React input that ignores edits is rejected", async () => {
  await openWidget("react-form");
  assertHas(await agent.fails("rejected", "fill", { fields: fieldsOf({ 'textbox "Fixed"': "new" }) }), "constant");
});

test("a flatpickr day is picked from the calendar that a click reports", async () => {
  const page = await openWidget("flatpickr");
  const [day] = refsOf(await click('textbox "Arrival"'), /"(March )?14(, 2031)?"/);
  assert.ok(day, "the report offers the 14th");
  await click(day);
  assert.deepEqual(await page.read("arrival.value"), "2031-03-14");
});

test("a virtualised list is scrolled to a far row, and a recycled row's ref is stale", async () => {
  const page = await openWidget("virtual-list");
  const [first] = refsOf(page.snapshot, 'button "Open"');
  const scroll = { action: "scroll", target: 'region "Invoices"', direction: "down", amount: 20_000 };
  assertHas(await agent.ok("mouse", scroll), "Invoice 503");
  await agent.fails("stale_ref", "click", { target: first });
  await click('listitem "Invoice 503" >> button "Open"');
  assert.deepEqual(await page.read("opened"), [503]);
});

test("a Shoelace dialog is reported as it fades in, and answered", async () => {
  const page = await openWidget("shoelace");
  assertHas(await click('button "Delete"'), "Are you sure?");
  await click('button "Yes, delete"');
  assert.equal(await page.read("deleted"), true);
});

test("Quill's shortcuts and toolbar format what is typed", async () => {
  const page = await openWidget("quill");
  await agent.ok("keyboard", { target: "css=.ql-editor", keys: "ctrl+End Enter ctrl+i" });
  await agent.ok("keyboard", { text: "Slanted" });
  await agent.ok("keyboard", { keys: "shift+Home" });
  await click('button "bold"');
  const formatted = await page.read("quill.getContents().ops.find(({ insert }) => insert === 'Slanted')");
  assert.deepEqual(formatted?.attributes, { italic: true, bold: true });
});

for (const [kind, query] of [
  ["HTML5 drag and drop", ""],
  ["pointer events", "?pointer"],
]) {
  test(`a SortableJS list on ${kind} is reordered`, async () => {
    const page = await openWidget("sortable", query);
    await agent.ok("mouse", { action: "drag", target: "text=Wedge", to: "text=Glaze" });
    assert.deepEqual(await page.read("window.order"), ["Throw", "Glaze", "Wedge", "Fire"]);
  });
}
