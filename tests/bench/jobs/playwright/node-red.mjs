import { DOUBLE, GREETING, endpoint } from "../../../apps/node-red/jobs.mjs";

const EDITOR = 'role=textbox[name="Editor content"]';

/** This editor cannot be filled, and spoils dropped braces. It indents what is typed, and closes the block by itself. */
async function writeFunction(agent, code) {
  const [, done] = await agent.look(/textbox "Editor content" \[active/, /button "Done"/);
  const [head, tail] = code.replace(/^ +/gm, "").split("\n}");
  // It does neither until it has loaded the language.
  await agent.pause(2000);
  await agent.press("ControlOrMeta+a");
  await agent.type(EDITOR, head, { slowly: true });
  await agent.press("ControlOrMeta+End");
  await agent.type(EDITOR, tail, { slowly: true });
  await agent.click(done);
}

async function deploy(agent) {
  await agent.pause(700);
  await agent.clickText("Deploy");
  await agent.expect("Successfully deployed");
}

export const scripts = {
  // A drag between refs cannot choose a place on the canvas, and ports have no names.
  async "wire three nodes, write a function and deploy"(agent) {
    await agent.start();
    await agent.picture(/: inject/, 1000);
    await agent.dragAt([110, 464], [346, 161]);
    await agent.dragAt([110, 504], [706, 161]);
    await agent.call("mouse_move_xy", { x: 190, y: 500 });
    await agent.call("mouse_wheel", { deltaY: 380 });
    await agent.picture(/: inject/);
    await agent.dragAt([110, 490], [526, 161]);
    await agent.dragAt([376, 161], [416, 161]);
    await agent.dragAt([556, 161], [616, 161]);
    await agent.clickAt([516, 161], { clickCount: 2 });
    await writeFunction(agent, DOUBLE);
    await deploy(agent);
  },

  "rewrite an endpoint's function": {
    cannot: "The editor cannot be filled, spoils dropped braces, and seldom leaves this code intact when it is typed key by key.",
  },

  async "trigger a flow and read its debug message"(agent) {
    await agent.start();
    await agent.look(/: Start/);
    await agent.click(agent.ref(/generic(?=.*\n.*: Start)/));
    return agent.until(() => agent.search([/msg\.payload/]), /msg\.payload/);
  },

  async "import a flow into a new tab and name it"(agent) {
    await agent.start();
    const [add, menu] = await agent.look(/link "Add flow"/, /link "Main menu"/, /link "Flow 1"/);
    await agent.click(add);
    await agent.click(/link "Flow 2"/, { doubleClick: true });
    const [name, done] = await agent.look(/textbox ".*Name/, /button "Done"/);
    await agent.type(name, "Greetings");
    await agent.click(done);
    await agent.pause(700);
    await agent.click(menu);
    await agent.click(/link "Import/);
    const [text] = await agent.look(/textbox.*active/, /button "Import"/);
    await agent.type(text, JSON.stringify(endpoint(GREETING)), { submit: true });
    await agent.click('role=button[name="Import"]');
    // The new nodes follow the pointer until a click puts them down.
    await agent.pause();
    await agent.call("mouse_up");
    await deploy(agent);
  },
};
