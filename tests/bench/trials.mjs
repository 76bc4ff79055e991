// Each trial does one thing once, checks that it really happened, and gives its figures by name.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { SIGN_UP_FIELDS, assertSignedUp } from "../demo/task.mjs";
import { inWorker, stopWorker } from "../support/faults.mjs";
import { Runner } from "./runner.mjs";

const MOST_LOOKS = 10;
const IDLE_MS = 30_000;

export async function startUp(contestant, { workbench }) {
  const start = performance.now();
  const runner = await Runner.start(contestant);
  await runner.do("open", workbench);
  const ms = performance.now() - start;
  assert.equal(await (await runner.page(workbench)).read("document.title"), "Workbench");
  const tools = await runner.connection.tools?.();
  const { outside } = runner.memory();
  await runner.connection.close();
  return {
    "Tool list, tokens": tools && countTokens(JSON.stringify(tools)),
    "Start with a browser, to the first page, ms": ms,
    "Memory outside the browser at the start, MB": tools && outside,
  };
}

/** `running` is the person's own browser, with the extension in it and a DevTools port for the peers. */
export async function joinRunning(contestant, running) {
  if (!contestant.join) return {};
  const start = performance.now();
  const runner = new Runner(contestant, await contestant.join(running));
  await runner.do("listTabs");
  const ms = performance.now() - start;
  await runner.connection.close();
  return { "Start to first result, browser running, ms": ms };
}

/** Opens the workbench, and gives the trials that run on it. */
export async function atWorkbench(runner, { workbench }) {
  const [button, field] = await runner.look(workbench, ['button "Press"', 'textbox "Note"']);
  const page = await runner.page(workbench);
  const measure = (...action) => runner.measure(() => runner.do(...action));
  return {
    async click(round) {
      const { ms } = await measure("click", button);
      assert.equal(await page.read("clicks"), round + 1);
      return { "Click, ms": ms };
    },
    async fill(round) {
      const { ms } = await measure("fill", field, `Note number ${round}`);
      assert.equal(await page.read("field.value"), `Note number ${round}`);
      return { "Fill a field, ms": ms };
    },
    async evaluate(round) {
      const { ms, result } = await measure("evaluate", "'run-' + ++evaluations");
      assert.ok(result.text.includes(`run-${round + 1}`), result.text);
      return { "Evaluate, ms": ms };
    },
    async screenshot() {
      const { ms, result } = await measure("screenshot");
      assert.ok(result.images[0].data.startsWith("/9j/"), "expected a JPEG");
      return { "JPEG screenshot, ms": ms };
    },
  };
}

/** From an unseen form to having seen the greeting, in the fewest calls that the contestant allows. */
export async function signUp(runner, { shop, signUp: url }) {
  if (!runner.contestant.submitForm) return {};
  const before = shop.customers.length;
  const { ms, calls, tokens } = await runner.measure(async () => {
    const refs = await runner.look(url, [...SIGN_UP_FIELDS.map(({ target }) => target), 'button "Create account"']);
    const fields = SIGN_UP_FIELDS.map(({ target, value }, at) => {
      const [role, label] = target.split(/ ?"/);
      return { ref: refs[at], role, label, value };
    });
    let { text } = await runner.do("submitForm", fields, refs.at(-1));
    for (let looks = 0; !text.includes("Welcome, Ada"); looks++) {
      assert.ok(looks < MOST_LOOKS, `${runner.contestant.name} never saw the greeting`);
      ({ text } = await runner.do("snapshot"));
    }
  });
  assert.equal(shop.customers.length, before + 1);
  assertSignedUp(shop.customers.at(-1));
  return { "Sign-up task, ms": ms, "Sign-up task, calls": calls, "Sign-up task, result tokens": tokens };
}

export async function signUpInBatch(runner, { shop, signUp: url }) {
  if (!runner.contestant.batch) return {};
  const before = shop.customers.length;
  const { ms, calls, result } = await runner.measure(async () => {
    await runner.do("open", url);
    return runner.do("batch", [
      ...SIGN_UP_FIELDS.map((field) => ({ tool: "fill", args: { fields: [field] } })),
      { tool: "click", args: { target: 'button "Create account"' } },
    ]);
  });
  assert.ok(result.text.includes("Welcome, Ada"), result.text);
  assertSignedUp(shop.customers[before]);
  return { "Sign-up task as a batch, ms": ms, "Sign-up task as a batch, calls": calls };
}

const wordsOf = (text) => new Set(text.replace(/\\./g, " ").toLowerCase().match(/\p{L}{3,}/gu));

/** Each snapshot is of a page that has just loaded, so that none comes from a cache. */
export async function snapshots(runner, { name, url, nearEnd }) {
  const figures = {};
  for (const [kind, action] of [
    ["Default", "snapshot"],
    ["Whole", "wholeSnapshot"],
  ]) {
    await runner.do("open", url);
    const { ms, tokens, result } = await runner.measure(() => runner.do(action));
    figures[`${kind} snapshot of ${name}, ms`] = ms;
    figures[`${kind} snapshot of ${name}, tokens`] = tokens;
    if (kind === "Default") continue;
    assert.ok(result.text.includes(nearEnd), `${runner.contestant.name} missed the end of ${name}`);
    const shown = wordsOf(await (await runner.page(url)).read("document.body.innerText"));
    figures[`Whole snapshot of ${name}, words of the page missing`] = shown.difference(wordsOf(result.text)).size;
  }
  return figures;
}

/** All contestants idle side by side, on a page that does nothing. */
export async function idle(runners, { workbench }) {
  for (const runner of runners) await runner.do("open", workbench);
  await sleep(IDLE_MS);
  const before = runners.map((runner) => runner.processorMs());
  await sleep(IDLE_MS);
  return runners.map((runner, at) => {
    const { own, all } = runner.processorMs();
    return {
      "Processor time in 30 idle seconds, ms": runner.connection.tools && own - before[at].own,
      "Processor time in 30 idle seconds, with the browser, ms": all - before[at].all,
    };
  });
}

/** From the start of a worker that was stopped, until a waiting agent has its answer. */
export async function wake(running, agent) {
  await stopWorker(running.browser);
  await agent.ok("tabs");
  const answered = Date.now();
  return { "Worker's start to its first answer, ms": answered - (await inWorker(running.browser.person, "performance.timeOrigin")) };
}

export function memory(runner) {
  const { outside, all } = runner.memory();
  return {
    "Memory outside the browser after the work, MB": runner.connection.tools && outside,
    "Memory with the browser after the work, MB": all,
  };
}
