// An update replaces the files of an unpacked extension, and Chromium keeps the scripts that it has cached.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { reloadExtension, stopWorker } from "./support/faults.mjs";
import { EXTENSION, FULL, connected, installed, scratch, startSite, until } from "./support/index.mjs";

test("an extension whose files were replaced reloads itself, after a restart of the browser or of its worker", { skip: !FULL, timeout: 180_000 }, async () => {
  const [account, site, extension] = [await installed(), await startSite(), scratch()];
  cpSync(EXTENSION, extension, { recursive: true });
  const shim = readFileSync(join(extension, "worker.js"), "utf8");
  const updateTo = (build) => {
    const stamped = shim.replace(/"build [0-9a-f]{16}"/, `"build ${build}"`);
    assert.notEqual(stamped, shim);
    writeFileSync(join(extension, "worker.js"), `${stamped}\nfetch("${site.url(`/${build}`)}");`);
  };
  const agent = await account.startAgent();
  async function runs(build) {
    await until(`build ${build} to run`, () => site.requestsTo(`/${build}`).length > 0, 60_000);
    await connected(agent);
    await agent.ok("tabs");
  }

  const first = await account.startChromium({ extensions: [extension] });
  // After a reload the profile loads it by itself, as it does one that the person chose.
  await reloadExtension(first);
  await connected(agent);
  await first.quit();

  updateTo("two");
  const second = await account.startChromium();
  await runs("two");

  await (await second.person.worker()).until("chrome.offscreen.hasDocument()");
  updateTo("three");
  await stopWorker(second);
  await runs("three");
});
