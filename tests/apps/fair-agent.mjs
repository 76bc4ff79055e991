// The agent that does a job. It knows its task and what results have shown it, and nothing else about the page.
import assert from "node:assert/strict";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { pictureIn } from "../support/pictures.mjs";
import { cursorOf } from "../support/results.mjs";

/** A model spends a token on each square of 28 pixels. */
export const tokensOfPicture = ({ width, height }) => Math.ceil(width / 28) * Math.ceil(height / 28);

/** These applications are heavy, and a busy machine must not fail a job. */
export const PATIENCE_MS = 40_000;

const plain = (text) => text.replace(/\s+/g, " ").toLowerCase();

/** A tool answered with an error. Any other failure of a job means that a result was wrong or lacked something. */
export class ToolError extends Error {
  constructor(tool, { text, code }) {
    super(`${tool} failed: ${text}`);
    this.code = code;
  }
}

export class FairAgent {
  /** Every call so far, as `{tool, args, text, tokens}`. */
  calls = [];
  #agent;
  #startUrl;

  constructor(agent, startUrl) {
    this.#agent = agent;
    this.#startUrl = startUrl;
  }

  /** Calls a tool and gives its text. Refuses a script, a CSS target, and what no result has shown. */
  async call(tool, args = {}) {
    this.#checkFair(tool, args);
    return this.#send(tool, args);
  }

  /** For the benchmark alone. Its steps, each `[tool, args]`, may name what no result has shown. */
  batch(steps, { brief = true } = {}) {
    return this.#send("batch", { steps: steps.map(([tool, args]) => ({ tool, args })), brief });
  }

  async #send(tool, args) {
    const result = await this.#agent.call(tool, { timeout_ms: PATIENCE_MS, ...args });
    const tokens = countTokens(result.text) + (result.images.length > 0 ? tokensOfPicture(pictureIn(result)) : 0);
    this.calls.push({ tool, args, text: result.text, tokens });
    if (result.isError) throw new ToolError(tool, result);
    return result.text;
  }

  /** Opens the address that the task gave. */
  start() {
    return this.call("navigate", { url: this.#startUrl });
  }

  async click(target, options) {
    await this.lookFor(target);
    return this.call("click", { target, ...options });
  }

  /** `values` has a target for each key. */
  async fill(values, options) {
    await this.lookFor(...Object.keys(values));
    const fields = Object.entries(values).map(([target, value]) => ({ target, value }));
    return this.call("fill", { fields, ...options });
  }

  press(keys, options) {
    return this.call("keyboard", { keys, ...options });
  }

  type(text, options) {
    return this.call("keyboard", { text, ...options });
  }

  async drag(target, to, options) {
    await this.lookFor(target, to);
    return this.call("mouse", { action: "drag", target, to, ...options });
  }

  /** Looks for those of `targets` that no result has shown: in the rest of a cut result, with `find`, and then by waiting. */
  async lookFor(...targets) {
    for (const step of targets.flatMap((target) => target.split(" >> "))) {
      const cursor = cursorOf(this.last);
      if (cursor && !this.#wasShown(step)) await this.call("snapshot", { cursor });
      if (!this.#wasShown(step)) await this.call("find", { query: step.replace(/text=|"/g, "") });
      await this.expectTarget(step);
    }
  }

  /** Waits for `text`, unless the last result already had it. Gives the result that has it. */
  async expect(text) {
    return this.last.includes(text) ? this.last : this.call("wait", { text });
  }

  /** Waits for `target`, unless a result has shown it. */
  async expectTarget(target) {
    if (!this.#wasShown(target)) await this.call("wait", { target });
  }

  /** The text of the last result. */
  get last() {
    return this.calls.at(-1).text;
  }

  /** The ref on the latest line that matches `pattern`. */
  ref(pattern) {
    return this.#shownRef(pattern) ?? assert.fail(`no result showed a ref for ${pattern}`);
  }

  /** The same, after this call if no result has shown such a line yet. */
  async refAfter(pattern, tool, args) {
    if (!this.#shownRef(pattern)) await this.call(tool, args);
    return this.ref(pattern);
  }

  #shownRef(pattern) {
    const lines = this.calls.toReversed().flatMap(({ text }) => text.split("\n"));
    const line = lines.find((line) => !line.startsWith("-") && pattern.test(line) && /\[ref_\d+\]/.test(line));
    return line?.match(/\[(ref_\d+)\]/)[1];
  }

  #checkFair(tool, args) {
    assert.ok(!["evaluate", "code", "batch"].includes(tool), `a job may not use ${tool}`);
    if (args.url && tool !== "wait") assert.equal(args.url, this.#startUrl, "a job may open only the address in its task");
    if (args.at || args.to_at || args.path) {
      assert.ok(this.calls.some((call) => call.tool === "screenshot"), "a point needs a screenshot before it");
    }
    const targets = [args.target, args.to, ...(args.fields ?? []).map((field) => field.target)];
    for (const step of targets.filter(Boolean).flatMap((target) => target.split(" >> "))) {
      assert.ok(!step.startsWith("css="), "a job may not use a CSS target");
      // To wait for something is to look for it.
      assert.ok(tool === "wait" || this.#wasShown(step), `no result showed ${step}`);
    }
  }

  /** Whether a wait found this, or one line of a result had this ref, this text, or this role with this name. */
  #wasShown(step) {
    if (this.calls.some(({ tool, args }) => tool === "wait" && args.target === step)) return true;
    const lines = this.calls.flatMap(({ text }) => text.split("\n").map(plain));
    if (/^ref_\d+$/.test(step)) return lines.some((line) => line.includes(`[${step}]`));
    if (step.startsWith("text=")) return lines.some((line) => line.includes(plain(step.slice("text=".length))));
    const [, role, name = ""] = plain(step).match(/^(\S+)(?: "(.*)")?$/) ?? assert.fail(`${step} is not a target`);
    const hasRole = new RegExp(`^[-+~ ]*${role}\\b`);
    return lines.some((line) => hasRole.test(line) && line.includes(name));
  }
}
