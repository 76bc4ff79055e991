// The gateway door, against a gateway of our own. The browser has no native host, and needs none for this.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { answered, badgeBecomes, openOptions, photograph, pressIndicator, pressToolbar, showing } from "./support/controls.mjs";
import { evaluate } from "./support/devtools.mjs";
import { startChromium, startSite, until } from "./support/index.mjs";
import { setGateway, startGateway } from "./support/relay.mjs";

const [site, gateway, { person }] = await Promise.all([startSite(), startGateway(), startChromium()]);
const framed = site.page("<title>Framed</title>", { host: "far.localhost" });
const [url, secondUrl] = [site.page("<title>Shared</title>"), site.page("<title>Second</title>")];
const view = await person.open(url);
const title = (sessionId, more) => evaluate((method, params) => gateway.send(method, { ...params, ...more }, sessionId), "document.title");
const announced = (url) => gateway.heard("Target.attachedToTarget", ({ targetInfo }) => targetInfo.url === url);

async function assertButton(url, badge, colour, tooltip) {
  await badgeBecomes(person, url, badge);
  const looks = async (url, colour, tooltip) => {
    const details = { tabId: (await chrome.tabs.query({})).find((tab) => tab.url === url).id };
    const hex = (await chrome.action.getBadgeBackgroundColor(details)).slice(0, 3).map((part) => part.toString(16).padStart(2, 0));
    return `#${hex.join("").toUpperCase()}` === colour && (await chrome.action.getTitle(details)).includes(tooltip);
  };
  await (await person.worker()).until(looks, url, colour, tooltip);
}

async function press(view, url) {
  await view.bringToFront();
  await pressToolbar(person, url);
}

test("a port out of range becomes the default, and the options say that the connection is not authenticated", async () => {
  const options = await setGateway(person, { on: false, port: 70000 }, "not authenticated");
  await options.until("document.getElementById('relayPort').value === '18792'");
  await options.close();
});

test("with nothing listening the options and the badge say so, and help opens only once", async () => {
  gateway.close();
  await (await setGateway(person, { on: true, port: gateway.port }, `Nothing answers on port ${gateway.port}`)).close();
  await press(view, url);
  await (await person.page("options.html")).close();
  await view.bringToFront();
  await assertButton(url, "!", "#B91C1C", "Nothing is listening");
  const second = await person.open(secondUrl);
  await pressToolbar(person, secondUrl);
  await badgeBecomes(person, secondUrl, "!");
  await second.close();
  assert.deepEqual(await person.pages("options.html"), []);
});

test("the options find a gateway without dialling it", async () => {
  await gateway.listen(gateway.port);
  const options = await setGateway(person, { on: true, port: gateway.port }, `Something answers on port ${gateway.port}`);
  await options.read("document.getElementById('gateway').scrollIntoView()");
  await photograph(options, "gateway");
  await options.close();
  assert.deepEqual([...new Set(gateway.requests.splice(0))], ["HEAD /"]);
});

test("a click dials, and the tab is announced once the person gives full control", async () => {
  const [, attached] = await answered(person, "Always allow", Promise.all([press(view, url), announced(url)]));
  assert.deepEqual(gateway.requests, ["HEAD /", "SOCKET /extension"]);
  assert.deepEqual([attached.sessionId, attached.waitingForDebugger, gateway.events[0].sessionId], ["cb-tab-1", false, undefined]);
  assert.deepEqual([attached.targetInfo.targetId, attached.targetInfo.attached], [view.targetId, true]);
  await assertButton(url, "ON", "#FF5A36", "Shared with the gateway");
  gateway.socket.send('{"method":"ping"}');
  assert.deepEqual(await until("a pong", () => gateway.others[0]), { method: "pong" });
});

test("contexts are announced at each Runtime.enable, and page events come unasked", async () => {
  gateway.events.length = 0;
  await gateway.send("Runtime.enable", {}, "cb-tab-1");
  await gateway.send("Runtime.enable", {}, "cb-tab-1");
  assert.equal(gateway.events.filter(({ method }) => method === "Runtime.executionContextCreated").length, 2);
  await gateway.send("Page.reload");
  await gateway.heard("Page.loadEventFired", (_, { sessionId }) => sessionId === "cb-tab-1");
});

test("commands go by session, by target, or to the first tab, and tabs are opened, shown and closed", async () => {
  const { targetId } = await gateway.send("Target.createTarget", { url: secondUrl });
  const { sessionId } = await gateway.attach(targetId);
  await gateway.heard("Page.loadEventFired", (_, event) => event.sessionId === sessionId);
  await gateway.heard("Target.targetInfoChanged", ({ targetInfo }) => targetInfo.url === secondUrl);
  assert.deepEqual([await title(sessionId), await title(undefined, { targetId }), await title()], ["Second", "Second", "Shared"]);
  assert.deepEqual(await person.frontTabs(), [url]);
  await gateway.send("Target.activateTarget", { targetId });
  assert.deepEqual(await person.frontTabs(), [secondUrl]);
  await gateway.send("Target.closeTarget", { targetId });
  await gateway.heard("Target.detachedFromTarget", (it) => it.sessionId === sessionId && it.targetId === targetId);
  assert.deepEqual(await person.pages(secondUrl), []);
  await assert.rejects(title(sessionId), /Session with given id not found/);
});

test("a cross-process frame is a child session", async () => {
  await answered(person, "Always allow", gateway.send("Page.navigate", { url: framed }));
  await gateway.send("Page.navigate", { url });
  await view.until("document.title === 'Shared'");
  await gateway.send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: false, flatten: true }, "cb-tab-1");
  const addFrame = (src) => new Promise((onload) => document.documentElement.append(Object.assign(document.createElement("iframe"), { src, onload })));
  await view.read(addFrame, framed);
  const child = await gateway.heard("Target.attachedToTarget", (_, { sessionId }) => sessionId === "cb-tab-1");
  assert.equal(await title(child.sessionId), "Framed");
});

test("Stop holds the gateway too", async () => {
  await view.bringToFront();
  await title();
  await pressIndicator(view, "Stop");
  await badgeBecomes(person, url, "OFF");
  await assert.rejects(title(), /^Error: stopped: /);
  const options = await openOptions(person);
  await showing(options, "Gateway, stopped");
  await options.click("Resume");
  await options.close();
  await view.bringToFront();
  await badgeBecomes(person, url, "ON");
  assert.equal(await title(), "Shared");
});

test("a second click takes the tab back", async () => {
  await press(view, url);
  await gateway.heard("Target.detachedFromTarget", ({ sessionId }) => sessionId === "cb-tab-1");
  await badgeBecomes(person, url, "");
  assert.deepEqual((await gateway.send("Target.getTargets")).targetInfos, []);
});

test("losing the socket detaches every tab, and only a click dials again", async () => {
  gateway.events.length = gateway.requests.length = 0;
  await press(view, url);
  await announced(url);
  gateway.socket.terminate();
  await assertButton(url, "…", "#F59E0B", "was lost");
  const command = async (url) => {
    const { id } = (await chrome.tabs.query({})).find((tab) => tab.url === url);
    return chrome.debugger.sendCommand({ tabId: id }, "Page.enable").catch(String);
  };
  assert.match(await (await person.worker()).read(command, url), /not attached/);
  assert.deepEqual(gateway.requests, []);
  await press(view, url);
  await badgeBecomes(person, url, "ON");
  assert.deepEqual(gateway.requests, ["HEAD /", "SOCKET /extension"]);
});

test("turning the gateway off hangs up", async () => {
  await Promise.all([once(gateway.socket, "close"), setGateway(person, { on: false, port: gateway.port })]);
});
