import { spawn } from "node:child_process";
import { once } from "node:events";
import { family, killAll } from "./processes.mjs";
import { BINARY, environment } from "./product.mjs";
import { scratch } from "./scratch.mjs";
import { onTeardown } from "./teardown.mjs";

/**
 * Starts `tabreins ARGS`. Gives `{child, stdout, stderr, finished}`: the output grows as it comes,
 * and `finished` resolves to `{status, signal, stdout, stderr}`.
 */
export function startCommand(args, { home = scratch(), cwd = scratch(), env, binary } = {}) {
  const child = spawn(binary ?? BINARY, args, { cwd, env: environment(home, env) });
  const command = { child, stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => (command[stream] += text));
  }
  command.finished = once(child, "close").then(([status, signal]) => {
    return { status, signal, stdout: command.stdout, stderr: command.stderr };
  });
  onTeardown(() => {
    if (child.exitCode === null && child.signalCode === null) killAll(family(child.pid));
  });
  return command;
}

/** Runs `tabreins ARGS` to its end, with `input` on stdin. */
export function shell(args, { input, ...options } = {}) {
  const { child, finished } = startCommand(args, options);
  child.stdin.end(input);
  return finished;
}
