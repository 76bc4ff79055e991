// `dist/bridge`, driven by real pages through the page bridge's protocol.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PAGE_HOST, driveAllOperations, openScene } from "./support/bridge-operations.mjs";
import { photograph, showing } from "./support/controls.mjs";
import { DIST, ROOT, assertHas, scratch, startChromium, startSite, until } from "./support/index.mjs";
import { APP_HOST, APP_HTML, appIn, bridgeFor, openApp } from "./support/web-app.mjs";

const [site, otherPort] = await Promise.all([startSite(), startSite()]);
const framedUrl = site.page(APP_HTML, { host: APP_HOST, path: "/framed" });
const extension = bridgeFor(site);
writeFileSync(join(extension, "frame.html"), `<iframe src="${framedUrl}"></iframe>`);
const netLog = join(scratch(), "net.json");
const browser = await startChromium({ extensions: [extension], flags: [`--log-net-log=${netLog}`] });
const { person } = browser;
const ownOrigin = await (await person.worker()).read("location.origin");
const scene = await openScene(person, site);
const { app, appUrl, article, articleId, drawnId } = scene;
const script = (code, action) => ["EXECUTE_SCRIPT", { tabId: articleId, code, action }];

test("a development build trusts localhost:5000, and has no UI, debugger or native messaging", () => {
  const manifest = JSON.parse(readFileSync(join(DIST, "bridge/manifest.json")));
  assert.deepEqual(manifest.content_scripts.map(({ matches }) => matches), [["http://localhost:5000/*"]]);
  assert.deepEqual(manifest.permissions, ["offscreen", "scripting", "storage", "tabs", "webNavigation"]);
  assert.deepEqual([manifest.action, manifest.options_ui, existsSync(join(DIST, "bridge/wasm/ui.js"))], [undefined, undefined, false]);
  assert.notDeepEqual(...["bridge", "chrome"].map((flavour) => readFileSync(join(DIST, flavour, "icons/128.png"))));
});

test("a page drives all nine operations, and gets one answer to each", () => driveAllOperations(person, scene));

test("a long selection wins over the article", async () => {
  await article.read("getSelection().selectAllChildren(document.querySelector('p'))");
  const { content, contentType } = await app.ok("EXTRACT_TAB", { tabId: `${articleId}` });
  assert.deepEqual([contentType, content.startsWith("The keeper")], ["selection", true]);
  await article.read("getSelection().empty()");
});

test("a second capture is refused, and cancelling the first restores the scroll position and the tab in front", async () => {
  const longUrl = site.page(`<div style="height: 40000px"></div>`, { host: PAGE_HOST });
  const long = await person.open(longUrl);
  await long.read("scrollTo(0, 55)");
  await app.view.bringToFront();
  const first = await app.send("CAPTURE_FULL_PAGE", { tabId: await app.tabAt(longUrl) });
  await app.hear(first, "PROGRESS");
  await app.fails("CAPTURE_IN_PROGRESS", "CAPTURE_SCREENSHOT", { tabId: drawnId });
  assert.deepEqual(await app.ok("CANCEL", { requestId: first }, { clientId: "another" }), { cancelled: false });
  assert.deepEqual(await app.ok("CANCEL", { requestId: first }), { cancelled: true });
  await app.failureOf(first, "CANCELLED");
  assert.deepEqual([await long.read("scrollY"), await person.frontTabs()], [55, [appUrl]]);

  const cut = await app.ok("CAPTURE_FULL_PAGE", { tabId: await app.tabAt(longUrl), options: { maxScreenshots: 1 } });
  assert.deepEqual([cut.screenshots.length, cut.truncated], [1, true]);
  await long.close();
});

test("two app tabs that use the same ids each get their own answer", async () => {
  const second = await openApp(person, appUrl);
  const ids = { requestId: "same" };
  await Promise.all([app.send("EXTRACT_TAB", { tabId: articleId }, ids), second.send("EXTRACT_TAB", { tabId: drawnId }, ids)]);
  assert.deepEqual([(await app.payloadOf("same")).title, (await second.payloadOf("same")).title], ["Lighthouse", "Drawn"]);
  await Promise.all([app.assertAnsweredOnce(), second.assertAnsweredOnce()]);
  await second.view.close();
});

test("the app works when a page of the extension frames it", async () => {
  const outer = await person.open(`${ownOrigin}/frame.html`);
  const framed = appIn(await person.page(framedUrl));
  await framed.ready();
  assert.equal((await framed.ok("EXTRACT_TAB", { tabId: articleId })).title, "Lighthouse");
  await outer.close();
});

test("a browser page is not listed, and can be neither read, captured nor scripted", async () => {
  const page = await person.open("chrome://version/");
  const tabId = await (await person.worker()).read("chrome.tabs.query({ active: true }).then(([tab]) => tab.id)");
  assert.ok((await app.ok("LIST_TABS")).every(({ id }) => id !== tabId));
  for (const type of ["GET_TAB_INFO", "EXTRACT_CURRENT_PAGE", "EXTRACT_TAB", "CAPTURE_SCREENSHOT", "CAPTURE_FULL_PAGE", "EXECUTE_SCRIPT"]) {
    await app.fails("RESTRICTED_PAGE", type, { tabId, code: "1" });
  }
  await page.close();
});

test("another origin, another port, a foreign frame and a frame's messages meet silence", async () => {
  const inForeignFrame = site.page(APP_HTML, { host: APP_HOST });
  const urls = [site.page(APP_HTML, { host: PAGE_HOST }), otherPort.page(APP_HTML, { host: APP_HOST })];
  const tabs = [];
  for (const url of [...urls, site.page(`<iframe src="${inForeignFrame}"></iframe>`, { host: PAGE_HOST })]) tabs.push(await person.open(url));
  const strangers = [tabs[0], tabs[1], await person.page(inForeignFrame)];
  await Promise.all(strangers.map((view) => appIn(view).send("PING")));
  const toParent = site.page(`<script>parent.postMessage({ channel: "ai-assistant-bridge", version: 1,
    direction: "page-to-ext", requestId: "forged", clientId: "test", type: "PING" }, "*")</script>`, { host: PAGE_HOST });
  await app.view.read((src) => new Promise((onload) => document.body.append(Object.assign(document.createElement("iframe"), { src, onload: () => onload() }))), toParent);

  // This takes the extension far longer than the pings before it would have.
  await app.ok("EXTRACT_TAB", { tabId: articleId });
  for (const view of strangers) assert.deepEqual(await view.read("[heard, news]"), [[], []]);
  await app.assertAnsweredOnce();
  await Promise.all(tabs.map((tab) => tab.close()));
});

test("a bad request is answered with what is wrong", async () => {
  assertHas(await app.fails("UNKNOWN", "READ_MINDS"), "LIST_TABS");
  assertHas(await app.fails("UNKNOWN", "EXTRACT_TAB", { tab: 1 }), "tabId");
  assertHas(await app.fails("UNKNOWN", "PING", null, { version: 2 }), "version 1");
  assertHas(await app.failureOf(await app.view.read("send('PING', { big: 1n })"), "UNKNOWN"), "JSON");
  await app.fails("TAB_NOT_FOUND", "EXTRACT_TAB", { tabId: 1 });
});

test("a script's mistakes are named, and one that loops can be cancelled", async () => {
  assertHas(await app.fails("SCRIPT_ERROR", ...script("await aiAssistant.dom.click('#none')")), "#none");
  assertHas(await app.fails("SCRIPT_ERROR", ...script("if (")), "SyntaxError");
  assertHas(await app.fails("ACTION_NOT_FOUND", ...script("__scriptHandlers.real = () => 1", "toString")), '"real"');
  const looping = await app.send(...script("await aiAssistant.dom.setValue('#town', 'Looping'); for (;;);"));
  await article.until("town.value === 'Looping'");
  await app.ok("CANCEL", { requestId: looping });
  await app.failureOf(looping, "CANCELLED");
});

test("a script has no extension API, no page and no network", async () => {
  const reach = site.url("/from-script", PAGE_HOST);
  const { result } = await app.ok(...script(`const tries = [() => fetch("${reach}", { mode: "no-cors" }), () => import("${reach}")];
    return [typeof chrome, typeof document, ...(await Promise.allSettled(tries.map((it) => it()))).map((it) => it.status)]`));
  assert.deepEqual(result, ["undefined", "undefined", "rejected", "rejected"]);
  assert.deepEqual(site.requestsTo("/from-script"), []);
});

test("when the worker stops, a running request fails once and the app is connected again", async () => {
  const waiting = await app.send(...script("await aiAssistant.dom.setValue('#town', 'Waiting'); await new Promise(() => {})"));
  await article.until("town.value === 'Waiting'");
  await (await person.worker()).close();
  await app.failureOf(waiting, "PORT_DISCONNECTED");
  assert.deepEqual(await app.ok(...script("aiAssistant.dom.getText('h1')")), { result: "Lighthouse" });
  assert.deepEqual(await app.view.read("news"), ["ready", "disconnected", "ready"]);
  await app.assertAnsweredOnce();
});

test("a capture whose worker stops gives the pictures that it had taken", async () => {
  const url = site.page(`<div style="height: 3000vh; background: linear-gradient(red, blue)"></div>`, { host: PAGE_HOST });
  await person.open(url);
  await app.view.bringToFront();
  const id = await app.send("CAPTURE_FULL_PAGE", { tabId: await app.tabAt(url) });
  await until("a few pictures", async () => (await app.progressOf(id)).length > 2);
  await (await person.worker()).close();
  await app.failureOf(id, "PORT_DISCONNECTED");
  assert.match((await app.hear(id)).payload.screenshots[0], /^data:image/);
  await app.view.bringToFront();
});

test("the example page reads a tab through the typed client", async () => {
  for (const [name, type] of [["index.html", "html"], ["app.js", "javascript"], ["client.js", "javascript"]]) {
    const body = readFileSync(join(ROOT, "docs/bridge-example", name));
    site.route(`/${name}`, () => ({ body, headers: { "content-type": `text/${type}` } }));
  }
  const example = await person.open(site.url("/index.html", APP_HOST));
  await showing(example, "Choose a tab.");
  await example.read((id) => (document.querySelector("select").value = id), articleId);
  await example.click("Read");
  await showing(example, "trimmed the wick");
  await example.click("List its links by script");
  await showing(example, "Two: /two");
  await example.read("document.querySelector('#cancel').disabled = false");
  await photograph(example, "bridge-example");
});

test("the extension has made no request of its own", async () => {
  await browser.quit();
  // This suite's own page in the extension framed the app.
  const log = readFileSync(netLog, "utf8").split("\n").filter((line) => !line.includes(framedUrl)).join();
  const initiators = new Set([...log.matchAll(/"initiator":"([^"]*)"/g)].map(([, initiator]) => initiator));
  assert.ok(initiators.has(new URL(appUrl).origin), "the log does not show even the app's requests");
  // The sandbox has no origin.
  const ours = [ownOrigin, "null"];
  assert.deepEqual(ours.filter((origin) => initiators.has(origin)), []);
});
