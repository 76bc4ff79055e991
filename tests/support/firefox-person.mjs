/* global ChromeUtils, Services */
import { DevTools } from "./devtools.mjs";
import { ExtensionView, WebView, evaluateIn } from "./firefox-views.mjs";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";

const EXTENSION_ID = "extension@tabreins.dev";

/** The person at Firefox. It answers what `person.mjs` does, but has no `devtools`. */
class FirefoxPerson {
  constructor(bidi, browserWindow, log) {
    Object.assign(this, { bidi, browserWindow, log });
  }

  /** Runs a function with JSON arguments in Firefox's own first window. */
  inBrowser(script, ...args) {
    return evaluateIn(this.bidi, this.browserWindow, script, ...args);
  }

  async pages(url = "") {
    const matches = (text) => (typeof url === "string" ? text.includes(url) : url.test(text));
    const withFrames = (page) => [page, ...(page.children ?? []).flatMap(withFrames)];
    const { contexts } = await this.bidi.send("browsingContext.getTree");
    return contexts
      .flatMap(withFrames)
      .filter((page) => matches(page.url))
      .map(({ context, url }) => new (url.startsWith("moz-extension:") ? ExtensionView : WebView)(this, context));
  }

  page(url) {
    return until(`a page at ${url}`, async () => (await this.pages(url))[0]);
  }

  async open(url) {
    const context = await this.inBrowser(openTab, url);
    const view = new (url.startsWith("moz-extension:") ? ExtensionView : WebView)(this, context);
    await until(`${url} to load`, () => this.inBrowser(hasLoaded, context));
    return view;
  }

  frontTabs() {
    return this.inBrowser(() =>
      [...Services.wm.getEnumerator("navigator:browser")].map(({ gBrowser }) => gBrowser.currentURI.spec),
    );
  }

  /** The extension's event page. */
  async worker() {
    const view = new ExtensionView(this, EXTENSION_ID);
    await view.until("Boolean(globalThis.shim)");
    return view;
  }

  sidebar() {
    return new ExtensionView(this, "sidebar");
  }

  async onTab(url, method, ...args) {
    const call = async (url, method, args) => {
      const tab = (await chrome.tabs.query({})).find((tab) => tab.url === url);
      return chrome.tabs[method](tab.id, ...args);
    };
    return (await this.worker()).read(call, url, method, args);
  }

  prompt() {
    return this.page(/^moz-extension:.*prompt/);
  }

  async answer(label) {
    await (await this.prompt()).click(label);
  }

  /** Presses the toolbar button of the first window. */
  pressToolbar() {
    return this.inBrowser((id) => {
      const { ExtensionParent } = ChromeUtils.importESModule("resource://gre/modules/ExtensionParent.sys.mjs");
      const extension = ExtensionParent.GlobalManager.getExtension(id);
      ExtensionParent.apiManager.global.browserActionFor(extension).triggerAction(window);
    }, EXTENSION_ID);
  }
}

// Runs in the browser's window.
function openTab(url) {
  const { NavigableManager } = ChromeUtils.importESModule("chrome://remote/content/shared/NavigableManager.sys.mjs");
  const tab = (window.gBrowser.selectedTab = window.gBrowser.addTrustedTab(url));
  return NavigableManager.getIdForBrowser(tab.linkedBrowser);
}

// Runs in the browser's window.
function hasLoaded(context) {
  const { NavigableManager } = ChromeUtils.importESModule("chrome://remote/content/shared/NavigableManager.sys.mjs");
  const { currentURI, webProgress } = NavigableManager.getBrowserById(context);
  return currentURI.spec !== "about:blank" && !webProgress.isLoadingDocument;
}

/** Joins the Firefox that is writing its output to what `readLog` gives. */
export async function joinFirefox(readLog) {
  const announced = () => readLog().match(/WebDriver BiDi listening on (ws:\S+)\s/);
  const [, url] = await until("Firefox to start", announced, 60_000);
  const bidi = await DevTools.connect(`${url}/session`);
  onTeardown(() => bidi.close());
  const capabilities = { alwaysMatch: { unhandledPromptBehavior: { default: "ignore" } } };
  // Firefox allows one session, and the launcher holds it while it installs the extension.
  await until("a session", () => bidi.send("session.new", { capabilities }).catch(unlessTaken));
  const { contexts } = await bidi.send("browsingContext.getTree", { "moz:scope": "chrome", maxDepth: 0 });
  return new FirefoxPerson(bidi, contexts[0].context, readLog);
}

function unlessTaken(error) {
  if (!/active sessions/i.test(error.message)) throw error;
}
