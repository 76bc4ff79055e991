import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertHas,
  assertLacks,
  onTeardown,
  refOf,
  scratch,
  shell,
  startAgent,
  startCommand,
  startSite,
  until,
} from "./support/index.mjs";

const site = await startSite();
// The server only holds a browser open; the shell commands join it.
const { home } = await startAgent({ flags: ["--launch", "--block", "bank.localhost"] });
const cwd = scratch();
const run = (args, options) => shell(args, { home, cwd, ...options });
// Shell sessions would keep the browser for half an hour.
const elsewhere = scratch();
onTeardown(async () => {
  for (const folder of [cwd, elsewhere]) await run(["end"], { cwd: folder });
  for (const name of ["errand", "audited", "diagnosis"]) await run(["end", "--session", name]);
});
await until("the browser to connect", async () => (await run(["tabs"])).status === 0);

async function ok(args, options) {
  const { status, stdout, stderr } = await run(args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

test("commands in one folder share tabs and refs, and fill in a form", async () => {
  const form = `<form method=post action=/joined><input aria-label=Name name=name><button>Join</button></form>`;
  site.route("/joined", () => "<h1>Welcome</h1>");
  const snapshot = await ok(["navigate", site.page(form)]);
  await ok(["fill", JSON.stringify([{ target: refOf(snapshot, 'textbox "Name"'), value: "--Zoë $HOME" }])]);
  await ok(["click", "--args", "-"], { input: '{"target": "button \\"Join\\""}' });
  assert.equal((await site.received("/joined")).fields.name, "--Zoë $HOME");
});

test("another folder is another session, unless a name joins them", async () => {
  const url = site.page("<title>Named</title>");
  await ok(["navigate", url, "--session", "errand"]);
  assertLacks(await ok(["tabs"], { cwd: elsewhere }), url);
  assertHas(await ok(["tabs"], { cwd: elsewhere, env: { TABREINS_SESSION: "errand" } }), url);
  await ok(["end", "--session", "errand"]);
  assertLacks(await ok(["tabs", "--session", "errand"]), url);
});

test("--json gives one object, and the exit code says whose fault a failure is", async () => {
  const json = async (...args) => {
    const { status, stdout } = await run([...args, "--json"]);
    return { status, ...JSON.parse(stdout) };
  };
  const { tab } = await json("navigate", site.page("<h1>Sums</h1>"));
  const { text, ...sum } = await json("evaluate", "[1 + 1]");
  assert.deepEqual(sum, { status: 0, ok: true, tab, data: [2], error: null });
  assertHas(text, "[2]");
  for (const [args, status, code] of [
    [["evaluate", "missing()"], 1, "script_error"],
    [["click"], 2, "invalid_argument"],
    [["click", "--traget", "ref_1"], 2, "invalid_argument"],
    [["tabs", "--allow", "not a site"], 2, "invalid_argument"],
  ]) {
    const result = await json(...args);
    assert.deepEqual([result.status, result.ok, result.error.code], [status, false, code], args.join(" "));
  }
});

test("a picture is saved where --files permits, and nothing is overwritten", async () => {
  const other = scratch();
  await ok(["navigate", site.page("<h1>Smile</h1>")]);
  await ok(["screenshot"]);
  await ok(["screenshot"]);
  assert.deepEqual(readdirSync(cwd).sort(), ["screenshot-2.jpeg", "screenshot.jpeg"]);
  assert.equal(readFileSync(join(cwd, "screenshot.jpeg")).readUInt16BE(), 0xffd8);

  const path = join(other, "shot.jpg");
  assertHas((await run(["screenshot", "--save", path])).stderr, "file_error", "--files");
  assert.ok(!existsSync(path));
  writeFileSync(path, "mine");
  assertHas((await run(["screenshot", "--save", path, "--files", other])).stderr, "already exists");
  assert.equal(readFileSync(path, "utf8"), "mine");
  assertHas((await run(["screenshot", "--save", "x.jpg"], { env: { HOME: cwd } })).stderr, "permitted folders (none)");
});

test("log filters the calls and follows new ones", async () => {
  const session = ["--session", "audited"];
  const calls = async (...filters) => (await ok(["log", "--json", ...session, ...filters])).split("\n").filter(Boolean);
  const tools = async (...filters) => (await calls(...filters)).map((line) => JSON.parse(line).tool);
  await ok(["navigate", site.page("<h1>Open</h1>"), ...session]);
  await run(["tabs", "open", "--url", site.url("/", "bank.localhost"), ...session]);
  await until("both calls to be logged", async () => (await calls()).length === 2);
  assert.deepEqual(await tools("--errors"), ["tabs"]);
  assert.deepEqual(await tools("--site", "bank.localhost"), ["tabs"]);
  assert.deepEqual(await tools("--tool", "Navigate", "--since", "1h"), ["navigate"]);

  const following = startCommand(["log", "--follow", "-n", "1", ...session], { home });
  await until("the last call", () => following.stdout.includes("blocked"));
  await ok(["snapshot", ...session]);
  await until("the new call", () => /"audited" shell snapshot http\S+ allowed \d+ ms/.test(following.stdout));
  assertLacks(following.stdout, "navigate");
});

test("a report for a bug holds the calls, but no site, session, folder or token", async () => {
  await ok(["navigate", site.page("<h1>Private</h1>", { host: "clinic.localhost" }), "--session", "diagnosis"]);
  await until("the call to be logged", async () => (await ok(["log"])).includes("clinic"));
  await ok(["doctor", "--report", "report.json"]);
  const report = readFileSync(join(cwd, "report.json"), "utf8");
  const listing = readdirSync(join(home, "browsers")).find((name) => name.endsWith(".json"));
  const { token } = JSON.parse(readFileSync(join(home, "browsers", listing), "utf8"));
  assertLacks(report, "clinic", "diagnosis", home, token);
  assert.equal(JSON.parse(report).calls.at(-1).tool, "navigate");
});
