// The person at the side panel.
import { basename } from "node:path";
import { startChromium } from "./chromium.mjs";
import { extensionUrl, showing } from "./controls.mjs";
import { KEY } from "./models.mjs";
import { startSite } from "./site.mjs";
import { until } from "./until.mjs";

/** Opens the browser's real side panel, by the button on the first-run page. */
export async function openPanel(person) {
  const welcome = await person.open(await extensionUrl(person, "welcome.html"));
  // By key, since the button moves when a stored provider appears above it.
  await welcome.until(() => {
    const button = document.querySelector(".controls:has(> a[href*=panel]) > button.primary:enabled");
    button?.focus();
    return button !== null && document.activeElement === button;
  });
  await welcome.press("Enter");
  const panel = await person.page("panel.html");
  await panel.until("document.querySelector('#message') !== null");
  await welcome.close();
  return panel;
}

/** A browser with no native host and the panel open, beside a tab of the person's own. */
export async function atThePanel(options) {
  const [site, browser] = await Promise.all([startSite(), startChromium(options)]);
  const { person } = browser;
  const ownUrl = site.page("<title>My own tab</title><h1>Quarterly figures</h1>", { host: "mine.localhost" });
  await person.open(ownUrl);
  return { site, browser, person, ownUrl, panel: await openPanel(person) };
}

/** Replaces what the visible field with that label holds. `within` is the heading of its section. */
export async function enter(view, label, text, within = "") {
  await view.until((label, within) => {
    const isMeant = (it) => it.checkVisibility() && (it.querySelector("span") ?? it).textContent === label && (it.closest("section") ?? it).textContent.includes(within);
    const field = [...document.querySelectorAll("label")].find(isMeant)?.control;
    field?.focus();
    field?.select();
    return Boolean(field);
  }, label, within);
  await view.type(text);
}

export async function inSettings(panel, work) {
  await panel.click("Settings");
  await work();
  await panel.click("Settings");
}

export function offerKey(panel, { api, address }, key) {
  const choose = (api) => {
    const choice = [...document.querySelectorAll("form select")].find((it) => it.checkVisibility());
    if (choice) Object.assign(choice, { value: api }).dispatchEvent(new Event("change"));
    return Boolean(choice);
  };
  return panel.until(choose, api)
    .then(() => enter(panel, "Address", address))
    .then(() => enter(panel, "API key, if it needs one", key))
    .then(() => panel.click("Connect"));
}

export function connect(panel, provider, patienceMs) {
  return inSettings(panel, async () => {
    await offerKey(panel, provider, KEY);
    await until("the provider to be stored", async () => (await stored(panel, "settings")).settings?.includes(provider.address), patienceMs);
    await showing(panel, "Connected: ");
  });
}

/** Types a message and sends it with Enter. */
export async function say(panel, text) {
  await panel.until("document.querySelector('.send:enabled') !== null");
  await panel.read("document.querySelector('#message').select()");
  await panel.type(text);
  await panel.press("Enter");
}

/** Waits for the turn to end on `text`, and gives all that the panel shows. */
export async function ended(panel, text) {
  await showing(panel, text);
  return panel.until("document.querySelector('.send') && document.body.innerText");
}

/** What the chat's database holds, by key. Name the `only` key if there are many pictures, since a large answer closes Node's socket. */
export function stored(view, only) {
  return view.read(async (only) => {
    const settled = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await settled(indexedDB.open("tabreins-chat"));
    const store = database.transaction(database.objectStoreNames[0]).objectStore(database.objectStoreNames[0]);
    const [keys, values] = await Promise.all([store.getAllKeys(only), store.getAll(only)].map(settled));
    return Object.fromEntries(keys.map((key, index) => [key, values[index]]));
  }, only);
}

export async function closePanel(person, panel) {
  await panel.close();
  await until("the panel to close", async () => (await person.pages("panel.html")).length === 0);
}

export const draftOf = (panel) => panel.read("document.querySelector('#message').value");

/** Chooses these files as the person would, and waits until the panel has said what became of the last. */
export async function attach(panel, ...files) {
  await panel.session(async (send) => {
    const { result } = await send("Runtime.evaluate", { expression: "document.querySelector('[type=file]')" });
    await send("DOM.setFileInputFiles", { objectId: result.objectId, files });
  });
  await panel.until((name) => document.querySelector("main").innerText.includes(name), basename(files.at(-1)));
}

/** A model's `script` of ten steps, one to a reply, and the stairs that the site's server has heard were `climbed`. */
export function tenSteps(site, host) {
  const stairs = [2, 3, 4, 5, 6, 7, 8, 9, 10];
  site.route("/stair", () => "Up");
  const url = site.page(stairs.map((stair) => `<button onclick="fetch('/stair?at=${stair}')">Stair ${stair}</button>`).join(""), { host });
  const calls = [["navigate", { url }], ...stairs.map((stair) => ["click", { target: `button "Stair ${stair}"` }])];
  const climbed = () => site.requestsTo("/stair").map(({ query }) => Number(query.at));
  return { script: [...calls.map((call) => ({ calls: [call] })), { text: "At the top." }], climbed };
}
