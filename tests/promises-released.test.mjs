// Both promises against a real build of the release: what it stored opens whole, and its parts work with the new ones.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { current, releaseToTest } from "./promises/builds.mjs";
import { answersOf, breaks, declaredBy } from "./promises/interface.mjs";
import { testMixed } from "./promises/mixed.mjs";
import { testThatAllOpensWhole } from "./promises/opens-whole.mjs";
import { storedIn } from "./promises/stored.mjs";
import { testUnconfirmed } from "./promises/unconfirmed.mjs";
import { run, startBrowser, useEverything } from "./promises/use.mjs";
import { remembering } from "./support/chromium.mjs";
import { extensionsPage, hostOf, inWorker } from "./support/faults.mjs";
import { startHub } from "./support/hub.mjs";
import { scratch, startAgent, startSite, watchedBrowser } from "./support/index.mjs";

const { released, skip } = releaseToTest();
if (released) testThatAllOpensWhole(...(await upgraded()));

/** Uses the release, ends all of it, and starts the current build in its place. */
async function upgraded() {
  const setUp = await useEverything(released);
  const { account, hub, agents, files } = setUp;
  const earlier = { answers: await answersOf(released, setUp), ...(await storedIn(setUp)), files };
  for (const agent of agents) await agent.close();
  await setUp.browser.quit();
  hub.command.child.kill();
  await hub.command.finished;

  const { binary } = current;
  setUp.account = {
    ...account,
    shell: (args, options) => account.shell(args, { binary, ...options }),
    startAgent: (options) => account.startAgent({ command: binary, ...options }),
  };
  await run(setUp.account, ["install"]);
  setUp.hub = await startHub({ home: account.home, flags: ["--port", new URL(hub.url).port] });
  await startBrowser(setUp, current);
  // The step that the manual gives for an update. Until then, Chromium runs the script that it cached for the release.
  remembering.add(setUp.browser.profile);
  await extensionsPage(setUp.person);
  await inWorker(setUp.person, () => void setTimeout(() => chrome.runtime.reload()));
  await hostOf(setUp.browser.pid);
  return [setUp, earlier];
}

test("what the release declares is still accepted, and is what was recorded", { skip }, async () => {
  const declared = await declaredBy(released);
  assert.deepEqual(breaks(declared, await declaredBy(current)), []);
  assert.deepEqual(JSON.parse(readFileSync(join(import.meta.dirname, "promises/recorded/declared.json"), "utf8")), declared);
});

test("a launched browser's profile keeps its cookies", { skip }, async () => {
  const site = await startSite();
  const flags = ["--launch", "--browser", watchedBrowser().path, "--profile-dir", scratch()];
  const url = site.page("<h1>Signed in</h1>", { path: "/me", headers: { "set-cookie": "who=ada; Max-Age=3600" } });
  for (const { binary } of [released, current]) {
    const agent = await startAgent({ command: binary, flags });
    await agent.ok("navigate", { url });
    await agent.close();
  }
  assert.deepEqual(site.requestsTo("/me").map(({ headers }) => headers.cookie), [undefined, "who=ada"]);
});

if (released) {
  testMixed("the released binary works with the new extension, or says to update", { installed: released, extension: current, released });
  testMixed("the new binary works with the released extension, or says to update", { installed: current, extension: released, released });
  testUnconfirmed("a guard is unsupported with the released host or hub", { installed: released, extension: current, advice: "Update tabreins" });
  testUnconfirmed("a guard is unsupported with the released extension", { installed: current, extension: released, advice: "Update the extension" });
}
