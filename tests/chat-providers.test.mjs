// The panel with each provider that it offers, played by a stand-in that refuses what the real one refuses.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { photograph, showing } from "./support/controls.mjs";
import { FULL, assertHas, assertLacks, startChromium, until } from "./support/index.mjs";
import { KEY, MODELS, PROVIDERS, startProvider } from "./support/models.mjs";
import { atThePanel, connect, ended, enter, inSettings, offerKey, openPanel, say, stored } from "./support/panel.mjs";
import { assertFitsSdk } from "./support/providers/sdk-types.mjs";

const start = await atThePanel();
const { site } = start;
let { browser, panel } = start;
const ONLY_FULL = { skip: !FULL && "runs only under --full" };
const NEVER = new Promise(() => {});
const opening = (last) => ["navigate", { url: site.page(`<p>${"Filler words. ".repeat(80)}</p><p>${last}</p>`) }];
const storedProvider = async () => JSON.parse((await stored(panel, "settings")).settings ?? "{}").value?.provider;

/** Waits for `text`, and allows the site if the agent asks on the way. */
async function reached(text, patienceMs) {
  await until(`the panel to show ${text}`, async () => {
    const shown = await panel.read("document.body.innerText");
    if (shown.includes("Allow this session")) {
      await panel.click("Allow this session");
      await panel.until("!document.body.innerText.includes('Allow this session')");
    }
    return shown.includes(text);
  }, patienceMs);
}

/** DeepSeek's models take no pictures, which only its refusal tells. */
function assertAllTaken({ api, refused, script }) {
  assert.deepEqual([refused.filter((words) => api !== "deepseek" || !words.includes("image_url")), script], [[], []]);
}

test("Connect shows what it waits for, can be cancelled, and keeps nothing until a model has answered", async () => {
  const provider = await startProvider("openai");
  provider.trialScript.push({ after: NEVER });
  await offerKey(panel, provider, KEY);
  assertLacks(await showing(panel, `Waiting for ${MODELS[0]} to answer`), "Connected");
  await photograph(panel, "panel-connecting");
  await until("the question", () => provider.tried[0]);
  await panel.click("Cancel");
  await until("the request to end", () => provider.tried[0].isOver);
  assertLacks(await panel.read("document.body.innerText"), "Waiting for", "Connected");

  provider.trialScript.push(...MODELS.map((model) => ({ status: 400, message: `${model} does not support tools` })));
  await panel.click("Connect");
  assertLacks(await showing(panel, "cannot use tools"), "Connected");
  assert.equal(await storedProvider(), undefined);
});

test("Anthropic's refusals are told for what they are, and a spending limit is not tried again", async () => {
  const provider = Object.assign(await startProvider("anthropic"), { workspace: "wrkspc_01", forbidsBrowsers: true });
  await inSettings(panel, async () => {
    await offerKey(panel, provider, KEY);
    await showing(panel, "needs a valid workspace ID");
    await enter(panel, "Workspace ID, if the key needs one", provider.workspace);
    await panel.click("Connect");
    assertLacks(await showing(panel, "allows no calls from a browser"), "Check the key");
    await photograph(panel, "panel-connect-refused");
    provider.forbidsBrowsers = false;
    await panel.click("Connect");
    await showing(panel, `Connected: ${MODELS[0]}`);
  });
  provider.script.push({ status: 429, type: "rate_limit_error", message: "Paused.", details: { error_code: "enforced_spend_limit_reached" } });
  await say(panel, "Spend more.");
  await ended(panel, "reached its spending limit");
  assert.equal(provider.asked.length, 1);
});

test("one conversation goes through every provider, and each gets back its own reasoning and no other's", async () => {
  await panel.click("New chat");
  let steps = [opening("The page"), ["screenshot", {}]];
  // The last takes up what all the others have left.
  for (const name of [...PROVIDERS.slice(1), PROVIDERS[0]]) {
    const provider = await startProvider(name, { reasons: true });
    await connect(panel, provider);
    assert.deepEqual((await storedProvider()).models, MODELS, name);
    provider.script.push({ text: "Looking.", calls: steps }, { text: `Seen by ${name}.` });
    await say(panel, "Look.");
    await reached(`Seen by ${name}.`);
    assertAllTaken(provider);
    assert.deepEqual(provider.asked.at(-1).reasoning, provider.reasoned);
    steps = [["tabs", {}]];
  }
});

/** Several calls, a picture, a Stop after a tool's result, and a full context. */
async function doTask(provider, round) {
  const { script, asked, reasoned } = provider;
  const [older, newer, before] = [`Older ending ${round}`, `Newer ending ${round}`, reasoned.length];
  script.push({ text: "I'll look.", calls: [opening(older), ["screenshot", {}]] }, { calls: [["tabs", {}]] });
  script.push({ text: `Rambling ${round} ${"and so on ".repeat(9)}`, hold: true });
  await say(panel, `Read the first page, ${round}.`);
  await reached(`Rambling ${round}`);
  assert.equal(asked.at(-1).pictures > 0, provider.api !== "deepseek");
  assert.deepEqual(asked.at(-1).reasoning.slice(-2), reasoned.slice(before));
  await panel.click("Stop");
  await until("the request to end", () => asked.at(-1).isOver);

  script.push({ calls: [opening(newer)] }, { full: true }, { calls: [["tabs", {}]] }, { text: `Both are read, ${round}.` });
  await say(panel, "Read the second instead.");
  await reached(`Both are read, ${round}.`);
  assertHas(asked.at(-3).text, older);
  assertHas(asked.at(-1).text, newer, `Read the first page, ${round}.`);
  assertLacks(asked.at(-1).text, older);
  // Anthropic's thoughts are signed together with the pages that were left out.
  assert.deepEqual(asked.at(-1).reasoning, provider.api === "anthropic" ? reasoned.slice(-1) : reasoned);
  assertAllTaken(provider);
}

for (const name of PROVIDERS) {
  describe(name, ONLY_FULL, async () => {
    const provider = await startProvider(name, { reasons: true });

    test("a task with a picture, a Stop and a shortened context", async () => {
      await connect(panel, provider);
      await panel.click("New chat");
      await doTask(provider, "before");
    });

    test("the same again, after the browser was quit while the model wrote", async () => {
      provider.script.push({ calls: [["tabs", {}]] }, { text: `Cut short ${"and so on ".repeat(9)}`, hold: true });
      await say(panel, "Which tabs?");
      await showing(panel, "Cut short");
      const { reasoning } = provider.asked.at(-1);
      await browser.quit();
      browser = await startChromium({ profile: browser.profile });
      panel = await openPanel(browser.person);
      await panel.click("Earlier chats");
      await panel.click("css=.entry");
      await showing(panel, "Both are read, before.");
      const next = provider.asked.length;
      await doTask(provider, "after");
      assert.deepEqual(provider.asked[next].reasoning, reasoning);
    });

    test("every request fits the types of the provider's SDK", () => assertFitsSdk(provider));
  });
}

test("Mistral's limit on pictures costs only the older ones", ONLY_FULL, async () => {
  const provider = await startProvider("mistral");
  await connect(panel, provider);
  await panel.click("New chat");
  provider.script.push({ calls: [opening("A page"), ...Array(9).fill(["screenshot", {}])] }, { text: "So many." });
  await say(panel, "Take nine pictures.");
  await reached("So many.");
  assert.deepEqual([provider.refused.length, provider.asked.at(-1).pictures], [1, 4]);
});

test("a model may take 45 s to its first byte", ONLY_FULL, async () => {
  const provider = await startProvider("ollama");
  await connect(panel, provider);
  await panel.click("New chat");
  provider.script.push({ calls: [opening("Worth the wait")], get after() { return sleep(45_000); } }, { text: "At last." });
  await say(panel, "Take your time.");
  await reached("At last.", 120_000);
  assert.equal(provider.asked.length, 2);
  assertHas(provider.asked[1].results[0], "Worth the wait");
});
