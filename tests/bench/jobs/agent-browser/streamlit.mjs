async function openPage(agent, page, ...patterns) {
  await agent.start();
  await agent.clickText(page);
  return agent.look(...patterns, /button "Save"/);
}

async function save(agent) {
  await agent.pause();
  await agent.click(agent.ref(/button "Save"/));
  await agent.expect("Saved");
}

const presses = (key, times = 1) => Array(times).fill(["press", key]);

export const scripts = {
  async "set sliders"(agent) {
    const [discount, low, high] = await openPage(agent, "prices", /slider "Discount/, /slider ".* start/, /slider ".* end/);
    // Filling a slider does not move it.
    const raise = (slider, steps) => [["focus", slider], ...presses("ArrowRight", steps)];
    await agent.batch(...raise(discount, 25), ...raise(high, 12), ...raise(low, 5));
    await agent.expect("91.0");
    await save(agent);
  },

  async "set a date and a range of dates"(agent) {
    const [day, start, end] = await openPage(agent, "delivery", /"month, Delivery/, /"month, Closed start/, /"month, Closed end/);
    const enter = (month, digits) => [["focus", month], ["keyboard", "type", digits]];
    await agent.batch(...enter(day, "1109"), ...enter(end, "0817"), ...enter(start, "0802"));
    await save(agent);
  },

  async "raise a count in the data editor"(agent) {
    const [canvas] = await openPage(agent, "stock", /Canvas ".*Tray/);
    const count = Number(agent.last.match(/gridcell "Tray".*\n.*gridcell "(\d+)"/)[1]);
    await agent.batch(
      ...[["focus", canvas], ["wait", 300], ...presses("Control+Home"), ...presses("ArrowDown", 2), ...presses("ArrowRight"), ...presses("Enter")],
      ...[["wait", 700], ["press", "Control+a"], ["keyboard", "type", count + 5], ["press", "Enter"]],
    );
    await save(agent);
  },

  async "fill in an order"(agent) {
    const [customer, country, products, boxes, courier, gift] = await openPage(
      ...[agent, "order", /textbox "Customer/, /combobox "Country/, /combobox "Products/, /spinbutton "Boxes/, /LabelText "Courier/, /LabelText "Gift/],
    );
    const pick = (list, text) => [["fill", list, text], ["wait", 300], ["press", "Enter"]];
    await agent.batch(
      ["fill", customer, "Ines Quist"],
      ...[...pick(country, "Norway"), ...pick(products, "Saucer"), ...pick(products, "Vase"), ...presses("Escape")],
      ["fill", boxes, "4"],
      ["click", courier],
      ["click", gift],
    );
    await save(agent);
  },
};
