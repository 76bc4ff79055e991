import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { assertHas, launched, until } from "./support/index.mjs";

const { site, agent, person, ownUrl, open, closeTabs } = await launched();
afterEach(closeTabs);

const asking = (script) => `<button onclick="answers.push(${script}); out.textContent = 'Answered'">Ask</button>
  <p id="out"></p><script>var answers = []</script>`;
const ask = () => agent.ok("click", { target: 'button "Ask"' });

for (const [kind, answer, expected] of [
  ["alert", { accept: true }, null],
  ["confirm", { accept: true }, true],
  ["confirm", { accept: false }, false],
  ["prompt", { accept: true, text: "Ada 👩‍🔬" }, "Ada 👩‍🔬"],
  ["prompt", { accept: true }, "suggested"],
  ["prompt", { accept: false }, null],
]) {
  test(`${kind} is reported, and ${JSON.stringify(answer)} gives the page ${expected}`, async () => {
    const page = await open(asking(kind === "prompt" ? "prompt('Really?', 'suggested')" : `${kind}('Really?')`));
    assertHas(await ask(), kind, "Really?");
    assertHas(await agent.ok("dialog", answer), "Answered");
    assert.deepEqual(await page.read("answers"), [expected]);
    assert.deepEqual(await person.frontTabs(), [ownUrl]);
  });
}

test("while a dialog is open, other calls are refused and leave it unanswered", async () => {
  const page = await open(asking("confirm('Delete everything?')"));
  await ask();
  for (const [tool, args] of Object.entries({
    snapshot: {},
    screenshot: {},
    click: { target: 'button "Ask"' },
    keyboard: { keys: "Escape" },
    evaluate: { script: "1" },
    navigate: { url: site.page("<h1>Away</h1>") },
  })) {
    assertHas(await agent.fails("dialog_open", tool, args), "Delete everything?");
  }
  await agent.ok("dialog", { accept: true });
  assert.deepEqual(await page.read("answers"), [true]);
});

test("a dialog that follows another is reported by the first one's answer", async () => {
  const page = await open(asking("confirm('First?'), confirm('Second?')"));
  await ask();
  assertHas(await agent.ok("dialog", { accept: true }), "Second?");
  await agent.ok("dialog", { accept: false });
  assert.deepEqual(await page.read("answers"), [true, false]);
});

test("a dialog raised while the page loads is reported", async () => {
  const url = site.page(`<script>alert("Welcome")</script><h1>Loaded</h1>`);
  assertHas((await agent.call("navigate", { url })).text, "alert", "Welcome");
  await agent.ok("dialog", { accept: true });
  assertHas(await agent.ok("snapshot"), "Loaded");
});

test("a dialog raised by a script is reported", async () => {
  const page = await open(asking(""));
  assertHas((await agent.call("evaluate", { script: "answers.push(confirm('Sure?'))" })).text, "confirm", "Sure?");
  await agent.ok("dialog", { accept: true });
  assert.deepEqual(await page.read("answers"), [true]);
});

test("a dialog raised between calls is reported by the next", async () => {
  const page = await open(asking(""));
  await page.read("void setTimeout(() => alert('Session expired'))");
  await until("the dialog to be reported", async () => (await agent.call("snapshot")).code === "dialog_open");
  await agent.ok("dialog", { accept: true });
  assert.equal(await page.read("1 + 1"), 2);
});

test("answering when there is no dialog is an error", async () => {
  await open("<h1>Calm</h1>");
  assert.ok((await agent.call("dialog", { accept: true })).isError);
});

const UNSAVED = `<button onclick="onbeforeunload = (event) => event.preventDefault()">Ask</button>`;

for (const accept of [false, true]) {
  test(`beforeunload is reported, and accept: ${accept} ${accept ? "leaves" : "keeps"} the page`, async () => {
    const away = site.page("<h1>Away</h1>");
    const page = await open(UNSAVED);
    await ask();
    assertHas((await agent.call("navigate", { url: away })).text, "beforeunload");
    await agent.ok("dialog", { accept });
    assert.equal(await page.read("location.href"), accept ? away : page.url);
    await until("the person's tab to be back", async () => (await person.frontTabs()).includes(ownUrl));
  });
}

test("a tab can be closed under its dialog", async () => {
  const page = await open(asking("alert('Stay')"));
  await ask();
  await agent.ok("tabs", { action: "close", tab: page.tab });
  await until("the tab to close", async () => (await person.pages(page.url)).length === 0);
});
