import { BridgeClient, BridgeError } from "./client.js";

const LINKS_SCRIPT = `
  const links = await aiAssistant.dom.queryAll("a[href]");
  return links.map((link) => link.text + ": " + link.attributes.href).join("\\n");`;

const bridge = new BridgeClient();
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const tabs = /** @type {HTMLSelectElement} */ (byId("tabs"));
const say = (/** @type {string} */ text) => (byId("status").textContent = text);

async function showTabs() {
  if (!(await bridge.isAvailable())) return say(`No extension answers. Allow ${origin} on the Tabreins options page.`);
  const others = (await bridge.listTabs()).filter((tab) => tab.url !== location.href);
  const chosen = tabs.value;
  tabs.replaceChildren(...others.map(({ id, title }) => new Option(title, `${id}`, false, `${id}` === chosen)));
  tabs.selectedIndex = Math.max(tabs.selectedIndex, 0);
  if (byId("output").childNodes.length === 0) say(others.length ? "Choose a tab." : "Open a page in another tab.");
}

/**
 * @param {string} button
 * @param {(tabId: number, options: import("./client.js").RequestOptions) => Promise<(string | Node)[]>} work
 */
function offer(button, work) {
  byId(button).onclick = async () => {
    const stop = new AbortController();
    Object.assign(byId("cancel"), { disabled: false, onclick: () => stop.abort() });
    try {
      const shown = await work(Number(tabs.value), { signal: stop.signal, onProgress: ({ message }) => say(message) });
      byId("output").replaceChildren(...shown);
      say("Done.");
    } catch (error) {
      say(error instanceof BridgeError ? `${error.code}: ${error.message}` : String(error));
    }
    byId("cancel").toggleAttribute("disabled", true);
  };
}

offer("read", async (tab, options) => [(await bridge.extractTab(tab, options)).content]);
offer("links", async (tab, options) => [String((await bridge.executeScript(tab, LINKS_SCRIPT, options)).result)]);
offer("capture", async (tab, options) => {
  const { screenshots } = await bridge.captureFullPage(tab, options);
  return screenshots.map((src, index) => Object.assign(new Image(), { src, alt: `Screen ${index + 1}` }));
});

bridge.onConnection((connected) => (connected ? showTabs() : say("Reconnecting…")));
addEventListener("focus", showTabs);
void showTabs();
