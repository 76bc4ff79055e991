import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks, launched, recording, until } from "./support/index.mjs";

const { site, agent, open } = await launched();

const area = (text = "", attributes = "") => `<textarea id="field" ${attributes}>${text}</textarea>`;
const press = (args) => agent.ok("keyboard", { target: "css=#field", ...args });

test("text is typed key by key, with trusted events", async () => {
  const types = "keydown keypress beforeinput input keyup";
  const page = await open(recording(types, "event.isTrusted && event.type") + area());
  await press({ text: "ab" });
  assert.deepEqual(await page.read("events"), `${types} ${types}`.split(" "));
});

test("keys carry the codes of a real keyboard", async () => {
  const describe = "[event.key, event.code, event.keyCode, event.shiftKey].join()";
  const page = await open(recording("keydown", describe) + area());
  await press({ text: "aZ7? " });
  await press({ keys: "Escape ArrowLeft F2 Enter" });
  const pressed = (await page.read("events")).filter((event) => !event.startsWith("Shift,"));
  assert.deepEqual(pressed, [
    ...["a,KeyA,65,false", "Z,KeyZ,90,true", "7,Digit7,55,false", "?,Slash,191,true", " ,Space,32,false"],
    ...["Escape,Escape,27,false", "ArrowLeft,ArrowLeft,37,false", "F2,F2,113,false", "Enter,Enter,13,false"],
  ]);
});

for (const [what, text, expected = text] of [
  ["punctuation", "`~!@#$%^&*()-_=+[]{}\\|;:'\",.<>/?"],
  ["CJK, emoji and right-to-left text", "日本語 한글 👩‍👩‍👧 🇯🇵 مرحبا שלום naïve"],
  ["newlines", "one\n\ntwo\n"],
  ["CRLF", "one\r\ntwo", "one\ntwo"],
  ["the names of keys", "Enter ctrl+a"],
]) {
  test(`text with ${what} arrives as written`, async () => {
    const page = await open(area());
    await press({ text });
    assert.equal(await page.read("field.value"), expected);
  });
}

test("typing into a field adds to the end of what it holds", async () => {
  const page = await open(`<input id="field" value="Hello">`);
  await press({ text: " there" });
  assert.equal(await page.read("field.value"), "Hello there");
});

for (const [args, expected] of [
  [{ keys: "ctrl+a Backspace" }, ""],
  [{ keys: "Control+A delete" }, ""],
  [{ keys: "Backspace", repeat: 4 }, "one two t"],
  [{ keys: "ctrl+Backspace" }, "one two "],
  [{ keys: "Home Delete End shift+ArrowLeft x" }, "ne two threx"],
  [{ keys: "Space shift+a" }, "one two three A"],
  [{ keys: "ctrl+a Backspace ctrl+z" }, "one two three"],
  [{ text: "!?", repeat: 2 }, "one two three!?!?"],
]) {
  test(`${JSON.stringify(args)} edits as a keyboard does`, async () => {
    const page = await open(area("one two three"));
    await press({ keys: "End" });
    await agent.ok("keyboard", args);
    assert.equal(await page.read("field.value"), expected);
  });
}

test("a shortcut holds its modifiers down, types nothing and lets go", async () => {
  const page = await open(recording("keydown keyup", "event.type + ' ' + event.key + ' ' + event.ctrlKey") + area());
  await press({ keys: "ctrl+k" });
  const expected = ["keydown Control true", "keydown k true", "keyup k true", "keyup Control false"];
  assert.deepEqual(await page.read("[events, field.value]"), [expected, ""]);
});

test("without a target, keys go to the page", async () => {
  const page = await open(`${recording("keydown", "event.key")}<h1>Game</h1>`);
  await agent.ok("keyboard", { keys: "ArrowUp j" });
  assert.deepEqual(await page.read("events"), ["ArrowUp", "j"]);
});

test("Tab moves the focus, and Enter submits", async () => {
  await open(`<form action="/typed"><input id="field" name="a"><input name="b"><button>Send</button></form>`);
  await press({ keys: "1 Tab 2 shift+Tab End 3 Enter" });
  assert.deepEqual((await site.received("/typed")).query, { a: "13", b: "2" });
});

test("a target is focused without being pressed", async () => {
  const page = await open(`${recording("click")}<button id="field">Send</button>`);
  await press({ keys: "Enter" });
  assert.deepEqual(await page.read("events"), ["field"]);
});

test("a code is typed across boxes that pass the focus on", async () => {
  const box = `<input maxlength="1" oninput="this.nextElementSibling?.focus()">`;
  const page = await open(`<div id="code">${box.repeat(4)}</div>`);
  await agent.ok("keyboard", { target: "css=#code > :first-child", text: "4071" });
  assert.deepEqual(await page.read("[...code.children].map((box) => box.value)"), ["4", "0", "7", "1"]);
});

test("keys follow the focus into a cross-site frame", async () => {
  const inner = site.page(`<form action="/framed"><input id="field" name="q"></form>`, { host: "pay.localhost" });
  await open(`<iframe src="${inner}"></iframe>`);
  await press({ text: "inside" });
  await agent.ok("keyboard", { keys: "Enter" });
  assert.deepEqual((await site.received("/framed")).query, { q: "inside" });
});

for (const [code, attribute] of [
  ["disabled", "disabled"],
  ["read_only", "readonly"],
]) {
  test(`text for a ${attribute} field is refused and lands nowhere else`, async () => {
    const page = await open(`<input id="other" autofocus>${area("kept", attribute)}`);
    await agent.fails(code, "keyboard", { target: "css=#field", text: "new" });
    assert.deepEqual(await page.read("[field.value, other.value]"), ["kept", ""]);
  });
}

test("a paste is one event and no keys, and goes in where the page leaves it to the browser", async () => {
  const describe = "event.type + (event.clipboardData?.getData('text/plain') ?? '')";
  const page = await open(`${recording("keydown paste", describe)}${area("a")}<input id="line">`);
  await press({ text: "b\n  c", paste: true });
  await press({ target: "css=#line", text: "d\ne", paste: true });
  assert.deepEqual(await page.read("[events, field.value, line.value]"), [["pasteb\n  c", "pasted\ne"], "ab\n  c", "d e"]);
  await agent.fails("invalid_argument", "keyboard", { keys: "a", paste: true });
});

test("a held key stays down that long, and comes up when the call is cancelled", async () => {
  const page = await open(recording("keydown keyup", "[event.type, performance.now()]"));
  await agent.ok("keyboard", { keys: "ArrowUp", hold_ms: 300 });
  const [[, down], [, up]] = await page.read("events.splice(0)");
  assert.ok(up - down >= 290, `it was down for ${up - down} ms`);

  const cancel = new AbortController();
  const holding = agent.call("keyboard", { keys: "w", hold_ms: 30_000 }, { signal: cancel.signal }).catch(() => {});
  await until("the key to go down", () => page.read("events.length"));
  cancel.abort();
  await holding;
  await until("the key to come up", () => page.read("events.at(-1)[0] === 'keyup'"));
});

test("a target is clicked for its focus only where nothing else gives it, and the result says so", async () => {
  const page = await open(`${recording("mousedown keydown", "event.type + ' ' + event.target.id")}
    <div id="rail">Level <b id="thumb" tabindex="0">|</b></div><div id="board">Board</div>`);
  assertLacks(await press({ target: "css=#rail", keys: "End" }), "Clicked");
  assert.deepEqual(await page.read("events.splice(0)"), ["keydown thumb"]);
  assertHas(await press({ target: "css=#board", keys: "End" }), "Clicked");
  assert.equal(await page.read("events[0]"), "mousedown board");
});

test("typing that is cut short says how far it got", async () => {
  const page = await open(`<input id="field" oninput="if (value.length === 20) alert('Enough')">`);
  const said = await agent.fails("dialog_open", "keyboard", { target: "css=#field", text: "x".repeat(90) });
  await agent.ok("dialog");
  const [, sure, more = 0] = said.match(/Typed the first (\d+) of 90 characters(?:, and perhaps up to (\d+) more)?/) ?? assert.fail(said);
  const typed = await page.read("field.value.length");
  assert.ok(typed >= Number(sure) && typed <= Number(sure) + Number(more), `${typed} were typed: ${said}`);
});
