// The MCP project's own conformance suite, against the hub. Its scenarios for resources, prompts, sampling and
// tools of its own naming do not apply.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { runProgram } from "./clients/programs.mjs";
import { startHub } from "./support/hub.mjs";
import { scratch, startSite } from "./support/index.mjs";

const SCENARIOS = {
  "2025-11-25": ["server-initialize", "server-session-lifecycle", "ping", "tools-list", "tools-call-error", "server-sse-multiple-streams", "dns-rebinding-protection"],
  "2026-07-28": ["server-stateless", "tools-list", "tools-call-error", "caching", "http-header-validation", "dns-rebinding-protection"],
};
/** Checks within those scenarios that need what the hub does not offer. */
const NOT_APPLICABLE = /undeclared-capability|missing-capability|(prompts|resources|resources-templates)-list-caching/;

const [hub, front] = await Promise.all([startHub(), startSite()]);
const { token } = await hub.offer("Conformance");
// The suite cannot send a token, so this adds one and changes nothing else.
const url = front.route("/mcp", ({ method, headers, body }, response) => {
  const passed = request(`${hub.url}/mcp`, { method, headers: { ...headers, authorization: `Bearer ${token}` } });
  passed.on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
  passed.on("error", (error) => response.destroy(error)).end(body);
});

for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`${scenario}, in revision ${revision}`, async () => {
      const out = scratch();
      await runProgram("conformance", ["server", "--url", url, "--scenario", scenario, "--spec-version", revision, "-o", out]);
      const checks = JSON.parse(readFileSync(join(out, readdirSync(out)[0], "checks.json"), "utf8"));
      const failed = checks.filter(({ id, status }) => status === "FAILURE" && !NOT_APPLICABLE.test(id));
      assert.deepEqual(failed.map(({ id, errorMessage }) => `${id}: ${errorMessage}`), []);
      assert.ok(checks.some(({ status }) => status === "SUCCESS"));
    });
  }
}
