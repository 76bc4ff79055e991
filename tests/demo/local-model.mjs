// `node tests/demo/local-model.mjs URL`: puts requests to a real OpenAI-compatible server through the side panel.
import { atThePanel, connect, say } from "../support/panel.mjs";
import { teardown } from "../support/teardown.mjs";
import { until } from "../support/until.mjs";
import { openShop } from "./shop.mjs";

const PATIENCE_MS = 600_000;

try {
  const { site, panel } = await atThePanel();
  const shop = openShop(site);
  await connect(panel, { api: "openai", address: process.argv[2] }, PATIENCE_MS);
  for (const request of ["What is the capital of France?", `Use the navigate tool to open ${shop.url}`]) {
    await panel.click("New chat");
    await say(panel, request);
    await panel.until("!document.querySelector('.send')");
    const drafts = new Set();
    const hasEnded = async () => {
      const text = await panel.read("document.body.innerText");
      drafts.add(text);
      if (text.includes("Allow this session")) await panel.click("Allow this session");
      return panel.read("document.querySelector('.send') !== null");
    };
    await until("the turn to end", hasEnded, PATIENCE_MS);
    console.log(await panel.read("document.body.innerText"));
    console.log(`-- The panel showed ${drafts.size} states on the way. The shop has had ${site.requests.filter(({ path }) => path === "/").length} visits.\n`);
  }
} finally {
  await teardown();
}
