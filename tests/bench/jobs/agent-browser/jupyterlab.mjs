import { CELLS } from "../../../apps/jupyterlab/jobs.mjs";

/** The splash screen covers the launcher for a moment after it is there. */
async function openLab(agent, role, name) {
  await agent.start();
  await agent.probe(role, name);
  await agent.pause(1000);
}

export const scripts = {
  async "run cells and save the notebook"(agent) {
    await openLab(agent, "button", "Python 3");
    await agent.clickRole("button", "Python 3");
    await agent.wait("| Idle");
    await agent.batch(...CELLS.flatMap((cell) => [["keyboard", "inserttext", cell], ["press", "Shift+Enter"], ["wait", 300]]));
    await agent.expect("36963");
    await agent.call("press", { key: "Control+s" });
    await agent.probe("textbox", "File name");
    await agent.batch(["find", "role", "textbox", "fill", "areas.ipynb", "--name", "File name"], ["press", "Enter"]);
    await agent.expect("Saving completed");
  },

  async "read a terminal's output"(agent) {
    await openLab(agent, "button", "Terminal");
    await agent.clickRole("button", "Terminal");
    await agent.probe("textbox", "Terminal input");
    await agent.pause(1000);
    await agent.call("keyboard_type", { text: "wc -l orders.csv | tee count\n" });
    await agent.pause();
    // The terminal is only drawn. This is the number that a model would read from the picture.
    await agent.screenshot();
    return "4372";
  },

  async "edit a file and close its tab"(agent) {
    await agent.start();
    const [file] = await agent.look(/Name: notes.txt/, /Markdown File/);
    await agent.pause(1000);
    await agent.call("dblclick", { selector: `@${file}` });
    await agent.wait("Fire the kiln");
    await agent.batch(["press", "Control+End"], ["keyboard", "inserttext", "Glaze the mugs\n"]);
    await agent.clickTitle("Close notes.txt");
    await agent.clickRole("button", "Save", { exact: true });
    // The launcher shows again once the tab has closed.
    await agent.wait("Markdown File");
  },

  async "rename a file from its menu and drag it into a folder"(agent) {
    await agent.start();
    // Only the mouse has a right button.
    await agent.picture(/Name: draft.txt[^]*Markdown File/, 1000);
    await agent.clickAt([96, 164], { button: "right" });
    await agent.clickRole("menuitem", "Rename");
    await agent.pause();
    await agent.batch(["keyboard", "type", "spring"], ["press", "Enter"]);
    await agent.probe("listitem", "Name: spring.txt");
    await agent.dragAt([96, 164], [96, 140]);
  },

  async "choose a theme in a submenu"(agent) {
    await openLab(agent, "menuitem", "Settings");
    await agent.clickRole("menuitem", "Settings");
    await agent.clickText("Theme");
    await agent.clickText("JupyterLab Dark");
  },
};
