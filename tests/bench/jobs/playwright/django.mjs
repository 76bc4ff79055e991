const SAVE = /button "Save"/;

async function openBook(agent, title) {
  await agent.start();
  await agent.clickText(title);
}

async function save(agent, button, text) {
  await agent.click(button);
  await agent.expect(text);
}

async function pick(agent, searchBox, text) {
  await agent.type(searchBox, text, { slowly: true });
  await agent.pause(700);
  await agent.press("Enter");
}

export const scripts = {
  async "add a book through autocompletes"(agent) {
    await agent.start();
    await agent.call("find", { text: "book/add" });
    await agent.click(agent.ref(/link "Add"(?=.*\n.*book\/add)/));
    const [title, author, topics, mark, published, button] = await agent.look(
      ...[/textbox "Title/, /combobox \[ref/, /searchbox \[/, /textbox "Shelf/, /textbox "Published/, SAVE],
    );
    await agent.click(author);
    await pick(agent, "role=searchbox >> nth=-1", "Greta Horvat");
    await pick(agent, topics, "Botany");
    await pick(agent, topics, "Travel");
    await agent.fill(["textbox", title, "Alpine Flowers"], ["textbox", mark, "B-7"], ["textbox", published, "2019-05-21"]);
    await save(agent, button, "was added successfully");
  },

  async "give a book a new author in a popup"(agent) {
    await openBook(agent, "Drawing Comets");
    const [add, saveBook] = await agent.look(/link "Add another author"/, SAVE);
    await agent.click(add);
    await agent.pause();
    await agent.call("tabs", { action: "select", index: 1 });
    const [name, country, saveAuthor] = await agent.look(/textbox "Name/, /textbox "Country/, SAVE);
    await agent.fill(["textbox", name, "Ines Quist"], ["textbox", country, "Sweden"]);
    await agent.click(saveAuthor);
    await agent.pause();
    await agent.look(/Ines Quist/);
    await save(agent, saveBook, "was changed successfully");
  },

  async "add, change and delete inline rows"(agent) {
    await openBook(agent, "Drawing Harbours");
    await agent.clickText("Add another Chapter");
    await agent.call("find", { regex: 'spinbutton|checkbox|button "Save"' });
    await agent.fill(
      ["textbox", agent.ref(/Pilots[^]*textbox/), "Ferries"],
      ["textbox", agent.ref(/Pilots[^]*spinbutton/), "31"],
      ["checkbox", agent.ref(/Tides[^]*?checkbox/), "true"],
      ["checkbox", agent.ref(/Cranes[^]*?checkbox[^]*?checkbox/), "true"],
    );
    await save(agent, agent.ref(SAVE), "was changed successfully");
  },

  async "read a validation error and mend it"(agent) {
    await openBook(agent, "Drawing Markets");
    const [mark, status, button] = await agent.look(/textbox "Shelf/, /combobox "Status/, SAVE);
    await agent.fill(["textbox", mark, "A-3"], ["combobox", status, "Lent"]);
    await save(agent, button, "Book with this Shelf mark already exists.");
    await agent.type('role=textbox[name="Shelf mark:"]', "A-3b", { submit: true });
    await agent.expect("was changed successfully");
  },

  async "filter a list and delete what it shows"(agent) {
    await agent.start();
    // The filtered list has the same controls, so one look serves both.
    const [lost] = await agent.look(/link "Lost"/, /checkbox "Select all/, /combobox "Action/, /button "Go"/);
    await agent.click(lost);
    await agent.fill(
      ["checkbox", 'role=checkbox[name="Select all objects on this page for an action"]', "true"],
      ["combobox", 'role=combobox[name="Action:"]', "Delete selected books"],
    );
    await agent.click('role=button[name="Go"]');
    await agent.clickText("Yes, I’m sure");
    await agent.expect("Successfully deleted 10 books");
  },
};
