import assert from "node:assert/strict";

export const DOUBLE = `if (msg.payload > 0) {
    msg.payload *= 2;
}
return msg;`;

export const GREETING = `const name = msg.req.query.name;
if (name) {
    msg.payload = { greeting: "Hello, " + name };
}
return msg;`;

const TAB = { id: "tab", type: "tab", label: "Flow 1" };

/** `nodes` in a row, each wired to the next. */
const chain = (...nodes) =>
  nodes.map((node, index) => ({
    id: `node${index}`,
    z: TAB.id,
    x: 130 + 180 * index,
    y: 120,
    wires: index + 1 < nodes.length ? [[`node${index + 1}`]] : [],
    ...node,
  }));

const inject = (name, payload) => ({ type: "inject", name, props: [{ p: "payload" }], payload, payloadType: "num", repeat: "", onceDelay: 0.1 });
const script = (name, func) => ({ type: "function", name, func, outputs: 1, noerr: 0, libs: [] });
export const endpoint = (func) => chain({ type: "http in", url: "/greet", method: "get" }, script("Greet", func), { type: "http response" });

async function taskWith(app, nodes = []) {
  await app.deploy([TAB, ...nodes]);
  return { url: app.url };
}

async function openEditor(agent, text) {
  await agent.start();
  await agent.expect(text);
}

async function writeFunction(agent, node, code) {
  await agent.click(node, { count: 2 });
  await agent.expectTarget('textbox "Editor content"');
  await agent.fill({ 'textbox "Editor content"': code });
  await agent.click('button "Done"');
}

async function deploy(agent) {
  await agent.click('link "Deploy"');
  await agent.expect("Successfully deployed");
}

/** Drags a node of `type` from the palette to `offset` on the canvas. Gives the refs of it and of its ports. */
async function place(agent, type, canvas, offset) {
  await agent.lookFor(`draggable "${type}"`);
  const report = await agent.drag(agent.ref(new RegExp(`draggable "${type}"`)), canvas, { offset });
  const added = (pattern) => report.match(new RegExp(`^\\+.*?${pattern.source}`, "m"))?.[1];
  return {
    node: added(/draggable .*?\[(ref_\d+)\]/),
    input: added(/\[(ref_\d+)\] hint="[^"]*input/),
    output: added(/\[(ref_\d+)\] hint="[^"]*output/),
  };
}

export const jobs = [
  {
    name: "wire three nodes, write a function and deploy",
    prepare: taskWith,
    async steps(agent) {
      await openEditor(agent, "inject");
      const canvas = agent.ref(/scrollable.*focused/);
      const first = await place(agent, "inject", canvas, [130, 120]);
      const last = await place(agent, "debug", canvas, [490, 120]);
      const middle = await place(agent, "function", canvas, [310, 120]);
      assert.ok(first.output && middle.input && middle.output && last.input, "the reports did not tell the ports apart");
      await agent.drag(first.output, middle.input);
      await agent.drag(middle.output, last.input);
      await writeFunction(agent, middle.node, DOUBLE);
      await deploy(agent);
    },
    async check(app) {
      const nodes = (await app.api("flows")).filter((node) => node.type !== "tab");
      const [first, middle, last] = ["inject", "function", "debug"].map((type) => nodes.find((node) => node.type === type));
      assert.equal(nodes.length, 3);
      assert.deepEqual([first.wires, middle.wires, middle.func], [[[middle.id]], [[last.id]], DOUBLE]);
    },
  },
  {
    name: "rewrite an endpoint's function",
    prepare: (app) => taskWith(app, endpoint("msg.payload = {};\nreturn msg;")),
    async steps(agent) {
      await openEditor(agent, "Greet");
      await writeFunction(agent, 'draggable "Greet"', GREETING);
      await deploy(agent);
    },
    check: async (app) => assert.deepEqual(await app.api("greet?name=Ines"), { greeting: "Hello, Ines" }),
  },
  {
    name: "trigger a flow and read its debug message",
    prepare: (app) => taskWith(app, chain(inject("Start", "4321"), script("Double", DOUBLE), { type: "debug", name: "Result", active: true })),
    async steps(agent) {
      await openEditor(agent, "Start");
      await agent.lookFor('draggable "Start"');
      await agent.click(await agent.refAfter(/hint="[^"]*button/, "snapshot", { target: 'draggable "Start"' }));
      return agent.expect("msg.payload");
    },
    check: (app, task, answer) => assert.match(answer, /\b8642\b/),
  },
  {
    name: "import a flow into a new tab and name it",
    prepare: taskWith,
    async steps(agent) {
      await openEditor(agent, "inject");
      await agent.click('link "Add flow"');
      await agent.click('link "Flow 2"', { count: 2 });
      await agent.fill({ 'textbox "Name"': "Greetings" });
      await agent.click('button "Done"');
      await agent.click('link "Main menu"');
      await agent.click(agent.ref(/link "Import/));
      await agent.fill({ [agent.ref(/textbox.*focused/)]: JSON.stringify(endpoint(GREETING)) });
      await agent.click('button "Import"');
      // The new nodes follow the pointer until a click puts them down.
      await agent.click(agent.ref(/scrollable.*focused/));
      await deploy(agent);
    },
    async check(app) {
      const nodes = await app.api("flows");
      assert.equal(nodes.find((node) => node.name === "Greet")?.z, nodes.find((node) => node.label === "Greetings").id);
      assert.deepEqual(await app.api("greet?name=Ines"), { greeting: "Hello, Ines" });
    },
  },
];
