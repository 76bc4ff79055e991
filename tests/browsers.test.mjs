// Finding the right browser, and the person's settings for it: its name, the pool, windows.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openOptions, showing } from "./support/controls.mjs";
import { configure, extensionsPage, inWorker, tabRecord } from "./support/faults.mjs";
import { assertHas, assertLacks, connected, installed, scratch, startSite, tabOf, until } from "./support/index.mjs";

const [{ profile, shell, startAgent, startChromium }, site] = await Promise.all([installed(), startSite()]);
const agent = await startAgent({ flags: ["--session", "first"] });
const OPEN = { action: "open" };
let browser;

test("a browser that starts after the server is found without a restart", async () => {
  assertHas(await agent.fails("no_browser", "tabs"), "tabreins");
  browser = await startChromium();
  await connected(agent);
  assert.ok(await tabRecord(browser.person, tabOf(await agent.ok("tabs", OPEN))));
});

test("a full pool takes nobody's tab, and the first to wait gets the next free one", async () => {
  await configure(browser, { tab_limit: 2 });
  const [early, late] = await Promise.all(["early", "late"].map((name) => startAgent({ flags: ["--session", name] })));
  const tab = tabOf(await agent.ok("tabs", OPEN));
  assertHas(await early.fails("tab_limit", "tabs", OPEN), '"first" holds 2', "number 1");
  assertHas(await late.fails("tab_limit", "tabs", OPEN), "number 2");
  assert.ok(await tabRecord(browser.person, tab));
  assertHas(await agent.ok("tabs"), '"early"', '"late"', "waiting");
  assertLacks(await agent.ok("tabs", { action: "close", tab }), "waiting");
  await late.fails("tab_limit", "tabs", OPEN);
  await early.ok("tabs", OPEN);
});

test("only a window of the session's own is resized, and it goes with the session", async () => {
  await configure(browser, {});
  const windows = () => inWorker(browser.person, () => chrome.windows.getAll());
  const [theirs] = await windows();
  const size = { width: 700, height: 500, window: true };
  await agent.fails("unsupported", "viewport", size);

  await configure(browser, { own_window: true });
  const guest = await startAgent();
  const { windowId, active } = await tabRecord(browser.person, tabOf(await guest.ok("tabs", OPEN)));
  assert.ok(windowId !== theirs.id && !active);
  await guest.ok("viewport", size);
  const widths = Object.fromEntries((await windows()).map(({ id, width }) => [id, width]));
  assert.deepEqual(widths, { [theirs.id]: theirs.width, [windowId]: 700 });
  await guest.close();
  await until("the window to close", async () => (await windows()).length === 1);
});

test("with tab groups turned off in the options none is made, and tabs are still owned, moved and closed", async () => {
  const options = await openOptions(browser.person);
  await options.click("css=#groups");
  await options.click("css=#groups ~ button");
  await showing(options, "Saved");
  const guest = await startAgent();
  const tab = tabOf(await guest.ok("tabs", OPEN));
  const before = await tabRecord(browser.person, tab);
  await options.close();
  await inWorker(browser.person, async (tab, from) => {
    const { id } = (await chrome.windows.getAll()).find(({ id }) => id !== from);
    await chrome.tabs.move(tab, { windowId: id, index: -1 });
  }, tab, before.windowId);
  await guest.ok("viewport", { width: 700, height: 500, window: true });
  const after = await tabRecord(browser.person, tab);
  assert.deepEqual([before.group, after.group, after.windowId], [null, null, before.windowId]);
  await guest.close();
  await until("the tab to close", async () => !(await tabRecord(browser.person, tab)));
});

test("a private tab needs the person's leave, and then shares no cookies and leaves no site in the log", async () => {
  assertHas(await agent.fails("unsupported", "tabs", { ...OPEN, private: true }), "Incognito");
  const extensionId = await inWorker(browser.person, "chrome.runtime.id");
  const settings = await extensionsPage(browser.person);
  await settings.read(
    (id) => chrome.developerPrivate.updateExtensionConfiguration({ extensionId: id, incognitoAccess: true }),
    extensionId,
  );
  await browser.person.open(site.page("<p>Signed in", { headers: { "set-cookie": "who=me" } }));
  await until(
    "private windows to be allowed",
    async () => !(await agent.call("tabs", { ...OPEN, private: true })).isError,
  );

  const url = site.page("<p>Who?", { path: "/who" });
  const opening = agent.ok("tabs", { ...OPEN, private: true, url });
  await browser.person.answer("Always allow");
  assert.ok((await tabRecord(browser.person, tabOf(await opening))).incognito);
  assert.equal((await site.received("/who")).headers.cookie, undefined);
  const listing = agent.ok("storage", { action: "list", tab: tabOf(await opening) });
  await browser.person.answer("Allow once");
  assertHas(await listing, "Nothing is stored");
  await agent.ok("read", { tab: tabOf(await opening) });
  const log = await until("the call to be logged", async () => {
    const { stdout } = await shell(["log", "--json"]);
    return stdout.includes('"read"') && stdout;
  });
  assertLacks(log, new URL(url).origin);
});

test("with two profiles running there is no guess, and each goes by the person's name for it", async () => {
  await configure(browser, { browser_name: "work" });
  const second = scratch();
  cpSync(join(profile, "NativeMessagingHosts"), join(second, "NativeMessagingHosts"), { recursive: true });
  const other = await startChromium({ profile: second });
  await configure(other, { browser_name: "home" });

  const newcomer = await startAgent();
  await until("both names", async () => {
    const { code, text } = await newcomer.call("tabs");
    return code === "many_browsers" && text.includes("work") && text.includes("home");
  });
  await newcomer.ok("tabs", { action: "use", browser: "home" });
  assert.ok(await tabRecord(other.person, tabOf(await newcomer.ok("tabs", OPEN))));
  assertHas(await agent.ok("tabs"), "/who");
});
