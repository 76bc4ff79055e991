// The DOM driver's line to this document: calls come in over a port, and answers and news go out in order.
// While no port is open, nothing here runs and the page's world is told to stand down.

/** @type {Map<chrome.runtime.Port, boolean>} Each open port, and whether a call is under way on it. */
const lines = new Map();
/** @type {string[]} JSON texts. */
const unsentNews = [];
/** @type {Set<{ due: number, wake: () => void }>} */
const sleepers = new Set();
/** @type {AbortController | undefined} */
let attendance;

/**
 * @param {string} type
 * @param {string | boolean | FileList} [detail]
 */
function tellPage(type, detail) {
  dispatchEvent(new CustomEvent(`tabreins-${type}`, { detail }));
}

/**
 * The mirror of `handOver` in `page-world/stand-ins.js`.
 * @param {string} type
 * @param {Element} element
 */
function handToPage(type, element) {
  if (element instanceof HTMLElement) dispatchEvent(new SubmitEvent(`tabreins-${type}`, { submitter: element }));
  else element.dispatchEvent(new Event(`tabreins-${type}`, { composed: true }));
}

/**
 * In Firefox, has the page's world make an object that the page could not read if it were made here.
 * @param {"paste" | "transfer"} kind
 * @param {string | FileList} content
 * @returns {any}
 */
function madeByPage(kind, content) {
  let made;
  /** @param {any} event */
  const hear = ({ detail }) => (made = detail);
  addEventListener("tabreins-made", hear);
  if (IN_FIREFOX) tellPage(`make-${kind}`, content);
  removeEventListener("tabreins-made", hear);
  return made;
}

/** @param {object} message */
function postToWorker(message) {
  for (const port of lines.keys()) port.postMessage(message);
}

function flushNews() {
  if (unsentNews.length) postToWorker({ news: unsentNews.splice(0) });
}

/** @param {object | string} news */
function tellWorker(news) {
  if (unsentNews.push(typeof news === "string" ? news : JSON.stringify(news)) === 1) queueMicrotask(flushNews);
}

function isWorkedOn() {
  return [...lines.values()].includes(true);
}

/** The browser runs a hidden tab's timers once a second, unless a debugger keeps it awake. */
function isThrottled() {
  return document.hidden && isWorkedOn();
}

function askForAlarm() {
  const due = Math.min(...[...sleepers].map((sleeper) => sleeper.due));
  if (due < Infinity && isThrottled()) postToWorker({ alarm: Math.ceil(Math.max(0, due - performance.now())) });
}

/**
 * A timer that keeps time in a hidden tab too.
 * @param {number} ms
 * @returns {Promise<void>}
 */
function pause(ms) {
  return new Promise((resolve) => {
    const sleeper = { due: performance.now() + ms, wake: () => (sleepers.delete(sleeper), resolve()) };
    setTimeout(sleeper.wake, ms);
    sleepers.add(sleeper);
    askForAlarm();
  });
}

/** Lets the page's promises and messages run, as they would between two real input events. */
function yieldToPage() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

function hearAlarm() {
  for (const sleeper of sleepers) if (sleeper.due <= performance.now() + 1) sleeper.wake();
  askForAlarm();
}

function tickPage() {
  announceFocus();
  tellPage("tick", isThrottled());
}

function announcePresence() {
  tellPage("presence", lines.size === 0 ? "gone" : isWorkedOn() ? "working" : "resting");
  tellPage("tick", isThrottled());
  askForAlarm();
}

/** @param {AbortSignal} signal */
function attend(signal) {
  /** @type {(type: string, hear: (event: any) => unknown) => void} */
  const on = (type, hear) => addEventListener(type, hear, { capture: true, signal });
  /** @type {(type: string, hear: (element: any) => unknown) => void} */
  const onElement = (type, hear) => on(`tabreins-${type}`, (event) => hear(event.submitter ?? event.composedPath()[0]));
  on("tabreins-news", ({ detail }) => typeof detail === "string" && tellWorker(detail));
  on("tabreins-alarm", ({ detail }) => pause(Number(detail) || 0).then(tickPage));
  on("visibilitychange", announcePresence);
  on("message", hearFrameToken);
  onElement("chooser", chooserOpened);
  onElement("capture", capturePointer);
  followFocus(on);
  // The browser tells the worker of a navigation too, but that news may come after the answer to a call.
  globalThis.navigation?.addEventListener(
    "navigate",
    async (event) => {
      if (/^(blob|data):/.test(event.destination.url)) tellWorker({ makes: event.destination.url });
      if (event.destination.sameDocument || event.downloadRequest !== null) return;
      await null;
      if (!event.defaultPrevented) tellWorker({ leaving: true });
    },
    { signal },
  );
  globalThis.navigation?.addEventListener("navigatesuccess", () => tellWorker({ leaving: false }), { signal });
}

/**
 * @param {chrome.runtime.Port} port
 * @param {{ id: number, method: string, args: string }} call
 */
async function serve(port, { id, method, args }) {
  const parsed = JSON.parse(args);
  const announceScrolling = watchScrolling(parsed?.node);
  const text = await answer(method, parsed);
  announceScrolling();
  announceFocus();
  flushNews();
  if (lines.has(port)) port.postMessage({ answer: { id, text } });
}

globalThis.chrome?.runtime?.onConnect.addListener((port) => {
  if (port.name !== "driver") return;
  if (!attendance) attend((attendance = new AbortController()).signal);
  lines.set(port, false);
  port.onMessage.addListener(({ call, working }) => {
    if (call) return void serve(port, call);
    if (working === undefined) return hearAlarm();
    lines.set(port, working);
    announcePresence();
  });
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    lines.delete(port);
    announcePresence();
    if (lines.size > 0) return;
    showHover([]);
    attendance?.abort();
    attendance = undefined;
  });
});

/** A document without an address of its own belongs to whoever made it. */
methods.origin = () => origin;

/** As the browser labels a tab: by its address where the page has no title, and with at most 4,096 characters. */
methods.title = () => (document.title || location.href.replace(/^https?:\/\//, "")).slice(0, 4096);

/** @param {{ steps: number }} args */
methods.traverse = ({ steps }) => history.go(steps);

methods.stopLoading = () => stop();

methods.flushLog = () => tellPage("flush-log");

/** @param {{ kind: string, message: string, answer: unknown }} kept */
methods.keepAnswer = (kept) => tellPage("keep-answer", JSON.stringify(kept));

let scriptsRun = 0;

/**
 * Answers with a word for how the script ended, a space, and the rest.
 * @param {{ source: string, node: number | null }} args
 */
methods.runScript = ({ source, node }) =>
  new Promise((resolve) => {
    if (node !== null) handToPage("script-element", elementOf(node));
    /** @param {any} event */
    const hear = ({ detail }) => resolve(String(detail));
    addEventListener(`tabreins-script-${++scriptsRun}`, hear, { once: true });
    tellPage("script", `${scriptsRun} ${source}`);
  });

/** A tab that has just come to the front has painted once its second frame begins. */
methods.nextPaint = async () => {
  const painted = new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  await Promise.race([painted, pause(LONGEST_FRAME_MS)]);
};
