import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, assertLacks, launched, valueOf } from "./support/index.mjs";

const { site, agent, open } = await launched();

const PAGE = `<title>Stock</title><p id="out" data-sku="M-7">Mugs</p><script>let stock = { mugs: 3 }</script>`;
const evaluate = async (script, rest) => valueOf(await agent.ok("evaluate", { script, ...rest }));

for (const [form, script, expected] of [
  ["an expression", "document.title", "Stock"],
  ["an expression with a semicolon and a comment", "stock.mugs; // in the page's world", 3],
  ["an object literal", "{ a: 1, b: [true, null] }", { a: 1, b: [true, null] }],
  ["an arrow function", "() => stock", { mugs: 3 }],
  ["an async function", "async function () { return await stock.mugs }", 3],
  ["a function that calls itself", "(() => { return stock.mugs })()", 3],
  ["a body with return", "const doubled = stock.mugs * 2;\nreturn doubled;", 6],
  ["statements that end in a value", "const doubled = stock.mugs * 2; doubled", 6],
  ["an expression that mentions return", "'return ' + [1].map((n) => { return n + 1 })", "return 2"],
  ["await at the top", "await Promise.resolve(stock.mugs)", 3],
  ["a promise", "new Promise((done) => setTimeout(done, 50, 'late'))", "late"],
  ["text of any kind", String.raw`"line\n\"日本語\" 👩‍👩‍👧"`, 'line\n"日本語" 👩‍👩‍👧'],
  ["a date", "new Date(0)", "1970-01-01T00:00:00.000Z"],
]) {
  test(`${form} gives its value as JSON`, async () => {
    await open(PAGE);
    assert.deepEqual(await evaluate(script), expected);
  });
}

test("a script runs once, and may declare the same name again", async () => {
  const page = await open(PAGE);
  const script = "const step = 10; stock.mugs += step";
  await agent.ok("evaluate", { script });
  await agent.ok("evaluate", { script });
  assert.equal(await page.read("stock.mugs"), 23);
});

test("values that JSON cannot hold still give an answer", async () => {
  await open(PAGE);
  for (const script of ["undefined", "NaN", "10n", "out", "window", "stock.self = stock"]) {
    const { code, text } = await agent.call("evaluate", { script });
    assert.ok(code === undefined || code === "script_error", `${script}: ${text}`);
  }
});

test("the target is element, and a function's argument", async () => {
  await open(PAGE);
  for (const script of ["element.dataset.sku", "return element.dataset.sku", "(node) => node.dataset.sku"]) {
    assert.equal(await evaluate(script, { target: "text=Mugs" }), "M-7");
  }
});

test("a target in a cross-site frame runs the script in that frame's world", async () => {
  await open(`<iframe src="${site.page(PAGE, { host: "stock.localhost" })}"></iframe>`);
  const value = await evaluate("[location.hostname, element.id, stock.mugs]", { target: "text=Mugs" });
  assert.deepEqual(value, ["stock.localhost", "out", 3]);
});

test("a strict content security policy does not stop a script", async () => {
  const headers = { "content-security-policy": "default-src 'none'; require-trusted-types-for 'script'" };
  await open("<title>Strict</title><p>Text</p>", { headers });
  assert.equal(await evaluate("return document.title"), "Strict");
});

for (const [what, script, cause] of [
  ["a thrown error", "throw new RangeError('Out of mugs')", "Out of mugs"],
  ["a rejected promise", "Promise.reject(new Error('No stock'))", "No stock"],
  ["a syntax error", "stock.mugs +* 2", "SyntaxError"],
]) {
  test(`${what} is a script error that names its cause`, async () => {
    await open(PAGE);
    assertHas(await agent.fails("script_error", "evaluate", { script }), cause);
  });
}

test("a script that throws a SyntaxError of its own is not run again", async () => {
  const page = await open(PAGE);
  await agent.fails("script_error", "evaluate", { script: "(stock.mugs++, JSON.parse('{'))" });
  assert.equal(await page.read("stock.mugs"), 4);
});

test("a promise that never settles is a timeout, and the tab goes on", async () => {
  await open(PAGE);
  await agent.fails("timeout", "evaluate", { script: "new Promise(() => {})", timeout_ms: 500 });
  assert.equal(await evaluate("stock.mugs"), 3);
});

test("a script over 1 MB is too large, and is not run", async () => {
  const page = await open(PAGE);
  await agent.fails("too_large", "evaluate", { script: `stock.mugs++ // ${"x".repeat(1_100_000)}` });
  assert.equal(await page.read("stock.mugs"), 3);
});

const MANY_ROWS = "Array.from({ length: 100000 }, (_, id) => ({ id, name: 'Row ' + id }))";

test("a huge value does not flood the result", async () => {
  await open(PAGE);
  const { text } = await agent.call("evaluate", { script: MANY_ROWS });
  assert.ok(text.length < 100_000, `${text.length} characters came back`);
  assertHas(text, "save");
});

test("save writes the whole value, and the result names the file instead", async () => {
  await open(PAGE);
  const result = await agent.ok("evaluate", { script: MANY_ROWS, save: "rows.json" });
  const file = readFileSync(join(agent.cwd, "rows.json"));
  assert.deepEqual(JSON.parse(file).at(-1), { id: 99_999, name: "Row 99999" });
  assertHas(result, "rows.json", `${file.length}`);
  assertLacks(result, "Row 1");
});

test("save overwrites nothing, and then the script is not run", async () => {
  const page = await open(PAGE);
  await agent.ok("evaluate", { script: "[1]", save: "once.json" });
  await agent.fails("file_error", "evaluate", { script: "stock.mugs++", save: "once.json" });
  assert.deepEqual(JSON.parse(readFileSync(join(agent.cwd, "once.json"))), [1]);
  assert.equal(await page.read("stock.mugs"), 3);
});

test("a blank page never lends a script the extension's origin", async () => {
  await agent.ok("navigate", { url: "about:blank" });
  const { text } = await agent.call("evaluate", { script: "origin" });
  assert.doesNotMatch(text, /chrome-extension/);
});

test("a title that a script sets is told, and one that the page only pretends to have is not", async () => {
  await open("<title>Old</title>");
  assertHas(await agent.ok("evaluate", { script: "void (document.title = 'Renamed')" }), "Renamed");
  const pretend = `void Object.defineProperty(Document.prototype, "title", { get: () => "Pretended" })`;
  assert.doesNotMatch(await agent.ok("evaluate", { script: pretend }), /Pretended/);
});
