// `./build.sh test release`: what is shipped does the main job away from the checkout. It makes two optimised builds.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { runProgram } from "../clients/programs.mjs";
import { openShop } from "../demo/shop.mjs";
import { STEPS, assertTaskDone } from "../demo/task.mjs";
import { connectAgent } from "../support/agent.mjs";
import { answered } from "../support/controls.mjs";
import { ROOT, assertHas, connected, scratch, shell, startChromium, startSite, watchedBrowser } from "../support/index.mjs";
import { environment } from "../support/product.mjs";

const OUT = join(ROOT, "dist/package");
const run = (program, args, options) =>
  execFileSync(program, args, { cwd: ROOT, encoding: "utf8", stdio: ["pipe", "pipe", "inherit"], ...options });
const packaged = (pattern) => join(OUT, readdirSync(OUT).find((name) => pattern.test(name)));
const manifestOf = (zip) => JSON.parse(run("unzip", ["-p", zip, "manifest.json"]));

const site = await startSite();
// The key's id is compiled into the binary, so a new key each time would cost a build each time.
const key = join(process.env.TABREINS_TEST_KEY_FOLDER ?? scratch(), "key.pem");
if (!readdirSync(join(key, "..")).includes("key.pem")) run("openssl", ["genpkey", "-quiet", "-algorithm", "RSA", "-out", key]);
const pack = () => run("./build.sh", ["package", "--key", key, "--url", site.url("/releases"), "--bridge-origin", "https://app.example"]);
const sums = pack();

async function doMainJob(command, { home = scratch(), flags, args = ["mcp", ...flags], env = environment(home), cwd, person }) {
  const [agent, shop] = [await connectAgent({ command, args, env, cwd }), openShop(site)];
  await connected(agent);
  const opening = agent.ok("navigate", { url: shop.url });
  await (person ? answered(person, "Allow this session", opening) : opening);
  for (const [, tool, args] of STEPS) await agent.ok(tool, args);
  assertTaskDone(site, shop);
  site.requests.length = 0;
}

function binaryElsewhere() {
  const binary = join(scratch(), "tabreins");
  copyFileSync(packaged(/-(linux|macos)$/), binary);
  return binary;
}

test("the checksums are right, and packaging again gives the same bytes", () => {
  assert.equal(run("sha256sum", ["--check", "SHA256SUMS"], { cwd: OUT }).match(/: OK$/gm).length, 11);
  assert.equal(pack(), sums);
});

test("the store zips are sound, hold no key, and trust only what was asked for", () => {
  const [chrome, firefox, bridge] = ["chrome", "firefox", "bridge"].map((name) => packaged(new RegExp(`${name}.*zip`)));
  for (const zip of [chrome, firefox, bridge]) {
    run("unzip", ["-tq", zip]);
    assert.deepEqual(["key", "update_url", "chrome_url_overrides"].filter((name) => name in manifestOf(zip)), []);
  }
  assert.doesNotMatch(run("unzip", ["-p", chrome, "page-world/*"]), /\beval\b *[()]/);
  assert.deepEqual([manifestOf(bridge).content_scripts[0].matches, manifestOf(bridge).sandbox], [["https://app.example:443/*"], undefined]);
});

test("a key inside the repository is refused", () => {
  assert.throws(() => run("./build.sh", ["package", "--key", "README.md", "--url", "https://a.example"], { stdio: "pipe" }), /inside the repository/);
});

test("an independent tool accepts the CRX, and Chromium installs it and does the main job", async () => {
  const [crx, binary, home, user] = [packaged(/crx$/), binaryElsewhere(), scratch(), scratch()];
  const [, id, address, version] = readFileSync(packaged(/xml$/), "utf8").match(/appid="(\w+)"[^]*codebase="(.+)" version="(.+)"/);
  assert.equal(address, site.url(`/releases/tabreins-${version}.crx`));

  const publicKey = join(scratch(), "public.pem");
  run("openssl", ["pkey", "-in", key, "-pubout", "-out", publicKey]);
  const tool = (input, ...line) => run("npx", ["--yes", "--package=crx3-utils@0.0.3", "--", ...line], { input });
  const bytes = readFileSync(crx);
  assertHas(tool(bytes, "crx3-info"), id);
  tool(bytes, "crx3-verify", "rsa", "0", publicKey);
  bytes[bytes.length - 100] ^= 1;
  assert.throws(() => tool(bytes, "crx3-verify", "rsa", "0", publicKey));

  const profile = join(user, "profile");
  mkdirSync(join(profile, "External Extensions"), { recursive: true });
  writeFileSync(join(profile, `External Extensions/${id}.json`), JSON.stringify({ external_crx: crx, external_version: version }));
  const env = { HOME: user, XDG_CONFIG_HOME: undefined };
  assert.equal((await shell(["install", "--profile-dir", profile], { binary, home, env })).status, 0);
  const { person } = await startChromium({ profile, env, extensions: [] });
  await doMainJob(binary, { home, flags: [], person });
  assert.deepEqual(readdirSync(join(profile, "Default/Extensions", id)), [`${version}_0`]);
});

test("the packaged binary does the main job with the extension that it carries", () =>
  doMainJob(binaryElsewhere(), { flags: ["--launch", "--browser", watchedBrowser().path] }));

/** A project that has the packed npm files, in an empty account whose PATH has Node and the system's programs alone. */
function npmProject(user = scratch()) {
  const [cwd, programs] = [scratch(), scratch()];
  for (const name of ["node", "npm", "npx"]) symlinkSync(realpathSync(join(dirname(process.execPath), name)), join(programs, name));
  const env = { HOME: user, PATH: `${programs}:/usr/bin:/bin`, npm_config_offline: "true" };
  const packed = [/^tabreins-[\d.]+tgz$/, /^tabreins-[a-z].*tgz$/].map(packaged);
  run("npm", ["install", "--no-audit", "--no-fund", ...packed], { cwd, env });
  return { cwd, env };
}

test("with no Rust and an empty home, the npm packages install and `npx tabreins mcp --launch` does the main job", async (t) => {
  const start = performance.now();
  const project = npmProject();
  await doMainJob("npx", { ...project, args: ["tabreins", "mcp", "--launch", "--browser", watchedBrowser().path] });
  t.diagnostic(`${((performance.now() - start) / 1000).toFixed(1)} s from the first command`);
  const manifests = readdirSync(join(project.cwd, "node_modules")).filter((name) => name.startsWith("tabreins"));
  assert.deepEqual(manifests.map((name) => "scripts" in JSON.parse(readFileSync(join(project.cwd, "node_modules", name, "package.json")))), [false, false]);
});

test("one npx command, loading the extension and one answer do the main job in the person's browser", async (t) => {
  const start = performance.now();
  const { cwd, env } = npmProject();
  run("npx", ["tabreins", "install", "--agent", "claude"], { cwd, env });
  rmSync(cwd, { recursive: true });
  const entry = JSON.parse(readFileSync(join(env.HOME, ".claude.json"), "utf8")).mcpServers.tabreins;
  const extensions = [join(entry.env.TABREINS_HOME, "extension")];
  const { person } = await startChromium({ profile: join(env.HOME, ".config/chromium"), env, extensions });
  await doMainJob(entry.command, { args: entry.args, env: { ...env, ...entry.env }, person });
  t.diagnostic(`${((performance.now() - start) / 1000).toFixed(1)} s from the first command`);
});

test("the bundle passes its maker's validator, and its server sets itself up and does the main job", async () => {
  const [folder, home, user] = [scratch(), scratch(), scratch()];
  assert.equal((await runProgram("mcpb", ["unpack", packaged(/mcpb$/), folder])).status, 0);
  const { status, stdout, stderr } = await runProgram("mcpb", ["validate", join(folder, "manifest.json")]);
  assert.equal(status, 0, stdout + stderr);
  const config = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")).server.mcp_config;
  const [command, ...args] = [config.command, ...config.args].map((word) => word.replace("${__dirname}", folder).replace("${user_config.folder}", ""));
  const profile = join(user, ".config/chromium");
  mkdirSync(profile, { recursive: true });
  // With no PATH there is no browser for it to open.
  const env = { HOME: user, TABREINS_HOME: home, PATH: "" };
  await (await connectAgent({ command, args, env })).close();
  const { person } = await startChromium({ profile, env: { HOME: user }, extensions: [join(home, "extension")] });
  await doMainJob(command, { args, env, person });
});

test("Claude Code accepts the plugin, and the registry's listing names the npm package", async () => {
  const folder = scratch();
  run("unzip", ["-q", packaged(/plugin/), "-d", folder]);
  const env = { HOME: scratch(), CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  for (const line of [["validate", folder], ["marketplace", "add", folder], ["install", "tabreins@tabreins"]]) {
    const { status, stdout, stderr } = await runProgram("claude", ["plugin", ...line], { env });
    assert.equal(status, 0, stdout + stderr);
  }
  const { name, description, packages } = JSON.parse(readFileSync(packaged(/^server.json$/), "utf8"));
  const launcher = JSON.parse(run("tar", ["-xzOf", packaged(/^tabreins-[\d.]+tgz$/), "package/package.json"]));
  assert.deepEqual([name, packages[0].identifier, packages[0].version], [launcher.mcpName, launcher.name, launcher.version]);
  assert.ok(description.length <= 100);
});

test("`cargo install` of the last commit does the main job, and builds the same extension", async () => {
  const [root, home, unzipped] = [scratch(), scratch(), scratch()];
  run("cargo", ["install", "--quiet", "--locked", "--git", pathToFileURL(ROOT).href, "--root", root, "tabreins"], { cwd: root });
  const binary = join(root, "bin/tabreins");
  await doMainJob(binary, { flags: ["--launch", "--browser", watchedBrowser().path] });
  const folder = (await shell(["extension", "install"], { binary, home })).stdout.trim();
  run("unzip", ["-q", packaged(/chrome.*zip/), "-d", unzipped]);
  run("diff", ["--recursive", "--brief", "--exclude=manifest.json", "--exclude=agent-scripts.js", folder, unzipped], { stdio: "inherit" });
});
