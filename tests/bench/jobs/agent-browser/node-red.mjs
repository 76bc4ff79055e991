import { DOUBLE, GREETING, endpoint } from "../../../apps/node-red/jobs.mjs";
import { pasting } from "./agent.mjs";

async function writeFunction(agent, code) {
  const [editor, done] = await agent.look(/textbox "Editor content/, /button "Done"/);
  await agent.pause(700);
  await agent.batch(...pasting(editor, code));
  await agent.click(done);
}

async function deploy(agent) {
  await agent.pause(700);
  await agent.clickRole("link", "Deploy");
  await agent.expect("Successfully deployed");
}

export const scripts = {
  // The nodes and their ports have no refs.
  async "wire three nodes, write a function and deploy"(agent) {
    await agent.start();
    await agent.picture(/link "Flow 1"/, 1000);
    await agent.dragAt([110, 464], [346, 161]);
    await agent.dragAt([110, 504], [706, 161]);
    await agent.batch(["mouse", "move", 190, 500], ["mouse", "wheel", 380]);
    await agent.picture(/link "Flow 1"/);
    await agent.dragAt([110, 490], [526, 161]);
    await agent.dragAt([376, 161], [416, 161]);
    await agent.dragAt([556, 161], [616, 161]);
    await agent.clickAt([516, 161], { count: 2 });
    await writeFunction(agent, DOUBLE);
    await deploy(agent);
  },

  async "rewrite an endpoint's function"(agent) {
    await agent.start();
    await agent.picture(/Greet/, 1000);
    await agent.clickAt([530, 161], { count: 2 });
    await writeFunction(agent, GREETING);
    await deploy(agent);
  },

  async "trigger a flow and read its debug message"(agent) {
    await agent.start();
    const [button] = await agent.look(/Start.*\n.*graphics-symbol/);
    await agent.pause();
    await agent.click(button);
    return agent.until(() => agent.call("read", { filter: "msg.payload" }), /msg\.payload/);
  },

  async "import a flow into a new tab and name it"(agent) {
    await agent.start();
    const [add, menu] = await agent.look(/link "Add flow"/, /link "Main menu"/, /link "Flow 1"/);
    await agent.pause();
    await agent.click(add);
    await agent.probe("link", "Flow 2");
    // The tab does not take `dblclick` for two clicks.
    await agent.batch(...Array(2).fill(["find", "role", "link", "click", "--name", "Flow 2"]));
    const [name, done] = await agent.look(/textbox ".*Name/, /button "Done"/);
    await agent.pause();
    await agent.fill(name, "Greetings");
    await agent.click(done);
    await agent.pause(700);
    await agent.click(menu);
    await agent.clickRole("link", "Import");
    await agent.pause();
    await agent.batch(["keyboard", "inserttext", JSON.stringify(endpoint(GREETING))], ["press", "End"]);
    await agent.pause();
    await agent.clickRole("button", "Import", { exact: true });
    // The new nodes follow the pointer until a click puts them down.
    await agent.pause();
    await agent.batch(["mouse", "down"], ["mouse", "up"]);
    await deploy(agent);
  },
};
