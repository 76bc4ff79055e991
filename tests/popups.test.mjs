import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { assertHas, launched, refOf, until } from "./support/index.mjs";

const { site, agent, person, ownUrl, open, closeTabs } = await launched();
afterEach(closeTabs);

const popupUrl = site.page(
  `<button onclick="pressed = true">Inside</button>
  <button onclick="opener.postMessage('Signed in', '*'); window.close()">Finish</button>`,
  { host: "popup.localhost" },
);
const opening = (script) => `<button onclick="${script}">Open</button>`;

async function openPopup(args) {
  assertHas(await agent.ok("click", { target: "text=Open", ...args }), popupUrl);
  // Firefox tells a new tab's address only once its page has arrived.
  const listed = await until("the new tab", async () => (await agent.ok("tabs")).split("\n").find((line) => line.includes(popupUrl)));
  return Number(listed.match(/^\[tab (\d+)\]/)[1]);
}

for (const [what, html, args] of [
  ["a link to a new tab", `<a href="${popupUrl}" target="_blank">Open</a>`],
  ["a ctrl-click", `<a href="${popupUrl}">Open</a>`, { modifiers: "ctrl" }],
  ["window.open", opening(`window.open('${popupUrl}')`)],
  ["a delayed window.open", opening(`setTimeout(() => window.open('${popupUrl}'), 200)`)],
  ["a popup window", opening(`window.open('${popupUrl}', 'login', 'width=500,height=400')`)],
]) {
  test(`the tab from ${what} is reported and owned, and the person keeps the screen`, async () => {
    await open(html);
    const tab = await openPopup(args);
    await agent.ok("click", { tab, target: 'button "Inside"' });
    assert.equal(await (await person.page(popupUrl)).read("pressed"), true);
    await until("the person's tab to be in front", async () => (await person.frontTabs()).includes(ownUrl));
  });
}

test("a popup comes with its snapshot, and calls that name no tab stay in the opener", async () => {
  await open(opening(`window.open('${popupUrl}')`));
  const report = await agent.ok("click", { target: "text=Open" });
  assertHas(await agent.ok("snapshot"), 'button "Open"');
  await agent.ok("click", { target: refOf(report, 'button "Inside"') });
  assert.equal(await (await person.page(popupUrl)).read("pressed"), true);
});

test("a click that closes its own popup succeeds, and work goes on in the opener", async () => {
  const page = await open(`${opening(`window.open('${popupUrl}')`)}<p id="out"></p>
    <script>onmessage = ({ data }) => (out.textContent = data)</script>`);
  const tab = await openPopup();
  assertHas(await agent.ok("click", { tab, target: 'button "Finish"' }), `[tab ${page.tab}]\n+ text "Signed in"`);
  await until("the popup to close", async () => (await person.pages(popupUrl)).length === 0);
  await agent.fails("no_tab", "snapshot", { tab });
});
