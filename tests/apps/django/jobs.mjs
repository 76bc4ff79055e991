import assert from "node:assert/strict";

/** Resets the library, and gives a task that starts at `path` in the admin. */
function taskAt(app, path) {
  app.reset();
  return { url: app.url + path };
}

function book(app, title) {
  const sql = "SELECT b.*, a.name AS author, a.country FROM library_book b JOIN library_author a ON a.id = author_id WHERE title = ?";
  const [found] = app.query(sql, title);
  assert.ok(found, `there is no book called ${title}`);
  return found;
}

export const jobs = [
  {
    name: "add a book through autocompletes",
    prepare: (app) => taskAt(app, ""),
    async steps(agent) {
      await agent.start();
      await agent.click('row "Books" >> link "Add"');
      await agent.fill({
        'textbox "Title:"': "Alpine Flowers",
        // The list opens with the first 20 authors, and she is not among them.
        'combobox "Author:"': "Greta Horvat",
        'combobox "Topics:"': '["Botany", "Travel"]',
        'textbox "Shelf mark:"': "B-7",
        'textbox "Published:"': "2019-05-21",
      });
      await agent.click('button "Save"');
      await agent.expect("was added successfully");
    },
    check(app) {
      const { id, author, shelf_mark, published } = book(app, "Alpine Flowers");
      assert.deepEqual([author, shelf_mark, published], ["Greta Horvat", "B-7", "2019-05-21"]);
      const sql = "SELECT name FROM library_topic t JOIN library_book_topics ON t.id = topic_id WHERE book_id = ? ORDER BY name";
      assert.deepEqual(app.query(sql, id), [{ name: "Botany" }, { name: "Travel" }]);
    },
  },
  {
    name: "give a book a new author in a popup",
    prepare: (app) => taskAt(app, "library/book/"),
    async steps(agent) {
      await agent.start();
      await agent.click('row "Drawing Comets" >> link');
      await agent.lookFor('link "Add another author"', 'button "Save"');
      const saveBook = agent.ref(/button "Save"/);
      await agent.click('link "Add another author"');
      await agent.fill({ [agent.ref(/textbox "Name:"/)]: "Ines Quist", [agent.ref(/textbox "Country:"/)]: "Sweden" });
      assert.match(await agent.click(agent.ref(/button "Save"/)), /combobox.*Ines Quist/);
      await agent.click(saveBook);
      await agent.expect("was changed successfully");
    },
    check(app) {
      const { author, country } = book(app, "Drawing Comets");
      assert.deepEqual([author, country], ["Ines Quist", "Sweden"]);
    },
  },
  {
    name: "add, change and delete inline rows",
    prepare(app) {
      const task = taskAt(app, "library/book/");
      for (const heading of ["Tides", "Cranes", "Pilots"]) {
        app.query("INSERT INTO library_chapter (book_id, heading, pages, proofread) VALUES (37, ?, 12, 0)", heading);
      }
      return task;
    },
    async steps(agent) {
      await agent.start();
      await agent.click('row "Drawing Harbours" >> link');
      await agent.click('button "Add another Chapter"');
      await agent.fill({
        [agent.ref(/^\+.*textbox.*Heading/i)]: "Ferries",
        [agent.ref(/^\+.*spinbutton.*Pages/i)]: "31",
        'row "Tides" >> checkbox "Proofread"': "true",
        'row "Cranes" >> checkbox "Delete?"': "true",
      });
      await agent.click('button "Save"');
      await agent.expect("was changed successfully");
    },
    check(app) {
      assert.deepEqual(app.query("SELECT heading, pages, proofread FROM library_chapter WHERE book_id = 37 ORDER BY id"), [
        { heading: "Tides", pages: 12, proofread: 1 },
        { heading: "Pilots", pages: 12, proofread: 0 },
        { heading: "Ferries", pages: 31, proofread: 0 },
      ]);
    },
  },
  {
    name: "read a validation error and mend it",
    prepare: (app) => taskAt(app, "library/book/"),
    async steps(agent) {
      await agent.start();
      await agent.click('row "Drawing Markets" >> link');
      await agent.fill({ 'textbox "Shelf mark:"': "A-3", 'combobox "Status:"': "Lent" });
      await agent.click('button "Save"');
      await agent.expect("Book with this Shelf mark already exists.");
      await agent.fill({ 'textbox "Shelf mark:"': "A-3b" }, { submit: true });
      await agent.expect("was changed successfully");
    },
    check(app) {
      const { shelf_mark, status } = book(app, "Drawing Markets");
      assert.deepEqual([shelf_mark, status], ["A-3b", "lent"]);
    },
  },
  {
    name: "filter a list and delete what it shows",
    prepare: (app) => taskAt(app, "library/book/"),
    async steps(agent) {
      await agent.start();
      await agent.click('link "Lost"');
      await agent.fill({ 'checkbox "Select all objects on this page for an action"': "true", 'combobox "Action:"': "Delete selected books" });
      await agent.click('button "Go"');
      await agent.click('button "Yes, I’m sure"');
      await agent.expect("Successfully deleted 10 books");
    },
    check(app) {
      assert.deepEqual(app.query("SELECT status, count(*) AS books FROM library_book GROUP BY status"), [{ status: "shelved", books: 30 }]);
    },
  },
];
