// Playwright MCP at its cheapest and fastest: no snapshot file, code or wait with each action. It also has its tools for the mouse.
import assert from "node:assert/strict";
import { PATIENCE_MS } from "../../../apps/fair-agent.mjs";
import { connectPeer } from "../../peers.mjs";
import { FairPeer } from "../fair-peer.mjs";

const FLAGS = [
  ...["--headless", "--isolated", "--no-sandbox"],
  ...["--snapshot-mode", "none", "--codegen", "none", "--timeout-settle", "0"],
  ...["--caps", "vision", "--timeout-action", String(PATIENCE_MS)],
];

const TOOLS = /^(navigate|find|snapshot|wait_for|click|hover|drag|type|press_key|fill_form|select_option|tabs|drop|network_requests?|take_screenshot|mouse_\w+)$/;

class Agent extends FairPeer {
  start() {
    return this.call("navigate", { url: this.startUrl });
  }

  search(patterns) {
    return this.call("find", { regex: patterns.map(({ source }) => source).join("|") });
  }

  screenshot() {
    return this.call("take_screenshot", { type: "png" });
  }

  wait(text) {
    return this.call("wait_for", { text });
  }

  clickOn(target, options) {
    return this.call("click", { target, ...options });
  }

  async clickText(text, options) {
    await this.expect(text);
    return this.clickOn(`text="${text}"`, options);
  }

  /** Each field is `[type, target, value]`. */
  fill(...fields) {
    return this.call("fill_form", { fields: fields.map(([type, target, value]) => ({ name: type, type, target, value })) });
  }

  type(target, text, options) {
    return this.call("type", { target, text, ...options });
  }

  async press(...keys) {
    for (const key of keys) await this.call("press_key", { key });
  }

  drag(startTarget, endTarget) {
    return this.call("drag", { startTarget, endTarget });
  }

  clickAt([x, y], options) {
    return this.call("mouse_click_xy", { x, y, ...options });
  }

  dragAt([startX, startY], [endX, endY]) {
    return this.call("mouse_drag_xy", { startX, startY, endX, endY });
  }

  withoutEcho(text) {
    return text.replace(/^(No matches found|Found \d+ match).*$/gm, "");
  }

  checkFair(tool, args) {
    assert.match(tool, TOOLS, `a job may not use ${tool}`);
    if (tool.endsWith("_xy")) this.checkPoint();
    const targets = [args.target, args.startTarget, args.endTarget, ...(args.fields ?? []).map((field) => field.target)];
    for (const step of targets.filter(Boolean).flatMap((target) => target.split(" >> "))) {
      const words = step.match(/^text="?(.*?)"?$/) ?? step.match(/^role=(\w+)(?:\[name="(.*)"\])?$/);
      if (words) this.checkWords(...words.slice(1).filter(Boolean));
      else if (!/^(nth=-?\d+|visible=true)$/.test(step)) this.checkRef(step);
    }
  }
}

async function connect(browser) {
  const connection = await connectPeer("playwright-mcp", [...FLAGS, "--executable-path", browser.path], browser);
  return { call: (tool, args) => connection.call(`browser_${tool}`, args) };
}

async function fillAndSubmit(call, fields) {
  for (const [index, { name, value }] of fields.entries()) {
    await call("type", { target: `getByLabel(${JSON.stringify(name)})`, text: value, submit: index === fields.length - 1 });
  }
}

async function leaveBlankTab(call) {
  const tabs = (await call("tabs", { action: "new" })).match(/^- \d+:/gm);
  for (let left = new Set(tabs).size; left > 1; left--) await call("tabs", { action: "close", index: 0 });
}

export const peer = { Agent, connect, open: (call, url) => call("navigate", { url }), fillAndSubmit, leaveBlankTab };
