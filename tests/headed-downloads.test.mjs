// Downloads that the browser holds for the person. A launched browser never does.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answered } from "./support/controls.mjs";
import { inWorker } from "./support/faults.mjs";
import { startDesktop } from "./support/headed.mjs";
import { FULL, assertHas, connected, installed, scratch, startSite, until } from "./support/index.mjs";

const skip = !FULL && "runs under --full";
const desktop = FULL && (await startDesktop());

/** Gives an agent that is on a page with a link to the file `name`, in a browser with these preferences. */
async function beforeLink(name, download) {
  const [account, site] = await Promise.all([installed(), startSite()]);
  mkdirSync(join(account.profile, "Default"));
  writeFileSync(join(account.profile, "Default/Preferences"), JSON.stringify({ download: { default_directory: scratch(), ...download } }));
  const { person } = await account.startChromium({ ...desktop.chromium, env: account.env });
  const agent = await account.startAgent();
  await connected(agent);
  const file = site.route("/file", () => ({ headers: { "content-disposition": `attachment; filename="${name}"` }, body: "1,2" }));
  await answered(person, "Allow this session", agent.ok("navigate", { url: site.page(`<a href="${file}">Export</a>`) }));
  return { agent, person };
}
const EXPORT = { target: 'link "Export"', download: "saved" };

test("an agent hears that the browser asks where to save, and that the person cancelled", { skip }, async () => {
  const { agent, person } = await beforeLink("orders.csv", { prompt_for_download: true });
  assertHas(await agent.fails("timeout", "click", { ...EXPORT, timeout_ms: 8000 }), "Ask where to save each file");
  assertHas(await agent.ok("inspect", { what: "downloads" }), "asks the person where");

  const second = agent.fails("file_error", "click", EXPORT);
  const downloads = () => inWorker(person, () => chrome.downloads.search({ orderBy: ["-startTime"] }));
  await until("the second download", async () => (await downloads()).length === 2);
  await inWorker(person, (id) => chrome.downloads.cancel(id), (await downloads())[0].id);
  assertHas(await second, "was cancelled");
  assert.ok(!existsSync(join(agent.cwd, "saved")));
});

test("an agent hears that the browser holds a file as dangerous", { skip }, async () => {
  const { agent, person } = await beforeLink("addon.crx", {});
  const result = await agent.fails("timeout", "click", { ...EXPORT, timeout_ms: 8000 });
  const [{ danger }] = await inWorker(person, () => chrome.downloads.search({}));
  assert.notEqual(danger, "safe");
  assertHas(result, "possibly dangerous");
});
