// Each trial does one thing once, checks that it really happened, and gives its figures by name.
import assert from "node:assert/strict";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { SIGN_UP_FIELDS, assertSignedUp } from "../demo/task.mjs";
import { Runner } from "./runner.mjs";

const MOST_LOOKS = 10;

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

/** Each snapshot is of a page that has just loaded, so that none comes from a cache. */
export async function snapshots(runner, { name, url, nearEnd }) {
  const figures = {};
  for (const [kind, action] of [
    ["Default", "snapshot"],
    ["Whole", "wholeSnapshot"],
  ]) {
    await runner.do("open", url);
    const { ms, tokens, result } = await runner.measure(() => runner.do(action));
    if (kind === "Whole")
      assert.ok(result.text.includes(nearEnd), `${runner.contestant.name} missed the end of ${name}`);
    figures[`${kind} snapshot of ${name}, ms`] = ms;
    figures[`${kind} snapshot of ${name}, tokens`] = tokens;
  }
  return figures;
}

export function memory(runner) {
  const { outside, all } = runner.memory();
  return {
    "Memory outside the browser after the work, MB": runner.connection.tools && outside,
    "Memory with the browser after the work, MB": all,
  };
}
