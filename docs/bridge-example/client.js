// A typed client for the Tabreins page bridge. Copy it into your app: it is one module with no dependency.

/**
 * @typedef {{ id: number, title: string, url: string, favIconUrl: string }} Tab
 * @typedef {{ title: string, url: string, content: string, contentType: string }} PageContent
 * @typedef {{ screenshots: string[], pageTitle: string, pageUrl: string, truncated: boolean }} FullPage
 * @typedef {{ tabId: number, mode?: "dom" | "ocr" | "full-ocr" | "auto" }} TabWish
 * @typedef {{ step: number, total: number, tabId: number, message: string }} Progress
 * @typedef {{ code: ErrorCode, message: string }} Failure
 * @typedef {"RESTRICTED_PAGE" | "TAB_NOT_FOUND" | "NO_ACTIVE_TAB" | "EXTRACTION_FAILED" | "INJECTION_FAILED"
 *   | "CAPTURE_FAILED" | "CAPTURE_IN_PROGRESS" | "SCRIPT_ERROR" | "ACTION_NOT_FOUND" | "TIMEOUT"
 *   | "PORT_DISCONNECTED" | "CANCELLED" | "UNKNOWN"} ErrorCode
 */

/**
 * @typedef {object} TabResult
 * @property {number} tabId
 * @property {string} title
 * @property {string} url
 * @property {string} content
 * @property {string[]} screenshots
 * @property {boolean} truncated
 * @property {Failure} [error]
 */

/**
 * @typedef {object} RequestOptions
 * @property {AbortSignal} [signal] Cancels the request, which then fails with `CANCELLED`.
 * @property {(progress: Progress) => void} [onProgress]
 * @property {number} [timeoutMs] How long the extension may stay silent. Progress starts it again.
 */

const CHANNEL = "ai-assistant-bridge";
/** Longer than the extension's own deadlines, so that its error is heard first. */
const SILENCE_MS = 100_000;
const PING_MS = 2000;

export class BridgeError extends Error {
  name = "BridgeError";

  /** @param {Failure} failure */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export class BridgeClient {
  #clientId = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #lastRequest = 0;

  /** False if no extension answers this origin. */
  async isAvailable(timeoutMs = PING_MS) {
    return this.request("PING", undefined, { timeoutMs }).then(() => true, () => false);
  }

  /**
   * Calls `listener` whenever the bridge connects or is lost. Gives a function that stops that.
   * @param {(connected: boolean) => void} listener
   */
  onConnection(listener) {
    const listening = new AbortController();
    document.addEventListener(`${CHANNEL}-ready`, () => listener(true), { signal: listening.signal });
    document.addEventListener(`${CHANNEL}-disconnected`, () => listener(false), { signal: listening.signal });
    return () => listening.abort();
  }

  /** @type {(options?: RequestOptions) => Promise<(Tab & { active: boolean })[]>} */
  listTabs = (options) => this.request("LIST_TABS", undefined, options);

  /** @type {(options?: RequestOptions) => Promise<Tab>} */
  getTabInfo = (options) => this.request("GET_TAB_INFO", undefined, options);

  /** @type {(options?: RequestOptions) => Promise<PageContent>} */
  extractCurrentPage = (options) => this.request("EXTRACT_CURRENT_PAGE", undefined, options);

  /** @type {(tabId: number, options?: RequestOptions) => Promise<PageContent>} */
  extractTab = (tabId, options) => this.request("EXTRACT_TAB", { tabId }, options);

  /** @type {(tabId: number, options?: RequestOptions) => Promise<{ dataUrl: string }>} */
  captureScreenshot = (tabId, options) => this.request("CAPTURE_SCREENSHOT", { tabId }, options);

  /** @type {(tabId: number, options?: RequestOptions & { maxScreenshots?: number }) => Promise<FullPage>} */
  captureFullPage = (tabId, { maxScreenshots, ...options } = {}) =>
    this.request("CAPTURE_FULL_PAGE", { tabId, options: { maxScreenshots } }, options);

  /** @type {(tabs: TabWish[], options?: RequestOptions) => Promise<{ results: TabResult[] }>} */
  captureMultiTab = (tabs, options) => this.request("CAPTURE_MULTI_TAB", { tabs }, options);

  /** @type {(tabId: number, code: string, options?: RequestOptions & { action?: string }) => Promise<{ result: unknown }>} */
  executeScript = (tabId, code, { action, ...options } = {}) => this.request("EXECUTE_SCRIPT", { tabId, code, action }, options);

  /**
   * @param {string} type
   * @param {object} [payload]
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  request(type, payload, { signal, onProgress, timeoutMs = SILENCE_MS } = {}) {
    const listening = new AbortController();
    let timer = 0;
    const answer = new Promise((resolve, reject) => {
      /** @type {(code: ErrorCode, message: string) => void} */
      const fail = (code, message) => reject(new BridgeError({ code, message }));
      if (signal?.aborted) return fail("CANCELLED", "The request was cancelled.");
      const requestId = this.#post(type, payload);
      const cancel = () => this.#post("CANCEL", { requestId });
      const awaitNews = () => {
        clearTimeout(timer);
        timer = window.setTimeout(() => {
          cancel();
          fail("TIMEOUT", "The extension did not answer. Is it installed, and is this origin allowed?");
        }, timeoutMs);
      };
      /** @param {MessageEvent} event */
      const hear = ({ source, data }) => {
        if (source !== window || data?.channel !== CHANNEL || data.direction !== "ext-to-page") return;
        if (data.clientId !== this.#clientId || data.requestId !== requestId) return;
        if (data.type === "RESPONSE") return data.success ? resolve(data.payload) : fail(data.error.code, data.error.message);
        awaitNews();
        onProgress?.(data.payload);
      };
      addEventListener("message", hear, { signal: listening.signal });
      // The extension's answer to the request itself shows that the page has been put back.
      signal?.addEventListener("abort", cancel, { signal: listening.signal });
      awaitNews();
    });
    return answer.finally(() => {
      listening.abort();
      clearTimeout(timer);
    });
  }

  /**
   * @param {string} type
   * @param {object} [payload]
   */
  #post(type, payload) {
    const ids = { clientId: this.#clientId, requestId: String(++this.#lastRequest) };
    postMessage({ channel: CHANNEL, version: 1, direction: "page-to-ext", ...ids, type, payload }, origin);
    return ids.requestId;
  }
}
