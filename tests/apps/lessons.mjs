// Jobs as a person does them by hand, to be taught. Each is keyed by its job's name, and gets a Playwright page.
const press = (page, role, name) => page.getByRole(role, { name, exact: true }).first().click();

async function typeInto(page, field, text) {
  await field.click();
  await page.keyboard.type(text, { delay: 30 });
}

export const lessons = {
  django: {
    async "give a book a new author in a popup"(page) {
      await press(page, "link", "Drawing Comets");
      const [popup] = await Promise.all([page.waitForEvent("popup"), page.getByTitle("Add another author").click()]);
      await typeInto(popup, popup.getByLabel("Name:"), "Ines Quist");
      await typeInto(popup, popup.getByLabel("Country:"), "Sweden");
      await Promise.all([popup.waitForEvent("close"), press(popup, "button", "Save").catch(() => {})]);
      await press(page, "button", "Save");
      await page.getByText("was changed successfully").waitFor();
    },
  },
  gitea: {
    async "close an issue with a comment"(page) {
      await press(page, "link", "Add search");
      await typeInto(page, page.getByRole("textbox", { name: "Leave a comment" }), "This shipped on Monday.");
      await page.getByRole("button", { name: "Close with Comment" }).click();
      await page.getByText("closed this issue").waitFor();
    },
  },
  jupyterlab: {
    async "choose a theme in a submenu"(page) {
      await page.getByText("Markdown File").waitFor();
      await press(page, "menuitem", "Settings");
      await page.getByText("Theme", { exact: true }).click();
      await page.getByText("JupyterLab Dark", { exact: true }).click();
      await page.locator("[data-jp-theme-name='JupyterLab Dark']").waitFor({ state: "attached" });
    },
  },
  "node-red": {
    async "import a flow into a new tab and name it"(page) {
      const nodes = [
        { id: "a", type: "http in", url: "/greet", method: "get", x: 100, y: 100, wires: [["b"]] },
        { id: "b", type: "function", name: "Greet", func: "msg.payload = { greeting: 'Hello, ' + msg.req.query.name }; return msg;", outputs: 1, x: 300, y: 100, wires: [["c"]] },
        { id: "c", type: "http response", x: 500, y: 100, wires: [] },
      ];
      await page.getByText("inject", { exact: true }).first().waitFor();
      await press(page, "link", "Add flow");
      await page.getByRole("link", { name: "Flow 2" }).dblclick();
      await page.locator("#node-input-name").click({ clickCount: 3 });
      await page.keyboard.type("Greetings");
      await press(page, "button", "Done");
      await page.getByLabel("Main menu").click();
      await page.getByRole("link", { name: /^Import/ }).click();
      await page.locator("#red-ui-clipboard-dialog-import-text").click();
      await page.keyboard.insertText(JSON.stringify(nodes));
      await page.keyboard.type(" ");
      await press(page, "button", "Import");
      await page.locator("#red-ui-workspace-chart").click({ position: { x: 300, y: 300 } });
      await page.getByRole("link", { name: "Deploy" }).first().click();
      await page.getByText("Successfully deployed").waitFor();
    },
  },
  streamlit: {
    async "fill in an order"(page) {
      await press(page, "link", "order");
      await typeInto(page, page.getByLabel("Customer"), "Ines Quist");
      await typeInto(page, page.getByRole("combobox", { name: "Country" }), "Nor");
      await press(page, "option", "Norway");
      await page.getByRole("combobox", { name: "Products" }).click();
      await press(page, "option", "Saucer");
      await press(page, "option", "Vase");
      await page.keyboard.press("Escape");
      await page.getByRole("spinbutton", { name: "Boxes" }).click({ clickCount: 3 });
      await page.keyboard.type("4");
      await page.getByText("Courier").click();
      await page.getByText("Gift wrap").click();
      await press(page, "button", "Save");
      await page.getByText("Saved").waitFor();
    },
  },
};
