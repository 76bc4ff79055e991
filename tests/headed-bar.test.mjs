// The bar in the page under a real mouse: Stop over whatever the page puts on top, and a hand-over.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HEARS_PRESSES, findBarButton, pressBarButton } from "./support/bar.mjs";
import { answered, inIndicator, indicatorButton, openOptions, promptClosed } from "./support/controls.mjs";
import { startDesktop } from "./support/headed.mjs";
import { assertHas, assertLacks, everyday, pictureOf, tabOf, until } from "./support/index.mjs";

const desktop = await startDesktop();
const { site, agent, person } = await everyday({ chromium: desktop.chromium, flags: ["--block", "login.localhost"] });
await answered(person, "Always allow", agent.ok("tabs", { action: "request", sites: ["app.localhost"], level: "full" }));
const BRIEFLY = { timeout_ms: 1500 };

async function watched(html) {
  const url = site.page(HEARS_PRESSES + html, { host: "app.localhost" });
  await agent.ok("navigate", { url });
  const page = await person.page(url);
  await page.bringToFront();
  await findBarButton(desktop, page, "Stop");
  return page;
}

async function resume() {
  const options = await openOptions(person);
  await options.click("Resume Test agent");
  await options.until("!document.querySelector('[aria-label^=Resume]')");
  await options.close();
}

const COVER = "position: fixed; inset: 0; width: 100vw; height: 100vh; max-width: none; max-height: none; padding: 0; border: 0";
const framed = site.page(`<body style="height: 100vh" onpointerdown="fetch('/framed-press')">`, { host: "player.localhost" });
const ON_TOP = {
  "two stacked modal dialogs": `<dialog id="a">One</dialog><dialog id="b" style="${COVER}">Two</dialog>
    <script>const raise = () => [a, b].forEach((it) => it.showModal())</script>`,
  "a modal dialog in a closed shadow root, filled by a frame": `<div id="a"><iframe src="${framed}" style="${COVER}; top: 10px"></iframe></div><script>
    const root = a.attachShadow({ mode: "closed" });
    root.innerHTML = '<dialog style="${COVER}"><slot></slot></dialog>';
    const raise = () => root.firstChild.showModal()</script>`,
  "a popover": `<div id="a" popover="manual" style="${COVER}">Tour</div><script>const raise = () => a.showPopover()</script>`,
  "a fullscreen element": `<div id="a" style="background: teal">Slides</div><script>const raise = () => a.requestFullscreen()</script>`,
  "a fullscreen canvas": `<canvas id="a"></canvas><script>const raise = () => a.requestFullscreen()</script>`,
  "a fullscreen frame": `<iframe id="a" src="${framed}"></iframe><script>const raise = () => a.requestFullscreen()</script>`,
};
for (const [what, html] of Object.entries(ON_TOP)) {
  test(`Stop works over ${what}, and a double click on it reaches nothing else`, async () => {
    const page = await watched(`<button onclick="Promise.resolve(raise()).then(() => (window.raised = true))">Raise</button>${html}`);
    await desktop.click(page, "Raise");
    await page.until("window.raised && heard.splice(0)");
    const waiting = agent.fails("stopped", "wait", { text: "never" });
    await pressBarButton(desktop, page, "Stop", { count: 2 });
    await waiting;
    desktop.photograph(`stop-over-${what.replaceAll(" ", "-")}`);
    assert.deepEqual([await page.read("heard"), site.requestsTo("/framed-press")], [[], []]);
    await page.read("document.fullscreenElement && document.exitFullscreen()");
    await resume();
  });
}

test("a watched tab's pictures show the page beneath the bar, at their usual size", async () => {
  const page = await watched(`<style>html { scrollbar-width: none }</style><body style="margin: 0; height: 150vh; background: lime">`);
  const { x, y } = await indicatorButton(page, "Stop");
  const part = await pictureOf(agent, { format: "png", region: [x - 50, y - 20, x + 50, y + 20].map(Math.round) });
  assert.deepEqual([part.width, part.height], [100, 40]);
  for (const picture of [part, await pictureOf(agent), await pictureOf(agent, { full_page: true })]) {
    assert.equal(picture.find("lime").share, 1);
  }
  await findBarButton(desktop, page, "Stop");
});

test("Stop ends what a script scheduled, spares the page's own timers, and offers a reload", async () => {
  const page = await watched(`<button onclick="setInterval(() => counts.page++, 10)">Start</button><script>
    var counts = { interval: 0, chain: 0, frames: 0, loop: 0, requests: 0, helper: 0, page: 0 };
    const nap = () => new Promise((go) => setTimeout(go, 10));
  </script>`);
  await agent.ok("evaluate", {
    script: `document.querySelector("button").click();
      window.setInterval(() => counts.interval++, 10);
      (function chain() { counts.chain++; setTimeout(chain, 10); })();
      (function draw() { counts.frames++; requestAnimationFrame(draw); })();
      (async () => { for (;; counts.loop++) await new Promise((go) => setTimeout(go, 10)); })();
      (async () => { for (;; counts.requests++) await fetch("/poll"); })();
      (async () => { for (;; counts.helper++) await nap(); })();
      return 0`,
  });
  await page.until("Object.values(counts).every((count) => count > 2)");
  await pressBarButton(desktop, page, "Stop", { count: 2 });
  await findBarButton(desktop, page, "Reload tab");
  desktop.photograph("stop-offers-reload");
  const before = await page.read("counts");
  await page.until(`counts.page > ${before.page} + 30`);
  assert.deepEqual({ ...(await page.read("counts")), page: 0 }, { ...before, page: 0 });

  await pressBarButton(desktop, page, "Reload tab");
  await until("the reload", () => page.read("window.counts?.page === 0").catch(() => false));
  await until("the offer to go", async () => (await indicatorButton(page, "Chat")) && !(await indicatorButton(page, "Reload tab")));
  await resume();
  assertHas(await agent.ok("evaluate", { script: "new Promise((go) => setTimeout(go, 1, 'timers work'))" }), "timers work");
});

/** Asks for help without waiting for it, and puts the prompt's window out of the way. */
async function handOver(page, ask) {
  await agent.fails("needs_approval", "wait", { ask, ...BRIEFLY });
  await person.prompt();
  await page.bringToFront();
  await findBarButton(desktop, page, "Done");
}

test("the bar shows the request, and only the person can press its Done", async () => {
  const page = await watched("<h1>Checkout</h1>");
  const ask = "Please confirm the <b>payment</b> in your banking app";
  await handOver(page, ask);
  assertHas(await inIndicator(page, (root) => root.textContent), ask);
  desktop.photograph("hand-over");

  const done = await indicatorButton(page, "Done");
  await agent.ok("click", { at: [done.x, done.y] });
  assert.ok(await page.read("heard.splice(0).some(({ type }) => type === 'click')"), "the agent's click did not reach the page");
  await page.read(({ x: clientX, y: clientY }) => {
    for (const type of ["pointerdown", "pointerup", "click"].flatMap((type) => [type, `tabreins-${type}`])) {
      document.querySelector("tabreins-indicator").dispatchEvent(new PointerEvent(type, { clientX, clientY, bubbles: true, detail: 1 }));
    }
    window.heard.length = 0;
  }, done);
  await agent.fails("needs_approval", "wait", { ask, ...BRIEFLY });

  const waiting = agent.ok("wait", { ask });
  await pressBarButton(desktop, page, "Done", { count: 2 });
  assertHas(await waiting, "done");
  await promptClosed(person);
  await agent.ok("snapshot");
  assert.deepEqual(await page.read("heard"), []);
});

test("a late Done answers the repeated request, but not one that comes after other work", async () => {
  const [page, ask] = [await watched("<h1>Account</h1>"), "Please sign in"];
  for (const goesOn of [false, true]) {
    await handOver(page, ask);
    await pressBarButton(desktop, page, "Done");
    await promptClosed(person);
    await (goesOn ? agent.ok("snapshot") : agent.ok("wait", { ask }));
  }
  await handOver(page, ask);
  await answered(person, "Done", agent.ok("wait", { ask }));
});

test("a sign-in popup that the person opens is theirs, though its site is blocked for agents", async () => {
  const signIn = site.page(`<title>Code 4711</title><button onclick="opener.postMessage('in', '*'); window.close()">Continue</button>`, { host: "login.localhost" });
  const page = await watched(`<button onclick="window.open('${signIn}', '', 'popup,width=400,height=300')">Sign in</button>
    <script>onmessage = () => document.body.append("Welcome back")</script>`);
  await handOver(page, "Please sign in");
  const waiting = agent.ok("wait", { ask: "Please sign in", text: "Welcome back" });
  await desktop.click(page, "Sign in");
  const popup = await person.page(signIn);
  await until("the popup to be in front", async () => (await desktop.frontWindow()).includes("Code 4711"));
  const tab = await (await person.worker()).read(async (url) => (await chrome.tabs.query({})).find((it) => it.url === url).id, signIn);
  assertLacks((await agent.ok("tabs")) + (await agent.fails("not_yours", "snapshot", { tab })), "4711", "login.localhost");
  await desktop.click(popup, "Continue");
  assertLacks(await waiting, "4711", "login.localhost");
  await promptClosed(person);
});

test("during an unanswered hand-over the agent's clicks load no blocked site, and the person's do", async () => {
  const [direct, popup] = ["/direct", "/popup"].map((path) => site.page("<h1>Sign in</h1>", { path, host: "login.localhost" }));
  const page = await watched(`<a href="${direct}">Go</a> <a href="${popup}" target="_blank">Open</a>`);
  await handOver(page, "Please sign in");
  assertHas((await agent.call("click", { target: 'link "Go"' })).text, "blocked");
  const { text } = await agent.call("click", { target: 'link "Open"' });
  await until("the agent's popup to be closed", async () => (await person.pages(popup)).length === 0);
  assert.deepEqual(site.requestsTo("/direct"), []);

  await page.bringToFront();
  await desktop.click(page, "Go");
  await site.received("/direct");
  await agent.ok("tabs", { action: "close", tab: tabOf(text) });
});
