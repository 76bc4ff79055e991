// Long runs: many agents at once, and faults in mid-work. TABREINS_FULL=1 runs them at full length.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { closeTabAt, hostOf, killHost, seeded, stopWorker } from "./support/faults.mjs";
import { FULL, assertHas, launched, startAgent, tabOf } from "./support/index.mjs";

const [AGENTS, CALLS, FAULTS, SAMPLES] = FULL ? [10, 10_000, 100, 51] : [10, 150, 6, 5];
const SEED = 20_260_101;
const { site, agent: owner, person } = await launched();
const browser = { pid: owner.pid, person };
site.route("/note", () => "noted");

/** A form that posts its note, and says whose page it is. */
const deskOf = (name) =>
  site.page(`<title>${name}</title><h1>Desk of ${name}</h1><p></p>
    <form><label>Note <input name="note"></label><button>Send</button></form>
    <script>onsubmit = (event) => {
      event.preventDefault();
      const note = document.forms[0].note.value;
      fetch("/note?desk=${name}&note=" + note).then(() => (document.querySelector("p").textContent = "Got " + note));
    }</script>`);
const send = (note) => ({ fields: [{ target: 'textbox "Note"', value: note }], submit: true });
const notesAt = (desk) =>
  site
    .requestsTo("/note")
    .filter(({ query }) => query.desk === desk)
    .map(({ query }) => query.note);

/** Runs in the worker. Text leaves the module through a decoder, as a view of the module's whole memory. */
function nextWasmBytes() {
  const { decode } = TextDecoder.prototype;
  return new Promise((resolve) => {
    TextDecoder.prototype.decode = function (view) {
      TextDecoder.prototype.decode = decode;
      resolve(view.buffer.byteLength);
      return decode.call(this, view);
    };
    void chrome.alarms.create("now", { when: Date.now() });
  });
}

/** In KB. The worker's is its JavaScript heap after a collection, and its WASM memory. */
async function memory() {
  const worker = await person.worker();
  const heap = await worker.session(async (command) => {
    await command("HeapProfiler.collectGarbage");
    return command("Runtime.getHeapUsage");
  });
  const [js, wasm] = [heap.usedSize, await worker.read(nextWasmBytes)].map((bytes) => Math.round(bytes / 1024));
  return { js, wasm, host: (await hostOf(browser.pid)).residentKb };
}

test(`${AGENTS} agents make ${CALLS} calls with no crossed or lost answer`, async (t) => {
  let made = 0;
  let early;
  async function work(index) {
    const [name, random, sent] = [`agent-${index}`, seeded(SEED + index * 7919), []];
    const [agent, url] = [await startAgent({ home: owner.home }), deskOf(name)];
    const tab = tabOf(await agent.ok("navigate", { url }));
    const calls = [
      (note) => ["fill", send(note), sent.push(note) && `Got ${note}`],
      (note) => ["evaluate", { script: `document.title + ' ${note}'` }, `${name} ${note}`],
      () => ["snapshot", {}, `Desk of ${name}`],
      () => ["find", { query: "desk" }, `Desk of ${name}`],
      () => ["click", { target: 'textbox "Note"' }, "Note"],
      () => ["tabs", {}, url],
      () => ["navigate", { url: "reload" }, `Desk of ${name}`],
    ];
    for (let own = 1; made < CALLS; own++) {
      // The log and the flow may grow to their stated limits. Emptied now and then, they cannot hide a leak.
      if (own % 50 === 0) {
        await agent.ok("inspect", { what: "network", clear: true });
        await agent.ok("record", { action: "start", format: "flow" });
      }
      if (++made === CALLS / 10) early = memory();
      const [tool, args, expected] = calls[Math.floor(random() ** 1.5 * calls.length)](`${name}.${made}`);
      const answer = await agent.ok(tool, args);
      assert.equal(tabOf(answer), tab);
      // On a starved machine an action stops waiting for its request, and says so.
      if (answer.includes("still running")) await agent.ok("wait", { text: expected });
      else assertHas(answer, expected);
    }
    assert.deepEqual(notesAt(name), sent);
    return agent;
  }
  const agents = await Promise.all(Array.from({ length: AGENTS }, (_, index) => work(index)));
  const [before, after] = [await early, await memory()];
  t.diagnostic(`KB at call ${CALLS / 10}: ${JSON.stringify(before)}; at the end: ${JSON.stringify(after)}`);
  if (FULL) for (const part in before) assert.ok(after[part] < before[part] * 1.2, `the ${part} grew`);
  await Promise.all(agents.map((agent) => agent.close()));
});

test("calls go on while another tab of the session loops or holds a dialog", async (t) => {
  const agent = await startAgent({ home: owner.home });
  const openTab = async (url) => tabOf(await agent.ok("tabs", { action: "open", url }));
  const tab = await openTab(deskOf("neighbour"));
  const sent = [];
  async function medianMs() {
    const times = [];
    while (times.length < SAMPLES) {
      const began = performance.now();
      await agent.ok("fill", { tab, ...send(`n${sent.push(`n${sent.length + 1}`)}`) });
      times.push(performance.now() - began);
    }
    return times.sort((a, b) => a - b)[SAMPLES >> 1];
  }
  const usual = await medianMs();
  for (const script of ["alert('Held')", "for (;;);"]) {
    const stuck = await openTab(site.page(`<button onclick="${script}">Go</button>`, { host: "stuck.localhost" }));
    await agent.call("click", { tab: stuck, target: "text=Go", timeout_ms: 1000 });
    t.diagnostic(`beside ${script} a call takes ${((await medianMs()) / usual).toFixed(2)} times as long`);
    await agent.ok("tabs", { action: "close", tab: stuck });
  }
  assert.deepEqual(notesAt("neighbour"), sent);
  await agent.close();
});

test(`through ${FAULTS} faults every call is answered and no action happens twice`, async (t) => {
  const [random, url, confirmed, recoveries] = [seeded(SEED), deskOf("survivor"), [], []];
  const closeTab = () => closeTabAt(browser, url);
  const agent = await startAgent({ home: owner.home });
  await agent.ok("navigate", { url });
  let notes = 0;
  for (let round = 0; round < FAULTS; round++) {
    const fault = [stopWorker, killHost, closeTab][round < 3 ? round : Math.floor(random() * 3)];
    let struck = false;
    const striking = sleep(random() * 200)
      .then(() => fault(browser))
      .finally(() => (struck = true));
    while (!struck) {
      const note = `n${++notes}`;
      const { code, text } = await agent.call("fill", send(note));
      if (code) assert.ok(["interrupted", "no_tab"].includes(code), `${fault.name}: ${text}`);
      else confirmed.push(note);
      if (text.includes("No input was sent")) assert.ok(!notesAt("survivor").includes(note));
    }
    await striking;
    const began = performance.now();
    await agent.ok("navigate", { url });
    recoveries.push(performance.now() - began);
  }
  const received = notesAt("survivor");
  assert.equal(new Set(received).size, received.length, "a note was sent twice");
  assert.deepEqual(
    confirmed.filter((note) => !received.includes(note)),
    [],
  );
  recoveries.sort((a, b) => a - b);
  const [median, slowest] = [recoveries[FAULTS >> 1], recoveries.at(-1)].map(Math.round);
  t.diagnostic(`${notes} calls; the next call took ${median} ms at the median and ${slowest} ms at most`);
});
