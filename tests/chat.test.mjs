// The side panel's agent, in a browser with no native host, against providers on loopback.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { openShop } from "./demo/shop.mjs";
import { STEPS, assertTaskDone } from "./demo/task.mjs";
import { photograph, pressIndicator, showing } from "./support/controls.mjs";
import { assertHas, assertLacks, scratch, startSite, until } from "./support/index.mjs";
import { KEY, MODELS, startProvider } from "./support/models.mjs";
import { atThePanel, connect, ended, enter, inSettings, offerKey, say, stored } from "./support/panel.mjs";

const { site, person, ownUrl, panel } = await atThePanel();
const [anthropic, provider] = await Promise.all(["anthropic", "openai"].map(startProvider));
const calls = STEPS.map(([, tool, args]) => [tool, args]);
const count = (selector) => panel.read((selector) => document.querySelectorAll(selector).length, selector);

test("a wrong key is refused by name, and is not shown", async () => {
  await offerKey(panel, anthropic, "sk-mistyped");
  assertLacks(await showing(panel, "Check the key"), "sk-mistyped");
  assert.equal((await stored(panel)).settings, undefined);
});

for (const model of [anthropic, provider]) {
  test(`${model.api}: a typed request does the demo task, with one approval in place`, async () => {
    const shopSite = await startSite();
    const shop = openShop(shopSite);
    await connect(panel, model);
    await panel.click("New chat");
    model.script.push(
      { text: "I'll open the shop and sign you up.", calls: [["navigate", { url: shop.url }]] },
      { calls: calls.slice(0, 2) },
      { calls: calls.slice(2) },
      { text: "You are signed up, and your cart holds:\n\n- **Blue mug**, $18.00\n\nI have not paid." },
    );
    await say(panel, "Sign me up at the pottery shop and put the blue mug in my cart.");
    await showing(panel, new URL(shop.url).origin);
    await photograph(panel, "panel-approval");
    assert.deepEqual([shopSite.requests, await person.pages("prompt.html")], [[], []]);
    await panel.click("Allow this session");

    for (const step of ["Clicked Sign up", "Filled in Name", "Clicked Add to cart"]) await showing(panel, step);
    assertHas(await ended(panel, "I have not paid."), "Tokens: 400 in (240 cached), 28 out");
    assertTaskDone(shopSite, shop);
    assert.deepEqual(await person.frontTabs(), [ownUrl]);
    assertHas(model.asked.at(-1).results.at(-1), "Blue mug", "$18.00");
    assert.deepEqual([await count(".call .mark.good"), await count(".call img"), await count(".markdown li strong")], [6, 6, 1]);
    await photograph(panel, "panel-chat");
    await panel.click("css=.call:has(+ .markdown:last-child) summary");
    await panel.until("[...document.querySelectorAll('[open] img')].some((it) => it.naturalWidth > 300)");
  });
}

test("Anthropic is asked to cache the tools and the conversation so far", () => {
  const { system, messages } = anthropic.asked.at(-1).body;
  for (const block of [system[0], messages.at(-1).content.at(-1)]) assert.deepEqual(block.cache_control, { type: "ephemeral" });
});

test("a saved key does not follow the address to another server", async () => {
  const key = "[...document.querySelectorAll('[type=password]')].find((it) => it.checkVisibility()).value";
  await inSettings(panel, async () => {
    await enter(panel, "Address", `${provider.address}/`);
    assert.equal(await panel.read(key), KEY);
    await enter(panel, "Address", "http://elsewhere.localhost/v1");
    assert.equal(await panel.read(key), "");
  });
});

test("the selector offers the provider's models, and the chosen one is asked", async () => {
  assert.deepEqual(await panel.read("[...document.querySelector('header select').options].map((it) => it.value)"), MODELS);
  await panel.read("Object.assign(document.querySelector('header select'), { selectedIndex: 1 }).dispatchEvent(new Event('change'))");
  await until("the choice to be stored", async () => (await stored(panel)).settings.includes(`"model":"${MODELS[1]}"`));
  provider.script.push({ text: "Larger now." });
  await say(panel, "Which model?");
  await ended(panel, "Larger now.");
  assert.equal(provider.asked.at(-1).body.model, MODELS[1]);
});

test("a conversation outlives the panel, is exported without the key, and can be deleted", async () => {
  await panel.read("window.before = true, location.reload()");
  await panel.until("!window.before && document.body?.innerText.includes('I have not paid.')");
  const downloadPath = scratch();
  await person.devtools.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath });
  await panel.click("Earlier chats");
  await panel.until("document.querySelectorAll('.export').length === 2");
  await panel.click("css=.export");
  const name = await until("the export", () => readdirSync(downloadPath).find((name) => name.endsWith(".md")));
  const exported = readFileSync(join(downloadPath, name), "utf8");
  assertHas(exported, "Sign me up", "Blue mug", "Larger now.");
  assertLacks(exported, KEY);

  await panel.click("css=.delete");
  await panel.click("Delete for good");
  await panel.until("document.querySelectorAll('.export').length === 1");
  assertLacks(JSON.stringify(await stored(panel)), "Larger now.");
  assertLacks(JSON.stringify(await (await person.worker()).read("Promise.all(['local', 'session', 'sync'].map((area) => chrome.storage[area].get()))")), KEY);
});

test("the person's tab goes to the model only once they share it, and a hostile title stays text", async () => {
  const title = `<img src="${site.url("/title.png")}">`;
  await (await person.page(ownUrl)).read((title) => (document.title = title), title);
  await panel.click("New chat");
  provider.script.push({ calls: [["tabs", {}]] }, { text: "I see no tab." }, { text: "They are figures." });
  await say(panel, "What is open?");
  await ended(panel, "I see no tab.");
  assertLacks(provider.asked.at(-1).text, "Quarterly", "mine.localhost");

  await showing(panel, title);
  await panel.click("css=.chip");
  await say(panel, "And now?");
  await ended(panel, "They are figures.");
  assertHas(provider.asked.at(-1).text, "Quarterly figures");
  assert.deepEqual([await count(".panel img[src^=http]"), site.requestsTo("/title.png")], [0, []]);
});

test("hostile Markdown stays text and loads nothing", async () => {
  const leak = site.url("/leak");
  const markup = [`<img src="${leak}" onerror="window.ran = 1">`, "<script>window.ran = 1</script>"];
  await panel.click("New chat");
  provider.script.push({ text: [...markup, `![chart](${leak}?secret)`, "[press](javascript:window.ran=1)", "The end."].join("\n\n") });
  await say(panel, "Show me.");
  assertHas(await ended(panel, "The end."), ...markup);
  assert.deepEqual(await panel.read("[...document.querySelectorAll('.markdown :is(a, img, script)')].map((it) => it.localName + ' ' + it.href)"), [`a ${leak}?secret`]);
  assert.deepEqual([await panel.read("window.ran ?? 0"), site.requestsTo("/leak")], [0, []]);
});

test("a denial reaches the model, and Stop on the agent's tab ends the turn until the person resumes", async () => {
  const [closed, open] = ["closed", "open"].map((name) => site.page(`<h1>${name}</h1>`, { host: `${name}.localhost` }));
  await panel.click("New chat");
  provider.script.push({ calls: [["navigate", { url: closed }]] }, { calls: [["navigate", { url: open }], ["wait", { ms: 20_000 }]] });
  await say(panel, "Look at both.");
  await panel.click("Deny");
  await showing(panel, "open.localhost");
  await panel.click("Allow this session");
  await panel.until("document.querySelectorAll('.mark.good').length === 1");
  assert.match(provider.asked.at(-1).results[0], /^denied: /);
  assert.ok(site.requests.every(({ host }) => host !== "closed.localhost"));

  const [asked, tab] = [provider.asked.length, await person.page(open)];
  await tab.bringToFront();
  await pressIndicator(tab, "Stop");
  await showing(panel, "You stopped this agent");
  await panel.click("Resume");
  await ended(panel, "Stopped.");
  assert.equal(provider.asked.length, asked);
});

test("the indicator's chat button opens the panel", async () => {
  const tab = await person.page("open.localhost");
  const worker = await person.worker();
  await worker.read("const open = chrome.sidePanel.open; void (chrome.sidePanel.open = (it) => open(it).then(() => (globalThis.opened = true)))");
  await pressIndicator(tab, "Chat");
  await worker.until("globalThis.opened");
  assert.deepEqual(await worker.read("chrome.commands.getAll().then((all) => all.filter((it) => it.name === 'chat').map((it) => it.shortcut))"), ["Alt+Shift+K"]);
});

test("a saved prompt runs by its name", async () => {
  await inSettings(panel, async () => {
    await enter(panel, "Name", "Sum Up", "Saved prompts");
    await enter(panel, "Prompt", "Summarise this in one line.");
    await panel.click("Save prompt");
    await showing(panel, "/sum-up");
  });
  await panel.click("New chat");
  const asked = provider.asked.length;
  provider.script.push({ text: "One line." });
  await say(panel, "/SUM-UP in French");
  await ended(panel, "One line.");
  assert.deepEqual(provider.asked.slice(asked).map(({ body }) => body.messages.at(-1).content), ["Summarise this in one line.\n\nin French"]);
});

test("an MCP server's tool joins the chat, and runs only once it is approved", async () => {
  let rung = 0;
  const url = site.route("/mcp", async (request, response) => {
    const server = new McpServer({ name: "bell", version: "1.0.0" });
    server.registerTool("ring", { description: "Rings the bell." }, () => ({ content: [{ type: "text", text: `Rung ${++rung}` }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(response.req, response, JSON.parse(request.text));
  });
  await inSettings(panel, async () => {
    await enter(panel, "Name", "hall", "MCP servers");
    await enter(panel, "Address", url, "MCP servers");
    await panel.click("Add server");
    await showing(panel, url);
  });
  const ring = { calls: [["hall__ring", {}]] };
  provider.script.push(ring, ring, { text: "It rang." });
  await say(panel, "Ring it.");
  await showing(panel, "Run “ring” on the server “hall”?");
  await panel.click("Deny");
  await panel.until("document.querySelector('.mark.bad') !== null");
  assert.equal(rung, 0);
  await panel.click("Allow once");
  await ended(panel, "It rang.");
  assert.deepEqual([rung, provider.asked.at(-1).results.at(-1)], [1, "Rung 1"]);
});

test("a task that ends out of sight sounds and notifies, unless the person has turned that off", async () => {
  const worker = await person.worker();
  const hidden = await until("the offscreen page", async () => (await person.pages("offscreen.html", ["background_page", "page", "other"]))[0]);
  await hidden.read("window.notes = 0; const { start } = OscillatorNode.prototype; void (OscillatorNode.prototype.start = function (at) { notes++; start.call(this, at) })");
  const notified = "chrome.notifications.getAll().then((all) => 'chat' in all)";
  async function finishTask(text) {
    await worker.read("chrome.notifications.clear('chat')");
    const left = Promise.withResolvers();
    provider.script.push({ text, after: left.promise });
    await say(panel, "Once more.");
    await panel.click("New chat");
    await showing(panel, "which is at work");
    left.resolve();
    await panel.until("!document.querySelector('.elsewhere')");
  }
  const toggle = (label) => inSettings(panel, () => panel.click(label));

  await toggle("Show a notification");
  await finishTask("With a sound.");
  await hidden.until("notes === 2");
  assert.equal(await worker.read(notified), false);

  await toggle("Show a notification");
  await toggle("Play a sound");
  await finishTask("With a notification.");
  await worker.until(notified);
  assert.equal(await hidden.read("notes"), 2);
});
