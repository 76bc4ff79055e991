// In the side panel, what the person decides and picks is what happens.
import assert from "node:assert/strict";
import { test } from "node:test";
import { badgeBecomes, photograph, pressToolbar, showing } from "./support/controls.mjs";
import { assertHas, assertLacks, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { PLACE_ORDER, orderForm } from "./support/order-form.mjs";
import { atThePanel, connect, ended, say } from "./support/panel.mjs";

const { site, person, panel } = await atThePanel();
const [provider, worker] = await Promise.all([startProvider("openai"), person.worker()]);
await connect(panel, provider);
const chipShows = (text) => panel.until((text) => document.querySelector(".chip").innerText.replace(/\s+/g, " ") === text, text);
const tabAt = (url) => worker.read(async (url) => (await chrome.tabs.query({})).find((tab) => tab.url === url), url);
const pageAt = (name) => site.page(`<title>${name}</title><h1>Words of the ${name}</h1>`, { host: `${name}.localhost` });

test("the calls after a denied or failed one are not run, and the model and the person are told", async () => {
  const [shop, other] = [orderForm(site, "a.localhost"), orderForm(site, "b.localhost")];
  const [fill, click] = [(target) => ["fill", { fields: [{ target, value: "bowl" }], timeout_ms: 1000 }], ["click", PLACE_ORDER]];
  provider.script.push(
    { calls: [["navigate", { url: shop.url }]] },
    { calls: [["navigate", { url: other.url }], click] },
    { calls: [fill('textbox "Article"'), click] },
    { text: "I ordered nothing." },
  );
  await say(panel, "Order a bowl.");
  await panel.click("Allow this session");
  await showing(panel, "b.localhost");
  await panel.click("Deny");
  const shown = await ended(panel, "I ordered nothing.");
  assert.equal(shown.match(/Not run/g).length, 2);
  const [, denied, afterDenial, failed, afterFailure] = provider.asked.at(-1).results;
  assertHas(denied, "denied: ");
  assertHas(afterDenial, "was not run", "navigate");
  assert.doesNotMatch(failed, /was not run/);
  assertHas(afterFailure, "was not run", "fill");
  await photograph(panel, "panel-not-run");

  provider.script.push({ calls: [["fill", { fields: [{ target: 'textbox "Item"', value: "bowl" }] }], click] }, { text: "Ordered." });
  await say(panel, "Try the other field.");
  await ended(panel, "Ordered.");
  await until("the order", () => shop.orders().length > 0);
  assert.deepEqual([shop.orders(), other.orders()], [["bowl"], []]);
});

test("Use this tab sends the tab that it was pressed on, which keeps its place in the person's group", async () => {
  const [article, bank] = [pageAt("article"), pageAt("bank")];
  const tab = await person.open(article);
  const group = await worker.read((tabIds) => chrome.tabs.group({ tabIds }), (await tabAt(article)).id);
  await panel.click("New chat");
  await chipShows("Use this tab article");
  await panel.click("css=.chip");
  await person.open(bank);
  // The chip hears of both in order, so the new title shows that it has heard of the switch.
  await tab.read("document.title = 'article, revised'");
  await chipShows("With this tab: article, revised");
  await photograph(panel, "panel-chosen-tab");
  provider.script.push({ text: "An article." });
  await say(panel, "What is this?");
  await ended(panel, "An article.");
  assertHas(provider.asked.at(-1).text, "Words of the article");
  assertLacks(provider.asked.at(-1).text, "bank");
  await chipShows("Use this tab bank");

  await tab.bringToFront();
  await badgeBecomes(person, article, "ON");
  assert.equal((await tabAt(article)).groupId, group);
  await pressToolbar(person, article);
  await badgeBecomes(person, article, "");
  await until("the debugger to let go", () => tab.read("document.querySelector('tabreins-indicator') === null"));
  assert.equal((await tabAt(article)).groupId, group);
});

test("a chosen tab that goes to another site is dropped, and the panel says so", async () => {
  const tab = await person.open(pageAt("news"));
  await panel.click("New chat");
  await chipShows("Use this tab news");
  await panel.click("css=.chip");
  await chipShows("With this tab: news");
  await tab.read((url) => void (location = url), pageAt("mail"));
  await showing(panel, "“news” will not be sent");
  await chipShows("Use this tab mail");
  provider.script.push({ text: "No page." });
  await say(panel, "And this?");
  await ended(panel, "No page.");
  assertLacks(provider.asked.at(-1).text, "Words of the");
});
