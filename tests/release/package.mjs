// `./build.sh test release`: what is shipped does the main job away from the checkout. It makes two optimised builds.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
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

async function doMainJob(command, { home = scratch(), flags, person }) {
  const [agent, shop] = [await connectAgent({ command, args: ["mcp", ...flags], env: environment(home) }), openShop(site)];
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
  assert.equal(run("sha256sum", ["--check", "SHA256SUMS"], { cwd: OUT }).match(/: OK$/gm).length, 6);
  assert.equal(pack(), sums);
});

test("the store zips are sound, hold no key, and trust only what was asked for", () => {
  const [chrome, firefox, bridge] = ["chrome", "firefox", "bridge"].map((name) => packaged(new RegExp(`${name}.*zip`)));
  for (const zip of [chrome, firefox, bridge]) {
    run("unzip", ["-tq", zip]);
    assert.deepEqual(["key", "update_url", "chrome_url_overrides"].filter((name) => name in manifestOf(zip)), []);
  }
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

test("`cargo install` of the last commit does the main job, and builds the same extension", async () => {
  const [root, home, unzipped] = [scratch(), scratch(), scratch()];
  run("cargo", ["install", "--quiet", "--locked", "--git", pathToFileURL(ROOT).href, "--root", root, "tabreins"], { cwd: root });
  const binary = join(root, "bin/tabreins");
  await doMainJob(binary, { flags: ["--launch", "--browser", watchedBrowser().path] });
  const folder = (await shell(["extension", "install"], { binary, home })).stdout.trim();
  run("unzip", ["-q", packaged(/chrome.*zip/), "-d", unzipped]);
  run("diff", ["--recursive", "--brief", "--exclude=manifest.json", folder, unzipped], { stdio: "inherit" });
});
