// Pairing, and all that a hub refuses.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { answered, openOptions, photograph, showing } from "./support/controls.mjs";
import { dial, enterCode, httpAgent, pair, standInBrowser, startHub } from "./support/hub.mjs";
import { assertHas, assertLacks, everyday, shell, startAgent, tabOf, until } from "./support/index.mjs";

const [{ site, person, agent: local, shell: localShell }, hub] = await Promise.all([everyday(), startHub()]);
const logged = (pattern) => until(`${pattern} in the hub's log`, () => pattern.test(hub.command.stderr));
const stdioAgent = (token, ...flags) => startAgent({ flags: ["--hub", hub.url, ...flags], env: { TABREINS_HUB_TOKEN: token } });
const offer = await hub.offer("Build bot");
const pageOn = (name, html = `<h1>Inside ${name}</h1>`) => site.page(html, { host: `${name}.localhost` });

/** The status of an MCP request with these headers. */
async function statusOf(headers, path = "/mcp") {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const asked = request(hub.url + path, { method: path === "/mcp" ? "POST" : "GET", headers: { ...usual, ...headers } });
  asked.end(path === "/mcp" ? JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }) : undefined);
  return (await once(asked, "response"))[0].resume().statusCode;
}
const bearer = (token) => ({ authorization: `Bearer ${token}` });

async function assertCodeRefused(code, shown, reason) {
  const page = await enterCode(person, hub.url, code);
  await showing(page, shown);
  await logged(new RegExp(`refused /browser from .*: ${reason}`));
  await page.close();
}

test("a token leads nowhere until the person confirms, on a page that names the hub, the agent and who sees what", async () => {
  const agent = await httpAgent(hub.url, offer.token);
  assertHas(await agent.fails("no_browser", "tabs"), "not yet paired");
  const page = await enterCode(person, ` ${hub.url}/mcp `, offer.code.toLowerCase().replace("-", " "));
  assertHas(await showing(page, "Build bot"), hub.url, "sees all the traffic");
  await photograph(page, "pairing-confirm");
  await agent.fails("no_browser", "tabs");
  await page.click("Pair");
  await showing(page, "Paired.");
  await agent.ok("tabs");
  assert.deepEqual(JSON.parse((await hub.run("list", "--json")).stdout), [{ id: offer.id, agent: "Build bot", state: "paired", browser: "chromium" }]);
  const stored = readdirSync(join(hub.home, "hub")).map((name) => readFileSync(join(hub.home, "hub", name), "utf8")).join();
  assertLacks(stored, offer.token.split(".")[1], offer.code, offer.code.replace("-", ""));
});

test("a hub's session inherits no grant, tab or secret, and the person's blocks hold for it", async () => {
  const [agent, url] = [await httpAgent(hub.url, offer.token), pageOn("granted", `<input aria-label="Key">`)];
  const tab = tabOf(await answered(person, "Always allow", local.ok("navigate", { url })));
  await localShell(["secret", "set", "KEY", "--site", "granted.localhost"], { input: "hunter2hunter2" });
  await agent.fails("not_yours", "snapshot", { tab });
  await local.ok("tabs", { action: "close", tab });

  const opening = agent.ok("navigate", { url });
  assertLacks(await showing(await person.prompt(), "Build bot"), "Always allow");
  await answered(person, "Allow this session", opening);
  assert.ok((await agent.call("fill", { fields: [{ target: "css=input", value: "{{secret:KEY}}" }] })).isError);
  assert.equal(await (await person.page(url)).read("document.querySelector('input').value"), "");

  await answered(person, "Always block", local.fails("blocked", "navigate", { url: pageOn("never") }));
  await agent.fails("blocked", "navigate", { url: pageOn("never") });
  assert.ok(site.requests.every(({ host }) => host !== "never.localhost"));
  await agent.fails("unsupported", "screenshot", { save: "on-the-hub.png" });
  assertHas((await localShell(["log"])).stdout, "Build bot", "hub");
});

test("`mcp --hub` serves a stdio client, whose files are on its own machine", async () => {
  const agent = await stdioAgent(offer.token);
  const url = pageOn("files", `<input type="file" onchange="fetch('/got', { method: 'POST', body: this.files[0] })">`);
  await answered(person, "Allow this session", agent.ok("navigate", { url }));
  const content = "0123456789".repeat(200_000);
  writeFileSync(join(agent.cwd, "big.txt"), content);
  await answered(person, "Upload", agent.ok("upload", { target: "css=input", paths: ["big.txt"] }));
  assert.ok((await site.received("/got")).text === content);
  await agent.ok("screenshot", { save: "page.png" });
  assert.equal(readFileSync(join(agent.cwd, "page.png"), "latin1").slice(1, 4), "PNG");
  await agent.close();
});

test("a wrong, used or expired code is refused and logged", async () => {
  const brief = await hub.offer("Brief", "--expires-in", "1");
  await assertCodeRefused("AAAAA-AAAAA", "does not know this code", "wrong_code");
  await assertCodeRefused(offer.code, "already used", "used_code");
  await until("the code to run out", async () => (await hub.run("list")).stdout.includes("expired"));
  await assertCodeRefused(brief.code, "has expired", "expired_code");
  assert.equal(await statusOf(bearer(brief.token)), 401);
});

test("a wrong token, a foreign Origin and a foreign Host are refused and logged", async () => {
  assert.deepEqual([await statusOf(bearer(offer.token)), await statusOf({}, "/health")], [200, 200]);
  for (const headers of [{}, bearer("nonsense"), bearer(`${offer.id}.${"0".repeat(64)}`)]) assert.equal(await statusOf(headers), 401);
  await logged(/refused \/mcp .*wrong_credential/);
  for (const path of ["/mcp", "/browser", "/agent"]) {
    assert.equal(await statusOf({ ...bearer(offer.token), origin: site.url("") }, path), 403);
    await logged(new RegExp(`refused ${path} .*foreign_origin`));
  }
  assert.equal(await statusOf({ ...bearer(offer.token), host: "rebound.localhost" }), 403);
  await logged(/foreign_host/);
  assertHas(await (await stdioAgent("nonsense")).fails("no_browser", "tabs"), "401");
  assertLacks(hub.command.stderr, offer.token, offer.code);
});

test("one pairing's token or secret does not reach another's browser", async () => {
  const second = await hub.offer("Second");
  const other = await standInBrowser(hub.url, second.code, "laptop");
  assert.equal(await (await httpAgent(hub.url, second.token)).ok("tabs"), "laptop");
  await (await httpAgent(hub.url, offer.token)).fails("not_yours", "tabs", { action: "use", browser: "laptop" });
  await (await stdioAgent(offer.token, "--browser", "laptop")).fails("not_yours", "tabs");
  await logged(/other_browser "laptop"/);
  assert.equal(await statusOf(bearer(offer.token.replace(offer.id, second.id))), 401);

  const { ask } = await dial(hub.url);
  await ask({ type: "challenge", pairing: offer.id, nonce: "1" });
  assert.deepEqual(await ask({ type: "enter", secret: other.secret, browser: "laptop" }), { type: "refused", trouble: "wrong_credential" });
  assert.deepEqual(other.calls, ["tabs"]);
});

test("revoking at the hub ends a running call, the session's tabs and the token", async () => {
  const agent = await httpAgent(hub.url, offer.token);
  const waiting = agent.call("wait", { text: "never", timeout_ms: 60_000 });
  await until("the call to run", async () => (await agent.call("snapshot", { timeout_ms: 300 })).text.includes("an earlier call"));
  assert.equal((await hub.run("revoke", "build BOT")).status, 0);
  assert.ok((await waiting).isError);
  assert.equal(await statusOf(bearer(offer.token)), 401);
  await logged(/refused \/mcp .*revoked/);
  const options = await openOptions(person);
  await showing(options, "Revoked");
  await until("its tab to close", async () => (await person.pages("granted.localhost")).length === 0);
  await options.close();
});

test("revoking in the browser holds there and at the hub", async () => {
  const { code, token } = await hub.offer("Night shift");
  await pair(person, hub.url, code);
  await (await httpAgent(hub.url, token)).ok("tabs");
  await (await openOptions(person)).click("Revoke Night shift");
  await logged(/unpaired .*Night shift/);
  assert.equal(await statusOf(bearer(token)), 401);
});

test("guessing codes shuts the guesser out, even of a right one", async () => {
  const inquire = async (code) => (await (await dial(hub.url)).ask({ type: "inquire", code })).trouble;
  for (let guess = 0; guess < 10; guess++) await inquire(`GUESS-${guess}`);
  assert.equal(await inquire((await hub.offer("Late")).code), "too_many_tries");
});

test("beyond loopback the hub wants TLS, and it stops cleanly when asked", async () => {
  const { status, stderr } = await shell(["hub", "--listen", "192.0.2.1"]);
  assert.equal(status, 2);
  assertHas(stderr, "--tls-cert");
  hub.command.child.kill("SIGTERM");
  assert.equal((await hub.command.finished).status, 0);
  assertHas(hub.command.stderr, "stopped");
});
