import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 20_000;
const POLL_MS = 25;
/** A worker that is being replaced may never answer, which must not hold up a whole run. */
const LONGEST_LOOK_MS = 120_000;

/** Waits for `look` to give something truthy and returns it. `what` names it in the failure. */
export async function until(what, look, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const seen = await inTime(what, look(), patienceMs + LONGEST_LOOK_MS);
    if (seen) return seen;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    await sleep(POLL_MS);
  }
}

function inTime(what, answer, ms) {
  const { promise: late, reject } = Promise.withResolvers();
  const timer = setTimeout(() => reject(new Error(`got no answer while waiting for ${what}`)), ms).unref();
  return Promise.race([answer, late]).finally(() => clearTimeout(timer));
}
