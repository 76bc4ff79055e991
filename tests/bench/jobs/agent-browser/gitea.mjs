import { PRICE_PY } from "../../../apps/gitea/jobs.mjs";
import { pasting } from "./agent.mjs";

export const scripts = {
  async "commit an indented file"(agent) {
    await agent.start();
    // The menu has no ref and no name, and is not found by its text.
    await agent.picture(/Go to file/);
    await agent.clickAt([340, 210]);
    await agent.clickRole("menuitem", "New File");
    const [name, editor, commit] = await agent.look(/textbox "Name your file/, /textbox "Editor content/, /button "Commit Changes"/);
    await agent.batch(["fill", name, "price.py"], ...pasting(editor, PRICE_PY));
    await agent.click(commit);
    await agent.expect("Add price.py");
  },

  async "copy a file's code with its indentation"(agent) {
    await agent.start();
    await agent.clickRole("link", "price.py");
    // Only the raw file is read with its indentation.
    await agent.clickRole("link", "Raw");
    return agent.until(() => agent.call("read"), /^```\ndef price/);
  },

  async "move a card"(agent) {
    await agent.start();
    await agent.clickText("Spring");
    // A list has no ref, but its menu has one.
    await agent.until(() => agent.call("snapshot", { interactive: false, compact: true }), /In Progress"\n.*menu/);
    await agent.pause();
    await agent.call("drag", { source: `@${agent.ref(/link "Add search"/)}`, target: `@${agent.ref(/In Progress"\n.*menu/)}` });
  },

  async "open an issue with a label"(agent) {
    await agent.start();
    await agent.click(/link "Code"[^]*?link "Issues/);
    await agent.clickText("New Issue");
    const [title, body, labels, create] = await agent.look(/textbox "Title/, /textbox "Leave a comment/, /combobox.*: Labels/, /button "Create Issue/);
    await agent.batch(["fill", title, "The total is wrong"], ["fill", body, "Two mugs cost 18, not 9."]);
    await agent.click(labels);
    await agent.clickText("bug");
    await agent.click(create);
    await agent.expect("#1");
  },

  async "close an issue with a comment"(agent) {
    await agent.start();
    await agent.clickText("Add search");
    const [comment, close] = await agent.look(/textbox "Leave a comment/, /button "Close Issue/);
    await agent.fill(comment, "This shipped on Monday.");
    await agent.click(close);
    await agent.expect("closed this issue");
  },
};
