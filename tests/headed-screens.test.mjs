// Double clicks and small windows on our own screens, with a real mouse.
import assert from "node:assert/strict";
import { test } from "node:test";
import { extensionUrl, openOptions, promptClosed, showing } from "./support/controls.mjs";
import { startDesktop } from "./support/headed.mjs";
import { assertHas, everyday, until } from "./support/index.mjs";
import { KEY, startProvider } from "./support/models.mjs";
import { enter, offerKey, openPanel, stored } from "./support/panel.mjs";

const desktop = await startDesktop();
const { site, agent, person, startAgent } = await everyday({ chromium: desktop.chromium });
const BRIEFLY = { timeout_ms: 1000 };
const pageOn = (name) => site.page(`<h1>Inside ${name}</h1>`, { host: `${name}.localhost` });
const offers = (view, label) => view.until((label) => document.querySelector(`[aria-label="${label}"]`) !== null, label);
const controlAt = (view, point) => view.read(({ x, y }) => document.elementFromPoint(x, y).closest("button, a")?.textContent ?? null, point);
const options = await openOptions(person);

/** A double click, and once the screen has changed, a third click that is too late to count as part of it. */
async function pressThrice(view, label, changed) {
  const point = await desktop.find(view, label);
  await view.read("addEventListener('mousedown', ({ x, y }) => (window.pressedAt = { x, y }), true)");
  await desktop.clickAt(point, { count: 2, gapMs: 150 });
  await changed();
  const inItsPlace = await controlAt(view, await view.read("pressedAt"));
  await desktop.clickAt({ x: point.x + 8, y: point.y });
  return inItsPlace;
}

for (const whom of ["Test agent", "all"]) {
  test(`nothing takes the place of "Stop ${whom}" or "Resume ${whom}"`, async () => {
    assert.equal(await pressThrice(options, `Stop ${whom}`, () => offers(options, `Resume ${whom}`)), null);
    await agent.fails("stopped", "tabs");
    assert.equal(await pressThrice(options, `Resume ${whom}`, () => offers(options, `Stop ${whom}`)), null);
    await agent.ok("tabs");
  });
}

test("a double click on Revoke leaves the next rule, and Undo brings the first back", async () => {
  const rules = [{ site: "a.localhost", permission: "act" }, { site: "b.localhost", permission: "blocked" }];
  await options.read((rules) => chrome.runtime.connect({ name: "screen" }).postMessage({ set_rules: rules }), rules);
  assert.equal(await pressThrice(options, "Revoke a.localhost", () => offers(options, "Undo a.localhost")), null);
  await agent.fails("blocked", "navigate", { url: pageOn("b") });
  desktop.photograph("options-revoked");
  assert.equal(await pressThrice(options, "Undo a.localhost", () => offers(options, "Revoke a.localhost")), null);
  await agent.ok("navigate", { url: pageOn("a") });
});

test("a control that slides under the pointer does not get the click that was meant for another", async () => {
  // The next rule's button moves under the pointer with the first click, so the second is over it.
  await options.read(() => {
    const [first, second] = ["Revoke a.localhost", "Unblock b.localhost"].map((label) => document.querySelector(`[aria-label="${label}"]`));
    const slide = () => {
      const { x, y, width, height } = first.getBoundingClientRect();
      second.style.cssText = `position: fixed; z-index: 9; margin: 0; left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
    };
    addEventListener("click", slide, { once: true, capture: true });
    second.addEventListener("mouseup", () => (window.reached = true));
  });
  await desktop.doubleClick(options, "Revoke a.localhost");
  await options.until("window.reached");
  await options.read(() => (document.querySelector('[aria-label="Unblock b.localhost"]').style.cssText = ""));
  await desktop.click(options, "Undo a.localhost");
  await offers(options, "Revoke a.localhost");
  await agent.fails("blocked", "navigate", { url: pageOn("b") });
});

test("a double click answers one question and not the next", async () => {
  const other = await startAgent({ name: "Other agent" });
  await agent.fails("needs_approval", "navigate", { url: pageOn("first"), ...BRIEFLY });
  for (let repeat = 0; repeat < 2; repeat++) await other.fails("needs_approval", "navigate", { url: pageOn("second"), ...BRIEFLY });
  const prompt = await person.prompt();
  await showing(prompt, "2 questions");
  desktop.photograph("prompt-two-headed");
  await desktop.click(prompt, "Allow this session", { count: 2, gapMs: 250 });
  await agent.ok("navigate", { url: pageOn("first") });
  await other.fails("needs_approval", "navigate", { url: pageOn("second"), ...BRIEFLY });
});

test("in a small window, Deny shows whenever an Allow does", async () => {
  const prompt = await person.prompt();
  await desktop.xdotool("search", "--name", "an agent is asking", "windowsize", "%1", 320, 260);
  await prompt.until("innerWidth <= 320 && innerHeight <= 260");
  const seen = await prompt.read(() => {
    const shows = (button) => {
      const { top, bottom, left, right } = button.getBoundingClientRect();
      return [top + 2, (top + bottom) / 2, bottom - 2].filter((y) => document.elementFromPoint((left + right) / 2, y) === button).length;
    };
    const named = (pattern) => Math.max(...[...document.querySelectorAll("button")].filter((it) => pattern.test(it.textContent)).map(shows));
    return Array.from({ length: document.documentElement.scrollHeight }, (_, y) => (scrollTo(0, y), [named(/allow/i), named(/Deny/)]));
  });
  assert.ok(seen.some(([allow]) => allow === 3) && seen.some(([allow]) => allow === 0));
  assert.deepEqual(seen.filter(([allow, deny]) => deny < allow), []);
  desktop.photograph("prompt-small");
  await desktop.click(prompt, "Deny");
  await promptClosed(person);
});

const provider = await startProvider("openai");

test("the first-run page says to pin the button, and Forget takes no other control's place and can be undone", async () => {
  const welcome = await person.open(await extensionUrl(person, "welcome.html"));
  assertHas(await showing(welcome, "Pin the Tabreins button"), "puzzle piece");
  const boxes = () => welcome.read("[...document.querySelectorAll('button, a')].filter((it) => it.checkVisibility()).map((it) => [it.textContent, it.getBoundingClientRect().top + scrollY, it.offsetHeight])");
  const before = await boxes();
  await offerKey(welcome, provider, KEY);
  await showing(welcome, "Connected: ");
  const [, top, height] = (await boxes()).find(([name]) => name.startsWith("Forget"));
  assert.deepEqual(before.filter(([, from, size]) => from < top + height && top < from + size), []);
  desktop.photograph("welcome-connected");

  assert.equal(await pressThrice(welcome, "Forget this provider and its key", () => showing(welcome, "Connect a model")), null);
  assert.ok(!(await stored(welcome)).settings.includes(KEY));
  assert.equal(await pressThrice(welcome, "Undo", () => showing(welcome, "Connected: ")), null);
  assertHas((await stored(welcome)).settings, KEY);
  await welcome.close();
});

test("in the panel, Send and Stop have their own places, and a deleted chat or prompt can be brought back", async () => {
  const panel = await openPanel(person);
  provider.script.push({ calls: [["navigate", { url: pageOn("asked") }]] });
  await desktop.click(panel, "css=#message");
  await desktop.type("Look there");
  assert.equal(await pressThrice(panel, "Send", () => showing(panel, "wants to use this site")), null);
  await desktop.find(panel, "Deny");
  desktop.photograph("panel-asking-headed");
  assert.equal(await pressThrice(panel, "Stop", () => showing(panel, "Stopped.")), null);

  const isStored = async () => JSON.stringify(await stored(panel)).includes("Look there");
  await desktop.click(panel, "Earlier chats");
  assert.equal(await pressThrice(panel, "Delete Look there", () => offers(panel, "Undo Look there")), null);
  assert.ok(!(await isStored()));
  desktop.photograph("panel-deleted");
  await desktop.click(panel, "Undo Look there");
  await until("the chat to be back", isStored);

  await desktop.click(panel, "Settings");
  for (const name of ["one", "two"]) {
    await enter(panel, "Name", name, "Saved prompts");
    await enter(panel, "Prompt", `Say ${name}`);
    await panel.click("Save prompt");
    await offers(panel, `Delete /${name}`);
  }
  assert.equal(await pressThrice(panel, "Delete /one", () => offers(panel, "Undo /one")), null);
  desktop.photograph("panel-settings-deleted");
  await desktop.click(panel, "Undo /one");
  assertHas(await showing(panel, "Say one"), "Say two");
});
