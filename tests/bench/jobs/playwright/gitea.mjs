import { PRICE_PY } from "../../../apps/gitea/jobs.mjs";

export const scripts = {
  async "commit an indented file"(agent) {
    await agent.start();
    await agent.clickText("Add File");
    await agent.clickText("New File");
    const [name, editor] = await agent.look(/textbox "Name your file/, /- code /, /button "Commit Changes"/);
    await agent.type(name, "price.py");
    // The editor indents what is typed or filled in. It takes dropped text as it is, but for a `$0` at the end.
    await agent.call("drop", { target: editor, data: { "text/plain": PRICE_PY } });
    await agent.pause();
    await agent.press("Backspace", "Backspace");
    await agent.click('role=button[name="Commit Changes"]');
    await agent.expect("Add price.py");
  },

  async "copy a file's code with its indentation"(agent) {
    await agent.start();
    await agent.clickText("price.py");
    // Snapshots lose indentation, but the body of a response keeps it.
    await agent.clickText("Raw");
    const list = await agent.until(() => agent.call("network_requests", { static: true, filter: "/raw/" }), /200/);
    return agent.call("network_request", { index: Number(list.match(/^(\d+)\./m)[1]), part: "response-body" });
  },

  async "move a card"(agent) {
    await agent.start();
    await agent.clickText("Spring");
    // An empty list has no ref, and a drag to its heading moves nothing.
    await agent.picture(/In Progress/);
    await agent.dragAt([200, 420], [860, 400]);
  },

  async "open an issue with a label"(agent) {
    await agent.start();
    await agent.until(() => agent.search([/shop-\d+\/issues$/]), /link "Issues/);
    await agent.click(agent.ref(/link "Issues/));
    await agent.clickText("New Issue");
    const [title, body, labels, create] = await agent.look(/textbox "Title/, /textbox "Leave a comment/, /: Labels$/m, /button "Create Issue/);
    await agent.fill(["textbox", title, "The total is wrong"], ["textbox", body, "Two mugs cost 18, not 9."]);
    await agent.click(labels);
    await agent.clickText("bug");
    await agent.click(create);
    await agent.expect("#1");
  },

  async "close an issue with a comment"(agent) {
    await agent.start();
    await agent.clickText("Add search");
    const [comment, close] = await agent.look(/textbox "Leave a comment/, /button "Close Issue/);
    await agent.type(comment, "This shipped on Monday.");
    await agent.click(close);
    await agent.expect("closed this issue");
  },
};
