// What the toolbar button and the options say is true without the native host too.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { badgeBecomes, extensionUrl, openOptions, photograph, pressToolbar, showing } from "./support/controls.mjs";
import { httpAgent, pair, startHub } from "./support/hub.mjs";
import { assertHas, assertLacks, installed, scratch, startSite, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { connect } from "./support/panel.mjs";

const [account, site] = await Promise.all([installed(), startSite()]);
await account.shell(["uninstall"]);
let [hub, browser] = await Promise.all([startHub(), account.startChromium()]);
let options;
const listed = async () => JSON.parse((await hub.run("list", "--json")).stdout).map(({ agent }) => agent);
const badgeOnOptions = async (text) => options.bringToFront().then(async () => badgeBecomes(browser.person, await options.read("location.href"), text));

async function restartBrowser() {
  await browser.quit();
  browser = await account.startChromium();
  options = await openOptions(browser.person);
}

async function savedLog() {
  const downloadPath = scratch();
  await browser.person.devtools.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath });
  await options.click("Save the log");
  const name = await until("the log", () => readdirSync(downloadPath).find((name) => name.endsWith(".jsonl")));
  return readFileSync(join(downloadPath, name), "utf8").trim().split("\n").map((line) => JSON.parse(line));
}

const CALLS = 53;

test("with only a hub, the button and the options show no fault, and the browser keeps the log", async () => {
  options = await openOptions(browser.person);
  await badgeOnOptions("!");
  const { code, token } = await hub.offer("Build bot");
  await pair(browser.person, hub.url, code);
  await badgeOnOptions("");
  assertLacks(await showing(options, "Agents on other machines can reach"), "No agent can reach", "Read it with");

  const agent = await httpAgent(hub.url, token);
  for (let call = 1; call < CALLS; call++) await agent.ok("tabs");
  await agent.fails("no_tab", "snapshot");
  await until("the log to be stored", async () => (await savedLog()).length === CALLS);
  await photograph(options, "options-hub-only");
});

test("a hub that was down during a Revoke hears of it once it is back, even after the browser restarts", async () => {
  hub.command.child.kill();
  await once(hub.command.child, "exit");
  await showing(options, "No hub can be reached");
  await options.click("Revoke Build bot");
  assertLacks(await showing(options, "as soon as it can be reached"), "none is contacted");
  await badgeOnOptions("!");
  assert.deepEqual(await listed(), ["Build bot"]);

  await restartBrowser();
  hub = await startHub({ home: hub.home, flags: ["--port", new URL(hub.url).port] });
  await showing(options, "none is contacted");
  assert.deepEqual(await listed(), []);
});

test("the kept log outlasts the browser", async () => {
  await showing(options, "no_tab");
  const log = await savedLog();
  assert.deepEqual([log.length, log[0].door, log.at(-1).tool, log.at(-1).error], [CALLS, "hub", "snapshot", "no_tab"]);
});

test("with only the panel, there is no fault either, and the button shares a tab with the chat", async () => {
  const panel = await browser.person.open(await extensionUrl(browser.person, "panel.html"));
  await connect(panel, await startProvider("openai"));
  await badgeOnOptions("");
  assertLacks(await showing(options, "The chat is ready"), "No agent can reach");
  await photograph(options, "options-panel-only");
  const url = site.page("<h1>Mine</h1>");
  await browser.person.open(url);
  await pressToolbar(browser.person, url);
  await badgeBecomes(browser.person, url, "ON");
});

test("the first native host gets the kept log, once", async () => {
  await account.shell(["install"]);
  await restartBrowser();
  assertHas(await showing(options, "Connected."), "tabreins log");
  const logged = async () => (await account.shell(["log", "--json"])).stdout.split("\n").filter((line) => line.includes("Build bot"));
  await until("the calls to be in the host's log", async () => (await logged()).length === CALLS);
  const kept = await (await browser.person.worker()).until(async () => {
    const settled = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const records = await settled((await settled(indexedDB.open("tabreins"))).transaction("records").objectStore("records").getAll());
    return !records.join().includes("duration_ms") && "nothing";
  });
  assert.equal(kept, "nothing");
});
