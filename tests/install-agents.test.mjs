// `install --agent`, the wait in a terminal, and the skill. How a settings file is edited is tested natively.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { CUSTOMER } from "./demo/task.mjs";
import { openShop } from "./demo/shop.mjs";
import { connectAgent } from "./support/agent.mjs";
import { answered } from "./support/controls.mjs";
import { BINARY, DIST, assertHas, assertLacks, installed, scratch, shell, startCommand, startSite, until, watchedBrowser } from "./support/index.mjs";

function write(path, text, options) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, options);
  return path;
}

test("`all` sets up the agents found, refuses a damaged file, and doctor and uninstall follow", async () => {
  const { shell: run, env } = await installed();
  const inAccount = (args) => run(args, { env: { ...env, PATH: "", CODEX_HOME: undefined, CLAUDE_CONFIG_DIR: undefined } });
  const own = '{\n  // Mine\n  "mcpServers": {\n    "other": { "command": "other" }\n  }\n}\n';
  const cursor = write(join(env.HOME, ".cursor/mcp.json"), own);
  const codex = write(join(env.HOME, ".codex/config.toml"), "[mcp_servers\n");

  const { status, stdout, stderr } = await inAccount(["install", "--agent", "ALL"]);
  assert.equal(status, 1);
  assertHas(stdout, "Set up Cursor", `+ command: "${BINARY}"`);
  assertHas(stderr, codex, "not valid TOML", "line 1");
  assert.deepEqual([readFileSync(codex, "utf8"), existsSync(join(env.HOME, ".gemini"))], ["[mcp_servers\n", false]);
  assertHas((await inAccount(["install", "--agent", "cursor"])).stdout, "Cursor is already set up");
  assert.equal((await inAccount(["install", "--agent", "emacs"])).status, 2);
  assert.equal((await inAccount(["install", "--agent", "cursor", "--files", "missing"])).status, 2);

  const written = readFileSync(cursor, "utf8");
  writeFileSync(cursor, written.replace(BINARY, "/moved/tabreins"));
  assert.match((await inAccount(["doctor"])).stdout, /PROBLEM +agents +Cursor starts \/moved\/tabreins.*\n.*--agent cursor/);
  assert.equal((await inAccount(["uninstall"])).status, 0);
  assert.equal(readFileSync(cursor, "utf8"), own);
});

test("in a terminal, install opens the browser and waits; its entry outlives npm's cache and saves in the project", async () => {
  const { env, home, startChromium } = await installed();
  const [cache, programs, project] = [scratch(), scratch(), scratch()];
  const binary = write(join(cache, "_npx/node_modules/tabreins-linux-x64/tabreins"), "");
  rmSync(binary);
  copyFileSync(BINARY, binary);
  write(join(programs, "chromium"), `#!/bin/sh\necho "$1" > ${programs}/opened\n`, { mode: 0o755 });
  const terminal = { home, binary: "script", env: { ...env, PATH: `${programs}:${process.env.PATH}` } };
  const installing = startCommand(["-qec", `${binary} install --agent cursor`, "/dev/null"], terminal);
  const opened = await until("the browser to be opened", () => existsSync(`${programs}/opened`) && readFileSync(`${programs}/opened`, "utf8").trim());
  assertHas(readFileSync(opened, "utf8"), "chrome://extensions", join(home, "extension"));
  assertLacks(installing.stdout, "is connected");

  rmSync(cache, { recursive: true });
  const { person } = await startChromium({ extensions: [join(home, "extension")] });
  const { status, stdout } = await installing.finished;
  assert.equal(status, 0);
  assertHas(stdout, "is connected");

  // As Cursor starts it: in the home folder, with its variable filled in.
  const entry = JSON.parse(readFileSync(join(env.HOME, ".cursor/mcp.json"), "utf8")).mcpServers.tabreins;
  const start = (folder) => {
    const args = entry.args.map((word) => word.replace("${workspaceFolder}", folder));
    return connectAgent({ command: entry.command, args, cwd: env.HOME, env: { HOME: env.HOME, ...entry.env } });
  };
  const agent = await start(project);
  await answered(person, "Allow this session", agent.ok("navigate", { url: (await startSite()).page("<p>Opening hours") }));
  await agent.ok("read", { save: "page.md" });
  assertHas(readFileSync(join(project, "page.md"), "utf8"), "Opening hours");
  await (await start("")).fails("file_error", "read", { save: "page.md" });
});

test("the skill's examples do what they say", async () => {
  const [site, home, cwd] = [await startSite(), scratch(), scratch()];
  const shop = openShop(site);
  const { stdout: skill } = await shell(["skill"]);
  assert.match(skill, /^---\nname: tabreins\ndescription: .{1,1024}\n---\n/);
  await shell(["secret", "set", "shop", "--site", "127.0.0.1"], { home, input: CUSTOMER.password, env: { PATH: "" } });
  const examples = [...skill.matchAll(/```sh\n([^`]+)```/g)].map(([, lines]) => lines).join("");
  const script = examples.replace("https://shop.example", `${shop.url} --launch --browser ${watchedBrowser().path}`);
  const env = { PATH: `${DIST}:${process.env.PATH}` };
  const { status, stdout, stderr } = await shell(["-ec", `trap 'tabreins end' ERR\n${script}`], { binary: "bash", home, cwd, env });
  assert.equal(status, 0, stdout + stderr);
  const [{ password, cart }] = shop.customers;
  assert.deepEqual([password, cart.map(({ name }) => name)], [CUSTOMER.password, ["Blue mug"]]);
  assert.ok(existsSync(join(cwd, "shop.png")));
});
