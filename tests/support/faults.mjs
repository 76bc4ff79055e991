// Things going wrong in a browser that a test started.
import { remembering } from "./chromium.mjs";
import { family, killAll } from "./processes.mjs";
import { BINARY } from "./product.mjs";
import { until } from "./until.mjs";

/** The native host that the browser with this process id started. */
export function hostOf(pid) {
  const isHost = ({ command }) => /tabreins\S* .*chrome-extension:\/\//.test(command);
  return until(`a host of ${BINARY}`, () => family(pid).findLast(isHost));
}

/** Does `harm`, and waits until the host that was running has gone. */
async function outliveHost(pid, harm) {
  const host = await hostOf(pid);
  await harm(host);
  await until("the host to end", () => family(host.pid).length === 0);
}

export function killHost({ pid }) {
  return outliveHost(pid, (host) => killAll([host]));
}

export function stopWorker({ pid, person }) {
  return outliveHost(pid, async () => (await person.worker()).close());
}

/** The browser answers before the tab has gone, so this waits until it has. */
export async function closeTabAt({ person }, url) {
  await (await person.page(url)).close();
  await until("the tab to close", async () => (await person.pages(url)).length === 0);
}

/** Opens the browser's extensions page and turns developer mode on, as whoever loads an unpacked extension has. */
export async function extensionsPage(person) {
  const page = await person.open("chrome://extensions/");
  await page.read("chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })");
  return page;
}

export async function reloadExtension({ pid, person, profile }) {
  remembering.add(profile);
  await extensionsPage(person);
  return outliveHost(pid, () => inWorker(person, () => void setTimeout(() => chrome.runtime.reload())));
}

/** Makes the next timer that the module sets fail, which it cannot survive. */
export function primePanic({ person }) {
  return inWorker(person, () => {
    const real = setTimeout;
    globalThis.setTimeout = () => {
      globalThis.setTimeout = real;
      throw new Error("No timers today");
    };
  });
}

export async function inWorker(person, script, ...args) {
  return (await person.worker()).read(script, ...args);
}

/** The browser's own record of a tab and its group, or null once it has closed. */
export function tabRecord(person, tab) {
  const look = async (id) => {
    const found = await chrome.tabs.get(id).catch(() => null);
    // A group ends when its last tab leaves it, which may be between these two questions.
    const groups = await chrome.tabGroups.query({});
    return found && { ...found, group: groups.find(({ id }) => id === found.groupId) ?? null };
  };
  return inWorker(person, look, tab);
}

/** Moves the worker's clock on, with a sweep each minute as there would be. `between` runs before each. */
export async function passTime(person, minutes, between = () => {}) {
  for (let minute = 0; minute < minutes; minute++) {
    await between();
    await inWorker(person, async () => {
      const before = Date.now;
      globalThis.realNow ??= before;
      Date.now = () => before() + 61_000;
      const fired = new Promise((resolve) => chrome.alarms.onAlarm.addListener(resolve));
      await chrome.alarms.create("now", { when: globalThis.realNow() });
      await fired;
    });
  }
}

/** Changes the person's settings where the extension keeps them, and has it read them again. */
export async function configure(browser, settings) {
  const save = (text) =>
    new Promise((resolve) => {
      indexedDB.open("tabreins").onsuccess = ({ target: { result: database } }) => {
        const writing = database.transaction("records", "readwrite");
        writing.objectStore("records").put(text, "settings");
        writing.oncomplete = () => resolve(database.close());
      };
    });
  // The page that wakes a stopped worker is the last thing that a start makes.
  await (await browser.person.worker()).until("chrome.offscreen.hasDocument()");
  await inWorker(browser.person, save, JSON.stringify({ version: 1, value: settings }));
  await stopWorker(browser);
}

/** Numbers from 0 to 1 that are the same for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** Turns on "Allow in Incognito", which reloads the extension. */
export async function allowPrivateWindows(person) {
  const earlier = await person.worker();
  const allow = (extensionId) => chrome.developerPrivate.updateExtensionConfiguration({ extensionId, incognitoAccess: true });
  const extensionId = await earlier.read("chrome.runtime.id");
  await (await extensionsPage(person)).read(allow, extensionId);
  // A question to the worker that is ending may never be answered.
  const workers = () => person.pages(extensionId, ["service_worker"]);
  await until("a new worker", async () => (await workers()).map(({ targetId }) => targetId !== earlier.targetId).join() === "true");
  await until("private windows to be allowed", () => inWorker(person, "chrome.extension.isAllowedIncognitoAccess()"));
}
