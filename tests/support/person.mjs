import { DevTools } from "./devtools.mjs";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";
import { View } from "./view.mjs";

const PROMPT_URL = /^chrome-extension:.*prompt/;

/** The person at the browser, played through a DevTools connection of their own. */
class Person {
  constructor(devtools) {
    this.devtools = devtools;
  }

  /** The pages and cross-process frames whose URL holds `url` (a string or a pattern). */
  async pages(url = "", types = ["page", "iframe"]) {
    const matches = (text) => (typeof url === "string" ? text.includes(url) : url.test(text));
    const targets = await this.#targets(types);
    return targets.filter((target) => matches(target.url)).map((target) => this.#view(target));
  }

  /** Waits for such a page and gives its view. */
  page(url) {
    return until(`a page at ${url}`, async () => (await this.pages(url))[0]);
  }

  /** Opens a tab of the person's own, in front, and waits for it to load. */
  async open(url) {
    const view = this.#view(await this.devtools.send("Target.createTarget", { url }));
    await view.until("location.href !== 'about:blank' && document.readyState === 'complete'");
    return view;
  }

  /** The URL of the tab in front of each window. */
  async frontTabs() {
    const tabs = await this.#targets(["tab"]);
    return tabs.filter((tab) => tab.embedderData?.tabActive).map((tab) => tab.url);
  }

  /** The extension's service worker: `(await person.worker()).read("chrome.tabs.query({})")`. */
  worker() {
    return until("the extension's worker", async () => {
      for (const target of await this.#targets(["service_worker"])) {
        const view = this.#view(target);
        if (target.url.startsWith("chrome-extension:") && (await view.read(isOurs).catch(unlessGone))) return view;
      }
      return undefined;
    });
  }

  /** Uses the browser's own controls on the tab at `url`: `onTab(url, "setZoom", 1.5)`. */
  async onTab(url, method, ...args) {
    return (await this.worker()).read(callOnTab, url, method, args);
  }

  /** Waits for the permission prompt and gives its view. */
  prompt() {
    return this.page(PROMPT_URL);
  }

  /** Waits for the permission prompt and clicks the control labelled `label`. */
  async answer(label) {
    await (await this.prompt()).click(label);
  }

  async #targets(types) {
    const filter = types.map((type) => ({ type }));
    return (await this.devtools.send("Target.getTargets", { filter })).targetInfos;
  }

  #view({ targetId }) {
    return new View(this.devtools, targetId);
  }
}

/** A worker that has just been stopped is still listed for a moment. */
function unlessGone(error) {
  if (!error.gone && !error.message.includes("No target with given id")) throw error;
}

// Runs in the worker.
async function callOnTab(url, method, args) {
  const tab = (await chrome.tabs.query({})).find((tab) => tab.url === url);
  return chrome.tabs[method](tab.id, ...args);
}

// Runs in a worker.
function isOurs() {
  return /tabreins/i.test(globalThis.chrome?.runtime?.getManifest().name ?? "");
}

/** Joins the browser that is writing its stderr to what `readLog` gives. */
export async function joinBrowser(readLog) {
  const announced = () => readLog().match(/DevTools listening on (ws:\S+)\s/);
  const [, url] = await until("the browser to start", announced, 60_000);
  const devtools = await DevTools.connect(url);
  onTeardown(() => devtools.close());
  return Object.assign(new Person(devtools), { devtoolsUrl: url });
}
