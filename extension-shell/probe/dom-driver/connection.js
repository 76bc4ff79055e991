// The DOM driver's connection to this document: calls come in over a port, and answers and messages go out in order.
// While no port is open, nothing here runs and the scripts in the page's world are told to do nothing.

/** @import { Operations } from "../operations.js" */
import { driverPorts, flushMessages, isThrottled, isWorkedOn, tellWorker } from "../shared/driver-ports.js";
import { tellPage } from "../shared/page-world.js";
import { askForAlarm, hearAlarm, pause } from "../shared/timing.js";
import { cancelDrag } from "../synthetic/drag.js";
import { announceFocus, followFocus } from "../synthetic/focus.js";
import { showHover } from "../synthetic/hover.js";
import { letKeysUp } from "../synthetic/keys.js";
import { capturePointer, chooserOpened } from "../synthetic/pointer.js";
import { hearFrameToken } from "./frames.js";
import { watchScrolling } from "./unpainted.js";

/** @type {AbortController | undefined} */
let pageListeners;

function tickPage() {
  announceFocus();
  tellPage("tick", isThrottled());
}

function announcePresence() {
  if (!isWorkedOn()) letKeysUp();
  tellPage("presence", driverPorts.size === 0 ? "gone" : isWorkedOn() ? "working" : "resting");
  tellPage("tick", isThrottled());
  askForAlarm();
}

/** @param {AbortSignal} signal */
function listenToPage(signal) {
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
  // The browser tells the worker of a navigation too, but that may come after the answer to a call.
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

/** @typedef {(name: keyof Operations, args: unknown) => Promise<string>} Answerer */

/**
 * @param {chrome.runtime.Port} port
 * @param {{ id: number, method: keyof Operations, args: string }} call
 * @param {Answerer} answer
 */
async function serve(port, { id, method, args }, answer) {
  const parsed = JSON.parse(args);
  const announceScrolling = watchScrolling(parsed?.node);
  const text = await answer(method, parsed);
  announceScrolling();
  announceFocus();
  flushMessages();
  if (driverPorts.has(port)) port.postMessage({ answer: { id, text } });
}

/** @param {Answerer} answer */
export function acceptDriver(answer) {
  globalThis.chrome?.runtime?.onConnect.addListener((port) => {
    if (port.name !== "driver") return;
    if (!pageListeners) listenToPage((pageListeners = new AbortController()).signal);
    driverPorts.set(port, false);
    port.onMessage.addListener(({ call, working }) => {
      if (call) return void serve(port, call, answer);
      if (working === undefined) return hearAlarm();
      driverPorts.set(port, working);
      announcePresence();
    });
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      driverPorts.delete(port);
      announcePresence();
      if (driverPorts.size > 0) return;
      cancelDrag();
      showHover([]);
      pageListeners?.abort();
      pageListeners = undefined;
    });
  });
}
