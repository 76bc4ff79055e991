import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks, launched, recording } from "./support/index.mjs";

const { site, agent, open } = await launched();

const input = (attributes = "") => `<input id="field" name="field" aria-label="Field" ${attributes}>`;
const setField = (value) => ({ fields: [{ target: "css=#field", value }] });
const SELECT = `<select id="field" aria-label="Plan"><option value="f">Free</option><option value="t">Team</option>
  <optgroup label="More"><option value="tp">Team plus</option><option value="x" disabled>Legacy</option></optgroup></select>`;
const ANY_TEXT = `"quotes" 'and' <b>&amp; \\n $& \${x} 日本語 👩‍👩‍👧 مرحبا שלום é`;

for (const [what, html, value, expected = value] of [
  ["a text field", input('value="old"'), "new"],
  ["a text field, to nothing,", input('value="old"'), ""],
  ["a text field, to any text,", input(), ANY_TEXT],
  ["a text field, with spaces around,", input(), "  padded  "],
  ["a text area, with newlines,", `<textarea id="field">old</textarea>`, `one\n\n\t${ANY_TEXT}\n`],
  ["a text area, with CRLF,", `<textarea id="field"></textarea>`, "one\r\ntwo", "one\ntwo"],
  ["a text area, to 100,000 characters,", `<textarea id="field"></textarea>`, "long text ".repeat(10_000)],
  ["an email field", input('type="email" value="old@example.com"'), "new@example.com"],
  ["a number field", input('type="number" value="7" step="any"'), "-12.5"],
  ["a date", input('type="date" value="2020-01-01"'), "2031-02-28"],
  ["a time", input('type="time"'), "17:45"],
  ["a local date and time", input('type="datetime-local"'), "2031-02-28T17:45"],
  ["a month", input('type="month"'), "2031-02"],
  ["a range", input('type="range" min="0" max="50" step="5"'), "35"],
  ["a colour", input('type="color"'), "#3366cc"],
  ["a select, by label,", SELECT, "Team", "t"],
  ["a select, by value,", SELECT, "tp"],
  ["a select, by a label in another case,", SELECT, " team  PLUS", "tp"],
]) {
  test(`${what} is set and the page hears of it`, async () => {
    const page = await open(recording("input", "event.target.value") + html);
    await agent.ok("fill", setField(value));
    assert.deepEqual(await page.read("[field.value, events.at(-1)]"), [expected, expected]);
  });
}

test("a page that listens only for change hears of every field, the last too", async () => {
  const page = await open(`${recording("change")}<input id="first"><input id="last">`);
  await agent.ok("fill", { fields: ["first", "last"].map((id) => ({ target: `css=#${id}`, value: "x" })) });
  assert.deepEqual(await page.read("events"), ["first", "last"]);
});

test("a checkbox is clicked only when it has to change", async () => {
  const page = await open(recording("change", "event.target.checked") + input('type="checkbox"'));
  for (const value of ["true", true, "false", "false"]) await agent.ok("fill", setField(value));
  assert.deepEqual(await page.read("events"), [true, false]);
});

test("a radio is chosen", async () => {
  const page = await open(`<form id="form"><label><input type="radio" name="size" value="s" checked>Small</label>
    <label><input type="radio" name="size" value="l">Large</label></form>`);
  await agent.ok("fill", { fields: [{ target: 'radio "Large"', value: "true" }] });
  assert.equal(await page.read("form.size.value"), "l");
});

test("an ARIA switch is turned on", async () => {
  const page = await open(`<button id="field" role="switch" aria-checked="false"
    onclick="this.ariaChecked = this.ariaChecked !== 'true'">Alerts</button>`);
  await agent.ok("fill", setField("true"));
  assert.equal(await page.read("field.ariaChecked"), "true");
});

test("an editable element holds only the new text", async () => {
  const page = await open(`<div id="field" contenteditable><p>Old <b>bold</b></p><p>text</p></div>`);
  await agent.ok("fill", setField(ANY_TEXT));
  assert.equal(await page.read("field.textContent"), ANY_TEXT);
});

test("a label's text leads to its field", async () => {
  const page = await open(`<label for="field">Town</label><input id="field">`);
  await agent.ok("fill", { fields: [{ target: "text=Town", value: "Ely" }] });
  assert.equal(await page.read("field.value"), "Ely");
});

test("a password arrives and is not repeated", async () => {
  const page = await open(input('type="password"'));
  assertLacks(await agent.ok("fill", setField("hunter2-hunter2")), "hunter2");
  assert.equal(await page.read("field.value"), "hunter2-hunter2");
});

for (const [code, what, html, value] of [
  ["read_only", "a read-only field", input('value="kept" readonly'), "new"],
  ["disabled", "a disabled field", input('value="kept" disabled'), "new"],
  ["not_visible", "a hidden field", input('value="kept" hidden'), "new"],
  ["rejected", "a field that undoes every edit", input(`value="kept" oninput="this.value = 'kept'"`), "new"],
  ["disabled", "a disabled option", SELECT, "Legacy"],
]) {
  test(`${what} is ${code}, and keeps its value`, async () => {
    const page = await open(html);
    const before = await page.read("field.value");
    await agent.fails(code, "fill", setField(value));
    assert.equal(await page.read("field.value"), before);
  });
}

for (const [what, html, value, listed = []] of [
  ["an option that does not exist", SELECT, "Enterprise", ["Free", "Team plus"]],
  ["a date that could be read two ways", input('type="date" value="2020-01-01"'), "03/04/2031"],
  ["a checkbox's value that is neither yes nor no", input('type="checkbox"'), "perhaps"],
  ["text for a button", `<button id="field">Go</button>`, "words"],
]) {
  test(`${what} is refused, and nothing changes`, async () => {
    const page = await open(recording("input change click") + html);
    const { isError, code, text } = await agent.call("fill", setField(value));
    assert.ok(isError && code !== "internal" && code !== "timeout", text);
    assertHas(text, ...listed);
    assert.deepEqual(await page.read("events"), []);
  });
}

for (const [what, attributes, value, held] of [
  ["reformats", `oninput="this.value = this.value.replace(/^(\\d{3})(\\d)/, '$1-$2')"`, "5550123", "555-0123"],
  ["reformats on leaving", `onchange="this.value = Number(this.value).toFixed(2)"`, "12.5", "12.50"],
]) {
  test(`a field that ${what} is reported with what it now holds`, async () => {
    const page = await open(input(attributes));
    assertHas((await agent.call("fill", setField(value))).text, `"${held}"`);
    assert.equal(await page.read("field.value"), held);
  });
}

test("submit sends the form once, through its own handler and button", async () => {
  site.page("<h1>Thanks</h1>", { path: "/sent" });
  await open(`<form method="post" action="/sent" onsubmit="this.handled.value = 'yes'">${input()}
    <textarea name="note" aria-label="Note"></textarea><input type="hidden" name="handled">
    <button name="via" value="send">Send</button></form>`);
  const fields = [...setField(ANY_TEXT).fields, { target: 'textbox "Note"', value: "one line" }];
  assertHas(await agent.ok("fill", { fields, submit: true }), "Thanks");
  const sent = site.requestsTo("/sent").map((request) => request.fields);
  assert.deepEqual(sent, [{ field: ANY_TEXT, note: "one line", handled: "yes", via: "send" }]);
});

test("submit presses Enter in a field that has no form", async () => {
  const page = await open(input(`onkeydown="if (event.key === 'Enter') window.sent = this.value"`));
  await agent.ok("fill", { ...setField("mugs"), submit: true });
  assert.equal(await page.read("sent"), "mugs");
});

for (const [code, attributes] of [
  ["read_only", "readonly"],
  ["rejected", 'maxlength="2"'],
]) {
  test(`nothing is submitted after a field is ${code}`, async () => {
    const page = await open(
      `${recording("submit")}<form><input id="first">${input(attributes)}<button>Send</button></form>`,
    );
    const fields = [{ target: "css=#first", value: "fine" }, ...setField("too long").fields];
    await agent.fails(code, "fill", { fields, submit: true });
    assert.deepEqual(await page.read("[first.value, events]"), ["fine", []]);
  });
}

test("a form that the browser holds back as invalid is reported with the field at fault", async () => {
  const page = await open(
    `${recording("submit")}<form>${input()}<input required aria-label="Postcode"><button>Send</button></form>`,
  );
  assertHas((await agent.call("fill", { ...setField("fine"), submit: true })).text, "Postcode");
  assert.deepEqual(await page.read("events"), []);
});

test("a field that an earlier one reveals is filled in the same call", async () => {
  const page = await open(`<input id="other" type="checkbox" onchange="field.hidden = false">${input("hidden")}`);
  await agent.ok("fill", { fields: [{ target: "css=#other", value: "true" }, ...setField("details").fields] });
  assert.equal(await page.read("field.value"), "details");
});

test("fields in a shadow root and a cross-site frame are filled in one call", async () => {
  const inner = site.page(`<form action="/framed">${input()}</form>`, { host: "pay.localhost" });
  const page = await open(`<div id="host"><template shadowrootmode="open"><input aria-label="Name"></template></div>
    <iframe src="${inner}"></iframe>`);
  const fields = [{ target: 'textbox "Name"', value: "Ada" }, ...setField("framed").fields];
  await agent.ok("fill", { fields, submit: true });
  assert.equal(await page.read("host.shadowRoot.firstChild.value"), "Ada");
  assert.deepEqual((await site.received("/framed")).query, { field: "framed" });
});

const CHOICES = `<ul id="list" role="listbox"></ul><script>
  var chosen;
  const offer = (names) => {
    list.innerHTML = names.map((name) => '<li role="option">' + name).join("");
    field.ariaExpanded = names.length > 0;
  };
  list.onclick = ({ target }) => {
    chosen = field[field.matches("input") ? "value" : "textContent"] = target.textContent;
    offer([]);
  };
</script>`;
const COMBOBOX = 'role="combobox" aria-controls="list" aria-expanded="false"';
const CITIES = ["York", "New York", "Yorktown"];
const DROPDOWN = `<div id="field" ${COMBOBOX} aria-label="City" tabindex="0" onclick='offer(${JSON.stringify(CITIES)})'>Choose</div>`;
const AUTOCOMPLETE = input(`${COMBOBOX} aria-autocomplete="list" oninput="clearTimeout(window.timer);
  timer = setTimeout(async () => offer(await (await fetch('/cities')).json()), 200)"`);
site.route("/cities", () => ({ json: CITIES.toReversed() }));

for (const [what, html] of [
  ["an ARIA combobox", DROPDOWN],
  ["an autocomplete that asks a server", AUTOCOMPLETE],
]) {
  test(`${what} picks the option that matches whole`, async () => {
    const page = await open(html + CHOICES);
    await agent.ok("fill", setField("york"));
    assert.equal(await page.read("chosen"), "York");
  });

  test(`${what} lists its options when none matches`, async () => {
    const page = await open(html + CHOICES);
    assertHas((await agent.call("fill", setField("Leeds"))).text, "New York", "Yorktown");
    assert.equal(await page.read("chosen"), undefined);
  });
}

test("a field under a panel is left alone, but not one under its own placeholder", async () => {
  const over = (height) => `<div style="position: absolute; top: 0; width: 100%; height: ${height}px">Hint</div>`;
  const covered = await open(input() + over(400));
  await agent.fails("covered", "fill", setField("new"));
  assert.equal(await covered.read("field.value"), "");
  const decorated = await open(input() + over(40));
  await agent.ok("fill", setField("new"));
  assert.equal(await decorated.read("field.value"), "new");
});
