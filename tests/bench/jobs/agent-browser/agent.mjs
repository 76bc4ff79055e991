// agent-browser with all of its tools, since its default set has no locators, no mouse and no batch.
import assert from "node:assert/strict";
import { PATIENCE_MS } from "../../../apps/fair-agent.mjs";
import { scratch } from "../../../support/scratch.mjs";
import { onTeardown } from "../../../support/teardown.mjs";
import { until } from "../../../support/until.mjs";
import { connectPeer } from "../../peers.mjs";
import { FairPeer } from "../fair-peer.mjs";

const TOOLS = /^(open|read|snapshot|find|wait_for_text|wait_for_load|click|dblclick|hover|focus|drag|fill|type|check|select|press|keyboard_\w+|get_text|get_box|tab_list|tab_switch|screenshot|mouse_\w+|batch)$/;

/** The commands of a batch that take a ref, and those that take none. */
const [ON_REF, ON_PAGE] = [/^(click|focus|fill|type|check|select)$/, /^(press|keyboard|clipboard|mouse|wait|find)$/];

/** The commands that put `code` into an editor, which would indent it if it were typed or filled in. */
export const pasting = (editor, code) => [["focus", editor], ["clipboard", "write", code], ["press", "Control+a"], ["press", "Control+v"]];

class Agent extends FairPeer {
  /** Most actions answer with 120 tokens of JSON, unless they are asked for plain text. */
  call(tool, args) {
    return super.call(tool, ["open", "screenshot"].includes(tool) ? args : { ...args, extraArgs: ["--json", "false"] });
  }

  start() {
    return this.call("open", { url: this.startUrl });
  }

  search() {
    return this.call("snapshot", { compact: true });
  }

  screenshot() {
    return this.call("screenshot", { format: "jpeg" });
  }

  wait(text) {
    return this.call("wait_for_text", { text });
  }

  /** Asks for the text of an element, which is the cheapest way to see that it is there. */
  probe(role, name) {
    return this.#probe({ locator: "role", value: role, name });
  }

  #probe(locator) {
    return this.until(() => this.call("find", { ...locator, action: "text" }), /./);
  }

  async clickTitle(title) {
    await this.#probe({ locator: "title", value: title });
    return this.call("find", { locator: "title", value: title, action: "click" });
  }

  /** A probe's result does not repeat the role and the name that it found. */
  wasShown(...words) {
    const found = ({ args, isError }) => args.action === "text" && !isError && args.value === words[0] && args.name === words[1];
    return this.calls.some(found) || super.wasShown(...words);
  }

  clickOn(ref) {
    return this.call("click", { selector: `@${ref}` });
  }

  async clickText(text) {
    await this.expect(text);
    return this.call("find", { locator: "text", value: text, action: "click", exact: true });
  }

  async clickRole(role, name, options) {
    if (!this.wasShown(role, name)) await this.probe(role, name);
    return this.call("find", { locator: "role", value: role, name, action: "click", ...options });
  }

  fill(ref, text) {
    return this.call("fill", { selector: `@${ref}`, text });
  }

  /** Stands in for what Tabreins does in one call: the fields of a form, a row of keys, or a drag. Each command is a list of words. */
  batch(...commands) {
    const withRefs = commands.map(([name, first, ...rest]) => [name, ON_REF.test(name) ? `@${first}` : first, ...rest].map(String));
    return this.call("batch", { commands: withRefs, bail: true });
  }

  clickAt([x, y], { count = 1, button = "left" } = {}) {
    const clicks = Array(count).fill([["mouse", "down", button], ["mouse", "up", button]]);
    return this.batch(["mouse", "move", x, y], ...clicks.flat());
  }

  dragAt(from, [x, y]) {
    return this.batch(["mouse", "move", ...from], ["mouse", "down"], ["mouse", "move", x, y, "--steps", 10], ["mouse", "move", x + 1, y], ["mouse", "up"]);
  }

  checkFair(tool, args) {
    assert.match(tool, TOOLS, `a job may not use ${tool}`);
    for (const target of [args.selector, args.source, args.target].filter(Boolean)) this.checkRef(target.replace(/^@/, ""));
    if (tool === "find") this.#checkLocator(args);
    if (tool === "mouse_move") this.checkPoint();
    for (const [name, first, second, ...rest] of args.commands ?? []) {
      assert.ok(ON_REF.test(name) || ON_PAGE.test(name), `a batch may not use ${name}`);
      if (ON_REF.test(name)) this.checkRef(first.slice(1));
      if (name === "mouse" && first === "move") this.checkPoint();
      if (name === "wait") assert.match(first, /^(--text|\d+)$/, "a batch may wait only for a text or a time");
      if (name === "find") {
        this.#checkLocator({ locator: first, value: second, name: rest.includes("--name") ? rest[rest.indexOf("--name") + 1] : undefined });
      }
    }
  }

  #checkLocator({ locator, value, name, action }) {
    assert.match(locator, /^(role|text|label|placeholder|title)$/, "a job may not use a CSS target");
    if (action !== "text") this.checkWords(...[value, name].filter(Boolean));
  }
}

async function connect(browser) {
  const env = { AGENT_BROWSER_SOCKET_DIR: scratch(), AGENT_BROWSER_EXECUTABLE_PATH: browser.path, AGENT_BROWSER_DEFAULT_TIMEOUT: String(PATIENCE_MS) };
  const connection = await connectPeer("agent-browser", ["mcp", "--tools", "all"], browser, env);
  const call = (tool, args) => connection.call(`agent_browser_${tool}`, args);
  // Its daemon holds the browser, and would outlive the MCP server.
  onTeardown(() => call("close"));
  return { call };
}

async function fillAndSubmit(call, fields) {
  for (const { name, value } of fields) await call("find", { locator: "label", value: name, action: "fill", text: value });
  await call("press", { key: "Enter" });
  await until("the sign-in to end", async () => !(await call("get_url").catch(() => "login")).includes("login"), PATIENCE_MS);
}

async function leaveBlankTab(call) {
  const tabs = new Set((await call("tab_list")).match(/\bt\d+\b/g));
  await call("tab_new");
  for (const tab of tabs) await call("tab_close", { tab });
}

export const peer = { Agent, connect, open: (call, url) => call("open", { url }), fillAndSubmit, leaveBlankTab };
