// All that a profile and a state folder hold, as data that can be put into new ones.
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

/** In the state folder: programs, locks, and what lasts only while a browser runs. */
const NOT_DATA = /^(extension[^/]*|browsers|launched)\/|^host\/tabreins-host|lock$/;

/** Gives `{browser: {"PLACE/KEY": record}, state: {path: record}}`. A file of lines is a list of records. */
export async function storedIn({ person, account: { home } }) {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => relative(home, join(file.parentPath, file.name))).filter((path) => !NOT_DATA.test(path));
  const parsed = (name, text) => {
    try {
      return [name, name.endsWith(".jsonl") ? text.trim().split("\n").map((line) => JSON.parse(line)) : JSON.parse(text)];
    } catch {
      return [name, text];
    }
  };
  const records = await (await person.worker()).read(readBrowser);
  return {
    browser: Object.fromEntries(records.map(([name, text]) => parsed(name, text))),
    state: Object.fromEntries(paths.sort().map((path) => parsed(path, readFileSync(join(home, path), "utf8")))),
  };
}

/** The browser must be restarted afterwards. */
export async function put({ browser, state }, { person, account: { home } }) {
  for (const [path, record] of Object.entries(state)) {
    const lines = path.endsWith(".jsonl") ? record : [record];
    mkdirSync(dirname(join(home, path)), { recursive: true, mode: 0o700 });
    writeFileSync(join(home, path), lines.map((line) => `${JSON.stringify(line)}\n`).join(""), { mode: 0o600 });
  }
  const worker = await person.worker();
  // The page that wakes a stopped worker is the last thing that a start makes.
  await worker.until("chrome.offscreen.hasDocument()");
  await worker.read(writeBrowser, browser);
}

/** The name of a record's format: its place without ids. */
export const formatOf = (name) => name.replace(/:.*/, "").replace(/^(audit|hub|loops|sessions)\/.*?(\.[a-z]+)$/, "$1/*$2");

/** Samples hold a name where the original held a port or a folder of the run that made it. */
function placesOf({ account, site, hub, provider }, { binary }) {
  const port = (url) => `:${new URL(url).port}`;
  return { ":SITE": port(site.url()), ":HUB": port(hub.url), ":PROVIDER": port(provider.address), $BINARY: binary, $STATE: account.home, $HOME: account.env.HOME };
}

export function asSample(value, setUp, build) {
  const strings = (text) => Object.entries(placesOf(setUp, build)).reduce((text, [name, place]) => text.replaceAll(place, name), text);
  return JSON.parse(JSON.stringify(value).replace(/"(?:[^"\\]|\\.)*"/g, strings));
}

export function fromSample(sample, setUp, build) {
  return JSON.parse(Object.entries(placesOf(setUp, build)).reduce((text, [name, place]) => text.replaceAll(name, place), JSON.stringify(sample)));
}

// Runs in the worker.
async function readBrowser() {
  const settled = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const records = Object.entries(await chrome.storage.local.get()).map(([key, text]) => [`storage.local/${key}`, text]);
  for (const { name } of await indexedDB.databases()) {
    const database = await settled(indexedDB.open(name));
    for (const tableName of database.objectStoreNames) {
      const table = database.transaction(tableName).objectStore(tableName);
      const [keys, texts] = await Promise.all([table.getAllKeys(), table.getAll()].map(settled));
      records.push(...keys.map((key, index) => [`${name}/${key}`, texts[index]]));
    }
    database.close();
  }
  return records;
}

// Runs in the worker.
export async function writeBrowser(records) {
  for (const [place, record] of Object.entries(records)) {
    const [[, name, key], text] = [place.match(/^(.*?)\/(.*)/), JSON.stringify(record)];
    const opening = indexedDB.open(name, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("records");
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const writing = opening.result.transaction("records", "readwrite");
    writing.objectStore("records").put(text, key);
    await new Promise((resolve) => (writing.oncomplete = resolve));
    opening.result.close();
  }
}
