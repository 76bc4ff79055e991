// Starts an application's server, and talks to it as its own API's clients do.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { family, killAll } from "../support/processes.mjs";
import { onTeardown } from "../support/teardown.mjs";
import { until } from "../support/until.mjs";

const START_PATIENCE_MS = 120_000;

/** For a server that must be told its port. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs `program` with `home` as its home folder, until teardown. Gives the match of `ready` in its output. */
export async function startServer(program, args, { home, cwd = home, env, ready }) {
  const child = spawn(program, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", PYTHONUNBUFFERED: "1", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let log = "";
  let ended = false;
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  child.on("error", (error) => (log += error.message));
  child.on("close", () => (ended = true));
  onTeardown(() => ended || killAll(family(child.pid)));

  function announcement() {
    assert.ok(!ended, `${program} ended as it started:\n${log}`);
    return log.match(ready);
  }
  return until(`${program} to start`, announcement, START_PATIENCE_MS);
}

/** Gives `api(path)` and `api(method, path, body)`, which send and answer JSON. */
export function jsonApi(base, headers = {}) {
  return async (...request) => {
    const [method, path, body] = request.length === 1 ? ["GET", ...request] : request;
    const response = await fetch(base + path, {
      method,
      headers: { accept: "application/json", "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
}
