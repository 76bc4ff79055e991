import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CHROMIUM } from "./support/chromium.mjs";
import { hostOf, killHost, reloadExtension } from "./support/faults.mjs";
import {
  FULL,
  assertHas,
  assertLacks,
  family,
  killAll,
  launched,
  onTeardown,
  processes,
  scratch,
  shell,
  startAgent,
  startSite,
  survivors,
  until,
} from "./support/index.mjs";

const site = await startSite();
const launchedIn = (home) => readdirSync(join(home, "launched"));

function program(name, script) {
  const path = join(scratch(), name);
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return path;
}

/** A home and a folder for shell commands, whose browser is ended with the suite at the latest. */
function terminal() {
  const [home, cwd] = [scratch(), scratch()];
  const run = (...args) => shell(args, { home, cwd });
  onTeardown(() => run("end"));
  return { home, run };
}

test("a shell's browser serves later commands, with its policy, until its last session ends", async () => {
  const { home, run } = terminal();
  const url = site.page("<h1>Still here</h1>");
  const policy = ["--launch", "--block", "bank.localhost"];
  await Promise.all([run("navigate", url, ...policy), run("tabs", ...policy)]);
  assertHas((await run("snapshot")).stdout, "Still here");
  assertHas((await run("navigate", site.url("/vault", "bank.localhost"), "--launch")).stderr, "blocked");
  assert.deepEqual([site.requestsTo("/vault"), launchedIn(home).length], [[], 1]);
  assertHas((await run("tabs", "--launch", "--headed")).stderr, "tabreins end");

  const browser = processes().filter(({ command }) => command.includes(home));
  const guest = await startAgent({ home });
  await guest.ok("navigate", { url });
  await run("end");
  assertHas(await guest.ok("snapshot"), "Still here");
  await guest.close();
  assert.deepEqual([launchedIn(home), readdirSync(join(home, "browsers"))], [[], []]);
  await until("the browser to end", () => browser.length > 0 && survivors(browser).length === 0);
});

test("a named MCP session finds its launched browser again, until it is ended", async () => {
  const { home, run } = terminal();
  const end = () => run("end", "--mcp", "--session", "errand");
  onTeardown(end);
  const start = () => startAgent({ home, flags: ["--launch", "--session", "errand"] });
  const first = await start();
  await first.ok("navigate", { url: site.page("<h1>Half done</h1>") });
  await first.client.close();
  const second = await start();
  assertHas(await second.ok("snapshot"), "Half done");
  await second.client.close();
  await end();
  assert.deepEqual(launchedIn(home), []);
});

test("a launched browser keeps its tabs through a killed host and a reloaded extension", async () => {
  const { agent, person, open } = await launched();
  await open("<h1>Kept</h1>");
  await killHost(agent);
  assertHas(await agent.ok("snapshot"), "Kept");
  const host = await hostOf(agent.pid);
  await (await person.worker()).read("void setTimeout(() => chrome.runtime.reload())");
  await until("the host to end", () => survivors([host]).length === 0);
  assertHas(await agent.ok("snapshot"), "Kept");
});

test("after a reload of the extension, an open page's closed shadow roots are still seen", async () => {
  const { agent, person, open } = await launched();
  const page = await open("<h1>Kept</h1>");
  await reloadExtension({ pid: agent.pid, person });
  await page.read(`document.body.appendChild(document.createElement("p")).attachShadow({ mode: "closed" }).append("Sealed")`);
  assertHas(await agent.ok("snapshot"), "Sealed");
});

test("--profile-dir keeps cookies, serves one browser at a time, and refuses a stranger's folder", async () => {
  const [kept, foreign] = [join(scratch(), "new"), scratch()];
  site.route("/sign-in", () => ({ headers: { "set-cookie": "user=ada; Max-Age=3600" }, body: "In" }));
  site.route("/account", () => "Account");
  const start = (folder) => startAgent({ flags: ["--launch", "--profile-dir", folder] });
  const first = await start(kept);
  await first.ok("navigate", { url: site.url("/sign-in") });
  const second = await start(kept);
  assertHas(await second.fails("invalid_argument", "tabs"), "in use");
  await first.close();
  await second.ok("navigate", { url: site.url("/account") });
  assert.equal((await site.received("/account")).headers.cookie, "user=ada");
  await second.close();

  writeFileSync(join(foreign, "Local State"), "{}");
  assertHas(await (await start(foreign)).fails("invalid_argument", "tabs"), "not created by Tabreins");
  assert.deepEqual(readdirSync(foreign), ["Local State"]);
});

test("a browser that is missing or will not start is named with its last words, and leaves nothing", async () => {
  const { home, run } = terminal();
  assertHas((await run("tabs", "--launch", "--browser", "netscape")).stderr, "no_browser", '"netscape"');
  const broken = program("browser", "echo 'Missing X server' >&2; exit 7");
  assertHas((await run("tabs", "--launch", "--browser", broken)).stderr, "no_browser", "Missing X server");
  assert.deepEqual(launchedIn(home), []);
});

test("Google Chrome gets the extension over the debugging pipe, even with a long home path", async () => {
  const home = join(scratch(), "a long folder name ".repeat(6));
  const agent = await startAgent({
    home,
    flags: ["--launch", "--browser", program("google-chrome", `exec ${CHROMIUM} "$@"`)],
  });
  assertHas(await agent.ok("navigate", { url: site.page("<h1>Piped</h1>") }), "Piped");
  assert.ok(family(agent.pid).every(({ command }) => !/--load-extension=\S/.test(command)));
  await agent.close();
});

test("Brave finds the host, although it looks in its usual folder and not in the profile", { skip: !FULL || process.platform !== "linux" }, async () => {
  const likeBrave = `for it; do shift; case $it in --user-data-dir=*) ;; *) set -- "$@" "$it" ;; esac; done
    exec ${CHROMIUM} --user-data-dir="$XDG_CONFIG_HOME/BraveSoftware/Brave-Browser" "$@"`;
  const user = scratch();
  const env = { HOME: user, XDG_CONFIG_HOME: join(user, "config") };
  const agent = await startAgent({ env, flags: ["--launch", "--browser", program("brave-browser", likeBrave)] });
  assertHas(await agent.ok("navigate", { url: site.page("<h1>Found</h1>") }), "Found");
  assert.ok(!existsSync(env.XDG_CONFIG_HOME));
  await agent.close();
});

test("when the keeper is killed too, the browser ends, and the next launch clears its folder away", async () => {
  const agent = await startAgent({ flags: ["--launch"] });
  await agent.ok("tabs");
  const started = family(agent.pid);
  const folder = join(agent.home, "launched", launchedIn(agent.home)[0]);
  killAll(started.filter(({ pid, parent }) => parent === agent.pid || pid === agent.pid).reverse());
  await until("the browser to end", () => survivors(started).length === 0);
  await startAgent({ home: agent.home, flags: ["--launch"] });
  await until("the folder to go", () => !existsSync(folder));
});

/** Kills the extension's process in the browser that `agent` launched, and waits for the host to end with it. */
async function killExtension({ pid }) {
  const host = await hostOf(pid);
  killAll(family(pid).filter(({ command }) => command.includes("--extension-process")));
  await until("the host to end", () => survivors([host]).length === 0);
}

test("a launched browser keeps its tabs when the extension's process is killed, each time", async () => {
  const { agent, open } = await launched();
  const page = await open(`<button onclick="window.clicks = (window.clicks ?? 0) + 1">Count</button>`);
  for (const clicks of [1, 2]) {
    await killExtension(agent);
    await agent.ok("click", { target: 'button "Count"' });
    assert.equal(await page.read("clicks"), clicks);
  }
});

test("when a launched browser is replaced, the agent hears once that its tabs are gone", async () => {
  const agent = await startAgent({ flags: ["--launch"] });
  await agent.ok("navigate", { url: site.page("<h1>Lost</h1>") });
  killAll(family(agent.pid).filter(({ command }) => command.includes("--user-data-dir=")));
  await until("the browser's folder to go", () => launchedIn(agent.home).length === 0);
  assertHas(await agent.fails("no_tab", "snapshot"), "earlier tabs are gone");
  assertLacks(await agent.ok("navigate", { url: site.page("<h1>Anew</h1>") }), "earlier tabs");
});

const SLOW = { skip: !FULL && "set TABREINS_FULL=1" };

test("a launched browser whose extension cannot be loaded again is replaced, on the profile that it kept", SLOW, async () => {
  const agent = await startAgent({ flags: ["--launch", "--profile-dir", join(scratch(), "kept")] });
  await agent.ok("navigate", { url: site.page("<h1>Kept</h1>") });
  await killExtension(agent);
  assertHas(await agent.ok("snapshot"), "Kept");
  rmSync(join(agent.home, "launched", launchedIn(agent.home)[0], "extension"), { recursive: true });
  await killExtension(agent);
  assertHas(await agent.ok("navigate", { url: site.page("<h1>Anew</h1>") }), "earlier tabs are gone", "Anew");
});

test("a launched Firefox answers again after its extension's process is killed", SLOW, async () => {
  const agent = await startAgent({ flags: ["--launch", "--browser", "firefox"] });
  await agent.ok("navigate", { url: site.page("<h1>Before</h1>") });
  const host = family(agent.pid).findLast(({ command }) => /tabreins\S* .*\.json/.test(command));
  const named = execFileSync("pgrep", ["^WebExtensions"], { encoding: "utf8" }).split("\n").map(Number);
  killAll(family(agent.pid).filter(({ pid }) => named.includes(pid)));
  await until("the host to end", () => survivors([host]).length === 0);
  assertHas(await agent.ok("navigate", { url: site.page("<h1>After</h1>") }), "After");
});
