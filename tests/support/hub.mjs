// A hub, the person pairing with it, and agents and stand-in browsers that dial it.
import assert from "node:assert/strict";
import { on, once } from "node:events";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { WebSocket } from "ws";
import { Agent } from "./agent.mjs";
import { extensionUrl, showing } from "./controls.mjs";
import { enter } from "./panel.mjs";
import { BINARY } from "./product.mjs";
import { scratch } from "./scratch.mjs";
import { shell, startCommand } from "./shell.mjs";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";

/** Gives `{url, home, command, offer, run}`. `through` is a command line that the hub's is added to. */
export async function startHub({ home = scratch(), flags = ["--port", "0"], through = [], binary = BINARY } = {}) {
  const [program, ...args] = [...through, binary, "hub", ...flags];
  const command = startCommand(args, { home, binary: program });
  const url = await until("the hub's address", () => command.stdout.match(/^(.+)\n/)?.[1] ?? (command.child.exitCode && assert.fail(command.stderr)));
  const run = (...args) => shell(["hub", ...args], { home, binary });
  const offer = async (...args) => JSON.parse((await run("pair", ...args, "--json")).stdout);
  return { url, home, command, offer, run };
}

/** Enters an address and a code on the pairing page, and gives its view. */
export async function enterCode(person, url, code) {
  const page = await person.open(await extensionUrl(person, "pairing.html"));
  await enter(page, "Hub address", url);
  await enter(page, "Code", code);
  await page.click("Continue");
  return page;
}

export async function pair(person, url, code) {
  const page = await enterCode(person, url, code);
  await page.click("Pair");
  await showing(page, "Paired.");
  await page.close();
}

/** The official SDK's client, on Streamable HTTP. */
export async function httpAgent(url, token) {
  const client = new Client({ name: "Remote", version: "1.0.0" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  onTeardown(() => client.close());
  return new Agent(client);
}

/** Dials as an extension does. Gives the socket, and `ask` for the messages of the opening. */
export async function dial(url) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/browser`);
  const messages = on(socket, "message");
  onTeardown(() => socket.terminate());
  await once(socket, "open");
  async function ask(message) {
    socket.send(JSON.stringify({ version: 1, ...message }));
    return JSON.parse((await messages.next()).value[0]);
  }
  return { socket, ask, stopAsking: () => messages.return() };
}

/** Spends a code, and then answers every call with its own name. Gives its credential and the calls that it heard. */
export async function standInBrowser(url, code, name) {
  const { pairing, secret } = await (await dial(url)).ask({ type: "pair", code, browser: name });
  const { socket, ask, stopAsking } = await dial(url);
  await ask({ type: "challenge", pairing, nonce: name });
  assert.equal((await ask({ type: "enter", secret, browser: name })).type, "accepted");
  await stopAsking();
  const calls = [];
  socket.on("message", (data) => {
    const { type, id, params } = JSON.parse(data);
    if (type === "ping") socket.send(JSON.stringify({ type: "pong" }));
    if (type !== "tool_request") return;
    calls.push(params.tool);
    socket.send(JSON.stringify({ type: "tool_response", id, result: { content: { parts: [{ did: name }] } } }));
  });
  return { pairing, secret, calls };
}
