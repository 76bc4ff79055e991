// Tabreins under the peers' rule, that a script may name what it looks for. Each step of a batch looks for its own target.
// A batch is brief, as the peers' actions are, so a script that needs a ref or a value looks for it.
import assert from "node:assert/strict";
import { PRICE_PY } from "../../apps/gitea/jobs.mjs";
import { CELLS } from "../../apps/jupyterlab/jobs.mjs";
import { DOUBLE, GREETING, endpoint } from "../../apps/node-red/jobs.mjs";

const click = (target, options) => ["click", { target, ...options }];
const fill = (values, options) => ["fill", { fields: Object.entries(values).map(([target, value]) => ({ target, value })), ...options }];
const press = (keys) => ["keyboard", { keys }];
const type = (text) => ["keyboard", { text }];
const drag = (target, to, options) => ["mouse", { action: "drag", target, to, ...options }];
const find = (query) => ["find", { query }];
const see = (text) => ["wait", { text }];

/** A script that opens the task's address and does these steps in the same call. `then` goes on from its result. */
const opening = (steps, then, options) => async (agent, task) => {
  const result = await agent.batch([["navigate", { url: task.url }], ...steps], options);
  return then ? then(agent, result) : result;
};
/** The same, for a script that has to see the page that these steps leave. */
const openingToSee = (steps, then) => opening(steps, then, { brief: false });

const SAVE = click('button "Save"');
const openBook = (title) => click(`row "${title}" >> link`);
const LAB = see("Markdown File");
const DEPLOY = [click('link "Deploy"'), see("Successfully deployed")];
const writeFunction = (node, code) => [click(node, { count: 2 }), fill({ 'textbox "Editor content"': code }), click('button "Done"')];
const canvasOf = (agent) => agent.ref(/scrollable.*focused/);
const streamlitPage = (name, text) => [click(`link "${name}"`), see(text)];

export const scripts = {
  "add a book through autocompletes": opening([
    click('row "Books" >> link "Add"'),
    fill({
      'textbox "Title:"': "Alpine Flowers",
      'combobox "Author:"': "Greta Horvat",
      'combobox "Topics:"': '["Botany", "Travel"]',
      'textbox "Shelf mark:"': "B-7",
      'textbox "Published:"': "2019-05-21",
    }),
    SAVE,
    see("was added successfully"),
  ]),
  "give a book a new author in a popup": opening([openBook("Drawing Comets"), click('link "Add another author"')], async (agent) => {
    await agent.fill({ [agent.ref(/textbox "Name:"/)]: "Ines Quist", [agent.ref(/textbox "Country:"/)]: "Sweden" }, { submit: true });
    await agent.batch([SAVE, see("was changed successfully")]);
  }),
  "add, change and delete inline rows": opening([openBook("Drawing Harbours"), click('button "Add another Chapter"'), ["snapshot", { target: 'group "CHAPTERS"', filter: "interactive" }]], (agent, result) => {
    const [heading, pages] = ["textbox", "spinbutton"].map((role) => [...result.matchAll(new RegExp(`${role} \\[(ref_\\d+)\\] hint="\\w+"(?! value)`, "g"))].at(-1)[1]);
    const values = { [heading]: "Ferries", [pages]: "31", 'row "Tides" >> checkbox "Proofread"': "true", 'row "Cranes" >> checkbox "Delete?"': "true" };
    return agent.batch([fill(values), SAVE, see("was changed successfully")]);
  }),
  "read a validation error and mend it": opening([
    openBook("Drawing Markets"),
    fill({ 'textbox "Shelf mark:"': "A-3", 'combobox "Status:"': "Lent" }),
    SAVE,
    see("Book with this Shelf mark already exists."),
    fill({ 'textbox "Shelf mark:"': "A-3b" }, { submit: true }),
    see("was changed successfully"),
  ]),
  "filter a list and delete what it shows": opening([
    click('link "Lost"'),
    fill({ 'checkbox "Select all objects on this page for an action"': "true", 'combobox "Action:"': "Delete selected books" }),
    click('button "Go"'),
    click('button "Yes, I’m sure"'),
    see("Successfully deleted 10 books"),
  ]),

  "commit an indented file": opening([
    click("text=Add File"),
    click('menuitem "New File"'),
    fill({ 'textbox "Name your file…"': "price.py", 'textbox "Editor content"': PRICE_PY }),
    click('button "Commit Changes"'),
    see("Add price.py"),
  ]),
  "copy a file's code with its indentation": opening([click('link "price.py"'), ["read", {}]]),
  "move a card": opening([click('link "Spring"'), drag('link "Add search"', "text=In Progress")]),
  "open an issue with a label": opening([
    click('main >> link "Issues"'),
    click('link "New Issue"'),
    fill({ 'textbox "Title"': "The total is wrong", 'textbox "Leave a comment"': "Two mugs cost 18, not 9." }),
    click("text=Labels"),
    click("text=Something is not working"),
    click('button "Create Issue"'),
    see("#1"),
  ]),
  "close an issue with a comment": opening([
    click('link "Add search"'),
    fill({ 'textbox "Leave a comment"': "This shipped on Monday." }),
    click('button "Close with Comment"'),
    see("closed this issue"),
  ]),

  "run cells and save the notebook": opening([LAB, find("button Python 3")], async (agent) => {
    await agent.batch([click(agent.ref(/button "Python 3/)), see("| Idle"), find("textbox")]);
    await agent.batch([fill({ [agent.ref(/textbox \[/)]: CELLS[0] }), press("shift+Enter"), type(CELLS[1]), press("shift+Enter"), see("36963"),
      press("mod+s"), fill({ 'textbox "File name"': "areas.ipynb" }, { submit: true }), see("Saving completed")]);
  }),
  "read a terminal's output": opening(
    [LAB, click('button "Terminal"'), ["wait", { target: 'textbox "Terminal input"' }], type("wc -l orders.csv | tee count\n")],
    async (agent) => {
      for (let looks = 0; looks < 5 && !/\d+ orders/.test(agent.last); looks++) await agent.call("read", { target: agent.ref(/Terminal input/) });
      return agent.last.match(/(\d+) orders/)?.[1];
    },
  ),
  "edit a file and close its tab": opening([
    LAB,
    click("text=notes.txt", { count: 2 }),
    see("Fire the kiln"),
    press("mod+End"),
    type("Glaze the mugs\n"),
    click('clickable "Close notes.txt"'),
    SAVE,
    LAB,
  ]),
  "rename a file from its menu and drag it into a folder": opening([
    LAB,
    click("text=draft.txt", { button: "right" }),
    click("menu >> text=Rename"),
    type("spring\n"),
    see("spring.txt"),
    drag("text=spring.txt", "text=archive"),
  ]),
  "choose a theme in a submenu": opening([LAB, click('menuitem "Settings"'), click("text=Theme"), click('menuitemcheckbox "JupyterLab Dark"')]),

  "wire three nodes, write a function and deploy": openingToSee([see("inject")], (agent) => {
    const place = (kind, x) => drag(`draggable "${kind}"`, canvasOf(agent), { offset: [x, 120] });
    const wire = (from, to) => drag(`draggable "${from}" >> clickable "port output"`, `draggable "${to}" >> clickable "port input"`);
    const wiring = [place("inject", 130), place("debug", 490), place("function", 310), wire("timestamp", "function 1"), wire("function 1", "debug 1")];
    return agent.batch([...wiring, ...writeFunction('draggable "function 1"', DOUBLE), ...DEPLOY]);
  }),
  "rewrite an endpoint's function": opening([...writeFunction('draggable "Greet"', GREETING), ...DEPLOY]),
  "trigger a flow and read its debug message": openingToSee([click('draggable "Start" >> clickable "node button"'), see("msg.payload")]),
  "import a flow into a new tab and name it": openingToSee([see("inject")], (agent) =>
    agent.batch([
      click('link "Add flow"'),
      click('link "Flow 2"', { count: 2 }),
      fill({ 'textbox "Name"': "Greetings" }),
      click('button "Done"'),
      click('link "Main menu"'),
      click("text=Import"),
      fill({ 'dialog "Import nodes" >> textbox': JSON.stringify(endpoint(GREETING)) }),
      click('button "Import"'),
      click(canvasOf(agent)),
      ...DEPLOY,
    ]),
  ),

  "set sliders": opening([
    ...streamlitPage("prices", "Price range"),
    fill({ 'group "Discount" >> slider': "35", 'slider "Price range — end Price range"': "140", 'slider "Price range — start Price range"': "45" }),
    see("91.0"),
    SAVE,
    see("Saved"),
  ]),
  "set a date and a range of dates": opening([
    ...streamlitPage("delivery", "Closed"),
    fill({ 'group "Delivery day"': "2031-11-09", 'group "Closed end date"': "2031-08-17", 'group "Closed start date"': "2031-08-02" }),
    SAVE,
    see("Saved"),
  ]),
  "raise a count in the data editor": opening([...streamlitPage("stock", "Tray"), ["snapshot", { target: "main" }]], (agent, result) => {
    const rows = [...result.matchAll(/row "(\w+) \| (\d+) \|/g)];
    const tray = rows.findIndex((row) => row[1] === "Tray");
    assert.ok(tray >= 0, "no result showed the rows");
    const toCell = [click(agent.ref(/\b(canvas|grid)\b/)), press(`mod+Home ${"ArrowDown ".repeat(tray)}ArrowRight Enter`)];
    return agent.batch([...toCell, fill({ textbox: String(Number(rows[tray][2]) + 5) }, { submit: true }), SAVE, see("Saved")]);
  }),
  "fill in an order": opening([
    ...streamlitPage("order", "Gift wrap"),
    fill({
      'textbox "Customer"': "Ines Quist",
      'combobox "Country"': "Norway",
      'combobox "Products"': '["Saucer", "Vase"]',
      'spinbutton "Boxes"': "4",
      'radio "Courier"': "true",
      'checkbox "Gift wrap"': "true",
    }),
    SAVE,
    see("Saved"),
  ]),
};
