// The files that are written for Playwright, tried in Playwright.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "node:test";
import { promisify } from "node:util";
import validate from "har-validator";
import { chromium } from "playwright-core";
import { application } from "./apps/django/app.mjs";
import { jobs } from "./apps/django/jobs.mjs";
import { startWithBrowser } from "./apps/jobs.mjs";
import { PICTURE } from "./demo/cafe.mjs";
import { openShop } from "./demo/shop.mjs";
import { CUSTOMER, SIGN_UP_FIELDS, assertSignedUp } from "./demo/task.mjs";
import { CHROMIUM, LOOPBACK_ONLY } from "./support/chromium.mjs";
import { ROOT, assertLacks, launched, onTeardown, refOf, refsOf, shell, tabOf } from "./support/index.mjs";

const { site, agent, open } = await launched();
const launchOptions = { executablePath: execFileSync("which", [CHROMIUM], { encoding: "utf8" }).trim(), args: [LOOPBACK_ONLY] };
const peer = await chromium.launch(launchOptions);
onTeardown(() => peer.close());
const inFolder = (name) => join(agent.cwd, name);

async function runInPlaywright(cwd, file, use, variables) {
  // `@playwright/test` only passes on what `playwright/test` exports.
  const [installed, alias] = [join(ROOT, "node_modules/playwright"), join(cwd, "node_modules/@playwright/test")];
  mkdirSync(alias, { recursive: true });
  writeFileSync(join(alias, "package.json"), '{"type": "module"}');
  writeFileSync(join(alias, "index.js"), `export * from "${pathToFileURL(join(installed, "test.mjs"))}";`);
  writeFileSync(join(cwd, "playwright.config.mjs"), `export default ${JSON.stringify({ use: { launchOptions, ...use } })};`);
  const options = { cwd, env: { ...process.env, ...variables, NODE_TEST_CONTEXT: undefined } };
  const fail = ({ stdout, stderr }) => assert.fail(readFileSync(join(cwd, file), "utf8") + stdout + stderr);
  await promisify(execFile)("node", [join(installed, "cli.js"), "test", file], options).catch(fail);
}

test("a HAR is valid, holds no credential, and replays without the server", async () => {
  await shell(["secret", "set", "KEY", "--site", "127.0.0.1"], { home: agent.home, input: "stored-secret-77" });
  site.route("/app.js", () => ({ body: `const token = "x"; fetch("/old").then((r) => r.json()).then((it) => (dish.textContent = it.dish))`, headers: { "content-type": "text/javascript" } }));
  site.route("/old", () => ({ status: 302, headers: { location: "/dish" } }));
  site.route("/dish", () => ({ json: { dish: "Crêpe" } }));
  site.route("/logo.svg", () => ({ body: PICTURE, headers: { "content-type": "image/svg+xml" } }));
  const page = await open(`<h1 id="dish"></h1><img src="/logo.svg"><script src="/app.js"></script><input aria-label="Key"
    onchange="fetch('/key?q=' + value, { method: 'POST', body: value, headers: { authorization: 'Bearer ' + atob('${btoa("bearer-55")}') } })">`, { headers: { "set-cookie": "sid=cookie-secret-66" } });
  await agent.ok("fill", { fields: [{ target: "textbox", value: "{{secret:KEY}}" }] });
  await agent.ok("keyboard", { keys: "Tab" });
  assert.equal((await site.received("/key")).text, "stored-secret-77");
  await agent.ok("inspect", { what: "network", save: "app.har" });
  const text = readFileSync(inFolder("app.har"), "utf8");
  assertLacks(text, "stored-secret", "cookie-secret", "bearer-55");
  await validate.har(JSON.parse(text));

  site.requests.length = 0;
  const replay = await peer.newPage();
  await replay.routeFromHAR(inFolder("app.har"));
  await replay.goto(page.url);
  await replay.getByText("Crêpe").waitFor();
  assert.ok(await replay.evaluate(() => document.images[0].naturalWidth > 0));
  assert.deepEqual(site.requests, []);
});

test("an exported test passes in Playwright, and a saved state signs Playwright in", async () => {
  const shop = openShop(site);
  await agent.ok("record", { action: "start" });
  await agent.ok("click", { target: refOf(await agent.ok("navigate", { url: shop.url }), 'link "Sign up"') });
  const form = await agent.ok("snapshot");
  await agent.ok("fill", { fields: SIGN_UP_FIELDS.map(({ target, value }) => ({ target: refOf(form, target), value })), submit: true });
  await agent.ok("click", { target: refsOf(await agent.ok("snapshot", { target: 'listitem "Blue mug"' }), 'button "Add to cart"')[0] });
  await agent.ok("record", { action: "stop", format: "playwright", save: "shop.spec.mjs" });
  assertLacks(readFileSync(inFolder("shop.spec.mjs"), "utf8"), CUSTOMER.password, "ref_");

  await runInPlaywright(agent.cwd, "shop.spec.mjs", {}, { PASSWORD: CUSTOMER.password });
  assertSignedUp(shop.customers[1]);
  assert.deepEqual(shop.customers[1].cart.map(({ name }) => name), ["Blue mug"]);

  await agent.ok("storage", { action: "save", path: "state.json" });
  const page = await peer.newPage({ storageState: inFolder("state.json") });
  await page.goto(shop.url);
  await page.getByRole("listitem").filter({ hasText: "Blue mug" }).getByRole("button", { name: "Add to cart" }).click();
  await page.waitForLoadState("networkidle");
  assert.equal(shop.customers[0].cart.length, 2);
});

test("each job in Django's admin, exported, does the same in Playwright", { skip: application.source.missing() }, async (t) => {
  const { app, browser: { agent }, attempt } = await startWithBrowser(application);
  const tab = tabOf(await agent.ok("navigate", { url: app.url }));
  await agent.ok("storage", { action: "save", path: "admin.json" });
  await agent.ok("tabs", { action: "close", tab });
  for (const [number, job] of jobs.entries()) {
    await t.test(job.name, async () => {
      await agent.ok("record", { action: "start" });
      assert.ifError((await attempt(job)).error);
      await agent.ok("record", { action: "stop", format: "playwright", save: `job-${number}.spec.mjs` });
      const task = await job.prepare(app);
      await runInPlaywright(agent.cwd, `job-${number}.spec.mjs`, { storageState: "admin.json" });
      await job.check(app, task);
    });
  }
});
