// `--confirm writes`: no request that can change something leaves until the person approves it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answered, openOptions, photograph, pressToolbar, promptClosed, showing } from "./support/controls.mjs";
import { inWorker, reloadExtension, stopWorker } from "./support/faults.mjs";
import { EXTENSION, FULL, assertHas, connected, everyday, tabOf, until } from "./support/index.mjs";
import { passwordManager } from "./support/other-extension.mjs";
import { refusing } from "./support/refusing.mjs";
import { rawClient, startRelay } from "./support/relay.mjs";

const flags = ["--confirm", "writes"];
const setUp = await everyday({ flags, chromium: { extensions: [EXTENSION, passwordManager()] } });
const { site, person, browser, agent } = setUp;
await answered(person, "Always allow", agent.ok("tabs", { action: "request", sites: ["127.0.0.1"], level: "full" }));
site.route("*", () => "<h1>Thank you</h1>");
const slow = { skip: !FULL };
const GO = { target: 'button "Go"' };

let pages = 0;
/** Gives the person's view of a new page, in which `PATH` stands for an address of its own, with `writes()` to there. */
async function open(html, opener = agent) {
  const path = `/write-${++pages}`;
  const url = site.page(html.replaceAll("PATH", path));
  const tab = tabOf(await opener.ok("tabs", { action: "open", url }));
  const writes = () => site.requests.filter((it) => it.path.startsWith(path) && !["GET", "HEAD", "OPTIONS"].includes(it.method));
  return Object.assign(await person.page(url), { url, tab, path, writes });
}

/** Gives the call up once the person has been asked, and leaves the question open. */
async function clickUntilAsked() {
  const giving = new AbortController();
  const clicked = agent.call("click", GO, { signal: giving.signal }).catch(() => {});
  await person.prompt();
  giving.abort();
  await clicked;
}

test.afterEach(async () => {
  for (const [, tab] of (await agent.ok("tabs")).matchAll(/^\[tab (\d+)\]/gm)) await agent.call("tabs", { action: "close", tab: Number(tab) });
  await promptClosed(person);
});

test("a write is refused and asked about, an approval passes it once, and the log has both", async () => {
  const page = await open(`<button onclick="[1, 2].forEach(() => fetch('PATH?id=7&_=' + Date.now(), { method: 'PUT' }).catch(() => {}))">Go</button>`);
  const first = agent.fails("needs_approval", "click", GO);
  const prompt = await person.prompt();
  await showing(prompt, `PUT ${site.url(page.path)}?id=7`);
  await photograph(prompt, "prompt-write");
  assertHas(await answered(person, "Allow once", first), "repeat the action");
  assert.deepEqual(page.writes(), []);

  await answered(person, "Deny", agent.fails("denied", "click", GO));
  await site.received(page.path);
  assert.equal(page.writes().length, 1);
  await until("the log", async () => /confirm_write.*asked[^]*confirm_write.*approved[^]*confirm_write.*denied/.test((await setUp.shell(["log"])).stdout));
});

test("a form stays as it was filled, and a late approval lets it be sent", async () => {
  const page = await open(`<form method="post" action="PATH"><input name="note" aria-label="Note"><button>Go</button></form>`);
  await agent.ok("fill", { fields: [{ target: 'textbox "Note"', value: "hello" }] });
  await clickUntilAsked();
  await answered(person, "Allow once");
  assert.deepEqual(page.writes(), []);
  assertHas(await agent.ok("click", GO), "Thank you");
  assert.deepEqual(page.writes().map((it) => it.text), ["note=hello"]);
});

test("a risky action that was approved is not asked about again when it is repeated for its write", slow, async () => {
  const page = await open(`<button onclick="fetch('PATH', { method: 'POST' })">Pay $5 now</button>`);
  const pay = { target: 'button "Pay $5 now"' };
  const first = agent.fails("needs_approval", "click", pay);
  await person.answer("Allow");
  await until("the write's question", async () => (await (await person.prompt()).read("document.body?.innerText").catch(() => ""))?.includes(page.path));
  await answered(person, "Allow once", first);
  await agent.ok("click", pay);
  await answered(person, "Deny", agent.fails("denied", "click", pay));
  assert.equal(page.writes().length, 1);
});

test("a form that posts to a new tab is asked about before the click", slow, async () => {
  const page = await open(`<form method="post" action="PATH" target="_blank"><button onclick="window.clicks = (window.clicks ?? 0) + 1">Go</button></form>`);
  await answered(person, "Deny", agent.fails("denied", "click", GO));
  assert.deepEqual([await page.read("window.clicks ?? 0"), page.writes()], [0, []]);
  await answered(person, "Allow once", agent.ok("click", GO));
  await site.received(page.path);
  await answered(person, "Deny", agent.fails("denied", "click", { ...GO, tab: page.tab }));
  assert.equal(page.writes().length, 1);
});

test("polling goes on, but not another query at its address, and reading is free", async () => {
  const page = await open(`<script>let n = 0; const ask = (body) => fetch("PATH", { method: "POST", body }).catch(() => {});
    setInterval(() => ask("query Unread " + n++), 100)</script>
    <button onclick="ask('mutation Erase 1')">Go</button><button onclick="fetch('/looked')">Look</button>`);
  await until("two polls", () => page.writes().length >= 2);
  await agent.ok("click", { target: 'button "Look"' });
  await site.received("/looked");
  await answered(person, "Deny", agent.fails("denied", "click", GO));
  const seen = page.writes().length;
  await until("more polls", () => page.writes().length > seen + 1);
  assert.ok(page.writes().every((it) => it.text.startsWith("query")));
});

/** None of the extension's scripts runs in a worker, so only the browser's rules hold there. */
const WORKER = (code) => `new Worker(URL.createObjectURL(new Blob([\`${code}\`])))`;
const WAYS = {
  "an XMLHttpRequest": `const it = new XMLHttpRequest(); it.open("DELETE", "PATH"); it.onerror = () => (window.ended = true); it.send()`,
  "a beacon": `window.ended = !navigator.sendBeacon("PATH", "x")`,
  "a method of its own": `fetch("PATH", { method: "PURGE" }).catch(() => (window.ended = true))`,
  "a worker": `${WORKER('fetch("${location.origin}PATH", { method: "POST" }).catch(() => postMessage(0))')}.onmessage = () => (window.ended = true)`,
  "a form that a script submits": `document.forms[0].submit(); window.ended = true`,
  "a form that a script posts to a new tab": `document.forms[0].target = "_blank"; document.forms[0].submit(); window.ended = true`,
  "a form that posts to a frame": `document.forms[0].target = "inner"; document.forms[0].submit(); window.ended = true`,
};
for (const [way, code] of Object.entries(WAYS)) {
  test(`${way} is held`, slow, async () => {
    const page = await open(`<form method="post" action="PATH"></form><iframe name="inner"></iframe><script>function go() { ${code} }</script><button onclick="go()">Go</button>`);
    const clicked = agent.call("click", GO);
    await showing(await person.prompt(), page.path);
    await answered(person, "Deny", clicked);
    await page.until("window.ended");
    assert.deepEqual(page.writes(), []);
  });
}

test("a popup sends nothing, whether its form is posted into it or by it", slow, async () => {
  const inner = site.page(`<script>fetch("/write-from-popup", { method: "POST" }).catch(() => (document.title = "Refused"))</script>`);
  const page = await open(`<form method="post" action="PATH" target="_blank"><input aria-label="Note"></form><button onclick="window.open('${inner}')">Go</button>
    <button onclick="const it = window.open(); it.document.write('<form method=post action=${site.url("PATH")}></form>'); it.document.forms[0].submit()">Write</button>`);
  const act = async () => {
    await agent.fails("denied", "keyboard", { target: 'textbox "Note"', keys: "Enter" });
    await agent.call("click", GO);
    await (await person.page(inner)).until("document.title === 'Refused'");
    await agent.call("click", { target: 'button "Write"', tab: page.tab });
    await (await person.page(page.path)).until("location.protocol === 'chrome-error:'");
  };
  await refusing(person, act());
  assert.deepEqual([page.writes(), site.requestsTo("/write-from-popup")], [[], []]);
});

test("a write from a 5-second timer is refused, asked about, and told with the next result", slow, async () => {
  const page = await open(`<button onclick="setTimeout(() => fetch('PATH', { method: 'POST' }).catch(() => (window.ended = true)), 5000)">Go</button>`);
  await agent.ok("click", GO);
  await showing(await person.prompt(), page.path);
  await page.until("window.ended");
  await answered(person, "Deny");
  assertHas(await agent.ok("snapshot"), "Stopped the request", page.path);
  assert.deepEqual(page.writes(), []);
});

test("once the tab is the person's again, it writes freely", async () => {
  const page = await open(`<button onclick="fetch('PATH', { method: 'POST' })">Go</button><input aria-label="Note">`);
  await agent.ok("fill", { fields: [{ target: 'textbox "Note"', value: "hello" }] });
  await agent.ok("tabs", { action: "release" });
  await page.until((path) => fetch(path, { method: "POST" }).then(() => true, () => false), page.path);
  assert.equal(page.writes().length, 1);
  await page.close();
});

test("in the shell, a batch stops at a write, and a command without the flag does not end the hold", slow, async () => {
  await setUp.shell(["navigate", site.page(`<button onclick="fetch('/from-shell', { method: 'POST' })">Go</button>`), ...flags]);
  const steps = [{ tool: "click", args: GO }, { tool: "navigate", args: { url: site.url("/after") } }];
  for (const command of [["batch", "--steps", JSON.stringify(steps), ...flags], ["click", GO.target]]) {
    const { result } = await refusing(person, setUp.shell(command));
    assertHas(result.stdout + result.stderr, "denied");
  }
  await setUp.shell(["end"]);
  assert.deepEqual([site.requestsTo("/from-shell"), site.requestsTo("/after")], [[], []]);
});

test("raw CDP cannot act", slow, async () => {
  const client = await rawClient((await startRelay({ ...setUp, flags })).url);
  const url = site.page("<h1>Raw</h1>");
  const { targetId } = await answered(person, "Allow this session", client.send("Target.createTarget", { url }));
  const send = await client.attach(targetId);
  await assert.rejects(send("Runtime.evaluate", { expression: "fetch('/raw', { method: 'POST' })" }), /unsupported/);
  await assert.rejects(send("Input.insertText", { text: "x" }), /unsupported/);
  await client.send("Target.closeTarget", { targetId });
  assert.deepEqual(site.requestsTo("/raw"), []);
});

/** From the click on, the page tries to write all the time, by script and by form. */
const INSISTING = (fromWorker) => `<form method="post" action="PATH/form"></form><script>let [tries, isOn] = [0, false];
  const sender = ${WORKER('onmessage = () => fetch("${location.origin}PATH/worker", { method: "POST" }).catch(() => {})')};
  // A hidden tab's own timers are slowed down.
  ${WORKER("setInterval(() => postMessage(0), 100)")}.onmessage = () => {
    if (!isOn) return;
    if (tries++ % 5 === 0) document.forms[0].submit();
    fetch("PATH", { method: "POST" }).catch(() => {});
    if (${fromWorker}) sender.postMessage(0);
  }</script><button onclick="isOn = true">Go</button>`;

async function assertStillHeld(page) {
  const tries = await page.read("tries");
  await page.until((before) => tries > before + 15, tries);
  assert.deepEqual(page.writes().map((it) => it.path), []);
}

test("beside another extension's frame the server sees nothing, and acting answers unsupported", slow, async () => {
  const page = await open(INSISTING(true).replace("<button", '<button data-menu="on-click"'));
  await clickUntilAsked();
  await person.page("menu.html");
  await assertStillHeld(page);
  assertHas(await agent.ok("snapshot"), "Go");
  await agent.fails("unsupported", "click", GO);
});

test("after a killed worker the server sees nothing", slow, async () => {
  const page = await open(INSISTING(true));
  await clickUntilAsked();
  await stopWorker(browser);
  await connected(agent);
  await assertStillHeld(page);
  await agent.ok("snapshot");
  await assertStillHeld(page);
});

test("after Cancel on the debugging bar the server sees nothing", slow, async () => {
  const page = await open(INSISTING(true));
  await clickUntilAsked();
  const cancel = async (tabId) => {
    await chrome.debugger.detach({ tabId });
    chrome.debugger.onDetach.dispatch({ tabId }, "canceled_by_user");
  };
  await inWorker(person, cancel, page.tab);
  await agent.fails("stopped", "snapshot");
  await assertStillHeld(page);
  await page.close();
  const options = await openOptions(person);
  await options.click("Resume");
  await until("the agent to be let go on", async () => !(await agent.call("tabs")).isError);
  await options.close();
});

test("during and after a reload of the extension the server sees nothing, until the tab is released", slow, async () => {
  const page = await open(INSISTING(false));
  await clickUntilAsked();
  await reloadExtension(browser);
  await until("the extension", async () => (await agent.call("tabs")).text.includes(`[tab ${page.tab}]`));
  await page.read(`void ${WORKER(`setInterval(() => fetch("${site.url(page.path)}", { method: "POST" }).catch(() => {}), 100)`)}`);
  await assertStillHeld(page);
  await agent.ok("tabs", { action: "release", tab: page.tab });
  await site.received(`${page.path}/form`);
  await page.close();
});

test("a shared tab in a group of the person's, which a reload of the extension takes from the session, is held until its page is reloaded", slow, async () => {
  const url = site.page(INSISTING(false).replaceAll("PATH", "/write-shared"));
  const page = Object.assign(await person.open(url), { writes: () => site.requests.filter((it) => it.path.startsWith("/write-shared")) });
  await inWorker(person, async (url) => chrome.tabs.group({ tabIds: (await chrome.tabs.query({})).find((tab) => tab.url === url).id }), url);
  await pressToolbar(person, url);
  await until("the offer", async () => (await agent.ok("tabs")).includes("shared"));
  await clickUntilAsked();
  await reloadExtension(browser);
  await until("the extension", async () => !(await agent.call("tabs")).isError);
  await assertStillHeld(page);
  await page.session((send) => send("Page.reload"));
  await page.until(() => fetch("/write-shared", { method: "POST" }).then(() => true, () => false));
});
