// Real agents' command lines, set up by `install --agent` alone, in the person's own browser.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { geminiModel, responsesModel } from "./clients/models.mjs";
import { runProgram } from "./clients/programs.mjs";
import { openShop } from "./demo/shop.mjs";
import { STEPS, assertTaskDone } from "./demo/task.mjs";
import { answered } from "./support/controls.mjs";
import { assertHas, everyday, scratch, startSite, until } from "./support/index.mjs";

const { shell, env, person } = await everyday();

function writeSettings(path, text) {
  mkdirSync(dirname(join(env.HOME, path)), { recursive: true });
  writeFileSync(join(env.HOME, path), text);
}

/** A shop, and the calls that do its task. The last two steps go in a batch, whose `args` are a bare object. */
async function task() {
  const site = await startSite();
  const shop = openShop(site);
  const steps = STEPS.map(([, tool, args]) => ({ tool, args }));
  const calls = [["navigate", { url: shop.url }], ...steps.slice(0, -2).map(Object.values), ["batch", { steps: steps.slice(-2) }]];
  return { site, shop, calls };
}

/** Runs an agent, and answers the one question that the browser asks. */
async function work(agent, args, own, models) {
  const [running, over] = [runProgram(agent, args, { env: { ...env, ...own } }), {}];
  running.then((result) => Object.assign(over, result));
  await until("the agent to ask its model", () => models.requests.length > 0 || "status" in over, 120_000);
  assert.ok(!("status" in over), `${over.stdout}${over.stderr}`);
  const { status, stdout, stderr } = await answered(person, "Allow this session", running);
  assert.equal(status, 0, stdout + stderr);
  assertHas(stdout, "The mug is in the cart.");
}

test("Codex does the task", async () => {
  const [{ site, shop, calls }, models] = [await task(), await startSite()];
  const model = responsesModel(models, calls);
  writeSettings(
    ".codex/config.toml",
    `# A local model\nmodel = "scripted"\nmodel_provider = "local"\ncheck_for_update_on_startup = false\n\n` +
      `[analytics]\nenabled = false\n\n[model_providers.local]\nname = "Local"\nbase_url = "${model.url}"\n`,
  );
  assert.equal((await shell(["install", "--agent", "codex", "--approve-tools"])).status, 0);
  await work("codex", ["exec", "--skip-git-repo-check", "Buy a blue mug."], { CODEX_HOME: undefined }, models);
  assertTaskDone(site, shop);
  assertHas(model.results().at(-1), "Blue mug");
});

test("Gemini does the task, and passes the schemas on as JSON Schema", async () => {
  const [{ site, shop, calls }, models] = [await task(), await startSite()];
  const model = geminiModel(models, calls);
  writeSettings(
    ".gemini/settings.json",
    `{\n  // A local model\n  "security": { "auth": { "selectedType": "gemini-api-key" } },\n  "privacy": { "usageStatisticsEnabled": false }\n}\n`,
  );
  assert.equal((await shell(["install", "--agent", "gemini", "--approve-tools"])).status, 0);
  const own = { GEMINI_API_KEY: "none", GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_CLI_TRUST_WORKSPACE: "true" };
  await work("gemini", ["--model", "scripted", "--prompt", "Buy a blue mug."], own, models);
  assertTaskDone(site, shop);
  assertHas(model.results().at(-1), "Blue mug");
  // Gemini's older `parameters` would refuse an object with no properties.
  assert.deepEqual(model.declarations().filter((declared) => !declared.parametersJsonSchema), []);
});

test("Claude Code connects", async () => {
  const cwd = scratch();
  writeSettings(".claude.json", JSON.stringify({ projects: { [cwd]: { hasTrustDialogAccepted: true } } }));
  assert.equal((await shell(["install", "--agent", "claude"])).status, 0);
  const own = { CLAUDE_CONFIG_DIR: undefined, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  const { stdout, stderr } = await runProgram("claude", ["mcp", "list"], { cwd, env: { ...env, ...own } });
  assert.match(stdout + stderr, /^tabreins: .* Connected$/m);
});
