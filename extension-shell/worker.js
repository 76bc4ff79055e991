// The service worker's shim. The browser wakes a worker only for listeners that were added in its first turn, and
// WASM loads later than that. So the listeners live here and hold events back until the module is ready.

import load, { discard, start } from "./wasm/worker.js";

const EVENTS = `
  action.onClicked alarms.onAlarm commands.onCommand debugger.onDetach debugger.onEvent notifications.onClicked
  runtime.onConnect runtime.onInstalled runtime.onMessage runtime.onStartup storage.managed.onChanged
  tabs.onActivated tabs.onRemoved tabs.onReplaced tabs.onUpdated webNavigation.onCreatedNavigationTarget
  windows.onFocusChanged windows.onRemoved`;
const RETRY_MS = 1000;
/** The build puts a digest of the extension's scripts here. */
const BUILD = "unstamped build";

/** @type {Set<Set<Function>>} */
const listeners = new Set();
/** @type {Set<chrome.runtime.Port>} */
const ports = new Set();
/** @type {Record<string, object>} */
const events = {};
/** @type {(() => void)[] | null} Null while the module is ready. */
let held = [];
let restarting = false;

for (const path of EVENTS.trim().split(/\s+/)) {
  const source = path.split(".").reduce((/** @type {any} */ owner, name) => owner?.[name], chrome);
  /** @type {Set<Function>} */
  const heard = new Set();
  listeners.add(heard);
  events[path] = { addListener: heard.add.bind(heard), removeListener: heard.delete.bind(heard) };
  source?.addListener((/** @type {unknown[]} */ ...args) => {
    const deliver = () => heard.forEach((listener) => guarded(() => listener(...args)));
    if (held) held.push(deliver);
    else deliver();
    return path === "runtime.onMessage";
  });
}

/**
 * The browser would keep a listener's exception to itself.
 * @param {() => void} work
 */
function guarded(work) {
  try {
    work();
  } catch (error) {
    reportError(error);
  }
}

async function begin() {
  await start();
  const waiting = held ?? [];
  held = null;
  waiting.forEach((deliver) => deliver());
}

/** A trap leaves the module's memory in no known state. Closing its ports fails the calls that it was serving. */
function restart() {
  if (restarting) return;
  restarting = true;
  const pause = held ? RETRY_MS : 0;
  held ??= [];
  queueMicrotask(() => {
    listeners.forEach((heard) => heard.clear());
    ports.forEach((port) => port.disconnect());
    ports.clear();
    discard();
    setTimeout(() => {
      restarting = false;
      void begin();
    }, pause);
  });
}

/**
 * Browsers open the side panel only within the handler of a gesture, so this cannot wait for the module. Firefox takes
 * no click in a page or on a notification for one, and there the panel opens as a tab.
 * @param {{ windowId: number } | undefined} tab
 */
function openPanel(tab) {
  const { sidePanel, sidebarAction } = /** @type {typeof chrome & { sidebarAction?: { open(): Promise<void> } }} */ (chrome);
  const opening = sidebarAction?.open() ?? (tab && sidePanel?.open({ windowId: tab.windowId }));
  opening?.catch(() => chrome.tabs.create({ url: "panel.html#latest" }));
}

chrome.commands?.onCommand.addListener((command, tab) => command === "chat" && openPanel(tab));
chrome.contextMenus?.onClicked.addListener((_, tab) => openPanel(tab));
chrome.notifications?.onClicked.addListener((id) => id === "chat" && openPanel({ windowId: chrome.windows.WINDOW_ID_CURRENT }));
chrome.runtime.onMessage.addListener((signal, { tab }) => void (signal === "chat" && openPanel(tab)));

// A panic calls `restart` itself. Running out of memory or stack does not, nor does an exception that cuts through WASM.
addEventListener("error", ({ error }) => /wasm-function/.test(error?.stack) && restart());
Object.assign(globalThis, { shim: { events, ports, restart } });

/**
 * When an update replaces an unpacked extension's files, Chromium goes on running the scripts that it has cached, even
 * after a restart, and those do not fit the new module. Only a reload makes it read them again.
 */
async function isOutdated() {
  const onDisk = await fetch("worker.js").then((file) => file.text(), () => BUILD);
  return !onDisk.includes(BUILD);
}

const loading = load();
// Outdated scripts may fail to load the module, which is then no fault.
loading.catch(() => {});
void isOutdated().then((outdated) => (outdated ? chrome.runtime.reload() : loading.then(begin)));
