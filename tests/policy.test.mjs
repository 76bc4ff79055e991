// An administrator's policy, in a real policy file that only this suite's processes can see.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connectAgent } from "./support/agent.mjs";
import { BINARY, EXTENSION, FULL, ROOT, assertHas, scratch, shell, startSite, watchedBrowser } from "./support/index.mjs";
import { environment } from "./support/product.mjs";

const EXTENSION_ID = "aamflkfkignbkpidepdajnjejhikojoj";
const COVER = ["--map-root-user", "--mount", "sh", "-c", 'mount --bind "$0" /etc/chromium && exec "$@"'];
/** The rule that Google announced for Chrome 155, which Chromium follows only when asked. */
const STRICT = "--enable-features=ExtensionDebuggerStrictPolicyRestrictions";
const canCover = spawnSync("unshare", [...COVER, scratch(), "true"]).status === 0;
const skip = !canCover && "needs Linux mount namespaces and /etc/chromium";

/** The arguments of `unshare` that run `binary` under these policies. */
function under(policies, binary = BINARY) {
  const etc = scratch();
  mkdirSync(join(etc, "policies/managed"), { recursive: true });
  writeFileSync(join(etc, "policies/managed/tabreins.json"), JSON.stringify(policies));
  return [...COVER, etc, binary];
}

function launchUnder(policies, flags, binary) {
  const args = [...under(policies, binary), "mcp", "--launch", "--browser", watchedBrowser([STRICT]).path, ...flags];
  return connectAgent({ command: "unshare", args, env: environment(scratch()) });
}

/** A folder with the binary, and beside it the extension as Chrome's store gets it. */
function storeBuild() {
  const dist = scratch();
  copyFileSync(BINARY, join(dist, "tabreins"));
  for (const files of [EXTENSION, join(ROOT, "extension-shell/only/chrome-store")]) cpSync(files, join(dist, "chrome"), { recursive: true });
  return dist;
}
const store = storeBuild();

test("the policy overrides the flags of a launched browser, from its first call", { skip }, async () => {
  const site = await startSite();
  const policy = { blockedSites: ["*.payroll.localhost"], maxLevel: "act" };
  const flags = ["--allow", "*.payroll.localhost", "--allow", "wiki.localhost"];
  const agent = await launchUnder({ "3rdparty": { extensions: { [EXTENSION_ID]: policy } } }, flags);

  const closed = site.page("<h1>Salaries</h1>", { host: "eu.payroll.localhost" });
  assertHas(await agent.fails("blocked", "navigate", { url: closed }), "administrator");
  assert.deepEqual(site.requests, []);

  await agent.ok("navigate", { url: site.page(`<button onclick="fetch('/go')">Go</button>`, { host: "wiki.localhost" }) });
  await agent.ok("click", { target: 'button "Go"' });
  await site.received("/go");
  assertHas(await agent.fails("blocked", "evaluate", { script: "fetch('/scripted')" }), "maxLevel");
  assert.deepEqual(site.requestsTo("/scripted"), []);
});

test("the policy turns a guard on for an agent without flags", { skip: skip || !FULL }, async () => {
  const site = await startSite();
  const agent = await launchUnder({ "3rdparty": { extensions: { [EXTENSION_ID]: { confirm: "risky", sensitiveSites: ["bank.localhost"] } } } }, []);
  await agent.ok("navigate", { url: site.page(`<button onclick="fetch('/paid')">Pay</button>`, { host: "bank.localhost" }) });
  await agent.fails("needs_approval", "click", { target: 'button "Pay"' });
  await agent.fails("needs_approval", "navigate", { url: site.url("/told", "other.localhost") });
  assert.deepEqual([site.requestsTo("/paid"), site.requestsTo("/told")], [[], []]);
});

test("where policy refuses the debugger, work goes on without it, behind more blocked sites than the browser has rules", { skip }, async () => {
  const site = await startSite();
  const blockedSites = [...Array.from({ length: 1100 }, (_, n) => `s${n}.localhost`), "*.vault.localhost"];
  const agent = await launchUnder({
    ExtensionSettings: { "*": { runtime_blocked_hosts: ["*://hr.localhost"] } },
    "3rdparty": { extensions: { [EXTENSION_ID]: { blockedSites } } },
  }, [], join(store, "tabreins"));

  const link = (host) => `<a href="${site.page("<h1>There</h1>", { host, path: "/there" })}">${host}</a>`;
  const [closed, open] = [["s1099.localhost", "s7.localhost.", "a.b.vault.localhost"], "below.s7.localhost"];
  const url = site.page(`<form action="/sent"><input name="user" aria-label="User"></form>${[...closed, open].map(link).join(" ")}`);
  assertHas(await agent.ok("navigate", { url }), "administrator's policy");
  await agent.ok("fill", { fields: [{ target: 'textbox "User"', value: "ada" }], submit: true });
  assert.deepEqual((await site.received("/sent")).query, { user: "ada" });

  for (const host of closed) {
    await agent.ok("navigate", { url });
    await agent.fails("blocked", "click", { target: `link "${host}"` });
  }
  await agent.ok("navigate", { url });
  assertHas(await agent.fails("unsupported", "evaluate", { script: "fetch('/scripted')" }), "store");
  await agent.ok("click", { target: `link "${open}"` });
  assert.deepEqual([site.requestsTo("/there").map(({ host }) => host), site.requestsTo("/scripted")], [[open], []]);
  assertHas(await agent.fails("restricted_page", "navigate", { url: site.page("<h1>Staff</h1>", { host: "hr.localhost" }) }), "policy");
});

test("where policy forbids screenshots, pages are still read, and a screenshot says why there is none", { skip: skip || !FULL }, async () => {
  const [site, agent] = await Promise.all([startSite(), launchUnder({ DisableScreenshots: true }, [])]);
  assertHas(await agent.ok("navigate", { url: site.page("<h1>Readable</h1>") }), "Readable");
  assertHas(await agent.fails("unsupported", "screenshot"), "policy forbids screenshots");
  await agent.ok("evaluate", { script: "void fetch('/scripted')" });
  await site.received("/scripted");
});

test("doctor names the policy that keeps a browser from starting the host", { skip }, async () => {
  const doctor = async (policies) => (await shell([...under(policies), "doctor"], { binary: "unshare", env: { HOME: scratch() } })).stdout;
  assertHas(await doctor({ NativeMessagingUserLevelHosts: false }), "NativeMessagingUserLevelHosts", "/etc/chromium/native-messaging-hosts");
  assertHas(await doctor({ NativeMessagingBlocklist: ["*"] }), "add dev.tabreins.host to NativeMessagingAllowlist");
});

test("the store's package turns text into code only in its sandbox page", () => {
  const scripts = readdirSync(join(store, "chrome"), { recursive: true }).filter((name) => name.endsWith(".js"));
  const evaluates = (name) => /\beval\b|\bnew \w*Function\(|[^.\w`]Function\(/.test(readFileSync(join(store, "chrome", name), "utf8"));
  // axe-core can compile rules that are given as text. It is given none, and the extension's policy forbids it.
  assert.deepEqual(scripts.filter(evaluates), ["bridge/sandbox.js", "libraries/axe-core.js"]);
});
