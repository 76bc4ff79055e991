// `--grid`, against chromedriver.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { LOOPBACK_ONLY } from "./support/chromium.mjs";
import { assertHas, deadUrl, family, killAll, scratch, shell, startAgent, startCommand, startSite, until } from "./support/index.mjs";

const site = await startSite();
const driver = startCommand(["--port=0"], { binary: "chromedriver", env: { TMPDIR: scratch() } });
const [, port] = await until("chromedriver to start", () => driver.stdout.match(/successfully on port (\d+)/));
const capabilities = JSON.stringify({ "goog:chromeOptions": { args: [LOOPBACK_ONLY] } });
const grid = ["--grid", `http://127.0.0.1:${port}`, "--grid-capabilities", capabilities];
const browsers = () => family(driver.child.pid).filter(({ parent }) => parent === driver.child.pid);
const allReleased = () => until("the sessions to be given back", () => browsers().length === 0);

/** Two flows that each order something, but only once both have a browser and `meanwhile` has run. */
function runBoth(round, meanwhile = () => {}) {
  const [cwd, both] = [scratch(), Promise.withResolvers()];
  site.route(`/ordered-${round}`, () => "<h1>Thank you</h1>");
  site.route(`/meet-${round}`, async ({ query }) => {
    if (site.requestsTo(`/meet-${round}`).length === 2) both.resolve(meanwhile());
    await both.promise;
    return `<form action="/ordered-${round}"><button name="flow" value="${query.flow}">Order</button></form>`;
  });
  for (const flow of ["a", "b"]) {
    const steps = [{ tool: "navigate", args: { url: site.url(`/meet-${round}?flow=${flow}`), timeout_ms: 90_000 } }, { tool: "click", args: { target: 'button "Order"' } }];
    writeFileSync(join(cwd, `${flow}.json`), JSON.stringify({ version: 1, steps }));
  }
  return shell(["run", "a.json", "b.json", "--jobs", "2", ...grid], { cwd });
}
const ordered = (round) => site.requestsTo(`/ordered-${round}`).map(({ query }) => query.flow).sort();

test("two flows run side by side, each in a browser of its own, and both are given back", async () => {
  let atOnce;
  const { status, stdout, stderr } = await runBoth(1, () => (atOnce = browsers().length));
  assert.equal(status, 0, stdout + stderr);
  assert.deepEqual([ordered(1), atOnce], [["a", "b"], 2]);
  await allReleased();
});

test("a lost browser fails only its own flow", async () => {
  const { status, stdout } = await runBoth(2, () => killAll(family(browsers()[0].pid)));
  assert.deepEqual([status, ordered(2).length], [1, 1], stdout);
  assertHas(stdout, "1 passed, 1 failed");
  await allReleased();
});

test("`mcp --grid` obeys its flags, and gives its browser back when the client quits", async () => {
  const agent = await startAgent({ flags: [...grid, "--block", "vault.localhost"] });
  assertHas(await agent.ok("navigate", { url: site.page("<h1>Out on the grid</h1>") }), "Out on the grid");
  await agent.fails("blocked", "navigate", { url: site.url("/vault", "vault.localhost") });
  await agent.close();
  assert.deepEqual(site.requestsTo("/vault"), []);
  await allReleased();
});

test("an address where no grid answers is named", async () => {
  const url = await deadUrl();
  assertHas(await (await startAgent({ flags: ["--grid", url] })).fails("no_browser", "tabs"), url, "--grid");
});
