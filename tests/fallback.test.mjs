// A page that holds another extension's frame lets no debugger in. Work there goes on with the DOM driver.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as support from "./support/index.mjs";
import { passwordManager } from "./support/other-extension.mjs";

const { assertHas, assertLacks, connected, pictureOf, recording, refOf, square, tabOf, until } = support;

const { site, agent, person, ownUrl } = await support.everyday({
  flags: ["--block", "vault.localhost"],
  chromium: { extensions: [support.EXTENSION, passwordManager()] },
});
await connected(agent);
const asking = agent.ok("tabs", { action: "request", sites: ["127.0.0.1"], level: "full" });
await person.answer("Allow this session");
await asking;

const FORM = `<form action="/signed-in"><input name="user" aria-label="User"><button>Sign in</button></form>`;
const WITH_MENU = `<p data-menu="always"></p>`;
const TRUST = `${recording("click", "event.isTrusted")}<button type="button">Go</button>`;

async function open(html) {
  const url = site.page(html);
  const snapshot = await agent.ok("navigate", { url });
  return Object.assign(await person.page(url), { url, snapshot });
}

async function openWithMenu(html) {
  const page = await open(WITH_MENU + html);
  await person.page("menu.html");
  return page;
}

test("a form is filled and sent beside another extension's frame, and the result says how", async () => {
  const page = await openWithMenu(FORM);
  const result = await agent.ok("fill", { fields: [{ target: 'textbox "User"', value: "ada" }], submit: true });
  assert.deepEqual((await site.received("/signed-in")).query, { user: "ada" });
  assertHas(page.snapshot + result, "another extension", "isTrusted is false");
});

test("refs hold as the debugger is thrown off and comes back, and input is trusted again", async () => {
  const page = await open(`<input data-menu="on-click" aria-label="Password">${TRUST}`);
  const go = { target: refOf(page.snapshot, 'button "Go"') };
  await agent.call("click", { target: 'textbox "Password"' });
  await person.page("menu.html");
  assertHas(await agent.ok("click", go), "synthetic");
  await page.read("menu.remove()");
  await until("the menu to go", async () => (await person.pages("menu.html")).length === 0);
  const result = await agent.ok("click", go);
  assertHas(result, "trusted");
  assertLacks(result, "synthetic");
  assert.deepEqual(await page.read("events"), [true, false, true]);
});

test("the other extension's frame is neither read nor pictured, and the person's tab is put back", async () => {
  await openWithMenu(square("red", 500, 300));
  assertLacks(await agent.ok("snapshot"), "Saved password");
  assert.deepEqual((await pictureOf(agent)).colours(), ["red"]);
  assert.deepEqual(await person.frontTabs(), [ownUrl]);
});

test("a blocked site is not requested from such a page, and the person can go there once the tab is theirs", async () => {
  const blocked = site.page("<h1>Vault</h1>", { host: "vault.localhost", path: "/vault" });
  const page = await openWithMenu(`<a href="${blocked}">Vault</a>`);
  await agent.ok("snapshot");
  await agent.fails("blocked", "click", { target: 'link "Vault"' });
  assert.deepEqual(site.requestsTo("/vault"), []);
  await agent.ok("tabs", { action: "release", tab: tabOf(page.snapshot) });
  await page.read((url) => void (location = url), blocked);
  await site.received("/vault");
});

test("a confirm is reported as cancelled, and gets the agent's answer when it is raised again", async () => {
  const page = await openWithMenu(`<button onclick="answers.push(confirm('Sure?'))">Ask</button><script>answers = []</script>`);
  await agent.ok("snapshot");
  assertHas(await agent.ok("click", { target: 'button "Ask"' }), "Sure?", "told Cancel");
  await agent.fails("unsupported", "dialog", { accept: true });
  await agent.ok("click", { target: 'button "Ask"' });
  assert.deepEqual(await page.read("answers"), [false, true]);
});
