// The page bridge in `dist/chrome`, where the person decides, and with both flavours installed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PAGE_HOST, driveAllOperations, openScene } from "./support/bridge-operations.mjs";
import { answered, openOptions, photograph, showing } from "./support/controls.mjs";
import { stopWorker } from "./support/faults.mjs";
import { EXTENSION, assertHas, assertLacks, everyday, tabOf, until } from "./support/index.mjs";
import { APP_HOST, APP_HTML, addRule, allowApp, appIn, bridgeFor, openApp, workersNamed } from "./support/web-app.mjs";

const [FULL_ACCESS, BLOCKED] = [2, 3];
const setUp = await everyday();
const { site, agent, browser, person } = setUp;
const origin = site.url("", APP_HOST);
const early = appIn(await person.open(site.page(APP_HTML, { host: APP_HOST })));
const options = await openOptions(person);
const CHROME_ID = await options.read("chrome.runtime.id");
let scene;

test("the bridge is silent until the person allows an exact origin, and then joins a page that is already open", async () => {
  await early.send("PING");
  await allowApp(options, `${APP_HOST}:${site.port}`, "with http:// or https://");
  assert.deepEqual(await early.view.read("[heard, news]"), [[], []]);
  await allowApp(options, `${origin.toUpperCase()}/chat`, origin);
  await early.ready();
  await options.read("document.querySelector('#webApps').scrollIntoView()");
  await photograph(options, "options-web-apps");
  await early.ok("PING");
  await early.view.close();
});

test("a script needs full permission on the site, and the person is not prompted", async () => {
  scene = await openScene(person, site);
  const code = "await aiAssistant.dom.setValue('#town', 'Changed')";
  assertHas(await scene.app.fails("RESTRICTED_PAGE", "EXECUTE_SCRIPT", { tabId: scene.articleId, code }), "full permission");
  assert.deepEqual([await scene.article.read("town.value"), await person.pages("prompt.html")], ["Old", []]);
});

test("a page drives all nine operations without owning a tab, and they are in the audit log", async () => {
  await addRule(options, PAGE_HOST, FULL_ACCESS);
  await scene.article.bringToFront();
  await scene.app.view.bringToFront();
  await driveAllOperations(person, scene);
  const groups = await (await person.worker()).read("chrome.tabGroups.query({})");
  assert.deepEqual(groups, []);
  const log = await until("the log", async () => {
    const { stdout } = await setUp.shell(["log"]);
    return /EXECUTE_SCRIPT[^]*EXECUTE_SCRIPT/.test(stdout) && stdout;
  });
  assertHas(log, origin, "CAPTURE_FULL_PAGE", "needs_approval", site.url("", PAGE_HOST));
});

test("a blocked site is neither listed nor named, and its frame is left out", async () => {
  const vaultUrl = site.page("<title>Crown jewels</title><h1>Crown jewels</h1>", { host: "vault.localhost" });
  const outerUrl = site.page(`<h1>Outside</h1><iframe src="${vaultUrl}"></iframe>`, { host: PAGE_HOST });
  await Promise.all([person.open(vaultUrl), person.open(outerUrl)]);
  const { app } = scene;
  const [tabId, outerId] = [await app.tabAt(vaultUrl), await app.tabAt(outerUrl)];
  assertHas((await app.ok("EXTRACT_TAB", { tabId: outerId })).content, "Crown jewels");
  await addRule(options, "vault.localhost", BLOCKED);
  const answers = [
    await app.ok("LIST_TABS"),
    await app.fails("RESTRICTED_PAGE", "EXTRACT_TAB", { tabId }),
    await app.fails("RESTRICTED_PAGE", "CAPTURE_SCREENSHOT", { tabId }),
    await app.ok("CAPTURE_MULTI_TAB", { tabs: [{ tabId, mode: "auto" }] }),
  ];
  assertLacks(JSON.stringify(answers), "vault", "Crown jewels");
  assertLacks((await app.ok("EXTRACT_TAB", { tabId: outerId })).content, "Crown jewels");
});

test("an app cannot read an agent's tab, nor an agent use the bridge from the app's site", async () => {
  const url = site.page(APP_HTML, { host: APP_HOST });
  const tabId = tabOf(await answered(person, "Allow this session", agent.ok("navigate", { url })));
  assertHas(await scene.app.fails("RESTRICTED_PAGE", "EXTRACT_TAB", { tabId }), "agent");
  assertHas(await appIn(await person.page(url)).fails("RESTRICTED_PAGE", "LIST_TABS"), "agent");
  assertHas(await agent.fails("blocked", "evaluate", { script: "window.planted = true" }), "page bridge");
  assert.equal(await (await person.page(url)).read("window.planted"), undefined);
});

test("Stop ends an app's running request and holds until the person resumes", async () => {
  const { app, article, articleId: tabId } = scene;
  const code = "await aiAssistant.dom.setValue('#town', 'Waiting'); await new Promise(() => {})";
  const waiting = await app.send("EXECUTE_SCRIPT", { tabId, code });
  await article.until("town.value === 'Waiting'");
  await options.bringToFront();
  await options.click(`Stop ${origin}`);
  assertHas(await app.failureOf(waiting, "CANCELLED"), "Stop");
  await app.fails("CANCELLED", "LIST_TABS");
  await options.click(`Resume ${origin}`);
  await options.until((label) => !document.querySelector(`[aria-label="${label}"]`), `Resume ${origin}`);
  await app.ok("LIST_TABS");
});

test("the permission outlives the worker, and revoking it silences the page at once", async () => {
  const { app } = scene;
  await stopWorker(browser);
  await app.view.until("news.join() === 'ready,disconnected,ready'");
  await app.assertAnsweredOnce();
  const fresh = await openOptions(person);
  await fresh.click(`Remove ${origin}`);
  await app.view.until("news.at(-1) === 'disconnected'");
  const unanswered = await app.send("PING");
  await allowApp(fresh, origin);
  await app.ready();
  await app.ok("PING");
  assert.deepEqual(await app.view.read((id) => window.heard.filter((it) => it.requestId === id), unanswered), []);
});

test("with both flavours installed only dist/bridge answers, and a build without scripts runs none", async () => {
  await browser.quit();
  const withBoth = (build) => setUp.startChromium({ extensions: [EXTENSION, bridgeFor(site, build)] });
  const first = await withBoth({ scripts: true });
  // The stored permission is still there, so dist/chrome would answer too.
  await until("both extensions", async () => (await workersNamed(first.person, "/worker.js")).length === 2);
  const both = await openScene(first.person, site);
  await driveAllOperations(first.person, both);
  assert.deepEqual(await both.app.view.read("news"), ["ready"]);
  await showing(await first.person.open(`chrome-extension://${CHROME_ID}/options.html`), origin);
  await first.quit();

  const second = await withBoth({ scripts: false });
  const url = site.page("<h1>Plain</h1>", { host: PAGE_HOST });
  await second.person.open(url);
  const app = await openApp(second.person, site.page(APP_HTML, { host: APP_HOST }));
  // dist/chrome has full permission here, and would have run it.
  assertHas(await app.fails("SCRIPT_ERROR", "EXECUTE_SCRIPT", { tabId: await app.tabAt(url), code: "1" }), "runs no scripts");
});
