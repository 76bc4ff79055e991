// A person who teaches a task. Playwright is their hands, since its input events are real ones.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { pressIndicator } from "./controls.mjs";
import { shell, startCommand } from "./shell.mjs";
import { until } from "./until.mjs";

/** Between two of the person's moves. */
const PAUSE_MS = 250;
let taught = 0;

/** Runs `work(page)` on the newest tab at `url`. */
export async function byHand(person, url, work) {
  const browser = await chromium.connectOverCDP(person.devtoolsUrl, { slowMo: PAUSE_MS });
  try {
    const pages = () => browser.contexts()[0].pages();
    const page = await until(`a tab at ${url}`, () => pages().findLast((page) => page.url().startsWith(url)));
    await work(page);
    return page.url();
  } finally {
    await browser.close();
  }
}

/** Teaches `task(page)` from `url`, and closes its tab. Gives `{file, text, steps, stdout, replay(...flags)}`. */
export async function teach({ person, agent: { home, cwd } }, url, task) {
  const file = `taught-${++taught}.json`;
  const command = startCommand(["teach", file, "--url", url], { home, cwd });
  await until("the recording to begin", () => command.stdout.includes("Recording") || (command.child.exitCode !== null && assert.fail(command.stderr)), 60_000);
  const last = await person.page(await byHand(person, url.split("?")[0], task));
  await pressIndicator(last, "Done");
  const { status, stdout, stderr } = await command.finished;
  assert.equal(status, 0, stdout + stderr);
  await last.close();
  const text = readFileSync(join(cwd, file), "utf8");
  if (process.env.TABREINS_TRACE) console.error(stdout, text.split('"vars"')[0]);
  async function replay(...flags) {
    const run = await shell(["run", file, ...flags], { home, cwd });
    assert.equal(run.status, 0, run.stdout + run.stderr + JSON.stringify(JSON.parse(text).steps));
  }
  return { file: join(cwd, file), text, steps: JSON.parse(text).steps, stdout, replay };
}
