import { startAgent } from "../../support/agent.mjs";
import { cursorOf, refsOf } from "../../support/results.mjs";
import { overMcp } from "../peers.mjs";

export const tabreins = {
  name: "Tabreins",
  connect: async (browser) => overMcp(await startAgent({ flags: ["--launch", "--browser", browser.path] }), browser),
  join: async (running) => overMcp(await running.startAgent()),
  listTabs: (call) => call("tabs"),
  batch: (call, steps) => call("batch", { steps }),
  ref: (snapshot, label) => refsOf(snapshot, label)[0],
  open: (call, url) => call("navigate", { url }),
  snapshot: (call) => call("snapshot"),
  async wholeSnapshot(call) {
    const budget = { max_tokens: 1_000_000 };
    let { text } = await call("snapshot", { scope: "page", ...budget });
    for (let cursor = cursorOf(text); cursor; cursor = cursorOf(text)) {
      text += `\n${(await call("snapshot", { cursor, ...budget })).text}`;
    }
    return { text };
  },
  click: (call, target) => call("click", { target }),
  fill: (call, target, value) => call("fill", { fields: [{ target, value }] }),
  evaluate: (call, script) => call("evaluate", { script }),
  screenshot: (call) => call("screenshot"),
  submitForm(call, fields) {
    return call("fill", { fields: fields.map(({ ref, value }) => ({ target: ref, value })), submit: true });
  },
};
