// The product installed for a person, in a Firefox that they started: prompt, options, sharing, groups, Stop and the sidebar.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { GifReader } from "omggif";
import { answered, badgeBecomes, extensionUrl, hasIndicator, openOptions, pressToolbar, showing } from "./support/controls.mjs";
import { startFirefox } from "./support/firefox.mjs";
import { assertHas, assertLacks, connected, installed, startSite, tabOf, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { connect, ended } from "./support/panel.mjs";

const [{ shell: run, startAgent, env }, site] = await Promise.all([installed(), startSite()]);
const extension = (await run(["extension", "path", "--browser", "Firefox"])).stdout.trim();
const stepsToLoad = (await run(["install"])).stdout;
const { person } = await startFirefox({ extension, env });
const pageOn = (name, html) => site.page(html, { host: `${name}.localhost` });
const ownUrl = pageOn("mine", "<title>My own tab</title>");
await person.open(ownUrl);
const agent = await startAgent();
await connected(agent);

test("the extension's storage is exempt from eviction", async () => {
  await (await person.worker()).until("navigator.storage.persisted()");
});

test("one answer to the prompt opens a site, in a background tab of the session's group", async () => {
  const url = pageOn("shop", `<button onclick="fetch('/bought')">Buy</button>`);
  const opening = agent.ok("navigate", { url });
  assertHas(await showing(await person.prompt(), "Test agent"), new URL(url).origin);
  assert.deepEqual(site.requestsTo(new URL(url).pathname), []);
  await answered(person, "Allow this session", opening);
  await answered(person, "Allow", agent.ok("click", { target: 'button "Buy"' }));
  await site.received("/bought");

  const { groupId } = await person.onTab(url, "get");
  assert.equal((await (await person.worker()).read((id) => chrome.tabGroups.get(id), groupId)).title, "Test agent");
  assert.deepEqual(await person.frontTabs(), [ownUrl]);
  await person.onTab(url, "ungroup");
  await until("the tab to be the person's", async () => !(await agent.ok("tabs")).includes("shop.localhost"));
});

test("read and GIF recording work in Firefox's event page", async () => {
  await agent.ok("record", { action: "start", format: "gif" });
  await agent.ok("navigate", { url: pageOn("shop", "<h1>Glazes</h1><p>Celadon is <b>green</b>.</p>") });
  assertHas(await agent.ok("read"), "# Glazes", "**green**");
  await agent.ok("record", { action: "stop", save: "glazes.gif" });
  assert.ok(new GifReader(readFileSync(join(agent.cwd, "glazes.gif"))).numFrames() > 0);
  await agent.ok("tabs", { action: "close" });
});

test("a denied site is never asked for", async () => {
  await answered(person, "Deny", agent.fails("denied", "navigate", { url: pageOn("denied", "<h1>No</h1>") }));
  assert.ok(site.requests.every(({ host }) => host !== "denied.localhost"));
});

test("the toolbar button shares a tab, which shows its badge and indicator, and takes it back", async () => {
  const url = pageOn("mail", "<title>Inbox</title><h1>Letters</h1>");
  const page = await person.open(url);
  assertLacks(await agent.ok("tabs"), "Inbox");
  await pressToolbar(person, url);
  await badgeBecomes(person, url, "ON");
  const tab = tabOf(await agent.ok("tabs"));
  assertHas(await agent.ok("snapshot", { tab }), "Letters");
  await page.until(hasIndicator);
  await pressToolbar(person, url);
  await badgeBecomes(person, url, "");
  await agent.fails("not_yours", "snapshot", { tab });
});

test("the options page shows the agent, and stops and resumes it", async () => {
  const options = await openOptions(person);
  assertLacks(await showing(options, "Test agent"), "cannot be read", "Not connected");
  await options.click("Stop all");
  await until("the agent to be stopped", async () => (await agent.call("tabs")).code === "stopped");
  await options.click("Resume all");
  await until("the agent to go on", async () => !(await agent.call("tabs")).isError);
});

test("the first-run page opens the sidebar, where a typed request is carried out", async () => {
  // Ollama refuses the extension's Origin, which Firefox leaves out in a way of its own.
  const provider = await startProvider("ollama");
  const welcome = await person.open(await extensionUrl(person, "welcome.html"));
  await welcome.click("css=.controls > button.primary");
  const sidebar = person.sidebar();
  await sidebar.until("document.querySelector('#message') !== null");
  await connect(sidebar, provider);
  const url = pageOn("tickets", `<button onclick="fetch('/booked')">Book</button>`);
  provider.script.push({ calls: [["navigate", { url }], ["click", { target: 'button "Book"' }]] }, { text: "It is **booked**." });
  await sidebar.click("css=#message");
  await sidebar.type("Book a ticket");
  await sidebar.click("css=.send");
  await sidebar.click("Allow this session");
  // Booking is a risky action, which is asked about by itself.
  await sidebar.click("Allow");
  await ended(sidebar, "It is booked.");
  assert.equal(site.requestsTo("/booked").length, 1);
});

test("doctor knows Firefox's registration, and uninstall removes it", async () => {
  const manifest = join(env.HOME, ".mozilla/native-messaging-hosts/dev.tabreins.host.json");
  const { browser_specific_settings: settings } = JSON.parse(readFileSync(join(extension, "manifest.json"), "utf8"));
  assert.deepEqual(JSON.parse(readFileSync(manifest, "utf8")).allowed_extensions, [settings.gecko.id]);
  assertHas(stepsToLoad, "about:debugging", extension);
  const { status, stdout } = await run(["doctor"]);
  assert.equal(status, 0, stdout);
  assertHas(stdout, "Firefox is set up to start tabreins", 'browser "firefox"');
  rmSync(manifest);
  assertHas((await run(["doctor"])).stdout, "Firefox is not set up to start tabreins");
  assertHas((await run(["install"])).stdout, "Registered with Firefox", 'The browser "firefox" is connected');
  assert.ok(existsSync(manifest));
  await run(["uninstall"]);
  assert.deepEqual([manifest, extension].filter(existsSync), []);
});
