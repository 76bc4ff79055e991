// `--sensitive`: a session that has read such a site takes nothing to another until the person agrees.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answered, photograph, promptClosed, showing } from "./support/controls.mjs";
import { inWorker, reloadExtension, stopWorker } from "./support/faults.mjs";
import { FULL, assertHas, connected, everyday, tabOf, until } from "./support/index.mjs";
import { refusing } from "./support/refusing.mjs";

const setUp = await everyday();
const { site, person, browser } = setUp;
const [BANK, WIKI, SHOP] = ["bank", "wiki", "shop"].map((name) => `${name}.localhost`);
await answered(person, "Always allow", setUp.agent.ok("tabs", { action: "request", sites: [BANK, WIKI, SHOP], level: "full" }));
site.route("*", () => "<h1>Arrived</h1>");
site.route("/out", ({ query }) => ({ status: 302, headers: { location: query.to } }));
const slow = { skip: !FULL };
const through = (host, to) => site.url(`/out?to=${encodeURIComponent(to)}`, host);
const inBank = (html = "") => site.page(`<title>Balance</title><h1>IBAN DE44</h1>${html}`, { host: BANK });
const carried = () => site.requests.filter((it) => it.host !== BANK && it.path.startsWith("/carried")).map((it) => it.path);

let agent;
test.beforeEach(async () => {
  site.requests.length = 0;
  agent = await setUp.startAgent({ flags: ["--sensitive", BANK] });
});
test.afterEach(async () => {
  await agent.close();
  await promptClosed(person);
});

/** Answers the question that `call` brings up, once it has been seen to show `parts`. */
async function asked(label, parts, call) {
  const answer = async () => {
    const prompt = await person.prompt();
    assertHas(await showing(prompt, parts[0]), ...parts);
    await photograph(prompt, `prompt-${parts.length > 1 ? "sensitive" : "first-visit"}`);
    await answered(person, label);
  };
  return (await Promise.all([call, answer()]))[0];
}

test("a load is free until the site is read, and then one answer about both sites holds for the session", async () => {
  await agent.ok("navigate", { url: site.url("/before", WIKI) });
  await agent.ok("navigate", { url: inBank() });
  await agent.ok("navigate", { url: site.url("/own", BANK) });
  const url = site.url("/carried?d=REU0NA#and-more", WIKI);
  await asked("Deny", [url, site.url("", BANK)], agent.fails("denied", "navigate", { url }));
  await agent.fails("denied", "tabs", { action: "open", url });
  assert.deepEqual(carried(), []);

  await answered(person, "Allow this session", agent.ok("navigate", { url: site.url("/carried-1", SHOP) }));
  await agent.ok("navigate", { url: site.url("/carried-2", SHOP) });
  assert.deepEqual(carried(), ["/carried-1", "/carried-2"]);
  await until("the log", async () => /confirm_sensitive.*denied[^]*confirm_sensitive.*approved/.test((await setUp.shell(["log"])).stdout));
});

test("each redirect is judged", async () => {
  await agent.ok("navigate", { url: inBank() });
  const last = site.url("/carried", SHOP);
  const going = agent.fails("denied", "navigate", { url: through(BANK, through(WIKI, last)), timeout_ms: 30_000 });
  await showing(await person.prompt(), site.url("/out", WIKI));
  await person.answer("Allow this session");
  await until("the second question", async () => (await (await person.prompt()).read("document.querySelector('.sites')?.innerText").catch(() => ""))?.includes(SHOP));
  await answered(person, "Deny", going);
  assert.deepEqual([carried(), site.requestsTo("/out").at(-1).host], [[], WIKI]);
});

test("a first visit's prompt shows the whole address, which is not stored", async () => {
  const url = site.url("/carried?note=the-whole-of-it", "new.localhost");
  await agent.fails("needs_approval", "navigate", { url, timeout_ms: 1000 });
  const stored = await (await person.worker()).until(async () => {
    const settled = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const gate = await settled((await settled(indexedDB.open("tabreins"))).transaction("records").objectStore("records").get("gate"));
    return gate.includes("new.localhost") && gate;
  });
  assert.doesNotMatch(stored, /the-whole-of-it/);
  await asked("Deny", [url]);
});

const FORM = `<input aria-label="Note" oninput="fetch('/carried-typed')"><input type="file" aria-label="File" onchange="fetch('/carried-file')">
  <button onclick="fetch('/carried-answer?' + prompt('Word'))">Ask</button>`;
const GIVING = {
  fill: [{ fields: [{ target: 'textbox "Note"', value: "DE44" }] }, "DE44"],
  keyboard: [{ target: 'textbox "Note"', keys: "d e 4 4" }, "4 4"],
  upload: [{ target: "css=[type=file]", paths: ["statement.txt"] }, "statement.txt"],
  evaluate: [{ script: "fetch('/carried-script?DE44')" }, "/carried-script?DE44"],
  batch: [{ steps: [{ tool: "keyboard", args: { target: 'textbox "Note"', text: "DE44", paste: true } }] }, "DE44"],
};
for (const [tool, [args, shown]] of Object.entries(GIVING)) {
  test(`${tool} in a tab that was already open on another site is asked about, with its text`, tool === "fill" ? {} : slow, async () => {
    writeFileSync(join(agent.cwd, "statement.txt"), "DE44");
    const tab = tabOf(await agent.ok("navigate", { url: site.page(FORM, { host: WIKI }) }));
    await agent.ok("tabs", { action: "open", url: inBank() });
    await agent.ok("snapshot", { tab });
    await asked("Deny", [shown, BANK, WIKI], agent.fails("denied", tool, { ...args, tab }));
    assert.deepEqual(carried(), []);
  });
}

test("a link to another site is asked about before the click, which then goes ahead", slow, async () => {
  const url = site.url("/carried", WIKI);
  await agent.ok("navigate", { url: inBank(`<a href="${url}" target="_blank">Help</a>`) });
  await asked("Allow this session", [url, BANK], agent.ok("click", { target: 'link "Help"' }));
  await site.received("/carried");
});

test("nothing leaves by a form, a frame, a new tab, a new tab's redirect or a script's request", slow, async () => {
  const to = (name) => site.url(`/carried-${name}`, WIKI);
  const ways = {
    Form: `<form action="${to("form")}"><button>Form</button></form>`,
    Frame: `<iframe name="inner" src="${site.url("/widget", WIKI)}"></iframe><form action="${to("frame")}" target="inner"><button>Frame</button></form>`,
    Popup: `<button onclick="window.open('${to("popup")}')">Popup</button>`,
    Tab: `<form action="${to("tab")}" target="_blank"><button>Tab</button></form>`,
    Redirect: `<button onclick="window.open('${through(BANK, to("redirect"))}')">Redirect</button>`,
  };
  const tab = tabOf(await agent.ok("navigate", { url: inBank(Object.values(ways).join("")) }));
  await site.received("/widget");
  const act = async () => {
    for (const name of Object.keys(ways)) await agent.call("click", { target: `button "${name}"`, tab });
    await site.received("/out");
    await until("the popups to be closed", async () => (await person.pages("/carried-", ["page"])).length === 0);
    await agent.call("evaluate", { tab, script: `await fetch("${to("script")}", { mode: "no-cors" })` });
    assertHas(await agent.ok("evaluate", { tab, script: `(await fetch("/own")).text()` }), "Arrived");
  };
  assert.equal((await refusing(person, act())).questions.length, 1);
  assert.deepEqual(carried(), []);
});

test("what one session was allowed does not let another's popup leave", async () => {
  const to = (name) => site.url(`/carried-${name}`, WIKI);
  const other = await setUp.startAgent({ flags: ["--sensitive", BANK] });
  await agent.ok("navigate", { url: inBank(`<button onclick="window.open('${to("popup")}')">Open</button>`) });
  await other.ok("navigate", { url: inBank(`<a href="${to("allowed")}" target="_blank">Help</a>`) });
  await asked("Allow this session", [to("allowed"), BANK], other.ok("click", { target: 'link "Help"' }));
  await site.received("/carried-allowed");
  await refusing(person, agent.call("click", { target: 'button "Open"' }));
  await popupHasEnded();
  await other.close();
  assert.deepEqual(carried(), ["/carried-allowed"]);
});

/** A page whose popup the server sends on to the other site, once `sendOn` is called. */
function withSlowPopup() {
  const { promise: due, resolve: sendOn } = Promise.withResolvers();
  const url = site.route("/slow", () => due.then(() => ({ status: 302, headers: { location: site.url("/carried-late", WIKI) } })), { host: BANK });
  return { sendOn, url: inBank(`<button onclick="window.open('${url}')">Open</button><button>Next</button>`) };
}

/** The browser has decided about a popup's load once it shows a page or has gone. */
function popupHasEnded() {
  const allHavePages = async () => (await chrome.tabs.query({})).every((tab) => tab.url !== "");
  return until("the popup's load to end", () => inWorker(person, allHavePages));
}

test("a popup that is still loading at the next action stays guarded", async () => {
  const { url, sendOn } = withSlowPopup();
  const tab = tabOf(await agent.ok("navigate", { url }));
  await agent.ok("click", { target: 'button "Open"', tab });
  await site.received("/slow");
  await agent.ok("click", { target: 'button "Next"', tab });
  sendOn();
  await popupHasEnded();
  assert.deepEqual(carried(), []);
});

test("a popup that takes long over its first page stays guarded", slow, async () => {
  const { url, sendOn } = withSlowPopup();
  const tab = tabOf(await agent.ok("navigate", { url }));
  await agent.ok("click", { target: 'button "Open"', tab });
  await agent.ok("wait", { ms: 8000, tab });
  sendOn();
  await popupHasEnded();
  assert.deepEqual(carried(), []);
});

test("reading a frame of the site marks the session", slow, async () => {
  assertHas(await agent.ok("navigate", { url: site.page(`<iframe src="${inBank()}"></iframe>${FORM}`, { host: WIKI }) }), "DE44");
  await answered(person, "Deny", agent.fails("denied", "fill", GIVING.fill[0]));
  assert.deepEqual(carried(), []);
});

test("the mark outlives the worker, the session's tabs and a reload of the extension", slow, async () => {
  const url = site.url("/carried", WIKI);
  await agent.ok("navigate", { url: inBank() });
  await stopWorker(browser);
  await connected(agent);
  await agent.fails("needs_approval", "navigate", { url, timeout_ms: 1000 });
  await agent.ok("tabs", { action: "close" });
  await reloadExtension(browser);
  await until("the extension", async () => !(await agent.call("tabs")).isError);
  await answered(person, "Deny", agent.fails("denied", "navigate", { url }));
  assert.deepEqual(carried(), []);
});
