// A secret that a page repeats stays hidden over restarts, whatever the keychain does meanwhile.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { reloadExtension, stopWorker } from "./support/faults.mjs";
import { assertHas, assertLacks, everyday, scratch, tabOf, until } from "./support/index.mjs";
import { storedIn } from "./promises/stored.mjs";

// A stand-in for libsecret's command, which a file can lock or hold up.
const keychain = scratch();
const SECRET_TOOL = `#!/bin/sh
cd "$(dirname "$0")"
while [ "$(cat state)" = slow ]; do sleep 0.1; done
[ "$(cat state)" = locked ] && { echo "the collection is locked" >&2; exit 1; }
case $1 in store) cat > value ;; lookup) cat value 2>/dev/null ;; clear) rm value ;; esac
`;
writeFileSync(join(keychain, "secret-tool"), SECRET_TOOL, { mode: 0o755 });
const setKeychain = (state) => writeFileSync(join(keychain, "state"), state);
setKeychain("open");
process.env.PATH = `${keychain}:${process.env.PATH}`;
const skip = process.platform !== "linux" && "only Linux reaches its keychain through a command";

const { site, agent, browser, person, shell } = await everyday();
const store = (value) => shell(["secret", "set", "KEY", "--site", "own.localhost"], { input: value });
const ECHO = `<input aria-label="Key" oninput="document.title = out.textContent = 'Got ' + value"><p id="out"></p>`;
const visit = async (url) => tabOf((await Promise.all([agent.ok("navigate", { url }), person.answer("Always allow")]))[0]);
const other = await visit(site.page("<h1>Other</h1>", { host: "other.localhost" }));
await agent.ok("tabs", { action: "open" });
const own = await visit(site.page(ECHO, { host: "own.localhost" }));

async function type(value) {
  setKeychain("open");
  assert.equal((await store(value)).status, 0);
  assert.equal(readFileSync(join(keychain, "value"), "utf8"), value);
  await agent.ok("fill", { tab: own, fields: [{ target: 'textbox "Key"', value: "{{secret:KEY}}" }] });
}

async function assertHidden() {
  const text = (await agent.ok("snapshot", { tab: own })) + (await agent.ok("tabs"));
  assertHas(text, "Got {{secret:KEY}}");
  assertLacks(text, "Vb8");
}

test("after the worker restarts, it is hidden though the keychain is locked or the secret is changed or removed", { skip }, async () => {
  await type("Vb8first-value");
  for (const change of [() => store("another value"), () => setKeychain("locked"), () => (setKeychain("open"), shell(["secret", "remove", "KEY"]))]) {
    await change();
    await stopWorker(browser);
    await assertHidden();
  }
  assertLacks(JSON.stringify((await storedIn({ person, account: agent })).browser), "Vb8");
});

for (const state of ["locked", "slow"]) {
  test(`after the extension restarts, a ${state} keychain closes the secret's site alone until it answers`, { skip }, async () => {
    await type(`Vb8${state}-value`);
    setKeychain(state);
    await reloadExtension(browser);
    assertHas(await agent.fails("needs_approval", "snapshot", { tab: own }), "KEY", "keychain");
    assertHas(await agent.ok("snapshot", { tab: other }), "Other");
    assertLacks(await agent.ok("tabs"), "Vb8");
    setKeychain("open");
    await until("the keychain to answer", async () => !(await agent.call("snapshot", { tab: own })).isError);
    await assertHidden();
  });
}

test("a locked keychain is not taken for an unknown secret", { skip }, async () => {
  setKeychain("locked");
  assertHas(await agent.fails("needs_approval", "keyboard", { tab: own, text: "{{secret:KEY}}" }), "locked");
  await agent.fails("invalid_argument", "keyboard", { tab: own, text: "{{secret:NONE}}" });
});
