// Runs the reader module (crates/reader) in threads that start on first use. A thread can be ended, so a file that
// hangs or crashes the module costs one call. This script is in the offscreen page, or in Firefox's event page.

/** A module's memory never shrinks, so a thread is not kept for long. */
const READER_IDLE_MS = 60_000;

/** @type {{ thread: Worker, timer: ReturnType<typeof setTimeout> } | undefined} */
let idleReader;

function takeReader() {
  const idle = idleReader;
  idleReader = undefined;
  clearTimeout(idle?.timer);
  return idle?.thread ?? new Worker("reader-thread.js", { type: "module" });
}

/** @param {Worker} thread */
function restReader(thread) {
  if (idleReader) return thread.terminate();
  idleReader = { thread, timer: setTimeout(() => takeReader().terminate(), READER_IDLE_MS) };
}

/** @type {Map<number, (json: null) => void>} */
const readingsUnderWay = new Map();

/**
 * Answers with the module's JSON, or with null if it crashed. Without a job, gives up the reading of that number.
 * @param {{ reading: number, job?: string }} message
 */
async function askReader({ reading, job }) {
  if (!job) return readingsUnderWay.get(reading)?.(null);
  const thread = takeReader();
  /** @type {string | null} */
  const json = await new Promise((finish) => {
    readingsUnderWay.set(reading, finish);
    thread.onmessage = ({ data }) => finish(data);
    thread.onerror = () => finish(null);
    thread.postMessage(job);
  });
  readingsUnderWay.delete(reading);
  if (json === null) thread.terminate();
  else restReader(thread);
  return json;
}

Object.assign(globalThis, { askReader });

// Not a port: with a second listener for ports, other pages would no longer see the worker's end close.
chrome.runtime.onMessage.addListener((message, sender, respond) => {
  if (typeof message?.reading !== "number" || sender.tab) return false;
  void askReader(message).then(respond);
  return true;
});
