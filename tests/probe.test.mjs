// The probe's bundle, as the build wrote it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

const bundle = readFileSync(new URL("../dist/chrome/probe.js", import.meta.url), "utf8");

test("the probe does nothing where it has been injected before", () => {
  const earlier = {};
  const world = { tabreins: earlier };
  runInNewContext(bundle, world);
  assert.deepEqual(Object.keys(world), ["tabreins"]);
  assert.equal(world.tabreins, earlier);
  // These worlds have no document, so a probe that does start fails.
  assert.throws(() => runInNewContext(bundle, {}), /window is not defined/);
});

test("the probe's bundle names its modules by their paths in the repository", () => {
  const modules = bundle.match(/(?<=^\/\/ ).*\.js$/gm);
  assert.ok(modules.includes("extension-shell/probe/main.js"));
  assert.deepEqual(modules.filter((path) => !path.startsWith("extension-shell/probe/")), []);
});
