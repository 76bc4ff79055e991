// The focus loop and its Stop hook. No browser is needed.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, scratch, shell, startAgent } from "./support/index.mjs";

const inSession = (id) => ({ CLAUDE_CODE_SESSION_ID: id });

function project() {
  const [home, cwd] = [scratch(), scratch()];
  const run = (args, agent) => shell(["loop", ...args], { home, cwd, env: inSession(agent) });
  /** What the hook prints when the agent `session_id` stops. */
  async function stop(session_id, more) {
    const input = JSON.stringify({ session_id, cwd, hook_event_name: "Stop", stop_hook_active: true, ...more });
    const { status, stdout, stderr } = await shell(["loop", "hook"], { home, input });
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout || "{}");
  }
  const file = () => join(home, "loops", readdirSync(join(home, "loops")).find((name) => name.endsWith(".json")));
  const edit = (change) => writeFileSync(file(), JSON.stringify({ ...JSON.parse(readFileSync(file(), "utf8")), ...change }));
  return { home, cwd, run, stop, file, edit };
}

function transcript(...entries) {
  const path = join(scratch(), "transcript.jsonl");
  writeFileSync(path, entries.map((entry) => JSON.stringify(entry)).join("\n"));
  return path;
}

test("the hook gives the prompt back as it was written, until the iterations are used up", async () => {
  const { run, stop } = project();
  const prompt = 'Fix "it"\n$(now) \\ 中';
  await run(["start", prompt, "--max-iterations", "2"], "a");
  for (const iteration of [1, 2]) {
    const { decision, reason, systemMessage } = await stop("a");
    assert.deepEqual([decision, reason], ["block", prompt]);
    assertHas(systemMessage, `${iteration} of 2`);
  }
  assert.equal((await stop("a")).decision, undefined);
  assert.deepEqual(JSON.parse((await run(["status"], "a")).stdout), { active: false });
});

test("only the whole promise, in its tags and in the last message, ends the loop", async () => {
  const { run, stop } = project();
  await run(["start", "Go on", "--completion-promise", "ALL DONE"], "a");
  for (const message of [undefined, "ALL DONE", "<promise>NOT ALL DONE</promise>", "<promise>ALL DONE"]) {
    assert.equal((await stop("a", { last_assistant_message: message })).decision, "block");
  }
  const kept = "So: <promise>\r\nALL  DONE </promise>";
  assertHas((await stop("a", { last_assistant_message: kept })).systemMessage, "promise was kept");
  assert.deepEqual(await stop("a"), {});
});

test("one agent's loop neither holds another agent or a subagent, nor is stopped by one", async () => {
  const { run, stop } = project();
  await Promise.all(["a", "b"].map((agent) => run(["start", `Task ${agent}`], agent)));
  assert.deepEqual([await stop("c"), await stop("a", { hook_event_name: "SubagentStop" })], [{}, {}]);
  await run(["stop"], "c");
  assertHas((await run(["stop"])).stderr, "ambiguous", "--agent");
  assert.deepEqual([(await stop("a")).reason, (await stop("b")).reason], ["Task a", "Task b"]);
  await run(["stop", "--agent", "a"]);
  assert.deepEqual([await stop("a"), (await stop("b")).reason], [{}, "Task b"]);
  await run(["stop", "--all"]);
  assert.deepEqual(await stop("b"), {});
});

test("a loop from the person's terminal holds the first agent that stops in its folder, and no other", async () => {
  const { run, stop, cwd } = project();
  mkdirSync(join(cwd, "src"));
  await run(["start", "Task"]);
  assert.deepEqual(await stop("elsewhere", { cwd: scratch() }), {});
  assert.equal((await stop("a", { cwd: join(cwd, "src") })).reason, "Task");
  assert.deepEqual(await stop("b"), {});
  await run(["stop"]);
  assert.deepEqual(await stop("a"), {});
});

test("a loop started over MCP finds its agent by the transcript, even when the server's id is stale", async () => {
  const { home, cwd, stop } = project();
  const start = (id) => startAgent({ home, cwd, env: inSession(id), flags: ["--dialect", "claudezilla"] });
  const [mine, other] = await Promise.all([start("before-clear"), start()]);
  const content = await mine.ok("firefox_start_loop", { prompt: "Task" });
  assert.equal(JSON.parse(await other.ok("firefox_stop_loop")).stopped, false);
  for (const id of ["b", "before-clear"]) assert.deepEqual(await stop(id, { transcript_path: transcript({ type: "user" }) }), {});
  assert.equal((await stop("after-clear", { transcript_path: transcript({ type: "user", content }) })).reason, "Task");
  await mine.ok("firefox_stop_loop");
  assert.deepEqual(await stop("after-clear"), {});
});

test("a loop that is an hour old, of a later version or damaged holds nobody", async () => {
  const changes = [(it) => it.edit({ started_ms: Date.now() - 3_600_001 }), (it) => it.edit({ version: 2 }), (it) => writeFileSync(it.file(), "{")];
  for (const change of changes) {
    const it = project();
    await it.run(["start", "Task"], "a");
    change(it);
    assert.deepEqual(await it.stop("a"), {});
  }
});

test("what is past a limit is refused, a running loop is not replaced, and bad input never blocks a stop", async () => {
  const { home, run, stop } = project();
  assertHas((await run(["start", " "])).stderr, "empty");
  assertHas((await run(["start", "Task", "--max-iterations", "10001"])).stderr, "10000");
  assertHas((await run(["start", "Task", "--promise", "x".repeat(1001)])).stderr, "too_large");
  await run(["start", "First"], "a");
  assertHas((await run(["start", "Second"], "a")).stderr, "already running");
  assert.equal((await stop("a")).reason, "First");
  const { status, stdout } = await shell(["loop", "hook"], { home, input: "not json" });
  assert.deepEqual([status, stdout], [1, ""]);
});
