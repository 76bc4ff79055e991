// A newcomer who follows a page of the manual, in a home folder that holds nothing of Tabreins.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { LOOPBACK_ONLY, startChromium } from "./chromium.mjs";
import { DIST, ROOT } from "./product.mjs";
import { scratch } from "./scratch.mjs";
import { startCommand } from "./shell.mjs";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";

const PRACTICE_SITE = "node tests/demo/serve.mjs";
const PROFILE = process.platform === "darwin" ? "Library/Application Support/Chromium" : ".config/chromium";
const UNSET = ["TABREINS_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "DBUS_SESSION_BUS_ADDRESS"];

/** A `console` block holds commands after `$ `, each with its output. A block such as `json order.json` is a file to save. */
function stepsOf(page) {
  return [...page.matchAll(/^```(\w+)(?: (\S+))?\n([^]*?)^```$/gm)].flatMap(([, language, file, text]) => {
    if (file) return [{ file, text }];
    if (language !== "console") return [];
    return text.split(/^\$ /m).slice(1).map((part) => {
      // A command goes on to the next line inside single quotes.
      const [, command, shown] = part.match(/^((?:[^'\n]|'[^']*')*)\n([^]*)$/);
      return { command, shown };
    });
  });
}

/** `…` stands for any text, and on a line of its own for any lines. Numbers of tabs and refs, times and sizes vary. */
function assertShown(command, shown, output) {
  const steady = (text) => `${text.replace(/\b(tab |ref_|id=)\d+|\d[\d.,]* ?(ms|s|kB|bytes)\b|\d{4}-\d\d-\d\d[ T][\d:]+/g, "N").replace(/ +$/gm, "").trim()}\n`;
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const lines = steady(shown).split("\n").slice(0, -1);
  const pattern = lines.map((line) => (line === "…" ? "(?:.*\n)*" : `${line.split("…").map(literal).join(".*")}\n`)).join("");
  assert.ok(new RegExp(`^${pattern}$`).test(steady(output)), `$ ${command}\nThe page shows:\n${shown}\nThe command printed:\n${output}`);
}

export class Newcomer {
  home = scratch();
  cwd = join(this.home, "project");
  /** What the page shows, and what stands in its place in this run. */
  real = new Map([["/home/you", this.home], ["/path/to/dist", DIST]]);
  env = {
    ...Object.fromEntries(UNSET.map((name) => [name, undefined])),
    HOME: this.home,
    PATH: DIST + delimiter + process.env.PATH,
    TABREINS_BROWSER_ARGS: `'${LOOPBACK_ONLY}'`,
  };

  constructor(path) {
    this.page = readFileSync(join(ROOT, path), "utf8");
    for (const folder of [this.cwd, join(this.home, PROFILE)]) mkdirSync(folder, { recursive: true });
    onTeardown(() => this.finish());
  }

  /** Starts the person's browser with the extension from the folder that Tabreins names. */
  async startBrowser() {
    const extensions = [(await this.run("tabreins extension path")).trim()];
    this.browser = await startChromium({ profile: join(this.home, PROFILE), extensions, env: this.env });
    this.person = this.browser.person;
  }

  /** Does what the first guide leaves behind. */
  async connectBrowser() {
    await this.run("tabreins install");
    await this.startBrowser();
    await until("the browser to connect", async () => !(await this.run("tabreins tabs")).startsWith("no_browser"));
  }

  /** A text of the screens that the page tells its reader to look for. */
  label(text) {
    assert.ok(this.page.replace(/\s+/g, " ").includes(`**${text}**`), `the page does not name ${text}`);
    return text;
  }

  /** With this run's ports and paths. */
  inThisRun(text) {
    return [...this.real].reduce((text, [shown, real]) => text.replaceAll(shown, real), text);
  }

  start(command, cwd = this.cwd) {
    return startCommand(["-c", `exec 2>&1; ${this.inThisRun(command)}`], { binary: "bash", cwd, env: this.env });
  }

  async run(command) {
    const { child, finished } = this.start(command);
    child.stdin.end();
    return (await finished).stdout;
  }

  /** Starts a server on a free port, which then stands for `port`. Gives what it has printed. */
  async serve(command, port, cwd) {
    const server = this.start(command, cwd);
    const [, real] = await until(`${command} to start`, () => server.stdout.match(/http:\S+:(\d+)\S*\n/));
    this.real.set(`:${port}`, `:${real}`);
    return server.stdout;
  }

  startPracticeSite() {
    assert.ok(this.page.includes(PRACTICE_SITE), "the page does not say how to start the practice site");
    return this.serve(`${PRACTICE_SITE} 0`, 8700, ROOT);
  }

  /**
   * Runs every command of the page and compares its output. Each of `aside`, in order, is `[start, act]`: for the next
   * command that begins with `start`, `act(run, shown)` does what the page asks of the person, and gives the output.
   */
  async follow(aside = []) {
    await this.startPracticeSite();
    const steps = stepsOf(this.page);
    assert.ok(steps.length > 0);
    for (const { command, shown, file, text } of steps) {
      if (file) {
        writeFileSync(join(this.cwd, file), this.inThisRun(text));
        continue;
      }
      const act = command.startsWith(aside[0]?.[0]) ? aside.shift()[1] : (run) => run();
      const output = await act(() => this.run(command), shown);
      if (process.env.TABREINS_TRACE) console.error(`$ ${command}\n${output}`);
      assertShown(command, this.inThisRun(shown), output);
    }
    assert.deepEqual(aside, []);
  }

  async finish() {
    await this.browser?.kill();
    if (!this.browser) await this.run("tabreins end");
  }
}
