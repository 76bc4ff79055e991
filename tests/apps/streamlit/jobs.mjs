import assert from "node:assert/strict";

function prepare(app) {
  app.reset();
  return { url: app.url };
}

async function openPage(agent, page, text) {
  await agent.start();
  await agent.expect("Choose a page");
  await agent.click(`link "${page}"`);
  await agent.expect(text);
}

async function save(agent) {
  await agent.click('button "Save"');
  await agent.expect("Saved");
}

export const jobs = [
  {
    name: "set sliders",
    prepare,
    async steps(agent) {
      await openPage(agent, "prices", "Price range");
      await agent.fill({
        [agent.ref(/slider .*Discount/)]: "35",
        [agent.ref(/slider .*Price range.*value="80"/)]: "140",
        [agent.ref(/slider .*Price range.*value="20"/)]: "45",
      });
      await agent.expect("91.0");
      await save(agent);
    },
    check: (app) => assert.deepEqual(app.saved(), { discount: 35, low: 45, high: 140 }),
  },
  {
    name: "set a date and a range of dates",
    prepare,
    async steps(agent) {
      await openPage(agent, "delivery", "Closed");
      await agent.fill({
        'group "Delivery day"': "2031-11-09",
        'group "Closed end date"': "2031-08-17",
        'group "Closed start date"': "2031-08-02",
      });
      await save(agent);
    },
    check: (app) => assert.deepEqual(app.saved(), { day: "2031-11-09", closed: ["2031-08-02", "2031-08-17"] }),
  },
  {
    name: "raise a count in the data editor",
    prepare,
    async steps(agent) {
      await openPage(agent, "stock", "Tray");
      const rows = [...agent.last.matchAll(/row "(\w+) \| (\d+) \|/g)];
      const tray = rows.findIndex((row) => row[1] === "Tray");
      assert.ok(tray >= 0, "no result showed the rows");
      // The cells are only drawn, so the keyboard reaches one from the first.
      await agent.click(agent.ref(/\b(canvas|grid)\b/));
      await agent.press(`mod+Home ${"ArrowDown ".repeat(tray)}ArrowRight Enter`);
      const editor = await agent.refAfter(/(textbox|spinbutton).*focused/, "wait", { target: "textbox" });
      await agent.fill({ [editor]: String(Number(rows[tray][2]) + 5) }, { submit: true });
      await save(agent);
    },
    check(app) {
      const rows = app.saved().rows.map((row) => Object.values(row).join(" "));
      assert.deepEqual(rows, ["Teapot 12 A1", "Saucer 40 A2", "Tray 12 B1", "Vase 3 C4"]);
    },
  },
  {
    name: "fill in an order",
    prepare,
    async steps(agent) {
      await openPage(agent, "order", "Gift wrap");
      await agent.fill({
        'textbox "Customer"': "Ines Quist",
        'combobox "Country"': "Norway",
        'combobox "Products"': '["Saucer", "Vase"]',
        'spinbutton "Boxes"': "4",
        'radio "Courier"': "true",
        'checkbox "Gift wrap"': "true",
      });
      await save(agent);
    },
    check(app) {
      const order = { customer: "Ines Quist", country: "Norway", products: ["Saucer", "Vase"], boxes: 4, shipping: "Courier", gift: true };
      assert.deepEqual(app.saved(), order);
    },
  },
];
