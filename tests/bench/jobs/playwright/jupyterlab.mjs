import { CELLS } from "../../../apps/jupyterlab/jobs.mjs";

async function openLab(agent, ...patterns) {
  await agent.start();
  return agent.look(...patterns);
}

export const scripts = {
  async "run cells and save the notebook"(agent) {
    await agent.click((await openLab(agent, /img "Python 3/))[0]);
    await agent.look(/\| Idle/, /textbox/);
    for (const cell of CELLS) {
      await agent.type("role=textbox >> visible=true >> nth=-1", cell);
      await agent.press("Shift+Enter");
      await agent.pause();
    }
    await agent.expect("36963");
    await agent.press("ControlOrMeta+s");
    await agent.type((await agent.look(/textbox "File name/))[0], "areas.ipynb", { submit: true });
    await agent.expect("Saving completed");
  },

  async "read a terminal's output"(agent) {
    await agent.click((await openLab(agent, /: Terminal$/m))[0]);
    const [input] = await agent.look(/textbox "Terminal input/);
    await agent.pause(1000);
    await agent.type(input, "wc -l orders.csv | tee count", { submit: true });
    await agent.pause();
    // The terminal is only drawn. This is the number that a model would read from the picture.
    await agent.call("take_screenshot", { type: "png", target: agent.ref(/region "main area content"/) });
    return "4372";
  },

  async "edit a file and close its tab"(agent) {
    await agent.start();
    await agent.clickText("notes.txt", { doubleClick: true });
    const [editor, close] = await agent.look(/textbox/, /Close notes/, /Fire the kiln/);
    await agent.pause();
    await agent.type(editor, "Buy clay\nFire the kiln\nGlaze the mugs\n");
    await agent.click(close);
    await agent.clickText("Save");
    await agent.call("wait_for", { textGone: "Fire the kiln" });
  },

  async "rename a file from its menu and drag it into a folder"(agent) {
    await agent.start();
    await agent.clickText("draft.txt", { button: "right" });
    await agent.click(/menuitem "Rename/);
    await agent.type((await agent.look(/textbox/))[0], "spring.txt", { submit: true });
    await agent.drag(...(await agent.look(/Name: spring.txt/, /Name: archive/)));
  },

  async "choose a theme in a submenu"(agent) {
    await agent.click((await openLab(agent, /menuitem "Settings"/, /Markdown File/))[0]);
    await agent.clickText("Theme");
    await agent.clickText("JupyterLab Dark");
  },
};
