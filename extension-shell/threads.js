// Runs the heavy modules (crates/reader, crates/animation) in threads that start on first use. A thread can be ended, so
// a file that hangs or crashes a module costs one call. This script is in the offscreen page, or in Firefox's event page.

/** A module's memory never shrinks, so a thread is not kept for long. */
const THREAD_IDLE_MS = 60_000;

/** @type {{ thread: Worker, timer: ReturnType<typeof setTimeout> } | undefined} */
let idleThread;

function takeThread() {
  const idle = idleThread;
  idleThread = undefined;
  clearTimeout(idle?.timer);
  return idle?.thread ?? new Worker("thread.js", { type: "module" });
}

/** @param {Worker} thread */
function restThread(thread) {
  if (idleThread) return thread.terminate();
  idleThread = { thread, timer: setTimeout(() => takeThread().terminate(), THREAD_IDLE_MS) };
}

/** @type {Map<number, (json: null) => void>} */
const jobsUnderWay = new Map();

/**
 * Answers with the module's JSON, or with null if it crashed. Without a job, gives up the one with that ticket.
 * @param {{ ticket: number, job?: { module: string, json: string } }} message
 */
async function askThread({ ticket, job }) {
  if (!job) return jobsUnderWay.get(ticket)?.(null);
  const thread = takeThread();
  /** @type {string | null} */
  const json = await new Promise((finish) => {
    jobsUnderWay.set(ticket, finish);
    thread.onmessage = ({ data }) => finish(data);
    thread.onerror = () => finish(null);
    thread.postMessage(job);
  });
  jobsUnderWay.delete(ticket);
  if (json === null) thread.terminate();
  else restThread(thread);
  return json;
}

Object.assign(globalThis, { askThread });

// Not a port: with a second listener for ports, other pages would no longer see the worker's end close.
chrome.runtime.onMessage.addListener((message, sender, respond) => {
  if (typeof message?.ticket !== "number" || sender.tab) return false;
  void askThread(message).then(respond);
  return true;
});
