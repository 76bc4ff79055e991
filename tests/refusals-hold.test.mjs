// An action that was queued behind a refused call does not land on the page that was there before.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answered, pressToolbar, promptClosed } from "./support/controls.mjs";
import { assertHas, everyday, until } from "./support/index.mjs";
import { PLACE_ORDER, orderForm } from "./support/order-form.mjs";
import { rawClient, rawTab, startRelay } from "./support/relay.mjs";

const { site, person, agent, startAgent, home, env } = await everyday();
const order = (agent) => agent.call("click", { ...PLACE_ORDER, timeout_ms: 40_000 });
/** Calls arrive in order, so this answer shows that all that was sent before it is waiting. */
const arrived = (agent) => agent.ok("tabs");

async function assertOrdersOnce(agent, shop) {
  await agent.ok("click", PLACE_ORDER);
  await until("the order", () => shop.orders().length > 0);
  assert.deepEqual(shop.orders(), ["mug"]);
}

for (const [label, code] of [["Deny", "denied"], ["Always block", "blocked"]]) {
  test(`after ${label}, queued actions are not run, a queued read is, and so is a later action`, async () => {
    const [shop, other] = [orderForm(site, `${code}-a.localhost`), orderForm(site, `${code}-b.localhost`)];
    await answered(person, "Allow this session", agent.ok("navigate", { url: shop.url }));
    const navigation = agent.call("navigate", { url: other.url });
    const steps = [{ tool: "click", args: PLACE_ORDER, optional: true }];
    const [look, ...actions] = [agent.call("snapshot"), order(agent), agent.call("batch", { steps, timeout_ms: 40_000 }), agent.call("tabs", { action: "close" })];
    await arrived(agent);
    assert.equal((await answered(person, label, navigation)).code, code);
    for (const { text } of await Promise.all(actions)) assertHas(text, "was not run", "`navigate`", code);
    assertHas((await look).text, "Take it");
    await assertOrdersOnce(agent, shop);
  });
}

test("an action waits for the new tab that the call before it asks for, and does not go to the person's", async () => {
  const [own, closed, open] = ["own", "closed", "open"].map((name) => orderForm(site, `${name}.localhost`));
  const agent = await startAgent();
  await person.open(own.url);
  await pressToolbar(person, own.url);
  await until("the offer", async () => (await agent.ok("tabs")).includes("shared"));
  await answered(person, "Allow this session", agent.ok("fill", { fields: [{ target: 'textbox "Item"', value: "mug" }] }));

  for (const [shop, label, code] of [[closed, "Deny", "denied"], [open, "Allow this session", undefined]]) {
    const calls = [agent.call("navigate", { url: shop.url }), order(agent)];
    await arrived(agent);
    assert.deepEqual((await answered(person, label, Promise.all(calls))).map((result) => result.code), [code, code]);
  }
  await until("the order", () => open.orders().length > 0);
  assert.deepEqual([own.orders(), closed.orders(), open.orders()], [[], [], ["mug"]]);
});

test("raw CDP: a script that was sent behind a denied navigation is not run", async () => {
  const [shop, other] = [orderForm(site, "raw-a.localhost"), orderForm(site, "raw-b.localhost")];
  const client = await rawClient((await startRelay({ home, env })).url);
  const tab = await answered(person, "Allow this session", rawTab(client, shop.url));
  const press = () => tab("Runtime.evaluate", { expression: "document.querySelector('button').click()" });
  const sent = Promise.allSettled([tab("Page.navigate", { url: other.url }), press()]);
  await tab("Page.getLayoutMetrics");
  await person.answer("Deny");
  const [navigation, script] = await sent;
  assertHas(`${navigation.reason}`, "denied");
  assertHas(`${script.reason}`, "was not run");
  await promptClosed(person);
  await press();
  await until("the order", () => shop.orders().length > 0);
  assert.deepEqual(shop.orders(), ["mug"]);
});
