import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertHas, launched } from "./support/index.mjs";
import { WITHOUT_DEBUGGER } from "./support/product.mjs";

const { site, agent, open } = await launched();

const LOADING = `<p id="out">Loading your order</p>`;
const elsewhere = site.page("<h1>Order shipped</h1>", { path: "/done", host: "other.localhost" });
const framed = `<iframe src="${elsewhere}"></iframe>`;

for (const [args, when, change] of [
  [{ text: "order SHIPPED" }, "the text appears, in any case", "out.innerHTML = 'Your Order <b>shipped</b> today'"],
  [{ text: "/order #\\d+/" }, "the pattern matches", "out.textContent = 'Order #42'"],
  [{ text: "Order shipped" }, "the text appears in a cross-site frame", `out.innerHTML = '${framed}'`],
  [{ text: "Order shipped" }, "the text is on the next page", `location = "${elsewhere}"`],
  [{ gone: "loading" }, "the text is removed", "out.remove()"],
  [{ gone: "loading" }, "the text is hidden", "out.hidden = true"],
  [{ target: 'button "Track"' }, "the target appears", "out.innerHTML = '<button>Track</button>'"],
  [{ url: "/DONE" }, "the tab has navigated", `location = "${elsewhere}"`],
  [{ url: "/orders.\\d+$/" }, "the page pushes the address", "history.pushState(0, '', '/orders/42')"],
]) {
  test(`${JSON.stringify(args)} waits until ${when}`, async () => {
    const page = await open(LOADING);
    const waiting = agent.ok("wait", args);
    assert.equal(await Promise.race([waiting, sleep(300, "still waiting")]), "still waiting");
    await page.read(`void (${change})`);
    await waiting;
  });
}

test("a wait outlasts a tab's moves from site to site", async () => {
  await open(LOADING);
  for (let move = 1; move <= 8; move++) {
    const url = site.page(`<p>Stop ${move}</p>`, { host: `stop-${move % 2}.localhost` });
    await agent.ok("evaluate", { script: `void setTimeout(() => (location = "${url}"), ${520 + move * 15})` });
    await agent.ok("wait", { text: `Stop ${move}` });
    assert.equal(site.requestsTo(new URL(url).pathname).length, 1);
  }
});

test("a condition that holds already ends the wait", async () => {
  const page = await open(LOADING);
  for (const args of [{ text: "your order" }, { gone: "Never there" }, { target: "css=#out" }, { url: page.url }]) {
    assertHas(await agent.ok("wait", args), `[tab ${page.tab}]`);
  }
});

test("text that nobody can see does not end the wait", async () => {
  await open(`${LOADING}<p hidden>Order shipped</p><script>"Order shipped"</script>`);
  const failure = await agent.fails("timeout", "wait", { text: "Order shipped", timeout_ms: 500 });
  assert.equal(failure.includes("without a debugger"), WITHOUT_DEBUGGER);
});

test("ms lets the page's own time pass, and reports what changed", async () => {
  const page = await open(LOADING);
  await page.read("void setTimeout(() => (out.textContent = 'Ready now'), 100)");
  assertHas(await agent.ok("wait", { ms: 1500 }), "Ready now");
});
