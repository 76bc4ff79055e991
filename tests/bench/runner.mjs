import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { watchedBrowser } from "../support/launched.mjs";
import { family } from "../support/processes.mjs";

const BROWSER = /chrom(e|ium)\S* .*--(type|user-data-dir)=/;

/** One contestant, running with a browser of its own. */
export class Runner {
  #results = [];

  static async start(contestant) {
    return new Runner(contestant, await contestant.connect(watchedBrowser()));
  }

  constructor(contestant, connection) {
    Object.assign(this, { contestant, connection });
  }

  /** Does one of the contestant's actions. A call that fails ends the benchmark. */
  do(action, ...args) {
    const call = async (tool, toolArgs) => {
      const result = await this.connection.call(tool, toolArgs);
      assert.ok(!result.isError, `${this.contestant.name}: ${tool} failed: ${result.text}`);
      this.#results.push(result.text);
      return result;
    };
    return this.contestant[action](call, ...args);
  }

  /** Runs `work` and gives what it cost, as `{ms, calls, tokens}`, with its `result`. */
  async measure(work) {
    this.#results = [];
    const start = performance.now();
    const result = await work();
    const ms = performance.now() - start;
    return { ms, calls: this.#results.length, tokens: countTokens(this.#results.join("\n")), result };
  }

  /** Opens `url` and gives the refs of `labels`, with a snapshot only if opening did not show them. */
  async look(url, labels) {
    const refsIn = ({ text }) => labels.map((label) => this.contestant.ref(text, label));
    let refs = refsIn(await this.do("open", url));
    if (refs.includes(undefined)) refs = refsIn(await this.do("snapshot"));
    assert.ok(!refs.includes(undefined), `${this.contestant.name} does not show all of ${labels}`);
    return refs;
  }

  /** The page at `url`, seen past the contestant. */
  async page(url) {
    this.person ??= await this.connection.person();
    return this.person.page(url);
  }

  /** What has been used so far by its `own` processes, the extension's among them, and by `all`. */
  processorMs() {
    const rows = this.#processes();
    const isOwn = ({ command }) => !BROWSER.test(command) || command.includes("--extension-process");
    const total = (some) => some.reduce((sum, row) => sum + processorMs(row), 0);
    return { own: total(rows.filter(isOwn)), all: total(rows) };
  }

  #processes() {
    return this.connection.roots().flatMap((pid) => family(pid));
  }

  /** Megabytes in use: `outside` the browser, and in `all`. */
  memory() {
    const rows = this.#processes();
    const total = (some) => some.reduce((sum, row) => sum + proportionalKb(row), 0) / 1024;
    return { outside: total(rows.filter(({ command }) => !BROWSER.test(command))), all: total(rows) };
  }
}

// Linux counts in hundredths of a second.
function processorMs({ pid }) {
  if (process.platform !== "linux") return NaN;
  if (!existsSync(`/proc/${pid}`)) return 0;
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").slice(11, 15);
  return ticks.reduce((sum, count) => sum + count * 10, 0);
}

// A browser's processes share most of their pages, which resident sizes would count many times.
export function proportionalKb({ pid, residentKb }) {
  if (process.platform !== "linux") return residentKb;
  try {
    return Number(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").match(/^Pss: +(\d+)/m)[1]);
  } catch {
    return 0; // It has ended since it was listed.
  }
}
