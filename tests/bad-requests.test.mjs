import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, deadUrl, family, killAll, launched, startAgent, startCommand, until } from "./support/index.mjs";

const { site, agent, open } = await launched();

async function assertStillWorks() {
  const page = await open(`<button onclick="pressed = true">Go</button>`);
  await agent.ok("click", { target: 'button "Go"' });
  assert.equal(await page.read("pressed"), true);
}

test("malformed JSON gets a parse error, and the next request an answer", async () => {
  const server = startCommand(["mcp"]);
  const send = (message) => server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const answers = () =>
    server.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const answer = (what, matches) => until(what, () => answers().find(matches));
  const clientInfo = { name: "Raw client", version: "1" };

  server.child.stdin.write("not even JSON\n");
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  await answer("the greeting", ({ id }) => id === 1);
  send({ method: "notifications/initialized" });
  server.child.stdin.write('{"jsonrpc": "2.0", "id": 2, "method": \n');
  send({ id: 3, method: "tools/list" });

  assert.ok((await answer("the tool list", ({ id }) => id === 3)).result.tools.length > 0);
  await answer("a parse error", ({ error }) => error?.code === -32700);
  server.child.stdin.end();
  assert.equal((await server.finished).status, 0);
});

test("an unknown tool is refused with the nearest name", async () => {
  assertHas(await agent.fails("invalid_argument", "clik", { target: "ref_1" }), "click");
  await assertStillWorks();
});

test("an unknown argument is refused with the nearest name, and nothing is done", async () => {
  const url = site.page("<h1>Never</h1>", { path: "/never" });
  assertHas(await agent.fails("invalid_argument", "navigate", { url, timeout: 500 }), "timeout_ms");
  assert.deepEqual(site.requestsTo("/never"), []);
});

for (const [tool, args] of [
  ["navigate", {}],
  ["navigate", { url: "http://" }],
  ["click", {}],
  ["click", { target: "ref_1", at: [1, 1] }],
  ["click", { at: [1] }],
  ["click", { target: "css=button", button: "fourth" }],
  ["click", { target: "css=[[" }],
  ["fill", { fields: [] }],
  ["keyboard", { keys: "ctrl+Nonsense" }],
  ["keyboard", { keys: "a", repeat: 101 }],
  ["mouse", { action: "drag", target: "css=button" }],
  ["mouse", { action: "drag", path: [1, 2, 3] }],
  ["mouse", { action: "drag", target: "css=button", to_at: [9, 9], offset: [1, 1] }],
  ["mouse", { action: "hover", target: "css=button", hold_ms: 100 }],
  ["mouse", { action: "move" }],
  ["click", { at: [9, 9], offset: [1, 1] }],
  ["screenshot", { region: [50, 50, 10, 10] }],
  ["viewport", { device: "toaster" }],
  ["wait", { ms: 30_001 }],
  ["wait", { text: "/(/" }],
]) {
  test(`${tool} ${JSON.stringify(args)} is an invalid argument`, async () => {
    await open("<button>Go</button>");
    await agent.fails("invalid_argument", tool, args);
  });
}

test("numbers, booleans and arrays are accepted as strings, and null as absent", async () => {
  const page = await open(`<form action="/loose"><input name="q" aria-label="Query"></form>`);
  const fields = JSON.stringify([{ target: 'textbox "Query"', value: 3 }]);
  await agent.ok("fill", { fields, submit: "true", tab: `${page.tab}`, timeout_ms: null });
  assert.deepEqual((await site.received("/loose")).query, { q: "3" });
});

test("a dead port is a failed navigation", async () => {
  await agent.fails("navigation_failed", "navigate", { url: await deadUrl() });
  await assertStillWorks();
});

test("with no browser, calls say so and the server goes on", async () => {
  const alone = await startAgent();
  await alone.fails("no_browser", "navigate", { url: site.url("/alone") });
  await alone.fails("no_browser", "tabs");
  assert.ok((await alone.client.listTools()).tools.length > 0);
  assert.deepEqual(site.requestsTo("/alone"), []);
});

test("a browser killed in mid-call interrupts it once, and the server goes on", async () => {
  const url = site.route("/silent", () => {});
  const interrupted = agent.fails("interrupted", "navigate", { url });
  await site.received("/silent");
  killAll(family(agent.pid).filter(({ command }) => command.includes("--user-data-dir")));
  await interrupted;
  assertHas(await agent.ok("navigate", { url: site.page("<h1>Back again</h1>") }), "Back again");
  assert.equal(site.requestsTo("/silent").length, 1);
});
