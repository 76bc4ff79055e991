// `tabreins relay` in the person's own browser: who gets in, which tabs they get, and Stop.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { WebSocket } from "ws";
import { answered, badgeBecomes, openOptions, pressIndicator, pressToolbar, promptClosed, showing } from "./support/controls.mjs";
import { assertHas, assertLacks, everyday, until } from "./support/index.mjs";
import { rawClient, rawTab, startRelay } from "./support/relay.mjs";

const { site, agent, person, ownUrl, home, env, shell } = await everyday();
const relay = await startRelay({ home, env });
const at = (name, html = `<title>${name}</title><h1>${name}</h1>`) => site.page(html, { host: `${name}.localhost` });
const allowing = (work) => answered(person, "Allow this session", work);
const urlsOf = async (client) => (await client.send("Target.getTargets")).targetInfos.map(({ url }) => url);
const WATCH = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true };

/** A client whose session ends with the test. */
async function freshClient(t) {
  const client = await rawClient(relay.url);
  t.after(() => client.send("Browser.close"));
  return client;
}

async function ask(path, { method = "GET", headers = { authorization: `Bearer ${relay.token}` } } = {}) {
  const [response] = await once(request({ host: "127.0.0.1", port: relay.port, path, method, headers }).end(), "response");
  return { status: response.statusCode, body: await text(response), headers: response.headers };
}

const UPGRADE = { connection: "upgrade", upgrade: "websocket", "sec-websocket-version": 13, "sec-websocket-key": "c2l4dGVlbiBieXRlcyBvaw==" };
const ROUTES = ["/cdp", "/extension/status", "/json/version", "/json/version/", "/json/list", "/json/activate/1", "/json/close/1"];

test("the first line is a loopback address with a token", () => {
  assert.match(relay.url, /^ws:\/\/127\.0\.0\.1:\d+\/cdp\?token=[0-9a-f]{32}$/);
});

test("every route but / needs the token, and none answers a web page or another host name", async () => {
  for (const path of ROUTES) {
    const kind = path === "/cdp" ? UPGRADE : {};
    const status = async (query, headers) => (await ask(path + query, { headers: { ...kind, ...headers } })).status;
    assert.equal(await status(""), 401, path);
    assert.equal(await status(`?token=${relay.token.slice(1)}`, { authorization: "Bearer" }), 401, path);
    for (const headers of [{ origin: site.url("") }, { origin: "null" }, { host: `rebound.test:${relay.port}` }, { host: "localhost.rebound.test" }]) {
      assert.equal(await status(`?token=${relay.token}`, headers), 403, `${path} ${JSON.stringify(headers)}`);
    }
  }
  for (const method of ["HEAD", "GET"]) assert.equal((await ask("/", { method, headers: {} })).status, 200);
});

test("a web page gets nothing from the port, even with the token", async () => {
  const attempts = (socket, rebound) => {
    const opened = new Promise((settle) => Object.assign(new WebSocket(socket), { onopen: () => settle(true), onerror: () => settle(false) }));
    return Promise.all([opened, fetch(rebound).then(() => true, () => false)]);
  };
  const rebound = `http://rebound.localhost:${relay.port}/json/version?token=${relay.token}`;
  assert.deepEqual(await (await person.page(ownUrl)).read(attempts, relay.url, rebound), [false, false]);
  const asSameOrigin = await person.open(rebound);
  assertHas(await asSameOrigin.read("document.body.innerText"), "The Host header");
  await asSameOrigin.close();
});

test("a port that is taken is reported with the way out", async () => {
  const { status, stdout, stderr } = await shell(["relay", "--port", relay.port]);
  assert.deepEqual([status, stdout], [1, ""]);
  assertHas(stderr, `127.0.0.1:${relay.port}`, "--port");
});

test("a relay without a browser says so", async () => {
  const { port, token } = await startRelay();
  const get = (path) => fetch(`http://127.0.0.1:${port}${path}?token=${token}`);
  assert.equal((await (await get("/extension/status")).json()).connected, false);
  assertHas(await (await get("/json/version")).text(), "no_browser");
});

test("a message that is no command gets an error, and the connection goes on", async () => {
  const socket = new WebSocket(relay.url.split("?")[0], { headers: { authorization: `Bearer ${relay.token}` } });
  await once(socket, "open");
  const reply = async (message) => (socket.send(message), JSON.parse((await once(socket, "message"))[0]));
  assert.equal((await reply("{")).error.code, -32700);
  assert.equal((await reply('{"id":3,"method":5}')).id, 3);
  assert.equal((await reply('{"id":4,"method":"Page.enable","sessionId":"none"}')).error.code, -32001);
  assert.deepEqual(await reply('{"id":5,"method":"Browser.close"}'), { id: 5, result: {} });
  await once(socket, "close");
});

test("Playwright finds the relay by HTTP, and the person is asked for full control of each site", async (t) => {
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${relay.port}?token=${relay.token}`);
  t.after(async () => (await browser.newBrowserCDPSession()).send("Browser.close"));
  assert.deepEqual(browser.contexts()[0].pages(), []);
  await assert.rejects(browser.newContext(), /Open pages in the default one/);
  const page = await browser.contexts()[0].newPage();
  await assert.rejects(page.evaluate("fetch('/from-nowhere')"));

  const [linked, denied, framed] = [at("linked"), at("denied"), at("framed")];
  const going = page.goto(at("first", `<a href="${linked}">On</a><iframe src="${framed}"></iframe>`));
  await showing(await person.prompt(), "first.localhost");
  await allowing(going);
  await allowing(page.click("a"));
  assert.equal(await page.textContent("h1"), "linked");
  await answered(person, "Deny", assert.rejects(page.goto(denied), /denied: /));
  assert.deepEqual(site.requests.filter(({ host }) => /denied|framed/.test(host)), []);
});

test("each client sees only its own tabs, beside an MCP agent, and the HTTP routes cover them all", async (t) => {
  const [one, other, urls] = [await freshClient(t), await freshClient(t), ["one", "other", "agent"].map((name) => at(name))];
  const tab = await allowing(rawTab(one, urls[0]));
  await allowing(rawTab(other, urls[1]));
  await allowing(agent.ok("navigate", { url: urls[2] }));
  assert.deepEqual([await urlsOf(one), await urlsOf(other)], [[urls[0]], [urls[1]]]);
  assertLacks(await agent.ok("tabs"), "one.localhost", "other.localhost");
  for (const { targetId } of [tab, await person.page(urls[2]), await person.page(ownUrl)]) {
    for (const method of ["attachToTarget", "closeTarget", "activateTarget", "getTargetInfo"]) {
      await assert.rejects(other.send(`Target.${method}`, { targetId }), /No target with given id/);
    }
  }

  assert.deepEqual(JSON.parse((await ask("/extension/status")).body), { connected: true });
  const listed = JSON.parse((await ask("/json/list")).body);
  assert.deepEqual(listed.map(({ title }) => title).sort(), ["one", "other"]);
  assert.equal((await ask(`/json/close/${(await person.page(ownUrl)).targetId}`)).status, 404);
  await ask(`/json/activate/${tab.targetId}`);
  assert.deepEqual(await person.frontTabs(), [urls[0]]);
  assertHas((await ask(`/json/close/${tab.targetId}`)).body, "Target is closing");
  await one.heard("Target.detachedFromTarget");
  await until("the tab to close", async () => (await person.pages(urls[0])).length === 0);
});

test("a shared tab is the client's while it shows a permitted site, and the person browses on freely", async (t) => {
  const [client, url, elsewhere] = [await freshClient(t), at("shared"), at("elsewhere")];
  const view = await person.open(url);
  await client.send("Target.setAutoAttach", WATCH);
  await pressToolbar(person, url);
  await person.answer("Allow this session");
  await promptClosed(person);
  const { sessionId } = await client.heard("Target.attachedToTarget");

  await view.read((url) => void (location = url), elsewhere);
  await client.heard("Target.detachedFromTarget", (it) => it.sessionId === sessionId);
  await view.until("document.title === 'elsewhere'");
  assert.deepEqual(await urlsOf(client), []);
  await view.read("history.back()");
  const back = await client.heard("Target.attachedToTarget", (it) => it.sessionId !== sessionId);
  const history = await client.send("Page.getNavigationHistory", {}, back.sessionId);
  await assert.rejects(client.send("Page.navigateToHistoryEntry", { entryId: history.entries.at(-1).id }, back.sessionId), /needs_approval/);
  assertLacks(JSON.stringify([client.events, history]), "elsewhere");

  await client.send("Target.closeTarget", { targetId: view.targetId });
  await badgeBecomes(person, url, "");
  await view.close();
});

test("a shared page's frame without permission is hidden, and neither pictured nor clicked", async (t) => {
  const frame = at("advert", "<title>Advert</title><body onclick=\"fetch('/advert-clicked')\" style='height: 99vh'>");
  const [client, url] = [await freshClient(t), at("host", `<iframe src="${frame}"></iframe>`)];
  const view = await person.open(url);
  await pressToolbar(person, url);
  await badgeBecomes(person, url, "ON");
  const send = await allowing(client.attach(view.targetId));
  await send("Target.setAutoAttach", WATCH);
  assert.deepEqual(await urlsOf(client), [url]);
  await assert.rejects(client.attach((await person.page(frame)).targetId), /No target/);
  await answered(person, "Deny", assert.rejects(send("Page.captureScreenshot"), /denied: .*advert\.localhost/));
  await assert.rejects(send("Input.dispatchMouseEvent", { type: "mousePressed", x: 50, y: 50, button: "left" }), /denied: /);
  assertLacks(JSON.stringify(client.events), "advert");

  await send("Page.reload");
  await until("a picture of the page without that frame", () => send("Page.captureScreenshot").catch(() => false));
  assert.deepEqual(site.requests.filter(({ host }) => host === "advert.localhost").length, 1);
  await pressToolbar(person, url);
  await client.heard("Target.detachedFromTarget", (it) => it.sessionId === send.sessionId);
  await view.close();
});

test("Stop ends a running command and holds over a reconnection, until the person resumes", async (t) => {
  const [first, url] = [await rawClient(relay.url), at("stopping")];
  const tab = await allowing(rawTab(first, url));
  await tab("Page.bringToFront");
  const running = assert.rejects(tab.read("new Promise(() => {})"), /stopped: /);
  const view = await person.page(url);
  await pressIndicator(view, "Stop");
  await running;
  await view.read("console.log('while stopped')");
  await assert.rejects(tab.read("fetch('/after-stop')"), /stopped: /);
  assertLacks(JSON.stringify(first.events), "while stopped");
  first.close();

  const second = await freshClient(t);
  await assert.rejects(second.send("Target.createTarget", { url }), /stopped: /);
  const options = await openOptions(person);
  await showing(options, "CDP relay, stopped");
  await options.click("Resume");
  await until("Stop to be lifted", async () => !(await options.read("document.body.innerText")).includes("CDP relay, stopped"));
  assert.deepEqual(await urlsOf(second), [url]);
  assert.deepEqual(site.requestsTo("/after-stop"), []);
});

test("the audit log has the relay's commands and refusals, without their arguments", async () => {
  const { stdout } = await shell(["log", "--session", "CDP client"]);
  assert.match(stdout, /relay Page\.navigate http:\/\/first\.localhost:\d+ allowed/);
  assert.match(stdout, /relay Page\.navigate http:\/\/denied\.localhost:\d+ denied/);
  assert.match(stdout, /relay load http:\/\/framed\.localhost:\d+ needs_approval/);
  assert.match(stdout, /relay Runtime\.evaluate http:\/\/stopping\.localhost:\d+ stopped/);
  assertLacks(stdout, "after-stop", ".html");
});
