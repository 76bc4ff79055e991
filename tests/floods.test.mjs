// A page that floods its logs. How little that slows other tabs is measured in bench/floods.mjs.
import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { inWorker } from "./support/faults.mjs";
import { assertHas, assertLacks, launched, startAgent, until } from "./support/index.mjs";
import { WITHOUT_DEBUGGER } from "./support/product.mjs";

const { site, agent, person, open, closeTabs } = await launched();
afterEach(closeTabs);

const LINES = 50_000;
const inspect = (what, args) => agent.ok("inspect", { what, ...args });
const droppedIn = (log) => Number(log.match(/(\d+) other entries were dropped/)?.[1] ?? 0);
const flooding = (script) => open(`<button onclick="flood()">Flood</button><script>function flood() { ${script} }</script>`);
const flood = () => agent.ok("click", { target: 'button "Flood"', timeout_ms: 60_000 });

/** Starts counting what the debugger sends the worker, and gives a way to read `{events, chars}`. */
async function traffic() {
  await inWorker(person, () => {
    const seen = (globalThis.seen = { events: 0, chars: 0 });
    chrome.debugger.onEvent.addListener((...event) => (seen.events++, (seen.chars += JSON.stringify(event).length)));
  });
  return () => inWorker(person, () => globalThis.seen);
}

test("a flood leaves another session at work, and its log keeps the end and the errors, and counts the rest", async () => {
  const other = await startAgent({ home: agent.home });
  await other.ok("navigate", { url: site.page("<h1>Calm</h1>", { host: "calm.localhost" }) });
  await flooding(`for (let n = 1; n <= ${LINES}; n++) console[n === 20000 ? "error" : "log"]("Line %d.", n)`);
  let report;
  const flooded = flood().then((text) => (report = text));
  while (!report) assertHas(await other.ok("snapshot"), "Calm");
  await flooded;
  await other.close();

  assertHas(report, "Line 20000.");
  const log = await inspect("console", { limit: 1000, clear: true });
  assertHas(log, 'error "Line 20000."', `Line ${LINES}.`);
  assert.equal(log.match(/"Line \d+\."/g).length + droppedIn(log), LINES);
  assertLacks(await inspect("console"), "dropped");
});

for (const [kind, script] of Object.entries({
  lines: `for (let n = 1; n <= ${LINES}; n++) console.table([n]); console.log("Last.")`,
  "uncaught errors": `for (let n = 1; n <= 3000; n++) queueMicrotask(() => { throw new Error(n < 3000 ? n : "Last.") })`,
  rejections: `for (let n = 1; n <= 3000; n++) Promise.reject(new Error(n < 3000 ? n : "Last."))`,
  "huge lines": `for (let n = 1; n <= 300; n++) console.log((n < 300 ? n : "Last.") + "x".repeat(1e6))`,
})) {
  test(`a flood of ${kind} stays in its page`, async () => {
    await flooding(script);
    const seen = WITHOUT_DEBUGGER ? undefined : await traffic();
    await flood();
    await until("the last entry", async () => /Last\.[x"\\]/.test(await inspect("console", { limit: 1 })));
    assert.ok(droppedIn(await inspect("console")) > 0);
    if (!seen) return;
    const { events, chars } = await seen();
    assert.ok(events < 1000 && chars < 2e6, `${events} events of ${chars} characters reached the worker`);
  });
}

test("lines that were held back are in the log at once, and after the page is left", async () => {
  await open("<h1>Talkative</h1>");
  const talk = (word) => agent.ok("evaluate", { script: `for (let n = 1; n <= 300; n++) console.log("${word} " + n)` });
  await talk("Now");
  assertHas(await inspect("console"), "Now 300");
  await talk("Parting");
  await open("<h1>Elsewhere</h1>", { host: "other.localhost" });
  const log = await inspect("console");
  assertHas(log, "Parting 300");
  assertLacks(log, "dropped");
});

test("a flood of requests leaves the latest in the log, ended, and counts the rest", async () => {
  const REQUESTS = 1200;
  site.route("/ping", () => "");
  const page = await flooding(`window.done = Promise.all(Array.from({ length: ${REQUESTS} }, (_, n) => fetch("/ping?" + n)))`);
  await inspect("network", { clear: true });
  await flood();
  await page.read("done.then(() => true)");
  const last = await until("the last request's end", async () => {
    const log = await inspect("network", { pattern: `ping?${REQUESTS - 1} ` });
    return / 200 /.test(log) && log;
  });
  assert.ok(droppedIn(last) >= REQUESTS - 1000);
});
