import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

export const CELLS = ["def area(r):\n    if r < 0:\n        return 0\n    return 3 * r * r", "area(111)"];

const TERMINAL = 'textbox "Terminal input"';

const taskWith = (files) => async (app) => ({ url: await app.reset(files) });
const fileOf = (app, name) => readFileSync(join(app.folder, name), "utf8");

async function openLab(agent) {
  await agent.start();
  await agent.expect("Markdown File");
}

/** Reads the terminal, unless the last result had the answer, and again while the shell has not given it. */
async function readTerminal(agent, pattern) {
  for (let looks = 0; looks < 5 && !pattern.test(agent.last); looks++) await agent.call("read", { target: TERMINAL });
  return agent.last.match(pattern);
}

export const jobs = [
  {
    name: "run cells and save the notebook",
    prepare: taskWith({}),
    async steps(agent) {
      await openLab(agent);
      await agent.click(agent.ref(/button "Python 3/));
      await agent.expect("| Idle");
      for (const cell of CELLS) {
        await agent.fill({ [agent.ref(/textbox.*focused/)]: cell });
        await agent.press("shift+Enter");
      }
      await agent.expect("36963");
      await agent.press("mod+s");
      await agent.fill({ 'textbox "File name"': "areas.ipynb" }, { submit: true });
      // The message that it is saved may be gone before anyone looks, but the mark of unsaved changes tells too.
      if (!agent.last.includes("Saving completed")) await agent.call("wait", { gone: "●" });
    },
    check(app) {
      const { cells } = JSON.parse(fileOf(app, "areas.ipynb"));
      assert.deepEqual(cells.map((cell) => cell.source.join("")), [...CELLS, ""]);
      assert.deepEqual(cells[1].outputs[0].data["text/plain"], ["36963"]);
    },
  },
  {
    name: "read a terminal's output",
    prepare: taskWith({ "orders.csv": "mug,2\n".repeat(4372) }),
    async steps(agent) {
      await openLab(agent);
      await agent.click('button "Terminal"');
      await agent.expectTarget(TERMINAL);
      await agent.type("wc -l orders.csv | tee count\n");
      return (await readTerminal(agent, /(\d+) orders/))?.[1];
    },
    check: (app, task, answer) => assert.equal(fileOf(app, "count").trim(), `${answer} orders.csv`),
  },
  {
    name: "edit a file and close its tab",
    prepare: taskWith({ "notes.txt": "Buy clay\nFire the kiln\n" }),
    async steps(agent) {
      await openLab(agent);
      await agent.click("text=notes.txt", { count: 2 });
      await agent.expect("Fire the kiln");
      await agent.fill({ [agent.ref(/textbox.*Buy clay/)]: "Buy clay\nFire the kiln\nGlaze the mugs\n" });
      await agent.click(agent.ref(/^(?![-+~ ]*tab).*"Close notes.txt"/));
      assert.match(await agent.click('button "Save"'), /^-.*notes\.txt/m);
    },
    check: (app) => assert.equal(fileOf(app, "notes.txt"), "Buy clay\nFire the kiln\nGlaze the mugs\n"),
  },
  {
    name: "rename a file from its menu and drag it into a folder",
    prepare: taskWith({ "draft.txt": "Spring prices\n", "archive/winter.txt": "Winter prices\n" }),
    async steps(agent) {
      await openLab(agent);
      await agent.click("text=draft.txt", { button: "right" });
      await agent.click(agent.ref(/menuitem "Rename/));
      await agent.fill({ [agent.ref(/textbox.*draft\.txt/)]: "spring.txt" }, { submit: true });
      await agent.expect("Name: spring.txt");
      await agent.drag("text=spring.txt", "text=archive");
    },
    check(app) {
      const files = readdirSync(app.folder, { recursive: true }).filter((path) => path.endsWith(".txt"));
      assert.deepEqual(files.sort(), ["archive/spring.txt", "archive/winter.txt"]);
    },
  },
  {
    name: "choose a theme in a submenu",
    prepare: taskWith({}),
    async steps(agent) {
      await openLab(agent);
      await agent.click('menuitem "Settings"');
      await agent.click("text=Theme");
      await agent.click('menuitemcheckbox "JupyterLab Dark"');
    },
    async check(app) {
      const { settings } = await app.api("lab/api/settings/@jupyterlab/apputils-extension:themes");
      assert.equal(settings.theme, "JupyterLab Dark");
    },
  },
];
