// The DOM driver's open ports to this document, and what is sent over them unasked.

/** @type {Map<chrome.runtime.Port, boolean>} Each open port, and whether a call is under way on it. */
export const driverPorts = new Map();
/** @type {string[]} JSON texts. */
const unsentMessages = [];

/** @param {object} message */
export function postToWorker(message) {
  for (const port of driverPorts.keys()) port.postMessage(message);
}

export function flushMessages() {
  if (unsentMessages.length) postToWorker({ messages: unsentMessages.splice(0) });
}

/** @param {object | string} message */
export function tellWorker(message) {
  if (unsentMessages.push(typeof message === "string" ? message : JSON.stringify(message)) === 1) queueMicrotask(flushMessages);
}

export function isWorkedOn() {
  return [...driverPorts.values()].includes(true);
}

/** The browser runs a hidden tab's timers once a second, unless a debugger keeps it awake. */
export function isThrottled() {
  return document.hidden && isWorkedOn();
}
