// What `FairAgent` is for Tabreins: an agent that knows its task and what a peer's results have shown it.
//
// A script takes the fewest calls, and then the fewest tokens. As with Tabreins, a search or a wait may name what
// it looks for, and what it finds has then been shown. So a peer's tokens are a floor: a model would read more of each page.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { PATIENCE_MS, tokensOfPicture } from "../../apps/fair-agent.mjs";
import { pictureIn } from "../../support/pictures.mjs";

const PAUSE_MS = 150;

const plain = (text) => text.replace(/\s+/g, " ").toLowerCase();

/** A peer's agent adds `start()`, `search(patterns)`, `screenshot()`, `wait(text)`, `clickOn(target)` and `checkFair(tool, args)`. */
export class FairPeer {
  /** Every call so far, as `{tool, args, text, tokens}`. */
  calls = [];
  #connection;

  constructor(connection, startUrl) {
    this.#connection = connection;
    this.startUrl = startUrl;
  }

  async call(tool, args = {}) {
    if (args.url) assert.equal(args.url, this.startUrl, "a job may open only the address in its task");
    this.checkFair(tool, args);
    const result = await this.#connection.call(tool, args);
    const tokens = countTokens(result.text) + (result.images.length > 0 ? tokensOfPicture(pictureIn(result)) : 0);
    this.calls.push({ tool, args, text: result.text, tokens, isError: result.isError });
    assert.ok(!result.isError, `${tool} failed: ${result.text}`);
    return result.text;
  }

  /** The text of the last result. */
  get last() {
    return this.calls.at(-1).text;
  }

  /**
   * Repeats `look` until its result matches all of `patterns`, and gives that result. A look that came too early costs
   * only its time, because a model, which thinks between calls, would often have come late enough.
   */
  async until(look, ...patterns) {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(PAUSE_MS)) {
      const text = await look().catch((error) => {
        if (!this.calls.at(-1)?.isError || Date.now() > deadline) throw error;
        return "";
      });
      const missing = patterns.filter((pattern) => !pattern.test(this.withoutEcho(text)));
      if (missing.length === 0) return text;
      assert.ok(Date.now() < deadline, `no result showed ${missing.join(" or ")}`);
      this.calls.pop();
    }
  }

  /** Takes a screenshot once the page has `pattern`. The script's points are what a model would read from it. */
  async picture(pattern, pauseMs) {
    await this.until(() => this.search([pattern]), pattern);
    this.calls.pop();
    await this.pause(pauseMs);
    return this.screenshot();
  }

  /** Lets the page catch up where a model's thinking would, for no call. */
  pause(ms = 300) {
    return sleep(ms);
  }

  /** Looks at the page, and gives a ref for each of `patterns`. */
  async look(...patterns) {
    await this.until(() => this.search(patterns), ...patterns);
    return patterns.map((pattern) => this.ref(pattern));
  }

  /** The first ref on the line where `pattern` ends, in the latest result that matches it. */
  ref(pattern) {
    for (const text of this.#results().toReversed()) {
      const match = text.match(pattern);
      if (!match) continue;
      const line = text.slice(text.lastIndexOf("\n", match.index + match[0].length - 1) + 1).split("\n")[0];
      return line.match(/\bref=(\w+)/)?.[1];
    }
    assert.fail(`no result showed ${pattern}`);
  }

  /** Clicks a ref, or looks for a pattern and clicks that. */
  async click(target, options) {
    return this.clickOn(target instanceof RegExp ? (await this.look(target))[0] : target, options);
  }

  /** Waits for `text`, unless the last result already had it. */
  async expect(text) {
    if (!this.withoutEcho(this.last).includes(text)) await this.wait(text);
  }

  /** A result without the lines that only repeat the question. */
  withoutEcho(text) {
    return text;
  }

  checkRef(ref) {
    assert.match(String(ref), /^(f\d+)?e\d+$/, `${ref} is not a ref`);
    assert.ok(this.#results().some((text) => new RegExp(`\\bref=${ref}\\b`).test(text)), `no result showed ${ref}`);
  }

  checkWords(...words) {
    assert.ok(this.wasShown(...words), `no result showed ${words.join(" ")}`);
  }

  /** Whether one line of a result had all of `words`. */
  wasShown(...words) {
    const lines = this.#results().flatMap((text) => text.split("\n").map(plain));
    return lines.some((line) => words.every((word) => line.includes(plain(word))));
  }

  /** A point needs a picture or a box before it. */
  checkPoint() {
    const tells = ({ tool, args }) => /screenshot|get_box/.test(tool) || args.boxes;
    assert.ok(this.calls.some(tells), "a point needs a screenshot or a box before it");
  }

  #results() {
    return this.calls.filter((call) => !call.isError).map((call) => this.withoutEcho(call.text));
  }
}
