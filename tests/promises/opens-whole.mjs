// The tests that what `useEverything` stored opens whole in this checkout's build.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { extensionUrl, openOptions, showing } from "../support/controls.mjs";
import { connected } from "../support/everyday.mjs";
import { httpAgent } from "../support/hub.mjs";
import { ended, say } from "../support/panel.mjs";
import { assertHas, assertLacks } from "../support/results.mjs";
import { scratch } from "../support/scratch.mjs";
import { current } from "./builds.mjs";
import { lost } from "./compare.mjs";
import { answersOf } from "./interface.mjs";
import { formatOf, storedIn } from "./stored.mjs";
import { BLOCKED, GRANTED, SECRET, SERVER_TOKEN, exported, run } from "./use.mjs";

/** `setUp` runs the current build. `earlier` is the release's `{browser, state, files, answers}`. */
export function testThatAllOpensWhole(setUp, earlier) {
  const { account, site, provider, hub, person } = setUp;
  const { flow, backup, token } = earlier.files;
  const inFile = (value) => {
    const path = join(scratch(), "earlier.json");
    writeFileSync(path, JSON.stringify(value));
    return path;
  };

  test("grants, blocks, the browser's name, Stop and the names of used secrets still hold", async () => {
    const agent = await account.startAgent({ flags: ["--session", "worker"] });
    await connected(agent);
    const echo = await agent.ok("navigate", { url: site.page(`<h1>Your key is ${SECRET}</h1>`, { host: GRANTED }) });
    assertHas(echo, "Your key is {{secret:PW}}");
    assertHas(await agent.fails("blocked", "navigate", { url: site.url("/form", BLOCKED) }), "the person's rule");
    await (await account.startAgent({ flags: ["--session", "halted", "--browser", "work"] })).fails("stopped", "tabs");
  });

  test("a recorded flow replays, with its secret", async () => {
    const before = site.requestsTo("/in").length;
    await run(account, ["run", inFile(flow), "--unattended"]);
    assert.deepEqual(site.requestsTo("/in").slice(before).map(({ query }) => query), [{ user: "ada", key: SECRET }]);
  });

  test("rules and settings are all there, and their exported file is taken back", async () => {
    const options = await openOptions(person);
    assertLacks(await showing(options, "Build bot"), "cannot be read");
    assert.deepEqual(lost({ ...backup, version: undefined }, { ...(await exported(person, options)), version: undefined }), []);
    await options.click(`Unblock ${BLOCKED}`);
    const isListed = (site) => document.querySelector(`[aria-label="Unblock ${site}"]`) !== null;
    await options.until(`!(${isListed})("${BLOCKED}")`);
    await options.session(async (send) => {
      const { result } = await send("Runtime.evaluate", { expression: "document.querySelector('[type=file]')" });
      await send("DOM.setFileInputFiles", { objectId: result.objectId, files: [inFile(backup)] });
    });
    await options.click("Apply these changes");
    await options.until(isListed, BLOCKED);
  });

  test("a hub's token still leads to the browser that was paired", async () => {
    await (await httpAgent(hub.url, token)).ok("tabs");
    const { stdout } = await hub.run("list", "--json");
    assert.deepEqual(lost([{ agent: "Build bot", state: "paired", browser: "work" }], JSON.parse(stdout)), []);
  });

  test("a chat goes on, with the provider's key, a saved prompt and an MCP server's token", async () => {
    const panel = await person.open(await extensionUrl(person, "panel.html"));
    await panel.click("Earlier chats");
    await panel.click("css=.entry");
    await showing(panel, "No tab is open.");
    const before = site.requestsTo("/mcp").length;
    provider.script.push({ text: "One line." });
    await say(panel, "/sum-up");
    await ended(panel, "One line.");
    const { text, results, tools } = provider.asked.at(-1);
    assertHas(text, "Which tabs are open?", "Looking.", "No tab is open.", "Summarise this in one line.");
    assert.deepEqual([results.length, tools.includes("hall__ring")], [1, true]);
    assert.equal(site.requestsTo("/mcp")[before].headers.authorization, `Bearer ${SERVER_TOKEN}`);
  });

  test("the state folder's files lose nothing when they are read and written again", async () => {
    await run(account, ["secret", "set", "OTHER", "--site", GRANTED], { input: "another value" });
    await run(account, ["install"]);
    const hook = await run(account, ["loop", "hook"], { input: JSON.stringify({ session_id: "looper", hook_event_name: "Stop" }) });
    assert.deepEqual(lost({ decision: "block", reason: "Keep going" }, JSON.parse(hook)), []);
    const log = (await run(account, ["log", "--json", "-n", "1000"])).trim().split("\n").map((line) => JSON.parse(line));

    const { state } = await storedIn(setUp);
    const moving = ["version", "binary", "iteration"];
    const steady = (record) => Object.fromEntries(Object.entries(record).filter(([key]) => !moving.includes(key)));
    for (const [path, record] of Object.entries(earlier.state)) {
      assert.deepEqual(formatOf(path).startsWith("audit/") ? lost(record.map(steady), log, path) : lost(steady(record), state[path], path), []);
    }
  });

  test("each route and bridge message is answered as it was, for a web app that is still allowed", async () => {
    assert.deepEqual(lost(earlier.answers, await answersOf(current, setUp)), []);
  });
}
