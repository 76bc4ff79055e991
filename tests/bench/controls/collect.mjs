// `node tests/bench/controls/collect.mjs FOLDER [--later] [APPLICATION...]` writes what the probe sees on each page of a tour.
// `cargo run -p tabreins-page --example controls FOLDER` turns that into the controls to be labelled.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startWithBrowser } from "../../apps/jobs.mjs";
import { inWorker } from "../../support/faults.mjs";
import { teardown } from "../../support/teardown.mjs";
import { LATER_TOURS, TOURS } from "./tours.mjs";

const isLater = process.argv.includes("--later");
const [folder, ...names] = process.argv.slice(2).filter((word) => word !== "--later");
const tours = isLater ? LATER_TOURS : TOURS;

/** Runs in the worker. `seeAll()` repeats the latest look at a top document, from scratch. */
function tapLooks() {
  const send = chrome.debugger.sendCommand.bind(chrome.debugger);
  chrome.debugger.sendCommand = (target, method, params) => {
    if (params?.expression?.includes('answer("see"')) {
      const expression = params.expression.replace(/"version":\d+/, '"version":0').replace(/"reach":"\w+"/, '"reach":"whole"');
      globalThis.seeAll ??= () => send(target, method, { ...params, expression });
    }
    return send(target, method, params);
  };
}

async function collect(name) {
  const [application, tour] = tours[name];
  const { app, browser } = await startWithBrowser(application);
  await inWorker(browser.person, tapLooks);
  let count = isLater ? 500 : 0;
  async function call(tool, args) {
    const { isError, code, text } = await browser.agent.call(tool, { timeout_ms: tool === "navigate" ? 45_000 : 15_000, ...args });
    if (code?.startsWith("ambiguous") && args.target) return call(tool, { ...args, target: text.match(/ref_\d+/)[0] });
    if (isError) console.error(`${name}: ${tool} ${JSON.stringify(args)}: ${text.slice(0, 300)}`);
    if (text.includes("beforeunload")) await browser.agent.call("dialog", { accept: true });
    return !isError;
  }
  async function see() {
    await inWorker(browser.person, () => void delete globalThis.seeAll);
    await call("snapshot", { scope: "page", max_tokens: 200 });
    const seen = await inWorker(browser.person, async () => (await globalThis.seeAll?.())?.result.value);
    if (seen) writeFileSync(join(folder, `${name}.${String(++count).padStart(3, "0")}.json`), JSON.stringify(JSON.parse(seen).ok));
    else console.error(`${name}: nothing was seen`);
  }
  const go = (path) => call("navigate", { url: new URL(path, app.url).href });
  async function visit(...paths) {
    for (const path of paths) if (await go(path)) await see();
  }
  async function press(...targets) {
    for (const target of targets) if (await call("click", { target })) await see();
  }
  async function each(path, ...targets) {
    await visit(path);
    for (const target of targets) await press(target).then(() => go(path));
  }
  await tour(app, { call, see, visit, press, each });
}

mkdirSync(folder, { recursive: true });
for (const name of names.length > 0 ? names : Object.keys(tours)) await collect(name).catch(console.error).finally(teardown);
