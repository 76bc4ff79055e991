async function openPage(agent, page, ...patterns) {
  await agent.start();
  await agent.clickText(page);
  return agent.look(...patterns, /: Save$/m);
}

async function save(agent) {
  await agent.pause();
  await agent.click(agent.ref(/: Save$/m));
  await agent.expect("Saved");
}

export const scripts = {
  async "set sliders"(agent) {
    const [discount, low, high] = await openPage(agent, "prices", /slider "Discount/, /slider ".* start/, /slider ".* end/);
    // Streamlit hears of a value only when a key ends the move.
    for (const [slider, stepBelow] of [[discount, "34"], [high, "135"], [low, "40"]]) {
      await agent.fill(["slider", slider, stepBelow]);
      await agent.press("ArrowRight");
    }
    await agent.expect("91.0");
    await save(agent);
  },

  async "set a date and a range of dates"(agent) {
    const [day, start, end] = await openPage(agent, "delivery", /textbox.*03-14/, /textbox.*07-01/, /textbox.*07-05/);
    await agent.fill(["textbox", day, "2031-11-09"], ["textbox", end, "2031-08-17"], ["textbox", start, "2031-08-02"]);
    await agent.press("Escape");
    await save(agent);
  },

  async "raise a count in the data editor"(agent) {
    await agent.start();
    await agent.clickText("stock");
    // Snapshots leave out the cells.
    await agent.picture(/Fullscreen/);
    await agent.clickAt([800, 308], { clickCount: 2, delay: 100 });
    await agent.type((await agent.look(/textbox/))[0], "12", { submit: true });
    await agent.pause();
    await agent.clickAt([465, 398]);
    await agent.expect("Saved");
  },

  async "fill in an order"(agent) {
    const [customer, country, products, boxes, courier, gift] = await openPage(
      ...[agent, "order", /textbox "Customer/, /combobox "Country/, /combobox "Products/, /spinbutton "Boxes/, /: Courier/, /: Gift wrap/],
    );
    await agent.fill(["textbox", customer, "Ines Quist"], ["textbox", boxes, "4"]);
    await agent.type(country, "Norway", { submit: true });
    await agent.type(products, "Saucer", { submit: true });
    await agent.type(products, "Vase", { submit: true });
    await agent.click(courier);
    await agent.click(gift);
    await save(agent);
  },
};
