// The chat in a Firefox with no native host, where nothing else keeps the extension's event page loaded.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { extensionUrl, showing } from "./support/controls.mjs";
import { startFirefox } from "./support/firefox.mjs";
import { assertHas, assertLacks, startSite, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { connect, draftOf, ended, tenSteps } from "./support/panel.mjs";

/** Firefox unloads an event page that has been idle for 30 s. */
const PAST_IDLE_MS = 45_000;
const [{ person }, site, provider] = await Promise.all([startFirefox(), startSite(), startProvider("openai")]);
const welcome = await person.open(await extensionUrl(person, "welcome.html"));
const sidebar = person.sidebar();

async function send(text, view = sidebar) {
  await view.click("css=#message");
  await view.type(text);
  await view.click("css=.send");
}

await welcome.click("css=.controls:has(> a[href*=panel]) > button.primary");
await sidebar.until("document.querySelector('#message') !== null");
const sidebarId = await person.inBrowser(() => window.SidebarController.currentID);
await connect(sidebar, provider);

test("a ten-step task finishes with the sidebar closed, though its model is silent for longer than Firefox waits", async () => {
  const [task, silence] = [tenSteps(site, "stairs.localhost"), Promise.withResolvers()];
  provider.script.push(...task.script.map((reply, step) => ({ ...reply, after: step === 1 ? silence.promise : undefined })));
  await send("Climb the stairs.");
  await sidebar.click("Allow this session");
  await showing(sidebar, "Opened stairs.localhost");
  await sidebar.click("css=#message");
  await sidebar.type("And back down");
  // A headless Firefox shows no notification, so its making is watched.
  const worker = await person.worker();
  await worker.read(() => {
    const { create } = chrome.notifications;
    chrome.notifications.create = (id, notification) => create(id, (window.notified = notification));
  });
  await person.inBrowser(() => window.SidebarController.hide());
  await sleep(PAST_IDLE_MS);
  silence.resolve();
  await until("the last request", () => provider.script.length === 0, 60_000);
  await until("the last stair", () => task.climbed().length === 9);
  assert.equal(await worker.until("window.notified?.title"), "The task is finished");
  await person.inBrowser((id) => void window.SidebarController.show(id), sidebarId);
  assertHas(await ended(sidebar, "At the top."), "Clicked Stair 10");
  assert.equal(await draftOf(sidebar), "And back down");
});

test("an attached file is read, and a picked element goes with the message", async () => {
  await sidebar.click("New chat");
  const tab = await person.open(site.page("<title>Menu</title><p>Unrelated words</p><a href='/followed'>Soup of the day</a>", { host: "menu.localhost" }));
  await showing(sidebar, "Menu");
  await sidebar.click("Pick an element or text on the page");
  await tab.until("document.querySelector('tabreins-picker') !== null");
  await tab.click("Soup of the day");
  await showing(sidebar, "Soup of the day");
  await sidebar.read(() => {
    const [chooser, data] = [document.querySelector("[type=file]"), new DataTransfer()];
    data.items.add(new File(["No celery, please."], "diet.txt"));
    Object.assign(chooser, { files: data.files }).dispatchEvent(new Event("change"));
  });
  await showing(sidebar, "diet.txt");
  provider.script.push({ calls: [["read_file", { name: "diet.txt" }]] }, { text: "It suits you." });
  await send("May I eat this?");
  await ended(sidebar, "It suits you.");
  assertHas(provider.asked.at(-1).text, "Soup of the day", "No celery, please.");
  assertLacks(provider.asked.at(-1).text, "Unrelated words");
  assert.deepEqual(site.requestsTo("/followed"), []);
});
