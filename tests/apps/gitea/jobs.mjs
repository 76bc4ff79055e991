import assert from "node:assert/strict";

export const PRICE_PY = `def price(items, member):
    total = 0
    for item in items:
        if member:
            total += item["price"] * 0.9
        else:
            total += item["price"]
    return round(total, 2)
`;

const base64 = (text) => Buffer.from(text).toString("base64");

/** A task that starts at `path` in a new repository. */
async function taskAt(app, path = "") {
  const repository = await app.newRepository();
  return { repository, url: app.url + repository + path };
}

async function addIssues(app, repository, titles) {
  const issues = [];
  for (const title of titles) issues.push(await app.api("POST", `repos/${repository}/issues`, { title }));
  return issues;
}

export const jobs = [
  {
    name: "commit an indented file",
    prepare: taskAt,
    async steps(agent) {
      await agent.start();
      await agent.click("text=Add File");
      await agent.click('menuitem "New File"');
      await agent.expectTarget('textbox "Editor content"');
      await agent.fill({ 'textbox "Name your file…"': "price.py", 'textbox "Editor content"': PRICE_PY });
      await agent.click('button "Commit Changes"');
      await agent.expect("Add price.py");
    },
    async check(app, { repository }) {
      const { content } = await app.api(`repos/${repository}/contents/price.py`);
      assert.equal(Buffer.from(content, "base64").toString(), PRICE_PY);
    },
  },
  {
    name: "copy a file's code with its indentation",
    async prepare(app) {
      const task = await taskAt(app);
      await app.api("POST", `repos/${task.repository}/contents/price.py`, { content: base64(PRICE_PY), message: "Work out prices" });
      return task;
    },
    async steps(agent) {
      await agent.start();
      await agent.click('link "price.py"');
      return agent.call("read");
    },
    check: (app, task, answer) => assert.ok(answer.includes(PRICE_PY.trimEnd()), "the code was not read as it is"),
  },
  {
    name: "move a card",
    async prepare(app) {
      const { repository, url } = await taskAt(app, "/projects");
      const issues = await addIssues(app, repository, ["Fix the basket", "Add search", "Write the manual"]);
      await app.post(`${repository}/projects/new`, { title: "Spring", template_type: 1, card_type: 0 });
      const [{ project }] = app.query("SELECT max(id) AS project FROM project");
      await app.post(`${repository}/issues/projects`, { id: project, issue_ids: issues.map((issue) => issue.id).join() });
      return { url, project };
    },
    async steps(agent) {
      await agent.start();
      await agent.click('link "Spring"');
      await agent.drag('link "Add search"', "text=In Progress");
    },
    check(app, { project }) {
      const sql = `SELECT name AS card, title AS list FROM project_issue p JOIN issue ON issue.id = issue_id
        JOIN project_board ON project_board.id = project_board_id WHERE p.project_id = ? ORDER BY issue_id`;
      assert.deepEqual(app.query(sql, project), [
        { card: "Fix the basket", list: "Backlog" },
        { card: "Add search", list: "In Progress" },
        { card: "Write the manual", list: "Backlog" },
      ]);
    },
  },
  {
    name: "open an issue with a label",
    prepare: taskAt,
    async steps(agent) {
      await agent.start();
      await agent.click(agent.ref(/link "Issues".*shop-\d+\/issues/));
      await agent.click('link "New Issue"');
      await agent.fill({ 'textbox "Title"': "The total is wrong", 'textbox "Leave a comment"': "Two mugs cost 18, not 9." });
      await agent.click("text=Labels");
      await agent.click(agent.ref(/"bug\b/));
      await agent.click('button "Create Issue"');
      await agent.expect("#1");
    },
    async check(app, { repository }) {
      const { title, body, labels } = await app.api(`repos/${repository}/issues/1`);
      assert.deepEqual([title, body, labels.map((label) => label.name)], ["The total is wrong", "Two mugs cost 18, not 9.", ["bug"]]);
    },
  },
  {
    name: "close an issue with a comment",
    async prepare(app) {
      const task = await taskAt(app, "/issues");
      await addIssues(app, task.repository, ["Fix the basket", "Add search", "Write the manual"]);
      return task;
    },
    async steps(agent) {
      await agent.start();
      await agent.click('link "Add search"');
      await agent.fill({ 'textbox "Leave a comment"': "This shipped on Monday." });
      await agent.click('button "Close with Comment"');
      await agent.expect("closed this issue");
    },
    async check(app, { repository }) {
      assert.equal((await app.api(`repos/${repository}/issues/2`)).state, "closed");
      const comments = await app.api(`repos/${repository}/issues/2/comments`);
      assert.deepEqual(comments.map((comment) => comment.body), ["This shipped on Monday."]);
    },
  },
];
