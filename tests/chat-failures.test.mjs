// Whatever a provider does, the panel says so and the conversation is kept.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { showing } from "./support/controls.mjs";
import { assertHas, assertLacks, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { atThePanel, connect, ended, enter, inSettings, say, stored } from "./support/panel.mjs";

const { site, panel } = await atThePanel();
const providers = await Promise.all(["anthropic", "openai"].map(startProvider));
const AT_ONCE = { "retry-after": "0" };
const FAILURES = {
  anthropic: {
    overloaded: { status: 529, type: "overloaded_error", message: "Overloaded", headers: AT_ONCE },
    full: { status: 400, type: "invalid_request_error", message: "prompt is too long: 210000 tokens > 200000 maximum" },
  },
  openai: {
    overloaded: { status: 503, type: "server_error", message: "The engine is overloaded", headers: AT_ONCE },
    full: { status: 400, type: "context_length_exceeded", message: "This model's maximum context length is 8192 tokens." },
  },
};
const limited = (seconds) => ({ status: 429, type: "rate_limit_error", message: "Slow down", headers: { "retry-after": `${seconds}` } });

for (const provider of providers) {
  const { overloaded, full } = FAILURES[provider.api];

  /** Starts a chat whose model replies as `script` says, and gives the requests that it makes. */
  async function chat(message, ...script) {
    await panel.click("New chat");
    provider.script.splice(0, Infinity, ...script);
    provider.asked.length = 0;
    await say(panel, message);
    return provider.asked;
  }

  async function assertGoesOn(message) {
    assertHas(JSON.stringify(await stored(panel)), message);
    provider.script.splice(0, Infinity, { text: "Back again." });
    await panel.click("Try again");
    await ended(panel, "Back again.");
    assertHas(provider.asked.at(-1).text, message);
  }

  describe(provider.api, () => {
    before(() => connect(panel, provider));

    test("a rate limit is waited out for as long as the provider asks", async () => {
      const asked = await chat("Limited", limited(2), { text: "Through." });
      await showing(panel, "rate limit is reached. Trying again in");
      await ended(panel, "Through.");
      assert.ok(asked[1].at - asked[0].at >= 2000);
    });

    test("a long wait is left to the person", async () => {
      const asked = await chat("Limited for an hour", limited(3600));
      await ended(panel, "It asks you to wait 3");
      assert.equal(asked.length, 1);
      await assertGoesOn("Limited for an hour");
    });

    test("overload is tried again three times, and then told", async () => {
      const asked = await chat("Overload it", ...Array(4).fill(overloaded));
      await ended(panel, overloaded.message);
      assert.equal(asked.length, 4);
      await assertGoesOn("Overload it");
    });

    test("half a call from a dropped stream never runs", async () => {
      const asked = await chat("Drop it", { calls: [["navigate", { url: site.url("/half") }]], drop: true }, { text: "Whole." });
      await showing(panel, "The connection broke off");
      await ended(panel, "Whole.");
      assert.deepEqual([asked[1].results, site.requestsTo("/half")], [[], []]);
    });

    test("Stop hangs up on the provider and keeps what was written", async () => {
      const asked = await chat("Ramble", { text: `Once upon a time ${"and so on ".repeat(9)}`, hold: true });
      await showing(panel, "Once upon a time");
      await panel.click("Stop");
      assertHas(await ended(panel, "Stopped."), "Once upon a time");
      await until("the request to end", () => asked[0].isOver);
      await assertGoesOn("Ramble");
    });

    test("a full context loses old pages first, and only for the model", async () => {
      const page = (last) => ["navigate", { url: site.page(`<p>${"Filler words. ".repeat(80)}</p><p>${last}</p>`) }];
      const asked = await chat("Read both", { calls: [page("Older ending")] }, { calls: [page("Newer ending")] }, full, { text: "Read." });
      await panel.click("Allow this session");
      assertHas(await ended(panel, "Read."), "context was full");
      assertHas(asked[2].text, "Older ending");
      assertHas(asked[3].text, "Read both", "Newer ending");
      assertLacks(asked[3].text, "Older ending");
      assertHas(await panel.read("document.body.textContent"), "Older ending");
    });

    test("a message that can never fit says so", async () => {
      await chat("Too much", full);
      await ended(panel, "This is too much for the model");
      await assertGoesOn("Too much");
    });

    test("a model that never stops is paused at the limit of steps", async () => {
      const limit = async (steps) => {
        await inSettings(panel, () => enter(panel, "Most steps for one message", steps).then(() => panel.press("Tab")));
        await until("the limit to be stored", async () => (await stored(panel)).settings.includes(`"most_steps":${steps}`));
      };
      await limit("3");
      const asked = await chat("Loop", ...Array(9).fill({ calls: [["tabs", {}]] }));
      await ended(panel, "limit of 3 steps");
      assert.equal(asked.length, 3);
      await limit("50");
    });
  });
}
