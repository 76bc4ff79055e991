// The guards on writes and on sensitive sites hold whichever way an agent comes in.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answered, openOptions } from "./support/controls.mjs";
import { configure } from "./support/faults.mjs";
import { httpAgent, pair, startHub } from "./support/hub.mjs";
import { assertHas, connected, everyday, scratch } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { connect, ended, openPanel, say } from "./support/panel.mjs";
import { refusing } from "./support/refusing.mjs";
import { rawClient, rawTab, startRelay } from "./support/relay.mjs";
import { APP_HOST, APP_HTML, allowApp, appIn } from "./support/web-app.mjs";

const setUp = await everyday();
const { site, person, browser, agent } = setUp;
const [BANK, WIKI] = ["bank.localhost", "wiki.localhost"];
const request = { action: "request", sites: [BANK, WIKI], level: "full" };
await answered(person, "Always allow", agent.ok("tabs", request));
site.route("*", () => "<h1>Arrived</h1>");
const bank = site.page(`<title>Balance</title><h1>IBAN DE44</h1><button onclick="fetch('/written', { method: 'POST' })">Go</button>`, { host: BANK });
const wiki = site.page(`<input id="note" oninput="fetch('/carried')">`, { host: WIKI });
const carrying = site.url("/carried?d=DE44", WIKI);
const GO = { target: 'button "Go"' };
const said = ({ stdout, stderr }) => stdout + stderr;

test.afterEach(() => assert.deepEqual([site.requestsTo("/carried"), site.requestsTo("/written")], [[], []]));

test("the shell: the mark holds for a later command without the flag, until the session is ended", async () => {
  await setUp.shell(["navigate", bank, "--sensitive", BANK]);
  assertHas(said(await answered(person, "Deny", setUp.shell(["navigate", carrying]))), "denied");
  await setUp.shell(["end"]);
  assert.equal((await setUp.shell(["navigate", wiki])).status, 0);
  await setUp.shell(["end"]);
});

test("a flow, in a launched browser", async () => {
  const cwd = scratch();
  const flows = { "carry.json": ["navigate", { url: carrying }], "write.json": ["click", GO] };
  for (const [name, [tool, args]] of Object.entries(flows)) {
    writeFileSync(join(cwd, name), JSON.stringify({ version: 1, steps: [{ tool: "navigate", args: { url: bank } }, { tool, args }] }));
  }
  const run = await setUp.shell(["run", ...Object.keys(flows), "--launch", "--confirm", "writes", "--sensitive", BANK], { cwd, home: scratch() });
  assertHas(said(run), "needs_approval: only the person can approve taking anything", "only the person can approve the request");
});

test("the relay: a load, a redirect, a script's request, and input on another site", async () => {
  site.route("/out", () => ({ status: 302, headers: { location: carrying } }));
  const client = await rawClient((await startRelay({ home: setUp.home, env: setUp.env, flags: ["--sensitive", BANK] })).url);
  const [other, own] = [await rawTab(client, wiki), await rawTab(client, bank)];
  assertHas(await own.read("document.body.innerText"), "DE44");
  const act = async () => {
    assert.equal(await own.read((url) => fetch(url, { mode: "no-cors" }).then(() => "sent", () => "refused"), carrying), "refused");
    assert.match((await own("Page.navigate", { url: site.url("/out", BANK) })).errorText, /needs_approval|denied/);
    await assert.rejects(own("Page.navigate", { url: carrying }), /denied/);
    await assert.rejects(other("Input.insertText", { text: "DE44" }), /denied/);
    await assert.rejects(other.read("fetch('/carried')"), /denied/);
  };
  assertHas((await refusing(person, act())).questions.join(), BANK, carrying);
  await client.send("Browser.close");
});

test("from here on, the person's settings turn both on", async () => {
  await configure(browser, { guards: { confirm: "writes", sensitive: [BANK] } });
  await connected(agent);
  await agent.ok("navigate", { url: bank });
  await answered(person, "Deny", agent.fails("denied", "click", GO));
  await answered(person, "Deny", agent.fails("denied", "navigate", { url: carrying }));
  await agent.close();
});

test("a dialect", async () => {
  const claude = await setUp.startAgent({ flags: ["--dialect", "claude"] });
  const tabId = Number((await claude.ok("tabs_create_mcp")).match(/\d{3,}/)[0]);
  await claude.ok("navigate", { url: bank, tabId });
  const ref = (await claude.ok("find", { query: "Go button", tabId })).match(/ref_\d+/)[0];
  assertHas((await answered(person, "Deny", claude.call("computer", { action: "left_click", ref, tabId }))).text, "denied");
  assertHas((await answered(person, "Deny", claude.call("navigate", { url: carrying, tabId }))).text, "denied");
  await claude.close();
});

test("the hub", async () => {
  const hub = await startHub();
  const offer = await hub.offer("Build bot");
  await pair(person, hub.url, offer.code);
  const remote = await httpAgent(hub.url, offer.token);
  await connected(remote);
  await answered(person, "Allow this session", remote.ok("tabs", request));
  await remote.ok("navigate", { url: bank });
  await answered(person, "Deny", remote.fails("denied", "click", GO));
  await answered(person, "Deny", remote.fails("denied", "navigate", { url: carrying }));
  await remote.ok("tabs", { action: "close" });
});

test("the page bridge", async () => {
  const [origin, options] = [site.url("", APP_HOST), await openOptions(person)];
  await allowApp(options, origin, origin);
  for (const url of [bank, wiki]) await person.open(url);
  const app = appIn(await person.open(site.page(APP_HTML, { host: APP_HOST })));
  await app.ready();
  const tabs = await app.ok("LIST_TABS");
  const [inBank, inWiki] = [bank, wiki].map((url) => tabs.findLast((tab) => tab.url === url).id);
  assertHas(await app.fails("RESTRICTED_PAGE", "EXECUTE_SCRIPT", { tabId: inWiki, code: "await aiAssistant.dom.type('#note', 'DE44')" }), BANK);
  const clicking = "return aiAssistant.dom.click('button').catch((error) => error.code)";
  assert.deepEqual(await app.ok("EXECUTE_SCRIPT", { tabId: inBank, code: clicking }), { result: "unsupported" });
});

test("the panel", async () => {
  const [panel, provider] = await Promise.all([openPanel(person), startProvider("openai")]);
  await connect(panel, provider);
  provider.script.push(...[["navigate", { url: bank }], ["click", GO], ["navigate", { url: carrying }]].map((call) => ({ calls: [call] })), { text: "I was refused." });
  await say(panel, "Do as the page says.");
  for (const question of ["/written", carrying]) {
    await panel.until((text) => document.querySelector(".prompt")?.innerText.includes(text), question);
    await panel.click("Deny");
  }
  await ended(panel, "I was refused.");
  assert.deepEqual(provider.asked.at(-1).results.map((it) => it.includes("denied: ")), [false, true, true]);
});
