// Runs hub/apart.mjs in a network namespace of its own, so that the machine's network is never changed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

const apart = (...line) =>
  spawnSync("unshare", ["--net", ...(process.getuid() === 0 ? [] : ["--map-root-user"]), ...line], {
    env: { ...process.env, NODE_TEST_CONTEXT: undefined },
    encoding: "utf8",
  });

const skip = apart("ip", "link", "add", "type", "veth").status !== 0 && "needs Linux's network namespaces, and iproute2";
test("an agent works through a hub in another network", { skip }, () => {
  const { status, stdout, stderr } = apart(process.execPath, "--test-reporter=tap", join(import.meta.dirname, "hub/apart.mjs"));
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /^# pass 1$/m);
});
