// Parts die in the person's own browser, and the next call works without their help.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inWorker, killHost, primePanic, reloadExtension, stopWorker, tabRecord } from "./support/faults.mjs";
import { FULL, assertHas, assertLacks, connected, everyday, refOf, tabOf, until } from "./support/index.mjs";

const { site, agent, browser, person, startAgent, startChromium } = await everyday();
const COUNTER = `<button onclick="this.dataset.clicks = +(this.dataset.clicks ?? 0) + 1">Count</button>`;
const COUNT = { target: 'button "Count"' };
const clicks = async (url) =>
  Number(await (await person.page(url)).read("document.querySelector('button').dataset.clicks ?? 0"));
const refNumber = (snapshot) => Number(refOf(snapshot, COUNT.target).slice(4));

await Promise.all([agent.ok("navigate", { url: site.page(COUNTER) }), person.answer("Always allow")]);

async function visit(html = COUNTER) {
  const url = site.page(html);
  const snapshot = await agent.ok("navigate", { url });
  return { url, snapshot, tab: tabOf(snapshot) };
}

async function panic() {
  await primePanic(browser);
  await agent.fails("interrupted", "wait", { ms: 50 });
}

for (const fault of [killHost, stopWorker, panic, reloadExtension]) {
  test(`after ${fault.name} the session has its tab, and its refs go on counting`, async () => {
    const { url, snapshot, tab } = await visit();
    await fault(browser);
    assert.equal(tabOf(await agent.ok("click", COUNT)), tab);
    assert.equal(await clicks(url), 1);
    assert.ok(refNumber((await visit()).snapshot) > refNumber(snapshot));
  });
}

test("recorded steps outlive a stopped worker, and a log says that it lost its entries", async () => {
  await agent.ok("record", { action: "start" });
  await visit(`${COUNTER}<script>console.log("Early")</script>`);
  const keys = [..."abcdefghijklmnopqrstuvwxyz"];
  await agent.ok("batch", { steps: keys.map((keys) => ({ tool: "keyboard", args: { keys } })) });
  await stopWorker(browser);
  await agent.ok("click", COUNT);
  assertHas(await agent.ok("inspect", { what: "console" }), "restarted");
  const { steps } = JSON.parse(await agent.ok("record", { action: "stop" }));
  assert.deepEqual(steps.map(({ tool, args }) => args.keys ?? tool), ["navigate", ...keys, "click"]);
});

test("a ref outlives a stopped worker", async () => {
  const { url, snapshot } = await visit();
  await stopWorker(browser);
  await agent.ok("click", { target: refOf(snapshot, COUNT.target) });
  assert.equal(await clicks(url), 1);
});

for (const fault of [killHost, stopWorker]) {
  test(`a batch cut short by ${fault.name} says that input was sent, and neither repeats nor goes on`, async () => {
    const { url } = await visit();
    const click = { tool: "click", args: COUNT };
    const cut = agent.fails("interrupted", "batch", {
      steps: [click, { tool: "wait", args: { text: "Released" } }, click],
    });
    await until("the first click", () => clicks(url));
    await fault(browser);
    assert.match(await cut, /input (was|may)/i);
    await (await person.page(url)).read("document.body.append('Released')");
    await agent.ok("snapshot");
    assert.equal(await clicks(url), 1);
  });
}

test("a detached debugger is attached again", async () => {
  const { url, tab } = await visit();
  await inWorker(person, (tabId) => chrome.debugger.detach({ tabId }), tab);
  await agent.ok("click", COUNT);
  assert.equal(await clicks(url), 1);
});

test("cancelling the browser's debugging bar is Stop", async () => {
  const [other, url] = [await startAgent(), site.page(COUNTER)];
  const tab = tabOf(await other.ok("navigate", { url }));
  // A headless browser draws no bar, so this sends the event that its Cancel button does.
  await inWorker(person, (tabId) => chrome.debugger.onDetach.dispatch({ tabId }, "canceled_by_user"), tab);
  await other.fails("stopped", "click", COUNT);
  assert.equal(await clicks(url), 0);
  await other.close();
});

test("a discarded tab says so, and can be reloaded", async () => {
  const { url, tab } = await visit();
  await inWorker(person, (tabId) => chrome.tabs.discard(tabId), tab);
  await agent.fails("tab_crashed", "click", COUNT);
  await agent.ok("navigate", { url: "reload" });
  await agent.ok("click", COUNT);
  assert.equal(await clicks(url), 1);
});

test("a tab closed under a call ends that call at once", async () => {
  const { url } = await visit();
  const steps = [
    { tool: "click", args: COUNT },
    { tool: "wait", args: { text: "Never" } },
  ];
  const cut = agent.fails("no_tab", "batch", { steps });
  await until("the click", () => clicks(url));
  await (await person.page(url)).close();
  await cut;
  await visit();
});

test("a client that is idle for ten minutes keeps its tab", { skip: !FULL && "set TABREINS_FULL=1" }, async () => {
  const { url } = await visit();
  await sleep(600_000);
  await agent.ok("click", COUNT);
  assert.equal(await clicks(url), 1);
});

test("after a browser restart nothing is owned or closed, and refs go on counting", async () => {
  const before = await visit();
  await browser.quit();
  await agent.fails("no_browser", "snapshot");
  const { person: back } = await startChromium({ flags: ["--restore-last-session"] });
  await connected(agent);
  assertLacks(await agent.ok("tabs"), before.url);
  const after = await visit();
  assert.ok(refNumber(after.snapshot) > refNumber(before.snapshot));

  const urls = () => inWorker(back, async () => (await chrome.tabs.query({})).map((tab) => tab.url).join());
  assertHas(await urls(), before.url);
  await agent.close();
  await until("the session's new tab to close", async () => !(await tabRecord(back, after.tab)));
  assertHas(await urls(), before.url);
});
