// `storage` reaches the tab's own site, and shows no value.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, assertLacks, launched } from "./support/index.mjs";

const { site, agent, open, visit } = await launched();
const signedIn = (host, value) => open(`<script>localStorage.theme = "${value}-local"; sessionStorage.step = "${value}-session"</script>`, { host, headers: { "set-cookie": `sid=${value}-cookie; HttpOnly` } });
async function cookiesOn(host) {
  await visit(site.page("<p>Plain", { host }));
  return site.requests.at(-1).headers.cookie;
}

test("web storage is listed without values, set and cleared", async () => {
  const page = await signedIn("one.localhost", "hush");
  const listed = await agent.ok("storage", { action: "list" });
  assertHas(listed, 'local "theme"', 'session "step"');
  assertLacks(listed, "hush");
  await agent.ok("storage", { action: "set", kind: "session", name: "step", value: '"3"</script>' });
  await agent.ok("storage", { action: "clear", kind: "local" });
  assert.deepEqual(await page.read("[sessionStorage.step, localStorage.length]"), ['"3"</script>', 0]);
});

test("cookies are set, saved, cleared and loaded, for this site alone", async () => {
  await signedIn("other.localhost", "theirs");
  const page = await signedIn("two.localhost", "ours");
  assertHas(await agent.ok("storage", { action: "list" }), 'cookie "sid"', "HttpOnly");
  await agent.ok("storage", { action: "set", kind: "cookie", name: "mode", value: "dark" });
  assertHas(await agent.ok("storage", { action: "save", path: "state.json" }), "real cookies");
  const path = join(agent.cwd, "state.json");
  assert.equal(statSync(path).mode & 0o777, 0o600);
  assertLacks(readFileSync(path, "utf8"), "theirs");
  await agent.ok("storage", { action: "clear" });
  assert.equal(await page.read("localStorage.length"), 0);
  assert.equal(await cookiesOn("two.localhost"), undefined);

  const state = JSON.parse(readFileSync(path, "utf8"));
  state.cookies.push({ ...state.cookies[0], name: "planted", domain: "other.localhost" });
  writeFileSync(path, JSON.stringify(state));
  assertHas(await agent.ok("storage", { action: "load", path: "state.json" }), "not for this site: 1");
  assert.equal(await page.read("localStorage.theme"), "ours-local");
  assert.deepEqual((await cookiesOn("two.localhost")).split("; ").sort(), ["mode=dark", "sid=ours-cookie"]);
  assert.equal(await cookiesOn("other.localhost"), "sid=theirs-cookie");
});

test("a recording holds no stored value", async () => {
  await open("<p>App");
  await agent.ok("storage", { action: "set", kind: "local", name: "auth", value: { key: "hush" } });
  assertLacks(await agent.ok("record", { action: "stop" }), "hush");
});

test("a state that is larger than one message is loaded whole", async () => {
  const page = await open("<p>Drafts", { host: "drafts.localhost" });
  const value = "é and more, ".repeat(90_000);
  const origins = [{ origin: new URL(page.url).origin, localStorage: [{ name: "draft", value }] }];
  writeFileSync(join(agent.cwd, "large.json"), JSON.stringify({ cookies: [], origins }));
  await agent.ok("storage", { action: "load", path: "large.json" });
  assert.ok((await page.read("localStorage.draft")) === value);
});
