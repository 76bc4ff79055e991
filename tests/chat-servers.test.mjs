// MCP servers that are built on the official SDK, used from the panel.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { fromNpm } from "./apps/install.mjs";
import { photograph, showing } from "./support/controls.mjs";
import { FULL, assertHas, assertLacks, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { atThePanel, connect, ended, enter, inSettings, say, stored } from "./support/panel.mjs";

const { site, person, panel } = await atThePanel();
const provider = await startProvider("anthropic");
await connect(panel, provider);

const tool = (name, inputSchema = { type: "object" }) => ({ name, inputSchema });
const hall = { token: "token-of-the-hall", tools: [tool("ring"), tool("toll")], sessions: new Map(), calls: [] };

/** A call of `toll` lasts until it is cancelled. */
async function serve({ params }, signal) {
  hall.calls.push({ ...params, signal });
  if (params.name === "toll") await once(signal, "abort");
  return { content: [{ type: "text", text: `Ran ${params.name}` }] };
}

async function newSession() {
  const server = new Server({ name: "hall", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: hall.tools }));
  server.setRequestHandler(CallToolRequestSchema, (request, { signal }) => serve(request, signal));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => hall.sessions.set(id, transport) });
  await server.connect(transport);
  return transport;
}

const hallUrl = site.route("/hall", async ({ headers, text }, response) => {
  if (headers.origin) return { status: 403, json: { error: { message: `Invalid Origin: ${headers.origin}` } } };
  if (headers.authorization !== `Bearer ${hall.token}`) return { status: 401, json: { error: "invalid_token" } };
  if (hall.hangs) return undefined;
  const transport = headers["mcp-session-id"] ? hall.sessions.get(headers["mcp-session-id"]) : await newSession();
  if (!transport) return { status: 404, json: { error: { message: "Session not found" } } };
  return void (await transport.handleRequest(response.req, response, JSON.parse(text)));
});

async function offerServer(name, url, token) {
  await enter(panel, "Name", name, "MCP servers");
  await enter(panel, "Address", url, "MCP servers");
  await enter(panel, "Token, if it needs one", token, "MCP servers");
  await panel.click("Add server");
}

async function addServer(name, url, token) {
  await offerServer(name, url, token);
  await until("the server to be stored", async () => (await stored(panel)).settings.includes(token));
}

/** Gives the tools that the model was offered. */
async function exchange(text) {
  provider.script.push({ text });
  await say(panel, "Hello.");
  await ended(panel, text);
  return provider.asked.at(-1).tools;
}

async function called(name, args) {
  const before = hall.calls.length;
  provider.script.push({ calls: [[name, args]] });
  await say(panel, "Call it.");
  await panel.click("Allow once");
  return until("the call", () => hall.calls[before]);
}

async function assertStopCancels(name) {
  const { signal } = await called(name, {});
  assert.equal(signal.aborted, false);
  await panel.click("Stop");
  await until("the server to cancel the call", () => signal.aborted);
}

test("a wrong token is named, the right one gets past a check of the Origin, and a taken name replaces nothing", async () => {
  await inSettings(panel, async () => {
    await offerServer("hall", hallUrl, "mistyped");
    await showing(panel, "The server “hall” refused the token");
    await photograph(panel, "panel-server-refused");
    await addServer("hall", hallUrl, hall.token);
    await offerServer("hall", site.url("/other"), "another");
    await showing(panel, "Another server is called “hall”");
  });
  assertLacks((await stored(panel)).settings, "/other");
  assertHas(`${await exchange("Hello there.")}`, "hall__ring");
});

test("a web page that marks its request as the panel does still sends its Origin", async () => {
  const page = await person.open(site.page("<h1>A page</h1>"));
  await page.until("document.querySelector('h1') !== null");
  await page.read("fetch('/marked#without-origin', { method: 'POST' }).then(() => true)");
  assert.equal(site.requestsTo("/marked")[0].headers.origin, site.url(""));
  await page.close();
});

test("a new tool is there with the next message, though its schema is a choice and the server has restarted", async () => {
  const by = (field) => ({ properties: { [field]: { type: "string" } }, required: [field] });
  hall.tools.push(tool("find", { type: "object", oneOf: [by("name"), by("id")] }));
  hall.sessions.clear();
  assertHas(`${await exchange("Something new.")}`, "hall__find");
  assert.deepEqual(Object.keys(provider.asked.at(-1).body.tools.at(-1).input_schema.properties), ["name", "id"]);
});

test("Stop cancels a call on the server", () => assertStopCancels("hall__toll"));

test("a token that has expired is named, and the chat goes on without that server", async () => {
  hall.token = "the-next-token";
  assertLacks(`${await exchange("Without it.")}`, "hall__ring");
  await showing(panel, "The server “hall” refused the token");
  await inSettings(panel, () => addServer("hall", hallUrl, hall.token));
  assertHas(`${await exchange("With it again.")}`, "hall__ring");
});

const secondSdk = fromNpm("@modelcontextprotocol/server", "2.6.0");

test("a server of the stateless revision gets its headers, and Stop cancels there too", { skip: !FULL && "runs only under --full" }, async () => {
  const sdk = createRequire(join(await secondSdk.install(), "suite.js"))("@modelcontextprotocol/server");
  const routed = { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } };
  const handler = sdk.createMcpHandler(() => {
    const server = new sdk.McpServer({ name: "tower", version: "1.0.0" });
    for (const name of ["läuten", "toll"]) {
      const run = (args, { mcpReq }) => serve({ params: { name, arguments: args } }, mcpReq.signal);
      server.registerTool(name, { inputSchema: sdk.fromJsonSchema(routed) }, run);
    }
    return server;
  }, { legacy: "reject" });
  const url = site.route("/tower", async ({ method, headers, text }, response) => {
    const hungUp = new AbortController();
    response.on("close", () => hungUp.abort());
    const answer = await handler.fetch(new Request(url, { method, headers, body: text, signal: hungUp.signal }));
    return { status: answer.status, headers: Object.fromEntries(answer.headers), body: await answer.text() };
  });
  await inSettings(panel, () => addServer("tower", url, "token-of-the-tower"));
  await assertStopCancels("tower__toll");

  const calling = called("tower__l_uten", { region: "Zürich" });
  provider.script.push({ text: "It rang in Zürich." });
  assert.deepEqual((await calling).arguments, { region: "Zürich" });
  await ended(panel, "It rang in Zürich.");
  assert.match(site.requestsTo("/tower").at(-1).headers["mcp-param-region"], /^=\?base64\?/);
});

test("messages go on, with the tools last seen, while a server hangs", { skip: !FULL && "runs only under --full" }, async () => {
  const before = site.requestsTo("/hall").length;
  hall.hangs = true;
  for (const text of ["One.", "Two.", "Three."]) assertHas(`${await exchange(text)}`, "hall__ring");
  assert.equal(site.requestsTo("/hall").length, before + 1);
});
