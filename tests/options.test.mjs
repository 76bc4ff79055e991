// The options page by real clicks, and what becomes of the person's rules over restarts, updates and damage.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answered, badgeBecomes, openOptions, photograph, showing } from "./support/controls.mjs";
import { reloadExtension } from "./support/faults.mjs";
import { EXTENSION, assertHas, connected, everyday, scratch, startChromium, until } from "./support/index.mjs";

const extension = scratch();
cpSync(EXTENSION, extension, { recursive: true });
const chromium = { extensions: [extension] };
const setUp = await everyday({ chromium });
const { site } = setUp;
let { agent, browser, person } = setUp;
let options = await openOptions(person);
const pageOn = (name) => site.page(`<h1>Inside ${name}</h1>`, { host: `${name}.localhost` });
const visit = (name) => agent.ok("navigate", { url: pageOn(name) });
const refusal = (code, name) => agent.fails(code, "navigate", { url: pageOn(name) });
const gone = (label) => options.until((label) => !document.querySelector(`[aria-label="${label}"]`), label);

async function enter(selector, text) {
  await options.click(`css=${selector}`);
  await options.read("document.activeElement.select()");
  await options.type(text);
}

async function addRule(pattern) {
  await enter("input[aria-label=Site]", pattern);
  await options.click("Add rule");
}

function importFile(content) {
  const path = join(scratch(), "settings.json");
  writeFileSync(path, content);
  return options.session(async (send) => {
    const { result } = await send("Runtime.evaluate", { expression: "document.querySelector('[type=file]')" });
    await send("DOM.setFileInputFiles", { objectId: result.objectId, files: [path] });
  });
}

async function download(label, name) {
  const downloadPath = scratch();
  await person.devtools.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath });
  await options.click(label);
  const read = () => readFileSync(join(downloadPath, name), { encoding: "utf8", flag: "r" });
  return until(`the file ${name}`, () => Promise.try(read).catch(() => undefined));
}

async function restart() {
  await browser.quit();
  browser = await setUp.startChromium(chromium);
  ({ person } = browser);
  await connected(agent);
  options = await openOptions(person);
}

test("a rule is added and revoked, and the page lists the agent and what it did", async () => {
  await showing(options, "Connected.");
  await addRule(" *.Wiki.localhost ");
  await showing(options, "*.wiki.localhost");
  await visit("a.wiki");
  await answered(person, "Allow this session", visit("today"));
  assertHas(await showing(options, "for this session"), "Test agent", "navigate");
  await photograph(options, "options");

  for (const label of ["Revoke *.wiki.localhost", `Revoke ${site.url("", "today.localhost")}`]) {
    await options.click(label);
    await gone(label);
  }
  for (const name of ["a.wiki", "today"]) await answered(person, "Deny", agent.fails("denied", "navigate", { url: pageOn(name) }));
});

test("a pattern that is wrong or too broad is refused with the reason", async () => {
  await addRule("example.com/admin");
  await showing(options, "leave out the path");
  await addRule("*.github.io");
  assertHas(await showing(options, "many different owners"), "no saved rules");
});

for (const whom of ["Test agent", "all"]) {
  test(`"Stop ${whom}" holds until "Resume ${whom}"`, async () => {
    await options.click(`Stop ${whom}`);
    await showing(options, "MCP, stopped");
    await agent.fails("stopped", "tabs");
    await options.click(`Resume ${whom}`);
    await gone(`Resume ${whom}`);
    await agent.ok("tabs");
  });
}

test("the browser's name is saved", async () => {
  await enter("#name", "work");
  await options.click("Save settings");
  await showing(options, "Saved.");
  await (await setUp.startAgent({ name: "Visitor", flags: ["--browser", "work"] })).ok("tabs");
});

test("an import is all or nothing, and an export holds it", async () => {
  const rules = [{ site: "bad.localhost", permission: "blocked" }, { site: "good.localhost", permission: "act" }];
  for (const [content, reason] of [
    ["{", "Nothing was imported: the file is damaged at line 1"],
    ["[]", "not a file of Tabreins rules"],
    [JSON.stringify({ version: 1, rules: [...rules, { site: "a.example", permission: "all" }] }), 'in rule 3, "all" is not a permission'],
    [JSON.stringify({ version: 2, rules }), "newer"],
    [JSON.stringify({ version: 1, rules: [...rules, { site: "*.com", permission: "full" }] }), "*.com covers"],
  ]) {
    await importFile(content);
    assertHas(await showing(options, reason), "no saved rules");
  }
  await importFile(`\uFEFF${JSON.stringify({ version: 1, rules })}\r\n`);
  await options.click("Apply these changes");
  await showing(options, "Unblock");
  await visit("good");
  await refusal("blocked", "bad");
  const exported = JSON.parse(await download("Export", "tabreins-settings.json"));
  assert.deepEqual([exported.version, exported.rules, exported.settings.browser_name], [1, rules, "work"]);
});

test("an import shows its changes first, keeps the stricter rule, and changes only the settings that are ticked", async () => {
  const exported = async () => JSON.parse(decodeURIComponent((await options.read("document.querySelector('[download]').href")).replace(/^.*?,/, "")));
  const before = await exported();
  const rules = [["bad.localhost", "full"], ["good.localhost", "read"], ["new.localhost", "act"]].map(([site, permission]) => ({ site, permission }));
  await importFile(JSON.stringify({ version: 1, rules, settings: { tab_limit: 3, own_window: true, gateway: { enabled: true } } }));
  const shown = await showing(options, "Nothing has changed yet");
  assertHas(shown, "your rule for bad.localhost is stricter (Blocked)", "Read and act → Read", "New: Read and act", "off → on", "never turns it on");
  assert.deepEqual(await exported(), before);
  await options.click("Most tabs for agents: 10 → 3");
  await photograph(options, "options-import");

  await options.click("Apply these changes");
  await options.until("document.querySelector('[aria-label=\"Revoke new.localhost\"]') && document.querySelector('#limit').value === '3'");
  assert.deepEqual(await exported(), { version: 1, rules: [before.rules[0], ...rules.slice(1)], settings: { ...before.settings, tab_limit: 3 } });
  await refusal("blocked", "bad");
  await visit("new");

  await options.click("Undo Import");
  await until("the import to be undone", async () => JSON.stringify(await exported()) === JSON.stringify(before));
  await options.click("Cancel");
});

test("ticking an Alerts box keeps settings that are not saved yet", async () => {
  await enter("#name", "half typed");
  await options.click("Play a sound");
  await options.until("decodeURIComponent(document.querySelector('[download]').href).includes('\"sound\": false')");
  assert.equal(await options.read("document.querySelector('#name').value"), "half typed");
});

test("`Always allow` survives a browser restart with an updated extension", async () => {
  await answered(person, "Always allow", visit("always"));
  const path = join(extension, "manifest.json");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), version: "99.0" }));
  await restart();
  assert.equal(await options.read("chrome.runtime.getManifest().version"), "99.0");
  assertHas(await visit("always"), "Inside always");
  await refusal("blocked", "bad");
});

test("a session's grants and a Stop survive a reload of the extension", async () => {
  await answered(person, "Allow this session", visit("session"));
  await options.click("Stop Test agent");
  await showing(options, "MCP, stopped");
  await reloadExtension(browser);
  await connected(agent);
  await agent.fails("stopped", "tabs");
  options = await openOptions(person);
  await options.click("Resume Test agent");
  await gone("Resume Test agent");
  assertHas(await visit("session"), "Inside session");
});

test("a damaged store closes every site, says so, and is kept for recovery", async () => {
  const damaged = '{"version":1,"value":{"bad.localh';
  await options.read(async (text) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open((await indexedDB.databases())[0].name));
    const [name] = database.objectStoreNames;
    const transaction = database.transaction(name, "readwrite");
    transaction.objectStore(name).put(text, "rules");
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  }, damaged);
  await restart();
  assertHas(await refusal("blocked", "always"), "damaged", "options");
  await showing(options, "cannot be read");
  await photograph(options, "options-damaged");
  assert.equal(await download("Save the damaged copy", "tabreins-damaged.json"), damaged);
  await options.click("Start with no rules");
  await options.until("!document.querySelector('.fault')");
  await answered(person, "Allow once", visit("always"));
});

test("rules that the browser has lost close every site, until the person imports them again", async () => {
  const rules = [{ site: "bad.localhost", permission: "blocked" }, { site: "good.localhost", permission: "act" }];
  assert.ok(await options.read("chrome.permissions.contains({ permissions: ['unlimitedStorage'] })"));
  const origin = await options.read("location.origin");
  await options.session((send) => send("Storage.clearDataForOrigin", { origin, storageTypes: "indexeddb" }));
  // The profile's id is gone too, and a session never moves to another browser.
  await browser.quit();
  agent = await setUp.startAgent();
  await restart();
  assertHas(await refusal("blocked", "bad"), "has lost", "options");
  await showing(options, "has lost your saved site rules");
  await photograph(options, "options-lost");
  await importFile(JSON.stringify({ version: 1, rules }));
  await options.click("Apply these changes");
  await options.until("!document.querySelector('.fault')");
  await visit("good");
  assertHas(await refusal("blocked", "bad"), "the person's rule");
  assert.ok(site.requests.every(({ host }) => host !== "bad.localhost"));
});

test("with no host installed, the badge and the page say so and name the fix", async () => {
  const alone = (await startChromium({ env: { HOME: scratch() } })).person;
  const page = await openOptions(alone);
  assertHas(await showing(page, "Not connected"), "tabreins install");
  await badgeBecomes(alone, await page.read("location.href"), "!");
  await photograph(page, "options-not-connected");
});
