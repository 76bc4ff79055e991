// Stop, pressed with a real mouse while the side panel's agent is busy in the tab that the person is watching.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { HEARS_PRESSES, findBarButton, pressBarButton } from "./support/bar.mjs";
import { indicatorButton, showing } from "./support/controls.mjs";
import { seeded } from "./support/faults.mjs";
import { startDesktop } from "./support/headed.mjs";
import { FULL, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { atThePanel, connect, say } from "./support/panel.mjs";

const desktop = await startDesktop();
const { site, person, panel } = await atThePanel(desktop.chromium);
const provider = await startProvider("openai");
await connect(panel, provider);
const [CHATS, PRESSES] = FULL ? [10, 20] : [1, 12];
const atRest = () => panel.until("document.querySelector('.send') !== null");

/** A new chat whose agent has opened a site of its own, with the person looking at it. */
async function watching(name, html) {
  const url = site.page(html, { host: `${name}.localhost` });
  if (provider.asked.length) await panel.click("New chat");
  provider.script = [{ calls: [["navigate", { url }]] }, { text: `Opened ${name}.` }];
  await say(panel, "Open it.");
  await panel.click("Allow this session");
  await showing(panel, `Opened ${name}.`);
  const page = await person.page(url);
  await page.bringToFront();
  return page;
}

for (let chat = 1; chat <= CHATS; chat++) {
  test(`seed ${chat}: ${PRESSES} presses of Stop in a busy task all stop it, and none reaches the page`, async () => {
    const random = seeded(chat * 7919);
    const page = await watching(`busy${chat}`, `${HEARS_PRESSES}<body style="height: 150vh">
      <button style="position: fixed; inset: 20px auto auto 20px" onclick="this.title++">Add</button>`);
    const stop = await findBarButton(desktop, page, "Stop");
    const beneath = await indicatorButton(page, "Stop");
    const steps = [
      ["click", { target: 'button "Add"' }],
      ["click", { at: [beneath.x, beneath.y] }],
      ["screenshot", {}],
      ["screenshot", { region: [0, 0, 300, 200] }],
      ["screenshot", { full_page: true }],
    ];
    const agentsPoints = new Set();
    for (let press = 1; press <= PRESSES; press++) {
      provider.script = [{ calls: [steps[0], ...Array.from({ length: 30 }, () => steps[Math.floor(random() * steps.length)])] }];
      const asked = provider.asked.length;
      await say(panel, "Go on.");
      await page.until("heard.some(({ type }) => type === 'click')");
      await sleep(random() * 1200);
      // Every fourth press is on the very point that the agent clicks.
      const [across, down] = press % 4 ? [random() * 40 - 20, random() * 20 - 10].map(Math.round) : [0, 0];
      await desktop.clickAt({ x: stop.x + across, y: stop.y + down }, { holdMs: 20 + random() * 200 });
      await showing(panel, "You stopped this agent").catch(async (cause) => {
        desktop.photograph("stop-lost");
        throw new Error(`press ${press} was lost. The page heard ${await page.read("JSON.stringify(heard.slice(-12))")}`, { cause });
      });
      await atRest();
      assert.equal(provider.asked.length, asked + 1, `press ${press} did not end the task`);

      const heard = await page.read("heard.splice(0)");
      const pointOf = ({ x, y }) => `${Math.floor(x)},${Math.floor(y)}`;
      heard.filter(({ byAgent }) => byAgent).forEach((event) => agentsPoints.add(pointOf(event)));
      const persons = heard.filter((it) => (it.type.startsWith("pointer") ? !it.byAgent : !agentsPoints.has(pointOf(it))));
      assert.deepEqual(persons, [], `press ${press} reached the page`);
      await panel.click("Resume");
      await panel.until("!document.body.innerText.includes('You stopped this agent')");
    }
    await page.close();
  });
}

test("the panel's own Stop ends a script's loop, and the tab offers a reload", async () => {
  const page = await watching("loop", "<script>var turns = 0, ticks = 0; setInterval(() => ticks++, 10)</script>");
  const script = "(async () => { for (;; turns++) await new Promise((go) => setTimeout(go, 10)); })(); 0";
  provider.script = [{ calls: [["evaluate", { script }], ["wait", { text: "never" }]] }];
  await say(panel, "Count.");
  await panel.click("Allow this session");
  await page.until("turns > 3");
  await desktop.click(panel, "css=button.stop");
  await findBarButton(desktop, page, "Reload tab");
  const [turns, ticks] = await page.read("[turns, ticks]");
  await page.until(`ticks > ${ticks} + 20`);
  assert.equal(await page.read("turns"), turns);
  await pressBarButton(desktop, page, "Reload tab");
  await until("the reload", () => page.read("window.turns === 0").catch(() => false));
});
