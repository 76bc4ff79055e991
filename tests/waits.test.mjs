// How often a call waits for the browser. Commands that are on their way together are one wait.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openShop } from "./demo/shop.mjs";
import { SIGN_UP_FIELDS, assertSignedUp } from "./demo/task.mjs";
import { inWorker } from "./support/faults.mjs";
import { assertHas, launched, refOf } from "./support/index.mjs";

const { site, agent, person, open } = await launched();

/** Runs in the worker. Holds each answer back until all that were asked for are there, and notes them as one round. */
function countRounds() {
  // These get no answer at all, so a call that waited for one would never end.
  const UNAWAITED = /^(saveRefs|Page.(start|stop)Screencast|Page.screencastFrameAck|Page.setInterceptFileChooserDialog|Runtime.releaseObject)$/;
  globalThis.rounds = [];
  let [round, unanswered] = [[], 0];
  const endRound = () => {
    if (unanswered > 0 || round.length === 0) return;
    const ended = round;
    round = [];
    globalThis.rounds.push(ended.map(({ name }) => name));
    for (const { release } of ended) release();
  };
  const { debugger: cdp, scripting, storage, tabs, webNavigation, downloads } = chrome;
  for (const api of [cdp, scripting, storage.session, tabs, webNavigation, downloads]) {
    for (const [key, real] of Object.entries(api).filter(([, member]) => typeof member === "function")) {
      api[key] = (...args) => {
        const answer = real.apply(api, args);
        if (!(answer instanceof Promise)) return answer;
        const name = api === cdp ? (args[2]?.expression?.match(/answer\("(\w+)"/)?.[1] ?? args[1]) : key;
        if (UNAWAITED.test(name) || (name === "set" && /^flow-/.test(Object.keys(args[0])[0]))) return new Promise(() => answer.catch(() => {}));
        const { promise, resolve: release } = Promise.withResolvers();
        round.push({ name, release });
        unanswered++;
        answer.catch(() => {}).then(() => (unanswered--, endRound()));
        return promise.then(() => answer);
      };
    }
  }
}

await open("<h1>Start</h1>");
await inWorker(person, countRounds);

async function assertWaits(context, most, work) {
  await inWorker(person, () => void (globalThis.rounds = []));
  await work();
  const rounds = await inWorker(person, () => globalThis.rounds);
  const waits = rounds.map((names) => names.join(" + "));
  context.diagnostic(`${waits.length} waits`);
  assert.ok(waits.length > 0 && waits.length <= most, `${waits.length} waits:\n${waits.join("\n")}`);
}

test("a click on a ref takes at most 4 waits", async (context) => {
  const page = await open(`<button onclick="count.firstChild.data++">Add</button><p id="count">0</p>`);
  await assertWaits(context, 4, async () => assertHas(await agent.ok("click", { target: page.ref('button "Add"') }), '"1"'));
  assert.equal(await page.read("count.textContent"), "1");
});

test("one text field takes at most 5 waits", async (context) => {
  const page = await open(`<title>Form</title><input id="field" aria-label="Name" value="Old">`);
  await assertWaits(context, 5, () => agent.ok("fill", { fields: [{ target: page.ref('textbox "Name"'), value: "Ada" }] }));
  assert.equal(await page.read("field.value"), "Ada");
});

test("the sign-up task takes at most 34 waits", async (context) => {
  const shop = openShop(site);
  await assertWaits(context, 34, async () => {
    const form = await agent.ok("navigate", { url: site.url("/join") });
    const fields = SIGN_UP_FIELDS.map(({ target, value }) => ({ target: refOf(form, target), value }));
    // With a deadline of its own, a slow call is not pinged on the side.
    assertHas(await agent.ok("fill", { fields, submit: true, timeout_ms: 30_000 }), "Welcome, Ada");
  });
  assertSignedUp(shop.customers[0]);
});
