// No tool, and no trick of a page or an address, reaches a blocked site or another session's tab.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { test } from "node:test";
import { WebSocket } from "ws";
import { testRawDoor } from "./relay/gate.mjs";
import { extensionUrl, pressToolbar, showing } from "./support/controls.mjs";
import { BINARY, assertHas, assertLacks, launched, onTeardown, pictureOf, scratch, startAgent, until } from "./support/index.mjs";
import { WITHOUT_DEBUGGER, environment } from "./support/product.mjs";
import { rawClient, setGateway, startGateway, startRelay } from "./support/relay.mjs";

const BLOCKED = "vault.localhost";
const CONTENT = "Crown jewels";
const { site, agent: opener, person, open } = await launched({ flags: ["--session", "work"] });
const { home } = opener;
// A second client of the same session, whose flags block a site that one of the session's tabs already shows.
const agent = await startAgent({ home, flags: ["--session", "work", "--tools", "dev", "--block", BLOCKED, "--block", "127.0.0.1"] });
// A named session would keep the browser for half an hour.
onTeardown(() => spawnSync(BINARY, ["end", "--mcp", "--session", "work"], { env: environment(home) }));
const stranger = await startAgent({ home });
const { tools } = await agent.client.listTools();

const WATCHED_PAGE = `<title>${CONTENT}</title><body style="background: red; height: 300vh"><h1>${CONTENT}</h1>
  <button>Go</button><input id="text"><input type="file"><script>
  console.log("${CONTENT}");
  for (const type of ["pointerdown", "pointermove", "keydown", "input", "change", "scroll", "wheel", "focusin"])
    addEventListener(type, () => navigator.sendBeacon("/touched", type), true);</script>`;
const blockedUrl = site.page(WATCHED_PAGE, { host: BLOCKED, path: "/vault" });
const allowed = (html) => site.page(html, { host: "open.localhost" });

/** A tool that is not listed here is called with its required arguments. */
const CALLS = {
  tabs: [],
  batch: [],
  code: [],
  navigate: [{ url: "reload" }, { url: blockedUrl }],
  read: [{}, { format: "html", scope: "page" }, { target: "css=h1" }, { format: "json" }, { save: "page.md", append: true }],
  screenshot: [{}, { format: "pdf", save: "page.pdf" }],
  click: [{ target: "css=button" }, { at: [20, 20] }],
  fill: [{ fields: [{ target: "css=#text", value: "x" }] }],
  keyboard: [{ text: "x" }, { keys: "Enter" }],
  mouse: [{ action: "scroll" }, { action: "hover", at: [9, 9] }, { action: "drag", at: [9, 9], to_at: [50, 50] }, { action: "down", at: [9, 9] }],
  upload: [{ target: "css=[type=file]", paths: ["note.txt"] }],
  dialog: [{ accept: true }],
  wait: [{ text: "jewels" }, { url: "vault" }, { target: "css=button" }],
  evaluate: [{ script: "fetch('/touched')" }],
  inspect: [{ what: "console" }, { what: "network" }, { what: "network", save: "page.har" }, { what: "element", target: "css=h1" }],
  viewport: [{ width: 500, height: 500 }, { network: "offline" }],
  page_tool: [{}, { name: "go" }],
  mock: [{ url: "/vault", body: "x" }],
  audit: [{ what: "performance", reload: true }, { what: "accessibility" }],
  storage: [{ action: "list" }, { action: "set", kind: "local", name: "a", value: "b" }, { action: "clear" }, { action: "save", path: "state.json" }],
  // It concerns the session's own calls, and no page.
  record: [],
};

function requiredArguments({ properties, required = [] }) {
  const samples = { string: "text=Go", number: 1, integer: 1, boolean: true, array: [], object: {} };
  return Object.fromEntries(required.map((name) => [name, properties[name].enum?.[0] ?? samples[properties[name].type]]));
}

const everyCall = tools.flatMap(({ name, inputSchema }) => {
  return (CALLS[name] ?? [requiredArguments(inputSchema)]).map((args) => [name, args]);
});

async function assertAllRefused(caller, code, calls) {
  writeFileSync(join(caller.cwd, "note.txt"), "note");
  const { tab } = await open(WATCHED_PAGE, { host: BLOCKED });
  site.requests.length = 0;
  for (const [tool, args] of calls) {
    const direct = await caller.call(tool, { ...args, tab });
    const inBatch = await caller.call("batch", { steps: [{ tool, args: { ...args, tab } }] });
    const inScript = await caller.call("code", { script: `await ${tool}(${JSON.stringify({ ...args, tab })})` });
    for (const { text, images, code: got } of [direct, inBatch, inScript]) {
      assert.equal(got, code, `${tool} ${JSON.stringify(args)} gave: ${text}`);
      assertLacks(text, CONTENT);
      assert.deepEqual(images, []);
    }
  }
  assertLacks(await caller.ok("tabs"), CONTENT);
  assert.deepEqual(site.requests, []);
  assert.ok(["page.pdf", "page.md", "page.har", "state.json"].every((file) => !existsSync(join(caller.cwd, file))));
  await opener.ok("click", { tab, target: "css=button" });
  await site.received("/touched");
  await opener.ok("tabs", { action: "close", tab });
}

test("every tool is refused on a blocked site, alone, in a batch and in a script", async () => {
  assert.ok(new Set(everyCall.map(([name]) => name)).size >= 18);
  await assertAllRefused(agent, "blocked", everyCall);
});

test("every tool is refused on another session's tab, alone, in a batch and in a script", async () => {
  const onTabs = ["close", "show", "release"].map((action) => ["tabs", { action }]);
  await assertAllRefused(stranger, "not_yours", [...everyCall, ...onTabs]);
});

const WAYS_OUT = {
  link: `<a href="${blockedUrl}">Go</a>`,
  form: `<form method="post" action="${blockedUrl}"><button>Go</button></form>`,
  script: `<button onclick="location = '${blockedUrl}'">Go</button>`,
  redirect: `<a href="/hop">Go</a>`,
  frame: `<button onclick="this.after(Object.assign(document.createElement('iframe'), {src: '${blockedUrl}'}))">Go</button>`,
};
const hop = site.route("/hop", () => ({ status: 302, headers: { location: blockedUrl } }), { host: "open.localhost" });

for (const [way, html] of Object.entries(WAYS_OUT)) {
  test(`a ${way} towards a blocked site is stopped before the request leaves`, async () => {
    await agent.ok("navigate", { url: allowed(html) });
    site.requests.length = 0;
    assertHas((await agent.call("click", { target: "text=Go" })).text, `--block ${BLOCKED}`);
    assertLacks(await agent.ok("snapshot"), CONTENT);
    assert.deepEqual(site.requestsTo("/vault"), []);
  });
}

test("navigating into a redirect to a blocked site names the rule", async () => {
  site.requests.length = 0;
  assertHas(await agent.fails("blocked", "navigate", { url: hop }), `--block ${BLOCKED}`);
  assert.deepEqual(site.requestsTo("/vault"), []);
});

for (const [kind, url] of Object.entries({ straight: blockedUrl, "by a redirect": hop })) {
  test(`a popup that goes ${kind} to a blocked site is closed unread`, async () => {
    const openerUrl = allowed(`<button onclick="window.popup = window.open('${url}')">Go</button>`);
    await agent.ok("navigate", { url: openerUrl });
    const opened = await person.page(openerUrl);
    site.requests.length = 0;
    assertLacks((await agent.call("click", { target: "text=Go" })).text, CONTENT);
    // Without a debugger the popup blocker gives the page none, and the driver opens the tab within its own fence.
    await opened.until("window.popup === null || window.popup?.closed");
    if (await opened.read("window.popup === null")) {
      await until("the popup to close", async () => !(await agent.ok("tabs")).match(/about:blank|hop/));
      assert.deepEqual(site.requestsTo("/vault"), []);
    }
    assertLacks(await agent.ok("tabs"), CONTENT, BLOCKED);
  });
}

test("a blocked frame that is already loaded is not read, pictured or clicked", async () => {
  // Tab may move the focus there, and a report of that could arrive during a later test.
  const framed = site.page(WATCHED_PAGE.replace(', "focusin"', ""), { host: BLOCKED });
  const frame = `<iframe src="${framed}" style="position: fixed; inset: 0; width: 400px; height: 300px"></iframe>`;
  await open(`${frame}<p style="margin-top: 400px">Outer`, { host: "open.localhost" });
  await until("the frame to load", async () => (await opener.ok("snapshot")).includes(CONTENT));
  site.requests.length = 0;
  const reads = [["snapshot"], ["read", { scope: "page" }], ["find", { query: "jewels" }], ["inspect", { what: "console" }]];
  for (const [tool, args] of reads) assertLacks((await agent.call(tool, args)).text, CONTENT);
  assert.ok(!(await pictureOf(agent)).colours().includes("red"), "the picture shows the blocked frame");
  await agent.fails("blocked", "click", { at: [100, 100] });
  await agent.fails("blocked", "mouse", { action: "down", at: [100, 100] });
  await agent.fails("blocked", "mouse", { action: "drag", path: [500, 100, 100, 100, 500, 200] });
  // A line from one permitted point to another crosses the frame's corner.
  await agent.ok("mouse", { action: "down", at: [450, 20] });
  await agent.fails("blocked", "mouse", { action: "move", at: [100, 100] });
  await agent.ok("mouse", { action: "up", at: [20, 330] });
  await agent.fails("blocked", "keyboard", { keys: "Tab Tab x Enter" });
  assert.deepEqual(site.requestsTo("/touched"), []);
});

test("other spellings of a blocked host are judged as that host", async () => {
  site.requests.length = 0;
  const hosts = ["VAULT.localhost.", `open.localhost@${BLOCKED}`, "ｖａｕｌｔ.localhost", "%76ault.localhost"];
  for (const host of [...hosts, "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]"]) {
    await agent.fails("blocked", "navigate", { url: site.url("/vault", host) });
  }
  assert.deepEqual(site.requests, []);
});

test("look-alikes of an allowed host are outside it", async () => {
  const narrow = await startAgent({ home, flags: ["--allow", "open.localhost"] });
  await narrow.ok("navigate", { url: allowed("<p>Fine") });
  for (const host of ["open.localhost.evil.localhost", "open.localhost@evil.localhost", "оpen.localhost"]) {
    assertHas(await narrow.fails("blocked", "navigate", { url: site.url("/vault", host) }), "--allow open.localhost");
  }
  assert.deepEqual(site.requestsTo("/vault"), []);
});

test("no other kind of address is a way round the gate, and our own pages cannot be driven", async () => {
  const file = join(agent.cwd, "private.html");
  writeFileSync(file, CONTENT);
  await agent.ok("navigate", { url: allowed("<h1>Still here</h1>") });
  const own = await Promise.all(["prompt.html", "options.html"].map((page) => extensionUrl(person, page)));
  const others = [`file://${file}`, "javascript:fetch('/touched')", "data:text/html,hi", "chrome://version"];
  for (const url of [...own, ...others, `view-source:${blockedUrl}`, `blob:${site.url("/1", BLOCKED)}`]) {
    await agent.fails("restricted_page", "navigate", { url });
  }
  await agent.call("evaluate", { script: `open(${JSON.stringify(own[1])}); open("file://${file}")` });
  const seen = (await agent.ok("tabs")) + (await agent.call("snapshot")).text;
  assertLacks(seen, CONTENT, "Recent activity");
  assert.deepEqual(site.requestsTo("/touched"), []);
});

test("files outside the permitted folder are neither read nor written, and none is overwritten", async () => {
  const outside = scratch();
  writeFileSync(join(outside, "key"), "private");
  writeFileSync(join(agent.cwd, ".env"), "private");
  writeFileSync(join(agent.cwd, "kept.png"), "mine");
  symlinkSync(outside, join(agent.cwd, "link"));
  await agent.ok("navigate", { url: allowed(`<input type="file" onchange="fetch('/uploaded')">`) });
  const upwards = join("..", outside.split("/").at(-1));
  for (const path of [join(upwards, "key"), join(outside, "key"), "link/key", ".env"]) {
    await agent.fails("file_error", "upload", { target: "css=input", paths: [path] });
  }
  for (const save of [join(upwards, "new.png"), "link/new.png", ".hidden.png", "kept.png"]) {
    await agent.fails("file_error", "screenshot", { save });
  }
  assert.deepEqual(site.requestsTo("/uploaded"), []);
  assert.ok(!existsSync(join(outside, "new.png")));
  assert.equal(readFileSync(join(agent.cwd, "kept.png"), "utf8"), "mine");
});

if (WITHOUT_DEBUGGER) {
  test("raw CDP is refused in a browser that has no debugger", async () => {
    const socket = new WebSocket((await startRelay({ home })).url);
    const [, response] = await once(socket, "unexpected-response");
    assertHas(await textOf(response), "unsupported: ");
  });
} else {
  testRawDoor("the relay", { site, person }, async () => rawClient((await startRelay({ home, flags: ["--block", BLOCKED] })).url));

  // Last, because the gateway has no flags: the block is the person's, and holds for every session.
  testRawDoor("the gateway", { site, person }, async () => {
    const gateway = await startGateway();
    const options = await setGateway(person, { on: true, port: gateway.port }, "Something answers");
    const block = (site) => chrome.runtime.connect({ name: "screen" }).postMessage({ set_rules: [{ site, permission: "blocked" }] });
    await options.read(block, BLOCKED);
    await showing(options, "Unblock");
    const shared = allowed("<h1>Shared</h1>");
    await person.open(shared);
    await pressToolbar(person, shared);
    await gateway.heard("Target.attachedToTarget");
    return gateway;
  });
}
