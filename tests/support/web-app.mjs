// A web app that speaks the page bridge's raw protocol, and the browsers that it is tried in.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { showing } from "./controls.mjs";
import { DIST } from "./product.mjs";
import { scratch } from "./scratch.mjs";
import { until } from "./until.mjs";

export const APP_HOST = "app.localhost";

// Runs in the app's page.
function app() {
  const CHANNEL = "ai-assistant-bridge";
  Object.assign(window, { heard: [], news: [], sent: [] });
  for (const kind of ["ready", "disconnected"]) document.addEventListener(`${CHANNEL}-${kind}`, () => window.news.push(kind));
  addEventListener("message", ({ data }) => data.direction === "ext-to-page" && window.heard.push(data));
  window.send = (type, payload, envelope) => {
    const ids = { requestId: `r${window.sent.length}`, clientId: "test" };
    const request = { channel: CHANNEL, version: 1, direction: "page-to-ext", ...ids, type, payload, ...envelope };
    window.sent.push(request.requestId);
    postMessage(request, "*");
    return request.requestId;
  };
}

export const APP_HTML = `<title>The app</title><script>(${app})()</script>`;

class App {
  constructor(view) {
    this.view = view;
  }

  /** Posts a request and gives its id. */
  send(...request) {
    return this.view.read((...request) => window.send(...request), ...request);
  }

  /** Waits for the first message of `type` about a request. */
  hear(id, type = "RESPONSE") {
    const look = (id, type) => window.heard.find((it) => it.requestId === id && it.type === type);
    return until(`a ${type} to ${id}`, () => this.view.read(look, id, type), 60_000);
  }

  progressOf(id) {
    return this.view.read((id) => window.heard.filter((it) => it.requestId === id && it.type === "PROGRESS").map((it) => it.payload), id);
  }

  /** Waits for success and gives the payload. */
  async payloadOf(id) {
    const { success, payload, error } = await this.hear(id);
    assert.ok(success, `${id} failed: ${JSON.stringify(error)}`);
    return payload;
  }

  async ok(...request) {
    return this.payloadOf(await this.send(...request));
  }

  /** Waits for the error `code` and gives its message. */
  async failureOf(id, code) {
    const { success, error, payload } = await this.hear(id);
    assert.deepEqual([success, error?.code], [false, code], JSON.stringify(error ?? payload).slice(0, 500));
    return error.message;
  }

  async fails(code, ...request) {
    return this.failureOf(await this.send(...request), code);
  }

  async tabAt(url) {
    return (await this.ok("LIST_TABS")).find((tab) => tab.url === url).id;
  }

  ready() {
    return this.view.until("window.news?.at(-1) === 'ready'");
  }

  async assertAnsweredOnce() {
    await this.ok("PING");
    const answered = await this.view.read("heard.filter((it) => it.type === 'RESPONSE').map((it) => it.requestId).sort()");
    assert.deepEqual(answered, await this.view.read("sent.toSorted()"));
  }
}

export const appIn = (view) => new App(view);

/** Opens an app's page in front, and waits until the bridge is ready. */
export async function openApp(person, url) {
  const opened = appIn(await person.open(url));
  await opened.ready();
  return opened;
}

/** A copy of `dist/bridge` with the manifest that `--bridge-origin` gives for the site's app host. */
export function bridgeFor(site, { scripts = true } = {}) {
  const folder = scratch();
  cpSync(join(DIST, "bridge"), folder, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json")));
  manifest.content_scripts[0].matches = [site.url("/*", APP_HOST)];
  writeFileSync(join(folder, "manifest.json"), JSON.stringify({ ...manifest, sandbox: scripts ? manifest.sandbox : undefined }));
  return folder;
}

/** The service workers whose address ends in `name`, as `{targetId, url}`. */
export async function workersNamed(person, name) {
  const { targetInfos } = await person.devtools.send("Target.getTargets", { filter: [{ type: "service_worker" }] });
  return targetInfos.filter(({ url }) => url.startsWith("chrome-extension:") && url.endsWith(name));
}

async function submit(options, label, text, button) {
  await options.bringToFront();
  await options.click(`css=input[aria-label="${label}"]`);
  await options.read("document.activeElement.select()");
  await options.type(text);
  await options.click(button);
}

export async function allowApp(options, origin, shown = origin) {
  await submit(options, "Web app's address", origin, "Allow web app");
  await showing(options, shown);
}

/** Adds a lasting rule on the options page. `choice` counts from read, act and full to blocked. */
export async function addRule(options, pattern, choice) {
  await options.read((choice) => {
    const select = document.querySelector("#sites ~ form select");
    select.value = choice;
    select.dispatchEvent(new Event("input"));
  }, choice);
  await submit(options, "Site", pattern, "Add rule");
  await showing(options, pattern);
}
