const SAVE = /button "Save"/;

async function openBook(agent, title) {
  await agent.start();
  await agent.clickText(title);
}

async function save(agent, button, text) {
  await agent.click(button);
  await agent.expect(text);
}

/** Types into the search box of an open list, and picks the match. */
const pick = (text) => [["wait", 100], ["keyboard", "type", text], ["wait", 700], ["press", "Enter"]];

export const scripts = {
  async "add a book through autocompletes"(agent) {
    await agent.start();
    await agent.click(/link "Books"[^]*?link "Add"/);
    const [title, author, topics, mark, published, button] = await agent.look(
      ...[/textbox "Title/, /combobox \[/, /searchbox \[/, /textbox "Shelf/, /textbox "Published/, SAVE],
    );
    await agent.batch(
      ...[["click", author], ...pick("Greta Horvat")],
      ...["Botany", "Travel"].flatMap((topic) => [["click", topics], ...pick(topic)]),
      ["fill", title, "Alpine Flowers"],
      ["fill", mark, "B-7"],
      ["fill", published, "2019-05-21"],
    );
    await save(agent, button, "was added successfully");
  },

  async "give a book a new author in a popup"(agent) {
    await openBook(agent, "Drawing Comets");
    await agent.clickRole("link", "Add another author");
    const [name, country, saveAuthor] = await agent.look(/textbox "Name/, /textbox "Country/, SAVE);
    await agent.batch(["fill", name, "Ines Quist"], ["fill", country, "Sweden"]);
    await agent.click(saveAuthor);
    await agent.pause();
    await agent.wait("Ines Quist");
    await agent.clickRole("button", "Save");
    await agent.expect("was changed successfully");
  },

  async "add, change and delete inline rows"(agent) {
    await openBook(agent, "Drawing Harbours");
    await agent.clickRole("button", "Add another Chapter");
    const [heading, pages, proofread, remove, button] = await agent.look(
      ...[/Pilots[^]*textbox/, /Pilots[^]*spinbutton(?!.*12$)/m, /Tides[^]*?checkbox/, /Cranes[^]*?checkbox[^]*?checkbox/, SAVE],
    );
    await agent.batch(["fill", heading, "Ferries"], ["fill", pages, "31"], ["check", proofread], ["check", remove]);
    await save(agent, button, "was changed successfully");
  },

  async "read a validation error and mend it"(agent) {
    await openBook(agent, "Drawing Markets");
    const [mark, status, button] = await agent.look(/textbox "Shelf/, /combobox "Status/, SAVE);
    await agent.batch(["fill", mark, "A-3"], ["select", status, "Lent"]);
    await save(agent, button, "Book with this Shelf mark already exists.");
    await agent.batch(["find", "label", "Shelf mark:", "fill", "A-3b"], ["press", "Enter"]);
    await agent.expect("was changed successfully");
  },

  async "filter a list and delete what it shows"(agent) {
    await agent.start();
    await agent.clickRole("link", "Lost");
    const [all, action, go] = await agent.look(/checkbox "Select all(?![^]*cell "Shelved")/, /combobox "Action/, /button "Go"/);
    await agent.batch(["check", all], ["select", action, "Delete selected books"]);
    await agent.click(go);
    await agent.clickRole("button", "Yes, I’m sure");
    await agent.expect("Successfully deleted 10 books");
  },
};
