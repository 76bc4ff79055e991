import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { assertHas, launched, recording, tabOf, until } from "./support/index.mjs";

const { site, agent, person, open, closeTabs } = await launched();
afterEach(closeTabs);

const PAGE = `${recording("click")}<button id="go">Go</button>
  <button onclick="for (;;);">Hang</button>`;

async function assertWorks({ tab, url }) {
  await agent.ok("click", { tab, target: 'button "Go"' });
  assert.deepEqual(await (await person.page(url)).read("events"), ["go"]);
}

async function assertOtherTabsWork() {
  const url = site.page(PAGE, { host: "healthy.localhost" });
  await assertWorks({ tab: tabOf(await agent.ok("tabs", { action: "open", url })), url });
}

const TROUBLES = {
  async "stuck in a loop"({ tab }) {
    await agent.fails("timeout", "click", { tab, target: 'button "Hang"', timeout_ms: 2500 });
    await agent.fails("timeout", "snapshot", { tab, timeout_ms: 500 });
  },
  async crashed(page) {
    const crashed = new Promise((resolve) => person.devtools.once("Inspector.targetCrashed", resolve));
    await page.session((send) => Promise.race([send("Page.crash"), crashed]));
    await agent.fails("tab_crashed", "snapshot", { tab: page.tab });
  },
};

for (const [trouble, cause] of Object.entries(TROUBLES)) {
  test(`a tab that is ${trouble} gives an error, leaves others alone, and can be reloaded`, async () => {
    const page = await open(PAGE, { host: "troubled.localhost" });
    await cause(page);
    await assertOtherTabsWork();
    assertHas(await agent.ok("navigate", { tab: page.tab, url: "reload" }), 'button "Go"');
    await assertWorks(page);
  });

  test(`a tab that is ${trouble} can be closed`, async () => {
    const page = await open(PAGE, { host: "troubled.localhost" });
    await cause(page);
    await agent.ok("tabs", { action: "close", tab: page.tab });
    await until("the tab to close", async () => (await person.pages(page.url)).length === 0);
  });
}

test("a discarded tab can be reloaded", async () => {
  const page = await open(PAGE);
  await person.onTab(page.url, "discard");
  assert.equal((await person.onTab(page.url, "get")).discarded, true);
  const tab = tabOf(await agent.ok("navigate", { url: "reload" }));
  await assertWorks({ tab, url: page.url });
});

test("a cross-site frame stuck in a loop does not stop work on its page", async () => {
  const inner = site.page("<p>Advert</p><script>onmessage = () => { for (;;); }</script>", { host: "ad.localhost" });
  const page = await open(`${PAGE}<iframe src="${inner}"></iframe>`);
  await page.read("frames[0].postMessage('', '*')");
  await assertWorks(page);
});

test("work goes on while DevTools is attached to the tab", async () => {
  const page = await open(PAGE);
  await page.session(async (send) => {
    await Promise.all(["Page", "Runtime", "Network", "Debugger"].map((domain) => send(`${domain}.enable`)));
    await assertWorks(page);
  });
  assertHas(await agent.ok("snapshot"), 'button "Go"');
});
