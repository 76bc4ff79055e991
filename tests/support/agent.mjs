import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { family, killAll, survivors } from "./processes.mjs";
import { BINARY, environment } from "./product.mjs";
import { scratch } from "./scratch.mjs";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";

/** An AI agent as a server sees one: the official MCP client, on stdio. */
export class Agent {
  constructor(client, pid, cwd) {
    Object.assign(this, { client, pid, cwd });
  }

  /** Calls a tool and gives `{text, images, isError, code}`. `options` are the SDK's. */
  async call(name, args = {}, options = undefined) {
    const result = await this.client.callTool({ name, arguments: args }, undefined, options);
    const parts = (type) => result.content.filter((part) => part.type === type);
    const text = parts("text")
      .map((part) => part.text)
      .join("\n");
    if (process.env.TABREINS_TRACE) console.error(`> ${name} ${JSON.stringify(args)}\n${text}\n`);
    const isError = result.isError === true;
    const code = isError ? text.match(/^([a-z_]+):/)?.[1] : undefined;
    return { text, images: parts("image"), isError, code };
  }

  /** Calls a tool, expects success, and gives the text. */
  async ok(name, args, options) {
    const { text, isError } = await this.call(name, args, options);
    assert.ok(!isError, `${name} failed: ${text}`);
    return text;
  }

  /** Calls a tool, expects the error `code`, and gives the text. */
  async fails(code, name, args, options) {
    const result = await this.call(name, args, options);
    assert.equal(result.code, code, `expected ${name} to answer ${code}, but got: ${result.text}`);
    return result.text;
  }

  /** Quits as a client does, and waits for the server and all that it started to end. */
  async close() {
    const started = this.client.transport && this.pid ? family(this.pid) : [];
    await this.client.close();
    try {
      await until("the server's processes to end", () => survivors(started).length === 0);
    } finally {
      killAll(started);
    }
  }
}

/** Connects to any MCP server on stdio. `name` is what the client calls itself. */
export async function connectAgent({ name = "Test agent", cwd = scratch(), ...server }) {
  const transport = new StdioClientTransport({ cwd, ...server });
  const client = new Client({ name, version: "1.0.0" });
  await client.connect(transport);
  const agent = new Agent(client, transport.pid, cwd);
  onTeardown(() => agent.close());
  return agent;
}

/** Starts `tabreins mcp FLAGS` with its state in `home` and an empty working folder. */
export async function startAgent({ home = scratch(), flags = [], env, ...rest } = {}) {
  const server = { command: BINARY, args: ["mcp", ...flags], env: environment(home, env) };
  return Object.assign(await connectAgent({ ...server, ...rest }), { home });
}
