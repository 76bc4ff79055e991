// An administrator's policy, in a real policy file that only this suite's processes can see.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connectAgent } from "./support/agent.mjs";
import { BINARY, assertHas, scratch, startSite, watchedBrowser } from "./support/index.mjs";
import { environment } from "./support/product.mjs";

const EXTENSION_ID = "aamflkfkignbkpidepdajnjejhikojoj";
const COVER = ["--map-root-user", "--mount", "sh", "-c", 'mount --bind "$0" /etc/chromium && exec "$@"'];
const canCover = spawnSync("unshare", [...COVER, scratch(), "true"]).status === 0;
const skip = !canCover && "needs Linux mount namespaces and /etc/chromium";

test("the policy overrides the flags of a launched browser, from its first call", { skip }, async () => {
  const [site, etc] = [await startSite(), scratch()];
  const policy = { blockedSites: ["*.payroll.localhost"], maxLevel: "act" };
  mkdirSync(join(etc, "policies/managed"), { recursive: true });
  const file = JSON.stringify({ "3rdparty": { extensions: { [EXTENSION_ID]: policy } } });
  writeFileSync(join(etc, "policies/managed/tabreins.json"), file);
  const flags = ["--launch", "--browser", watchedBrowser().path, "--allow", "*.payroll.localhost", "--allow", "wiki.localhost"];
  const args = [...COVER, etc, BINARY, "mcp", ...flags];
  const agent = await connectAgent({ command: "unshare", args, env: environment(scratch()) });

  const closed = site.page("<h1>Salaries</h1>", { host: "eu.payroll.localhost" });
  assertHas(await agent.fails("blocked", "navigate", { url: closed }), "administrator");
  assert.deepEqual(site.requests, []);

  await agent.ok("navigate", { url: site.page(`<button onclick="fetch('/go')">Go</button>`, { host: "wiki.localhost" }) });
  await agent.ok("click", { target: 'button "Go"' });
  await site.received("/go");
  assertHas(await agent.fails("blocked", "evaluate", { script: "fetch('/scripted')" }), "maxLevel");
  assert.deepEqual(site.requestsTo("/scripted"), []);
});
