// The Windows binary under Wine: set-up, the host and its named pipe with a real Chromium, and launching.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answered } from "./support/controls.mjs";
import * as support from "./support/index.mjs";
import { MINGW, buildBinary, buildProgram, buildRandomness } from "./windows/link.mjs";

const { DIST, FULL, assertHas, assertLacks, family, killAll, onTeardown, processes, scratch, shell, until } = support;

const hasWine = FULL && existsSync(MINGW) && spawnSync("wine", ["--version"]).status === 0;
const skip = !hasWine && "needs --full, Wine and MinGW's libraries";

const EXE = "C:\\Tabreins\\tabreins.exe";
const prefix = scratch();
const onC = (...path) => join(prefix, "drive_c", ...path);
const env = { WINEPREFIX: prefix, WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml=", DISPLAY: undefined, TABREINS_HOME: "C:\\state" };
const wine = (args, options) => shell(args, { binary: "wine", env, cwd: onC("work"), ...options });
const tabreins = (...args) => wine([EXE, ...args]);
const CHROME = onC("Program Files/Google/Chrome/Application");
const HOST_KEY = "HKCU\\Software\\Google\\Chrome\\NativeMessagingHosts\\dev.tabreins.host";
const ours = (pattern) => processes().filter(({ pid, command }) => pattern.test(command) && isInPrefix(pid));

function isInPrefix(pid) {
  try {
    return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`WINEPREFIX=${prefix}\0`);
  } catch {
    return false;
  }
}

async function ok(...args) {
  const { status, stdout, stderr } = await tabreins(...args);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

if (hasWine) {
  // Wine's services would otherwise hold the output of whichever command came first.
  const quietly = { env: { ...process.env, ...env }, stdio: "ignore" };
  spawnSync("wineserver", ["--persistent"], quietly);
  onTeardown(() => spawnSync("wineserver", ["--kill"], quietly));
  spawnSync("wine", ["wineboot", "--init"], quietly);
  for (const folder of [onC("Tabreins"), onC("work"), CHROME]) mkdirSync(folder, { recursive: true });
  buildRandomness(onC("windows/system32"));
  buildProgram("tests/windows/stand_in_chrome.rs", join(CHROME, "chrome.exe"));
  copyFileSync(buildBinary(), onC("Tabreins/tabreins.exe"));
  for (const flavour of ["chrome", "firefox"]) cpSync(join(DIST, flavour), onC("Tabreins", flavour), { recursive: true });
}

/** The program that Chrome would start, as the registry and then the manifest name it. */
async function registeredHost() {
  const [manifest] = (await wine(["reg", "query", HOST_KEY, "/ve"])).stdout.match(/(?<=C:\\).*\.json/) ?? [];
  return manifest && JSON.parse(readFileSync(onC(...manifest.split("\\")), "utf8")).path;
}

test("install registers the host with the Chrome that it finds, and doctor agrees", { skip }, async () => {
  await ok("install");
  assert.equal(await registeredHost(), "C:\\state\\host\\tabreins-host.bat");
  const { findings } = JSON.parse((await tabreins("doctor", "--json")).stdout);
  assert.deepEqual(findings.filter(({ verdict }) => verdict !== "ok").map(({ check }) => check), ["connection"]);
});

test("a call goes over the named pipe to a real browser, files get plain paths, and a killed host is not listed as there", { skip }, async () => {
  const [site, profile] = [await support.startSite(), scratch()];
  const script = join(profile, "host");
  writeFileSync(script, `#!/bin/sh\nexec wine cmd /c '${await registeredHost()}' "$@"\n`, { mode: 0o755 });
  const manifest = JSON.parse(readFileSync(onC("state/host/chrome/dev.tabreins.host.json"), "utf8"));
  mkdirSync(join(profile, "NativeMessagingHosts"));
  writeFileSync(join(profile, "NativeMessagingHosts/dev.tabreins.host.json"), JSON.stringify({ ...manifest, path: script }));
  const browser = await support.startChromium({ profile, env: { ...env, TABREINS_HOME: undefined, TMPDIR: process.env.TMPDIR } });
  await until("doctor to find the browser", async () => (await tabreins("doctor")).status === 0, 60_000);

  const url = site.page("<h1>From Linux</h1>");
  assertHas(await answered(browser.person, "Allow this session", ok("navigate", url)), "From Linux");
  assertHas(await ok("read", "--save", "page.md"), "Saved C:\\work\\page.md");
  assertHas(readFileSync(onC("work/page.md"), "utf8"), "From Linux");

  killAll([...family(browser.pid), ...ours(/chrome-extension:/)]);
  await until("the listing to go", async () => {
    await tabreins("doctor");
    return readdirSync(onC("state/browsers")).every((name) => !name.endsWith(".json"));
  });
});

test("a bare --launch gives Chrome the extension over its pipe, once for commands that start together", { skip }, async () => {
  writeFileSync(join(CHROME, "host.txt"), await registeredHost());
  // Each of these ends only once nothing holds its output, although the keeper lives on.
  const launch = async () => {
    const command = support.startCommand([EXE, "tabs", "--launch", "--session", "two"], { binary: "wine", env });
    // Wine itself hands the standard error to every child.
    await until("the output to end", () => command.child.stdout.readableEnded, 60_000);
    assertHas(command.stdout, "Stood in.");
  };
  await Promise.all([launch(), launch()]);
  const starts = readFileSync(join(CHROME, "starts.txt"), "utf8").trim().split("\n");
  assert.equal(starts.length, 1);
  assertHas(starts[0], "Extensions.loadUnpacked", "--do-not-de-elevate");
  killAll(ours(/keep-browser/));
  await until("the browser to end with its keeper", () => ours(/chrome\.exe/).length === 0);
});

test("a secret goes to the credential manager, and not to a file", { skip }, async () => {
  await wine([EXE, "secret", "set", "bank", "--site", "bank.example"], { input: "hunter2\r\n" });
  assertHas(await ok("secret", "list"), "bank.example");
  assertLacks(readFileSync(onC("state/secrets.json"), "utf8"), "hunter2");
  await ok("secret", "remove", "bank");
});

test("doctor names a policy in the registry, and uninstall takes the host out of it", { skip }, async () => {
  const policy = ["/v", "NativeMessagingUserLevelHosts", "/t", "REG_DWORD", "/d", "0", "/f"];
  await wine(["reg", "add", "HKLM\\Software\\Policies\\Google\\Chrome", ...policy]);
  assertHas((await tabreins("doctor")).stdout, "NativeMessagingUserLevelHosts", "HKLM\\Software\\Google\\Chrome");
  await ok("uninstall");
  assert.equal(await registeredHost(), undefined);
});
