// Carries a web app's requests to the worker, and the answers back. It decides nothing: crates/worker/src/bridge admits
// the page, and crates/core/src/bridge serves it. Running it again in the same page only makes it reconnect.
(() => {
  const CHANNEL = "ai-assistant-bridge";
  const RIVAL_CHECK = "tabreins-bridge-check";
  const FIRST_RETRY_MS = 100;
  const LONGEST_RETRY_MS = 5000;
  const LONGEST_ID = 256;

  /** @type {{ reviveBridge?: () => boolean }} */
  const world = /** @type {object} */ (globalThis);
  const framers = [...(location.ancestorOrigins ?? [])];
  const isInExtensionPage = framers.length === 1 && /^(chrome|moz)-extension:/.test(framers[0]);
  if ((window !== top && !isInExtensionPage) || world.reviveBridge?.()) return;

  const { runtime } = chrome;
  const isBridgeAlone = !runtime.getManifest().options_ui;
  /** @type {Map<number, { requestId: unknown, clientId: unknown, unsent: string | undefined, partial?: Record<string, unknown[]> }>} */
  const open = new Map();
  /** @type {chrome.runtime.Port | undefined} */
  let port;
  /** @type {"connecting" | "ready" | "refused"} */
  let state = "connecting";
  let wasAdmitted = false;
  let lastSerial = 0;
  let retryMs = FIRST_RETRY_MS;
  let retry = 0;

  /** False once the extension has been removed or reloaded, which leaves this script behind. */
  const isAlive = () => !!runtime.id;
  /** With both flavours installed, the one that is only the bridge answers. They meet nowhere but in the page. */
  const mayAnswer = () => isBridgeAlone || dispatchEvent(new Event(RIVAL_CHECK, { cancelable: true }));
  /** @param {unknown} id */
  const isId = (id) => Number.isFinite(id) || (typeof id === "string" && id !== "" && id.length <= LONGEST_ID);

  /** @param {"ready" | "disconnected"} change */
  function announce(change) {
    if (mayAnswer()) document.dispatchEvent(new CustomEvent(`${CHANNEL}-${change}`));
  }

  /**
   * @param {number} serial
   * @param {{ type: string, success?: boolean, error?: object, payload?: object, list?: string, item?: unknown }} reply
   */
  function tell(serial, reply) {
    const request = open.get(serial);
    if (!request) return;
    if (reply.list) return void ((request.partial ??= {})[reply.list] ??= []).push(reply.item);
    if (reply.type === "RESPONSE") open.delete(serial);
    const { requestId, clientId } = request;
    const message = { channel: CHANNEL, version: 1, direction: "ext-to-page", requestId, clientId, ...reply };
    if (wasAdmitted) postMessage(message, origin);
  }

  /**
   * @param {number} serial
   * @param {string} code
   * @param {string} message
   */
  function fail(serial, code, message) {
    const payload = open.get(serial)?.partial;
    tell(serial, { type: "RESPONSE", success: false, error: { code, message }, ...(payload && { payload }) });
  }

  function sendWaiting() {
    for (const [serial, request] of state === "ready" ? open : []) {
      try {
        if (request.unsent) port?.postMessage({ serial, request: request.unsent });
        request.unsent = undefined;
      } catch (error) {
        fail(serial, isAlive() ? "UNKNOWN" : "PORT_DISCONNECTED", `the request could not be sent: ${error}`);
      }
    }
  }

  /** @param {"connecting" | "refused"} next */
  function lose(next) {
    const wasReady = state === "ready";
    [port, state] = [undefined, next];
    // What was sent may have run, so it is never sent again. The rest can wait for a few attempts.
    const mayWait = next === "connecting" && retryMs < LONGEST_RETRY_MS;
    for (const [serial, { unsent }] of open) {
      if (!unsent || !mayWait) fail(serial, "PORT_DISCONNECTED", "the connection to the extension was lost.");
    }
    if (wasReady) announce("disconnected");
    if (next === "refused") return;
    retry = window.setTimeout(connect, retryMs);
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }

  /** @param {{ kind: string, serial: number, json: string }} message */
  function hear({ kind, serial, json }) {
    if (kind === "reply") tell(serial, JSON.parse(json));
    if (kind === "refused") lose("refused");
    if (kind !== "welcome") return;
    [state, wasAdmitted, retryMs] = ["ready", true, FIRST_RETRY_MS];
    sendWaiting();
    // Before the page has loaded, its app may not be listening yet.
    if (document.readyState === "complete") announce("ready");
  }

  function connect() {
    clearTimeout(retry);
    if (!isAlive()) return lose("refused");
    const own = runtime.connect({ name: "page-bridge" });
    [port, state] = [own, "connecting"];
    own.onMessage.addListener((message) => port === own && hear(message));
    own.onDisconnect.addListener(() => {
      // Reading the error keeps it out of the extension's error list.
      void runtime.lastError;
      if (port === own) lose("connecting");
    });
  }

  addEventListener("message", ({ source, origin: from, data, isTrusted }) => {
    if (!isTrusted || source !== window || from !== origin || state === "refused") return;
    if (data?.channel !== CHANNEL || data.direction !== "page-to-ext") return;
    const { requestId, clientId } = data;
    if (!isId(requestId) || !isId(clientId) || !mayAnswer()) return;
    // A browser does not always tell a script that its extension has gone.
    if (!isAlive()) return lose("refused");
    const request = { requestId, clientId, unsent: /** @type {string | undefined} */ (undefined) };
    open.set(++lastSerial, request);
    try {
      request.unsent = JSON.stringify(data);
    } catch (error) {
      fail(lastSerial, "UNKNOWN", `a request must be JSON: ${error}`);
    }
    sendWaiting();
  });
  addEventListener("load", () => state === "ready" && announce("ready"));
  // The browser closes a page's ports when it keeps the page for the Back button.
  addEventListener("pageshow", ({ persisted }) => persisted && port && (port.disconnect(), lose("connecting")));
  addEventListener(RIVAL_CHECK, (event) => isBridgeAlone && isAlive() && state !== "refused" && event.preventDefault());

  world.reviveBridge = () => {
    if (isAlive() && !port) connect();
    return isAlive();
  };
  // A page that is being prerendered is not yet a tab's top frame, and would be refused.
  if (Reflect.get(document, "prerendering")) document.addEventListener("prerenderingchange", () => world.reviveBridge?.());
  else connect();
})();
