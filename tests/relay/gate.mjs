// The gate test's part for a door that speaks raw CDP. `vault.localhost` is blocked, and other sites are open.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { extensionUrl } from "../support/controls.mjs";
import { assertHas, assertLacks, scratch, until } from "../support/index.mjs";
import { rawTab } from "../support/relay.mjs";

const SECRET = "crown-jewels";

/** `connect` gives a client of that door. The person is signed in to the blocked site. */
export function testRawDoor(door, { site, person }, connect) {
  const vault = (path) => site.url(path, "vault.localhost");
  // A sibling of the blocked host, so that the browser sends that host its cookies.
  const home = site.page("<h1>Open</h1>", { host: "open.vault.localhost" });
  const hop = site.route("/raw-hop", () => ({ status: 302, headers: { location: vault("/raw-vault") } }), { host: "open.localhost" });
  const cookie = { name: "key", value: SECRET, url: vault("/") };
  site.route("/raw-statement", () => ({ headers: { "content-type": "image/png", "set-cookie": `seen=${SECRET}` }, body: SECRET }));
  let client, tab;

  test(`${door}: no address, redirect, script or frame leads to a blocked site, whatever is switched off`, async () => {
    client = await connect();
    tab = await rawTab(client, home);
    for (const method of ["Fetch.disable", "Network.disable", "Page.disable", "Page.stopScreencast"]) await tab(method);
    await tab("Fetch.enable", { patterns: [] });
    await assert.rejects(tab("Fetch.enable", { patterns: [{ resourceType: "Nonsense" }] }));
    await tab("Target.setAutoAttach", { autoAttach: false, waitForDebuggerOnStart: false });
    await tab("Log.enable");
    for (const url of [vault("/raw-vault"), site.url("/raw-vault", "open.localhost@VAULT.localhost.")]) {
      await assert.rejects(tab("Page.navigate", { url }), /blocked: .*vault\.localhost/);
      await assert.rejects(client.send("Target.createTarget", { url }), /blocked: /);
    }
    assertHas((await tab("Page.navigate", { url: hop })).errorText, "blocked: ");
    await tab.read((src) => void document.body.append(Object.assign(document.createElement("iframe"), { src })), vault("/raw-vault"));
    await tab.read((url) => void (location = url), vault("/raw-vault"));
    await until("three refusals", () => client.events.filter(({ params }) => /^Tabreins kept/.test(params.entry?.text)).length >= 3);
    assert.deepEqual(site.requestsTo("/raw-vault"), []);
    assert.ok((await tab("Page.captureScreenshot")).data.length > 0);
  });

  test(`${door}: a blocked site's cookies, responses and requests are withheld`, async () => {
    await person.devtools.send("Storage.setCookies", { cookies: [cookie] });
    await tab("Network.enable");
    await tab("Fetch.enable", { patterns: [{ requestStage: "Request" }, { requestStage: "Response" }] });
    await tab.read((src) => new Promise((onerror) => Object.assign(new Image(), { src, onerror: () => onerror() })), vault("/raw-statement"));
    assertHas(site.requestsTo("/raw-statement").at(-1).headers.cookie, SECRET);
    const { requestId } = await client.heard("Network.requestWillBeSent", ({ request }) => request.url.endsWith("statement"));
    await assert.rejects(tab("Network.getResponseBody", { requestId }), /blocked: /);

    await tab.read("void fetch('/raw-own')");
    const paused = await client.heard("Fetch.requestPaused", ({ request }) => request.url.endsWith("/raw-own"));
    await assert.rejects(tab("Fetch.continueRequest", { requestId: paused.requestId, url: vault("/raw-vault") }), /blocked: /);
    await tab("Fetch.disable");
    await site.received("/raw-own");

    await tab("Network.setCookie", { name: "own", value: "fine", url: home });
    const jars = [await tab("Storage.getCookies"), await tab("Network.getAllCookies"), await tab("Network.getCookies", { urls: [vault("/"), home] })];
    for (const jar of jars) assertHas(JSON.stringify(jar), "fine");
    assertLacks(JSON.stringify([jars, client.events]), SECRET);
    await assert.rejects(tab("Storage.setCookies", { cookies: [{ name: "key", value: "", url: home, domain: "vault.localhost" }] }), /blocked: /);
    await assert.rejects(tab("Network.deleteCookies", { name: "key", url: vault("/") }), /blocked: /);
    await assert.rejects(tab("Network.clearBrowserCookies"), /blocked: /);
  });

  test(`${door}: local files, the browser's pages and commands that reach past the tab are refused`, async () => {
    const file = join(scratch(), "private.html");
    writeFileSync(file, SECRET);
    for (const url of [`file://${file}`, "data:text/html,hi", "chrome://version", await extensionUrl(person, "options.html")]) {
      await assert.rejects(tab("Page.navigate", { url }), /restricted_page: /);
    }
    const past = `DOM.setFileInputFiles DOM.getFileInfo DOMStorage.getDOMStorageItems IndexedDB.requestData CacheStorage.requestEntries
      Network.loadNetworkResource Page.getResourceContent Page.setDownloadBehavior Storage.clearDataForOrigin Tracing.start
      Debugger.setBreakpointByUrl HeapProfiler.takeHeapSnapshot Target.sendMessageToTarget Target.exposeDevToolsProtocol Browser.grantPermissions`;
    for (const method of past.split(/\s+/)) await assert.rejects(tab(method), /unsupported: /, method);
    const drop = { type: "drop", x: 9, y: 9, data: { items: [], files: [file], dragOperationsMask: 1 } };
    await assert.rejects(tab("Input.dispatchDragEvent", drop), /local files are withheld/);
  });

  test(`${door}: the extension's own world cannot be entered by guessing its number`, async () => {
    const inject = async (url) => {
      const { id } = (await chrome.tabs.query({})).find((tab) => tab.url === url);
      await chrome.scripting.executeScript({ target: { tabId: id }, func: () => console.log({ inside: "our world" }) });
    };
    await (await person.worker()).read(inject, home);
    const found = [];
    for (let contextId = 1; contextId < 12; contextId++) {
      const probing = tab("Runtime.evaluate", { contextId, expression: "typeof globalThis.chrome?.runtime?.id" });
      found.push(await probing.then(({ result }) => result.value, () => "refused"));
    }
    assert.deepEqual([...new Set(found)].sort(), ["refused", "undefined"]);
    assertLacks(JSON.stringify(client.events), "chrome-extension:", "our world");
    await client.send("Target.closeTarget", { targetId: tab.targetId });
  });
}
