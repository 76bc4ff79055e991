// A person who uses every part of the product that stores something.
import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { answered, openOptions, showing } from "../support/controls.mjs";
import { connected, installed } from "../support/everyday.mjs";
import { pair, startHub } from "../support/hub.mjs";
import { startProvider } from "../support/models.mjs";
import { connect, ended, enter, inSettings, openPanel, say, stored } from "../support/panel.mjs";
import { scratch } from "../support/scratch.mjs";
import { startSite } from "../support/site.mjs";
import { until } from "../support/until.mjs";
import { APP_HOST, addRule, allowApp } from "../support/web-app.mjs";

export const [GRANTED, BLOCKED] = ["granted.localhost", "blocked.localhost"];
export const SECRET = "Tr0ub4dor-and-3";
export const SERVER_TOKEN = "token-of-the-hall";
export const STORE_ID = "abcdefghijklmnopabcdefghijklmnop";
/** Places in the options page's list of permissions. */
export const [FULL_ACCESS, NO_ACCESS] = [2, 3];

/** An installed build and the servers that its user talks to, before any browser has run. */
export async function surroundings({ binary }) {
  const [account, site, provider] = await Promise.all([installed({ binary }), startSite(), startProvider("anthropic")]);
  site.page(`<title>Sign in</title><form action="/in"><input name="user" aria-label="User"><input name="key" aria-label="Key"></form>`, { path: "/form" });
  site.page("<h1>Welcome</h1>", { path: "/in" });
  site.route("/mcp", async (request, response) => {
    const server = new McpServer({ name: "bell", version: "1.0.0" });
    server.registerTool("ring", { description: "Rings the bell." }, () => ({ content: [] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(response.req, response, request.text ? JSON.parse(request.text) : undefined);
  });
  return { account, site, provider, hub: await startHub({ home: account.home, binary }), extension: scratch(), starts: 0 };
}

/** Starts the browser with that build's extension. Its version rises each time, as a release's would. */
export async function startBrowser(setUp, build) {
  rmSync(setUp.extension, { recursive: true });
  cpSync(build.extension, setUp.extension, { recursive: true });
  const path = join(setUp.extension, "manifest.json");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), version: `99.${setUp.starts++}` }));
  setUp.browser = await setUp.account.startChromium({ extensions: [setUp.extension] });
  setUp.person = setUp.browser.person;
}

/** Runs a command that must succeed, and gives its output. */
export async function run(account, args, options) {
  const { status, stdout, stderr } = await account.shell(args, options);
  assert.equal(status, 0, `tabreins ${args.join(" ")}: ${stdout}${stderr}`);
  return stdout;
}

/** Gives `surroundings`, with a running `browser`, its `person`, and the `files` that the person took away. */
export async function useEverything(build) {
  const setUp = await surroundings(build);
  const { account, site, hub } = setUp;
  await run(account, ["install", "--extension-id", STORE_ID]);
  await run(account, ["secret", "set", "PW", "--site", GRANTED], { input: SECRET });
  await run(account, ["loop", "start", "Keep going", "--max-iterations", "9"], { cwd: account.env.HOME, env: { CLAUDE_CODE_SESSION_ID: "looper" } });
  await startBrowser(setUp, build);
  const { person } = setUp;
  const options = await openOptions(person);
  await addRule(options, GRANTED, FULL_ACCESS);
  await addRule(options, BLOCKED, NO_ACCESS);
  await allowApp(options, site.url("", APP_HOST));
  await options.click("css=#name");
  await options.read("document.activeElement.select()");
  await options.type("work");
  await options.click("Save settings");
  await showing(options, "Saved.");

  const [agent, halted] = await Promise.all(["worker", "halted"].map((name) => account.startAgent({ flags: ["--session", name] })));
  await connected(agent);
  await halted.ok("tabs");
  await options.click("Stop halted");
  await showing(options, "MCP, stopped");
  const backup = await exported(person, options);

  await agent.ok("navigate", { url: site.url("/form", GRANTED) });
  const fields = [{ target: 'textbox "User"', value: "ada" }, { target: 'textbox "Key"', value: "{{secret:PW}}" }];
  await agent.ok("fill", { fields, submit: true });
  await agent.ok("record", { action: "stop", format: "flow", save: "flow.json" });
  await agent.fails("blocked", "navigate", { url: site.url("/form", BLOCKED) });
  await answered(person, "Allow this session", agent.ok("navigate", { url: site.url("/form", "today.localhost") }));

  const { code, token } = await hub.offer("Build bot");
  await pair(person, hub.url, code);
  await chat(setUp);
  const flow = JSON.parse(readFileSync(join(agent.cwd, "flow.json"), "utf8"));
  return Object.assign(setUp, { agents: [agent, halted], files: { flow, backup, token } });
}

/** The options page's export of rules and settings. */
export async function exported(person, options) {
  const downloadPath = scratch();
  await person.devtools.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath });
  await options.click("Export");
  const read = () => JSON.parse(readFileSync(join(downloadPath, "tabreins-settings.json"), "utf8"));
  return until("the export", () => Promise.try(read).catch(() => undefined));
}

async function chat({ person, provider, site }) {
  const panel = await openPanel(person);
  await connect(panel, provider);
  await inSettings(panel, async () => {
    await enter(panel, "Name", "sum-up", "Saved prompts");
    await enter(panel, "Prompt", "Summarise this in one line.");
    await panel.click("Save prompt");
    await showing(panel, "/sum-up");
    await enter(panel, "Name", "hall", "MCP servers");
    await enter(panel, "Address", site.url("/mcp"), "MCP servers");
    await enter(panel, "Token, if it needs one", SERVER_TOKEN);
    await panel.click("Add server");
    await showing(panel, site.url("/mcp"));
  });
  provider.script.push({ text: "Looking.", calls: [["tabs", {}]] }, { text: "No tab is open." });
  await say(panel, "Which tabs are open?");
  await ended(panel, "No tab is open.");
  await until("the chat to be stored", async () => JSON.stringify(await stored(panel)).includes("No tab is open."));
}
