// The real clients, through `tabreins relay`. Under --full the same scenarios also run on a direct connection.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { openShop } from "./demo/shop.mjs";
import { CUSTOMER, assertTaskDone } from "./demo/task.mjs";
import { servePages } from "./relay/pages.mjs";
import { playwright } from "./relay/playwright.mjs";
import { puppeteer } from "./relay/puppeteer.mjs";
import { connectAgent } from "./support/agent.mjs";
import { FULL, ROOT, scratch, startChromium, startSite, watchedBrowser } from "./support/index.mjs";
import { rawClient, startRelay } from "./support/relay.mjs";

const site = await startSite();
const pages = servePages(site);
const account = { HOME: scratch(), XDG_CONFIG_HOME: undefined };
const watched = watchedBrowser();
// With a rule in force the router sorts cookies and requests, as it always does in the browser of a person.
const relay = await startRelay({ flags: ["--launch", "--block", "blocked.localhost", "--browser", watched.path], env: account });
const person = await watched.join();
const ownUrl = site.page("<title>My own tab</title>", { host: "mine.localhost" });
await person.open(ownUrl);

const endpoints = { "through the relay": relay.url };
if (FULL) endpoints.directly = (await startChromium({ extensions: [], env: account })).person.devtoolsUrl;

for (const [way, endpoint] of Object.entries(endpoints)) {
  for (const client of [playwright, puppeteer]) {
    describe(`${client.name} ${way}`, { timeout: 600_000 }, () => {
      const scene = { endpoint, site, pages };
      before(async () => {
        scene.browser = await client.connect(endpoint);
        scene.page = await client.newPage(scene.browser);
      });
      after(async () => {
        await scene.page.close();
        await client.disconnect(scene.browser);
      });
      const scenario = (name, run) => test(name, { timeout: 60_000 }, run);
      assert.ok(Object.keys({ ...client.visiting, ...client.changing }).length >= 25);
      for (const [name, run] of Object.entries(client.visiting)) scenario(name, () => run(scene));
      for (const [name, run] of Object.entries(client.changing)) {
        scenario(name, async (t) => {
          const page = await client.newPage(scene.browser);
          t.after(() => page.close());
          await run({ ...scene, page });
        });
      }
      scenario("finds its page again after reconnecting", () => client.reconnects(scene));
    });
  }
}

test("all of that happened behind the person's tab", async () => {
  assert.deepEqual(await person.frontTabs(), [ownUrl]);
});

test("Playwright MCP does the demo's task through the relay", async () => {
  const shopSite = await startSite();
  const shop = openShop(shopSite);
  const args = [join(ROOT, "node_modules/@playwright/mcp/cli.js"), "--cdp-endpoint", relay.url, "--timeout-settle", "0"];
  const agent = await connectAgent({ command: process.execPath, args, env: account });
  const ref = async (label) => (await agent.ok("browser_snapshot")).split("\n").find((line) => line.includes(label)).match(/\[ref=(\w+)\]/)[1];
  const click = async (label) => agent.ok("browser_click", { target: await ref(label) });
  const field = async (type, name, value) => ({ type, name, value, target: await ref(`${type} "${name}"`) });

  await agent.ok("browser_navigate", { url: shop.url });
  await click('link "Sign up"');
  const fields = [
    await field("textbox", "Name", CUSTOMER.name),
    await field("textbox", "Email", CUSTOMER.email),
    await field("textbox", "Password", CUSTOMER.password),
    await field("combobox", "Plan", "Collectors' club"),
    await field("checkbox", "I agree to the terms", "true"),
  ];
  await agent.ok("browser_fill_form", { fields });
  await click('button "Create account"');
  await agent.ok("browser_type", { target: await ref('searchbox "Search the shop"'), text: "mug", submit: true });
  await agent.ok("browser_wait_for", { text: "Results for mug" });
  await click('button "Add to cart"');
  await agent.ok("browser_wait_for", { text: "Cart (1)" });
  await click('link "Cart (1)"');
  assert.equal((await agent.call("browser_take_screenshot", { type: "jpeg", scale: "css" })).images.length, 1);
  assertTaskDone(shopSite, shop);
});

test("ending the relay ends the browser that it launched", async () => {
  const client = await rawClient(relay.url);
  assert.equal((await relay.end()).status, 0);
  await assert.rejects(client.send("Browser.getVersion"));
  await assert.rejects(person.frontTabs(), /the browser has gone/);
});
