// What a build offers to programs, as data: its tools, commands and error codes, and its routes and bridge messages.
import { startAgent } from "../support/agent.mjs";
import { rawClient, rawTab, startRelay } from "../support/relay.mjs";
import { shell } from "../support/shell.mjs";
import { APP_HOST, APP_HTML, openApp } from "../support/web-app.mjs";
import { lost, shapeOf } from "./compare.mjs";
import { GRANTED } from "./use.mjs";

const DIALECTS = ["native", "claude", "claudezilla"];

/** Needs no browser. */
export async function declaredBy({ binary }) {
  const tools = {};
  for (const dialect of DIALECTS) tools[dialect] = await toolsOf(binary, dialect);
  const reference = (await shell(["reference"], { binary })).stdout;
  // A row holds a kind and its codes, or one code and its meaning.
  const rows = reference.match(/\| (?:kind \| codes|code \| meaning) \|([^]*?)\n\n/)[1];
  const codes = rows.replace(/^(\| `\w+` \|).*/gm, "$1").matchAll(/`([a-z_]+)`/g);
  return { tools, commands: await commandsOf(binary, []), errors: { codes: [...codes].map(([, code]) => code) } };
}

/** Why a program that was written for `earlier` might be refused by `later`. */
export function breaks(earlier, later) {
  const optionalOf = ({ tools }) => JSON.parse(JSON.stringify(tools), (key, value) => (Array.isArray(value) && key === "required" ? undefined : value));
  return [...lost({ ...earlier, tools: optionalOf(earlier) }, later), ...newDemands(earlier.tools, later.tools, "/tools")];
}

/** A schema may gain arguments and choices, but nothing that narrows what it took. */
function newDemands(earlier, later, path) {
  if (typeof earlier !== "object" || typeof later !== "object") return [];
  const isSchema = typeof earlier.type === "string";
  const limits = isSchema ? Object.keys(later).filter((key) => !(key in earlier) && !["required", "properties"].includes(key)) : [];
  const required = isSchema ? (later.required ?? []).filter((name) => !earlier.required?.includes(name)) : [];
  return [
    ...[...limits, ...required].map((name) => `${path}: now demands ${name}`),
    ...Object.keys(earlier).flatMap((key) => newDemands(earlier[key], later[key], `${path}/${key}`)),
  ];
}

async function toolsOf(binary, dialect) {
  const agent = await startAgent({ command: binary, flags: ["--dialect", dialect] });
  const { tools } = await agent.client.listTools();
  await agent.close();
  const withoutProse = (key, value) => (key === "description" && typeof value === "string" ? undefined : value);
  return Object.fromEntries(tools.map(({ name, inputSchema }) => [name, JSON.parse(JSON.stringify(inputSchema, withoutProse))]));
}

/** By command: its flags, with `=` after those that take a value, its positional arguments, and the values that its help lists. */
async function commandsOf(binary, words) {
  const help = (await shell([...words, "--help"], { binary })).stdout;
  const flags = [...help.matchAll(/^ {2,6}(?:(-\w)(?:, )?)?(--[\w-]+)?( <)?/gm)].flatMap(([, short, long, value]) => {
    return [short, long].filter(Boolean).map((flag) => (value ? `${flag}=` : flag));
  });
  const values = [...help.matchAll(/\[possible values: ([^\]]+)\]/g)].flatMap(([, list]) => list.split(/,\s+/));
  const positional = [...(help.match(/^Arguments:\n([^]*?)\nOptions:/m)?.[1].matchAll(/^ {2}[<[]([\w-]+)/gm) ?? [])].map(([, name], place) => `${place + 1}:${name}`);
  const commands = { [["tabreins", ...words].join(" ")]: [...flags, ...positional, ...values] };
  // Commands stand under one heading, or under several.
  const listed = help.split("\n\n").filter((section) => /^(?!Arguments|Options)\w[\w ]*:\n/.test(section)).join("\n");
  for (const [, name] of listed.matchAll(/^ {2}(\w[\w-]*)/gm)) {
    if (name !== "help") Object.assign(commands, await commandsOf(binary, [...words, name]));
  }
  return commands;
}

/** The shape of the answer to each route and bridge message, in a browser that `useEverything` has set up. */
export async function answersOf({ binary }, setUp) {
  return { bridge: await bridgeAnswers(setUp), routes: await routeAnswers(binary, setUp) };
}

async function bridgeAnswers({ person, site }) {
  const url = site.page("<title>Notes</title><h1>Notes</h1>", { host: GRANTED });
  await person.open(url);
  const app = await openApp(person, site.page(APP_HTML, { host: APP_HOST }));
  const tabId = await app.tabAt(url);
  const answers = {};
  for (const [name, payload] of Object.entries({
    PING: undefined,
    LIST_TABS: undefined,
    GET_TAB_INFO: undefined,
    EXTRACT_CURRENT_PAGE: undefined,
    EXTRACT_TAB: { tabId },
    CAPTURE_SCREENSHOT: { tabId },
    CAPTURE_FULL_PAGE: { tabId, options: { maxScreenshots: 1 } },
    CAPTURE_MULTI_TAB: { tabs: ["dom", "ocr", "full-ocr", "auto"].map((mode) => ({ tabId, mode })) },
    EXECUTE_SCRIPT: { tabId, code: "window.__scriptHandlers = { heading: () => aiAssistant.dom.getText('h1') };", action: "heading" },
    CANCEL: { requestId: "none" },
    "EXTRACT_TAB of no tab": { tabId: 1 },
    "EXECUTE_SCRIPT that throws": { tabId, code: "throw new Error('no')" },
    "EXECUTE_SCRIPT with no such action": { tabId, code: "1", action: "none" },
    NO_SUCH_TYPE: undefined,
  })) {
    const { channel, version, direction, success, error, ...rest } = await app.hear(await app.send(name.split(" ")[0], payload));
    answers[name] = { channel, version, direction, success, ...shapeOf(rest), ...(error && { error: { ...shapeOf(error), code: error.code } }) };
  }
  return answers;
}

async function routeAnswers(binary, { account: { home, env }, hub, site }) {
  const relay = await startRelay({ home, env, binary });
  const { targetId } = await rawTab(await rawClient(relay.url), site.page("<title>Relayed</title>", { host: GRANTED }));
  const answers = {};
  async function ask(name, url, method) {
    const response = await fetch(url, { method });
    const isJson = response.ok && response.headers.get("content-type") === "application/json";
    answers[name] = { status: response.status, ...(isJson && { body: shapeOf(await response.json()) }) };
  }
  for (const route of ["GET /extension/status", "GET /json/version", "GET /json", "GET /json/list", "PUT /json/activate/ID", "GET /json/close/ID"]) {
    const [method, path] = route.split(" ");
    await ask(`relay ${route}`, `http://127.0.0.1:${relay.port}${path.replace("ID", targetId)}?token=${relay.token}`, method);
  }
  await ask("hub GET /health", `${hub.url}/health`, "GET");
  await ask("hub POST /mcp without a token", `${hub.url}/mcp`, "POST");
  await relay.end();
  return answers;
}
