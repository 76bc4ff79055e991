import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, assertHas, assertLacks, installed, scratch, shell, until } from "./support/index.mjs";

const MANIFEST = "NativeMessagingHosts/dev.tabreins.host.json";

async function problems(run, options) {
  const { findings } = JSON.parse((await run(["doctor", "--json"], options)).stdout);
  return findings
    .filter(({ verdict }) => verdict === "problem")
    .map(({ seen, fix }) => `${seen} ${fix}`)
    .join("\n");
}

test("the installed extension connects, a prompt exits 3, and doctor names each broken link with its fix", async () => {
  const { shell: run, startChromium, profile } = await installed();
  assertHas(await problems(run), "no browser is connected", "Load unpacked");
  const extension = (await run(["extension", "path"])).stdout.trim();
  await startChromium({ extensions: [extension] });
  // The browser has only just started, so doctor waits for it.
  const { status, stdout } = await run(["doctor"]);
  assert.equal(status, 0, stdout);
  assertHas(stdout, 'browser "chrom');
  assert.equal((await run(["navigate", "http://unasked.localhost/", "--timeout-ms", "2000"])).status, 3);

  appendFileSync(join(extension, "probe.js"), "// from another version");
  assertHas((await run(["doctor"])).stdout, "tabreins extension install");
  await run(["extension", "install"]);
  rmSync(join(profile, MANIFEST));
  assertHas(await problems(run), "Chromium is not set up to start tabreins", "tabreins install");
  await run(["install"]);
  assertLacks((await run(["doctor"])).stdout, "PROBLEM", "tabreins extension install");
});

test("a moved binary is named, and installing again mends it, whatever its path holds", async () => {
  const { shell: run, startChromium } = await installed();
  const [first, binary] = [join(scratch(), "tabreins"), join(scratch(), `it's "$moved" here`)];
  copyFileSync(BINARY, first);
  await run(["install"], { binary: first });
  renameSync(first, binary);
  assertHas(await problems(run, { binary }), `${first}, which was moved`, "tabreins install");
  await run(["install"], { binary });
  await startChromium();
  await until("the host to start", async () => (await problems(run, { binary })) === "");
});

test("a published id is accepted beside the unpacked one, and remembered", async () => {
  const { shell: run, profile } = await installed();
  const id = "abcdefghijklmnop".repeat(2);
  assert.equal((await run(["install", "--extension-id", "*"])).status, 2);
  await run(["install", "--extension-id", ` ${id.toUpperCase()} `]);
  await run(["install"]);
  const origins = JSON.parse(readFileSync(join(profile, MANIFEST), "utf8")).allowed_origins;
  assert.deepEqual(origins.slice(1), [`chrome-extension://${id}/`]);
});

test("bash completes a tool's name and its flags", async () => {
  const { stdout: script } = await shell(["completions", "Bash"]);
  const complete = (...words) => {
    const asking = `COMP_WORDS=(${words.join(" ")}); COMP_CWORD=${words.length - 1}; _tabreins tabreins ${words.at(-1)} ${words.at(-2)}`;
    return execFileSync("bash", { input: `${script}\n${asking}; echo "\${COMPREPLY[@]}"`, encoding: "utf8" }).trim();
  };
  assert.equal(complete("tabreins", "snap"), "snapshot");
  assert.equal(complete("tabreins", "screenshot", "--full"), "--full-page");
});

if (process.platform === "linux") {
  test("each browser found is registered, confined ones are explained, and uninstall removes only ours", async () => {
    const [user, home] = [scratch(), scratch()];
    const used = ["google-chrome", "chromium", "microsoft-edge", "BraveSoftware/Brave-Browser", "vivaldi", "google-chrome-for-testing"];
    const manifests = used.map((browser) => join(user, ".config", browser, MANIFEST));
    const folders = [
      ...used.map((name) => `.config/${name}/NativeMessagingHosts`),
      "snap/chromium",
      ".var/app/com.brave.Browser",
    ];
    for (const folder of folders) mkdirSync(join(user, folder), { recursive: true });
    const foreign = join(user, folders[0], "com.example.other.json");
    writeFileSync(foreign, "{}");
    const run = (...args) =>
      shell(args, { home, env: { HOME: user, XDG_CONFIG_HOME: undefined, WSL_DISTRO_NAME: "Debian" } });

    assertHas(
      (await run("install")).stdout,
      "Chromium from Snap",
      "Brave from Flatpak",
      "This is WSL",
      "Load unpacked",
    );
    for (const manifest of manifests) assert.ok(statSync(JSON.parse(readFileSync(manifest, "utf8")).path).mode & 0o100);
    assert.equal((await run("uninstall")).status, 0);
    assert.deepEqual([...manifests, join(home, "extension"), foreign].filter(existsSync), [foreign]);
  });

  test("with no keychain a secret goes to a user-only file, and a damaged file is kept", async () => {
    const home = scratch();
    const secret = (args, input) => shell(["secret", ...args], { home, input, env: { PATH: "" } });
    const file = join(home, "secrets.json");
    await secret(["set", "bank", "--site", "Bank.Example"], " pass word \r\n");
    assert.equal(JSON.parse(readFileSync(file, "utf8")).secrets.bank.value, " pass word ");
    assert.equal(statSync(file).mode & 0o077, 0);
    assert.match((await secret(["list"])).stdout, /^bank\tbank\.example\ta file[^\n]*\n$/);
    assert.equal((await secret(["set", "empty", "--site", "a.example"], "\n")).status, 2);
    await secret(["remove", "BANK"]);
    assertLacks(readFileSync(file, "utf8"), "pass word");

    writeFileSync(file, '{"version": "hunter2"');
    const { stderr } = await secret(["set", "new", "--site", "a.example"], "x");
    assertHas(stderr, "damaged");
    assertLacks(stderr, "hunter2");
    assert.equal(readFileSync(file, "utf8"), '{"version": "hunter2"');
  });
}
