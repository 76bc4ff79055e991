// Sharing a tab, handing one over, the indicators and Stop, by real clicks.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  answered,
  badgeBecomes,
  hasIndicator,
  inIndicator,
  indicatorButton,
  openOptions,
  photograph,
  pressIndicator,
  pressToolbar,
  promptClosed,
  showing,
} from "./support/controls.mjs";
import { inWorker, killHost } from "./support/faults.mjs";
import { assertHas, assertLacks, everyday, tabOf, until } from "./support/index.mjs";

const chromium = { flags: ["--enable-unsafe-extension-debugging"] };
const { site, agent, browser, person, ownUrl, startAgent } = await everyday({ chromium });
const pageOn = (name, html) => site.page(html, { host: `${name}.localhost` });
const BRIEFLY = { timeout_ms: 1500 };
const APP = { action: "request", sites: ["app.localhost"], level: "full" };
await answered(person, "Always allow", agent.ok("tabs", APP));

/** A tab of the agent's that the person is looking at, with its indicator up. */
async function watched(html, worker = agent) {
  const url = pageOn("app", html);
  const tab = tabOf(await worker.ok("navigate", { url }));
  const page = await person.page(url);
  await page.bringToFront();
  await page.until(hasIndicator);
  return Object.assign(page, { url, tab });
}

async function resume(label) {
  const options = await openOptions(person);
  await options.click(label);
  await options.until("!document.querySelector('[aria-label^=Resume]')");
  await options.close();
}

test("the toolbar button shares a tab and takes it back", async () => {
  const url = pageOn("mail", "<title>Inbox</title><h1>Letters</h1>");
  const page = await person.open(url);
  assertLacks(await agent.ok("tabs"), "Inbox", "mail.localhost", "My own tab");

  await pressToolbar(person, url);
  await badgeBecomes(person, url, "ON");
  const listed = await agent.ok("tabs");
  assertHas(listed, "Inbox");
  assertHas(await agent.ok("snapshot", { tab: tabOf(listed) }), "Letters");

  await pressToolbar(person, url);
  await badgeBecomes(person, url, "");
  await agent.fails("not_yours", "snapshot", { tab: tabOf(listed) });
  await page.until(`!(${hasIndicator})()`);
});

test("sharing a tab opens the site that it showed, not where the person goes next", async () => {
  const [shared, next] = [pageOn("news", "<h1>News</h1>"), pageOn("bank", "<title>Balance</title><h1>Balance</h1>")];
  const page = await person.open(shared);
  await pressToolbar(person, shared);
  await badgeBecomes(person, shared, "ON");
  await page.read((url) => location.assign(url), next);
  await person.page(next);
  const listed = await agent.ok("tabs");
  const refusal = await answered(person, "Deny", agent.fails("denied", "snapshot", { tab: tabOf(listed) }));
  assertLacks(listed + refusal, "Balance");
  await page.close();
});

test("`tabs request` gets the tab in front, and reading it, in one click", async () => {
  const page = await person.open(pageOn("docs", "<title>Draft</title><h1>Chapter one</h1>"));
  assertLacks(await agent.fails("needs_approval", "tabs", { action: "request", ...BRIEFLY }), "Draft", "docs.");
  await showing(await person.prompt(), "Draft");
  await photograph(await person.prompt(), "prompt-tab");
  assertHas(await answered(person, "Share tab", agent.ok("tabs", { action: "request" })), "Chapter one");
  await page.close();
});

test("`wait ask` hands over for a sign-in, whose pages stay unread", async () => {
  const home = pageOn("app", "<h1>Welcome back</h1>");
  const signIn = pageOn("accounts", `<title>Code 4711</title><a href="${home}">Continue</a>`);
  const url = pageOn("app", `<a href="${signIn}">Sign in</a>`);
  const narrow = await startAgent({ flags: ["--allow", "app.localhost"] });
  await narrow.ok("navigate", { url });
  const ask = { ask: "Please sign in", text: "Welcome back" };
  await narrow.fails("needs_approval", "wait", { ...ask, ...BRIEFLY });
  assert.ok((await person.frontTabs()).includes(url));
  await showing(await person.prompt(), "Please sign in");
  await photograph(await person.prompt(), "prompt-help");

  const page = await person.page(url);
  await page.click("Sign in");
  await person.page(signIn);
  assertLacks(await narrow.fails("needs_approval", "wait", { ...ask, ...BRIEFLY }), "4711");
  const waiting = narrow.ok("wait", ask);
  await page.click("Continue");
  assertLacks((await waiting) + (await narrow.ok("inspect", { what: "network" })), "4711", "accounts.localhost");
  await promptClosed(person);
  await answered(person, "Done", narrow.ok("wait", { ask: "Check the total" }));
  await narrow.close();
});

test("the indicator is in no snapshot or screenshot, and never takes the agent's click", async () => {
  const page = await watched(`<body style="margin: 0; height: 100vh" onclick="fetch('/clicked')"><h1>Work</h1>`);
  await photograph(page, "indicator-working");
  assertLacks((await agent.ok("snapshot")) + (await agent.call("find", { query: "working" })).text, "Test agent");
  const capture = async () => (await agent.call("screenshot", { format: "png" })).images[0].data;
  const inFront = await capture();

  const { x, y } = await until("Stop", () => indicatorButton(page, "Stop"));
  await agent.ok("click", { at: [x, y] });
  await site.received("/clicked");

  const own = await person.page(ownUrl);
  await own.bringToFront();
  await page.until(`!(${hasIndicator})()`);
  assert.ok(inFront === (await capture()), "the indicator changed the screenshot");
  assert.equal(await own.read(hasIndicator), false);
});

test("the glow pulses unless the person asks for less motion", async () => {
  const page = await watched("<h1>Work</h1>");
  const animations = () => inIndicator(page, (root) => root.querySelector(".glow").getAnimations().length);
  assert.equal(await animations(), 1);
  await page.session(async (send) => {
    await send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-reduced-motion", value: "reduce" }] });
    assert.equal(await animations(), 0);
  });
});

test("the element acted on is marked for a moment", async () => {
  const page = await watched(`<button style="position: fixed; left: 120px; top: 80px">Go</button>`);
  await inIndicator(page, (root) => {
    const note = ([{ addedNodes: [mark] }]) => mark?.style && (window.marked ??= [mark.style.left, mark.style.top]);
    new MutationObserver(note).observe(root.firstChild, { childList: true });
  });
  await agent.ok("click", { target: 'button "Go"' });
  assert.deepEqual(await page.read("window.marked"), ["120px", "80px"]);
  await until("the mark to go", () => inIndicator(page, (root) => !root.querySelector(".mark")));
});

test("Stop cancels the running call, over a modal too, and holds until the person resumes", async () => {
  const page = await watched(`<dialog>Work</dialog><script>document.querySelector("dialog").showModal()</script>`);
  const waiting = agent.fails("stopped", "wait", { text: "never" });
  await pressIndicator(page, "Stop");
  assertHas(await waiting, "another way");
  await agent.fails("stopped", "evaluate", { script: "fetch('/after-stop')" });
  await badgeBecomes(person, page.url, "OFF");
  await photograph(page, "indicator-stopped");
  await resume("Resume");
  await agent.ok("snapshot");
  assert.deepEqual(site.requestsTo("/after-stop"), []);
});

test("Stop lets go of a mouse button that is down between calls, and clicks nothing", async () => {
  const page = await watched(`<button onclick="window.clicked = true">Delete</button><script>
    onpointerup = ({ target }) => (window.released = target.localName)</script>`);
  await agent.ok("mouse", { action: "down", target: 'button "Delete"' });
  await (await openOptions(person)).click("Stop all");
  await page.until("window.released === 'button'");
  await resume("Resume all");
  await agent.fails("invalid_argument", "mouse", { action: "up" });
  assert.equal(await page.read("window.clicked"), undefined);
});

test("Stop ends long typing part way", async () => {
  const page = await watched("<textarea autofocus></textarea>");
  const typed = () => page.read("document.querySelector('textarea').value.length");
  const typing = agent.fails("stopped", "keyboard", { target: "css=textarea", text: "a".repeat(5000) });
  await until("the first key", typed);
  await pressIndicator(page, "Stop");
  assert.match(await typing, /input was/i);
  await resume("Resume");
  assert.ok((await typed()) < 2500);
});

test("the shortcut stops every agent, new ones too", async () => {
  const page = await person.page(ownUrl);
  await page.bringToFront();
  const altShiftS = { modifiers: 9, key: "S", code: "KeyS", windowsVirtualKeyCode: 83, nativeVirtualKeyCode: 83 };
  await page.session(async (send) => {
    for (const type of ["rawKeyDown", "keyUp"]) await send("Input.dispatchKeyEvent", { type, ...altShiftS });
  });
  await badgeBecomes(person, ownUrl, "OFF");
  const newcomer = await startAgent();
  for (const stopped of [agent, newcomer]) await stopped.fails("stopped", "tabs");
  await resume("Resume all");
  await newcomer.ok("tabs");
  await newcomer.close();
});

test("a page cannot forge a Stop, an approval or a port to the worker", async () => {
  const page = await watched("<h1>Work</h1>");
  await agent.fails("needs_approval", "tabs", { action: "request", sites: ["forged.localhost"], ...BRIEFLY });
  const reachedWorker = await page.read(() => {
    const host = document.querySelector("tabreins-indicator");
    host.click();
    host.shadowRoot?.querySelector("button").click();
    for (let id = 0; id < 20; id++) postMessage({ answer: [id, { allow: ["always", "full"] }] }, "*");
    postMessage("stop", "*");
    return Boolean(globalThis.chrome?.runtime?.connect);
  });
  assert.equal(reachedWorker, false);

  // Even our own content script, which a hostile page's process could take over, is turned away.
  const heard = await (await person.worker()).read(async (tabId) => {
    const func = () =>
      new Promise((resolve) => {
        const port = chrome.runtime.connect({ name: "screen" });
        port.postMessage({ set_rules: [{ site: "forged.localhost", permission: "full" }] });
        port.onMessage.addListener(() => resolve("overview"));
        port.onDisconnect.addListener(() => resolve("nothing"));
      });
    return (await chrome.scripting.executeScript({ target: { tabId }, func }))[0].result;
  }, page.tab);
  assert.equal(heard, "nothing");
  await answered(person, "Deny", agent.fails("denied", "tabs", { action: "request", sites: ["forged.localhost"] }));
});

test("the group's other tabs show a bar, whose dismissal is remembered", async () => {
  const worker = await startAgent({ name: "Holder" });
  // A popup that loads in time is read at once, and so counts as used.
  const { promise: clicked, resolve } = Promise.withResolvers();
  const url = site.route("/later", () => clicked.then(() => "<h1>Later</h1>"), { host: "app.localhost" });
  await worker.ok("navigate", { url: pageOn("app", `<a href="${url}" target="_blank">Open</a>`) });
  resolve(await worker.ok("click", { target: 'link "Open"' }));
  const page = await person.page(url);
  await page.bringToFront();
  await page.until(hasIndicator);
  await photograph(page, "indicator-holding");
  await pressIndicator(page, "Dismiss");
  await page.until(`!(${hasIndicator})()`);
  await (await person.page(ownUrl)).bringToFront();
  await page.bringToFront();
  await worker.ok("tabs");
  assert.equal(await page.read(hasIndicator), false);
  await worker.close();
});

test("the badge says when the connection is lost, and when it is back", async () => {
  const page = await watched("<h1>Work</h1>");
  await inWorker(person, () => {
    const { connectNative } = chrome.runtime;
    chrome.runtime.connectNative = () => connectNative("absent.host");
    globalThis.mend = () => (chrome.runtime.connectNative = connectNative);
  });
  await killHost(browser);
  await badgeBecomes(person, page.url, "…");
  await inWorker(person, "void mend()");
  await badgeBecomes(person, page.url, "ON");
});

test("the indicator goes when the heartbeat is lost", async () => {
  const page = await watched("<h1>Work</h1>");
  await (await person.worker()).read("void (chrome.tabs.sendMessage = async () => {})");
  await page.until(`!(${hasIndicator})()`);
});
