import assert from "node:assert/strict";
import { test } from "node:test";
import { openShop } from "./demo/shop.mjs";
import { STEPS, assertTaskDone } from "./demo/task.mjs";
import { assertHas, assertLacks, launched, recording } from "./support/index.mjs";

const { site, agent, open } = await launched();

const BUTTONS = `${recording("click")}<p id="out">Untouched</p>
  <button id="one" onclick="out.textContent = 'Halfway'">One</button>
  <button id="two" onclick="out.textContent = 'Finished'">Two</button>`;
const click = (name, rest) => ({ tool: "click", args: { target: `button "${name}"` }, ...rest });

test("a task of several pages is done in one call", async () => {
  const shop = openShop(site);
  const steps = [{ tool: "navigate", args: { url: shop.url } }, ...STEPS.map(([, tool, args]) => ({ tool, args }))];
  assertHas(await agent.ok("batch", { steps }), "Your cart");
  assertTaskDone(site, shop);
});

test("steps run in order, with one report of changes", async () => {
  const page = await open(BUTTONS);
  const result = await agent.ok("batch", { steps: [click("One"), click("Two")] });
  assert.deepEqual(await page.read("events"), ["one", "two"]);
  assertHas(result, "Finished");
  assertLacks(result, "Halfway");
});

test("each reading step gives its output", async () => {
  await open(BUTTONS);
  const reading = [
    { tool: "evaluate", args: { script: "6 * 7 + 'nd'" } },
    { tool: "snapshot" },
    { tool: "screenshot" },
  ];
  const { text, images } = await agent.call("batch", { steps: [click("One"), ...reading, click("Two")] });
  assertHas(text, "42nd", "Halfway", "Finished");
  assert.equal(images.length, 1);
});

test("the first error stops the batch, names its step and keeps what came before", async () => {
  const page = await open(BUTTONS);
  const refusal = await agent.fails("not_found", "batch", { steps: [click("One"), click("Missing"), click("Two")] });
  assert.match(refusal, /step 2/i);
  assertHas(refusal, "Halfway");
  assert.deepEqual(await page.read("events"), ["one"]);
});

test("an optional step may fail, and runs when it can", async () => {
  const page = await open(BUTTONS);
  const steps = [click("Accept cookies", { optional: true }), click("One", { optional: true }), click("Two")];
  await agent.ok("batch", { steps });
  assert.deepEqual(await page.read("events"), ["one", "two"]);
});

for (const [code, what, rest] of [
  ["invalid_argument", "a malformed step", [{ tool: "click", args: { tagret: "ref_1" } }]],
  ["too_large", "more than 100 steps", Array(100).fill(click("Two"))],
]) {
  test(`a batch with ${what} runs none of them`, async () => {
    const page = await open(BUTTONS);
    await agent.fails(code, "batch", { steps: [click("One"), ...rest] });
    assert.deepEqual(await page.read("events"), []);
  });
}

test("a step has a deadline of its own", async () => {
  const page = await open(BUTTONS);
  const steps = [{ tool: "wait", args: { text: "Never", timeout_ms: 300 }, optional: true }, click("Two")];
  await agent.ok("batch", { steps });
  assert.deepEqual(await page.read("events"), ["two"]);
});

test("repeat goes round that many times", async () => {
  const page = await open(BUTTONS);
  await agent.ok("batch", { steps: [click("One"), click("Two")], repeat: 3 });
  assert.deepEqual(await page.read("events"), ["one", "two", "one", "two", "one", "two"]);
});

for (const [end, atLastPage] of [
  ["disabled", "this.disabled = true"],
  ["gone", "this.remove()"],
]) {
  test(`repeat pages through a table and ends cleanly when Next is ${end}`, async () => {
    const page = await open(`<table><tr><td id="cell">Sheet 1</td></tr></table><script>var sheet = 1</script>
      <button onclick="cell.textContent = 'Sheet ' + ++sheet; if (sheet === 3) ${atLastPage}">Next</button>`);
    const steps = [{ tool: "snapshot", args: { target: "css=table" } }, click("Next")];
    assertHas(await agent.ok("batch", { steps, repeat: 20 }), "Sheet 1", "Sheet 2", "Sheet 3");
    assert.equal(await page.read("sheet"), 3);
  });
}

test("repeat does not hide other errors", async () => {
  const page = await open(BUTTONS);
  const steps = [
    click("One"),
    { tool: "evaluate", args: { script: "if (events.length === 2) throw new Error('Broken')" } },
  ];
  await agent.fails("script_error", "batch", { steps, repeat: 5 });
  assert.deepEqual(await page.read("events"), ["one", "one"]);
});

const CHROME = `<nav><a href="/a">Catalogue</a></nav><h1>Orders</h1>`;
const MESSAGES = `<p class="field-error">The card has expired</p><p class="success">The address was saved.</p>
  <div role="status">Syncing 2 files</div><div role="dialog" aria-label="Survey"><button>Not now</button></div><p>Blue mug</p>`;
const TOLD = ["The card has expired", "The address was saved.", "Syncing 2 files", 'button "Not now" [ref_'];

test("a brief batch tells a new page's messages, and nothing else of it", async () => {
  const url = site.page(CHROME + MESSAGES);
  await open(`<button onclick="location = '${url}'">Pay</button>`);
  const result = await agent.ok("batch", { steps: [click("Pay")], brief: true });
  assertHas(result, url, ...TOLD);
  assertLacks(result, "Catalogue", "Blue mug");
  assertHas(await agent.ok("snapshot"), "Catalogue", "Blue mug");
});

test("a brief batch tells the messages that its steps caused, and counts the other changes", async () => {
  await open(`${CHROME}<p role="alert">Old news</p><template id="later">${MESSAGES}</template>
    <button onclick="document.body.append(later.content); console.error('No stock')">Pay</button>`);
  const result = await agent.ok("batch", { steps: [click("Pay")], brief: true });
  assertHas(result, ...TOLD, "No stock", "1 more change");
  assertLacks(result, "Old news", "Blue mug");
});

test("a brief batch says truly whether the page changed, and shows the changes after a failure", async () => {
  await open(`${BUTTONS}<button>Idle</button>`);
  assertHas(await agent.ok("batch", { steps: [click("Idle")], brief: true }), "Nothing changed");
  const result = await agent.ok("batch", { steps: [click("One")], brief: true });
  assertHas(result, "The page changed");
  assertLacks(result, "Nothing changed", "Halfway");
  const failed = await agent.call("batch", { steps: [click("Two"), click("Three")], brief: true, timeout_ms: 1000 });
  assert.equal(failed.code, "not_found");
  assertHas(failed.text, "Finished");
});
