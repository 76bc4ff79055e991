// Editors that draw their own text. The gallery fills the real ones; here they are read, refuse text and hold secrets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { servePage } from "./gallery/serve.mjs";
import { FULL, assertHas, assertLacks, launched, pictureOf, shell } from "./support/index.mjs";

const { site, agent, open, visit } = await launched();

const fill = (target, value) => ({ fields: [{ target, value }] });
const fenced = (text) => text.match(/^ *```\n(.*)\n *```$/ms)?.[1];

/** Keeps its text in `state.text`, draws it last line first, and gives `accept` every change to have its say. */
const editor = (name, text, accept = "(text) => text") => `
  <div style="position: relative; width: 400px; height: 90px; overflow: hidden; font: 14px/18px monospace">
    <textarea id="keys" aria-label="${name}" style="position: absolute; width: 1px; height: 1px; opacity: 0"></textarea>
    <div id="drawn" style="position: absolute; inset: 0; cursor: text; white-space: pre"></div>
  </div>
  <script>
    var state = { text: ${JSON.stringify(text)}, earlier: [] };
    function hold(text) {
      keys.value = state.text = text;
      drawn.replaceChildren(...text.split("\\n").map((line, at) => {
        const row = document.createElement("div");
        row.style.cssText = "position: absolute; width: 100%; height: 18px; top: " + 18 * at + "px";
        row.append(...line.split(/\\b/).map((textContent) => Object.assign(document.createElement("span"), { textContent })));
        return row;
      }).reverse());
    }
    keys.oninput = () => { state.earlier.push(state.text); hold((${accept})(keys.value)); };
    keys.onkeydown = (event) => { if (event.ctrlKey && event.key === "z") { event.preventDefault(); hold(state.earlier.pop()); } };
    hold(state.text);
  </script>`;

for (const name of ["codemirror5", "codemirror6", "monaco"]) {
  test(`${name} is one textbox, and a long text is read whole`, { skip: !FULL && name !== "codemirror5" }, async () => {
    const page = await visit(`${await servePage(site, `fields/${name}`)}?held`);
    const states = await page.read("gallery.states()");
    const snapshot = await agent.ok("snapshot", { scope: "page" });
    assertHas(snapshot, `textbox "Script" [${page.ref('"Script"')}] value=${JSON.stringify(states.Script)}\n`);
    assert.match(snapshot, /textbox "Program" .*\(excerpt\)/);
    assertHas(snapshot, "read with that target gives all");
    assert.doesNotMatch(snapshot, /^ *(text|canvas) /m);
    assertHas(await agent.ok("read", { scope: "page" }), "Not all the text of an editor");
    for (const field of ["Program", ...(name === "monaco" ? ["OlderProgram"] : [])]) {
      const read = await agent.ok("read", { target: `textbox "${field}"`, max_tokens: 20_000 });
      assert.equal(fenced(read), states[field]);
    }
    // Nothing is left selected for a key to replace.
    await agent.ok("keyboard", { target: 'textbox "Program"', text: "x" });
    await agent.ok("keyboard", { text: "if {\ny", paste: true });
    assert.deepEqual(await page.read("gallery.states()"), { ...states, Program: `xif {\ny${states.Program}` });
  });
}

test("an editor that changes the spacing says so, and one that drops text is put back", async () => {
  const page = await open(editor("Rules", "a:\n\n  b", `(text) => text.replaceAll("\\t", "  ").replace("!", "")`));
  assertHas(page.snapshot, 'value="a:\\n\\n  b"');
  assertHas(await agent.ok("fill", fill("css=textarea", "c:\n\td")), 'changed the spacing: its line 2 became "  d"');
  assertHas(await agent.fails("rejected", "fill", fill('textbox "Rules"', "e\nf!")), 'line 2 became "f"', "left as it was");
  assert.equal(await page.read("state.text"), "c:\n  d");
});

test("an editor with an EditContext is typed into and filled", async (t) => {
  const page = await open(`<div style="position: relative; width: 300px; height: 60px">
      <div id="keys" tabindex="0" aria-label="Formula" style="position: absolute"></div><div id="drawn" style="height: 100%; white-space: pre"></div>
    </div>
    <script>
      var context = (keys.editContext = new EditContext({ text: "1+", selectionStart: 2, selectionEnd: 2 }));
      (context.ontextupdate = () => (drawn.textContent = context.text))();
      keys.onkeydown = (event) => { if (event.ctrlKey) { event.preventDefault(); context.updateSelection(0, context.text.length); } };
    </script>`);
  if (!(await page.read("'EditContext' in window"))) return t.skip("this browser has none");
  await agent.ok("keyboard", { target: 'textbox "Formula"', keys: "2 3 Backspace" });
  assert.equal(await page.read("context.text"), "1+2");
  await agent.ok("fill", fill('textbox "Formula"', "sum(a)"));
  assert.equal(await page.read("context.text"), "sum(a)");
});

test("text areas that are hidden for other reasons make no editor", async () => {
  const { snapshot } = await open(`
    <div><p>Write to us</p><input aria-label="Name"><textarea name="trap" style="position: absolute; left: -9999px"></textarea></div>
    <div style="position: relative"><pre>npm i</pre><textarea readonly style="position: absolute; top: 0; opacity: 0">npm i</textarea></div>`);
  assert.deepEqual(snapshot.match(/textbox \S+/g), ['textbox "Name"']);
  assertHas(snapshot, 'text "Write to us"', 'text "npm i"');
});

test("a secret in an editor is in no result and no picture", async () => {
  const [host, secret] = ["code.localhost", "k3y-of.the-realm"];
  await shell(["secret", "set", "KEY", "--site", host], { home: agent.home, input: `${secret}\n` });
  const results = [];
  const look = async (name) => {
    for (const [tool, args] of [["snapshot"], ["read"], ["read", { target: `textbox "${name}"` }], ["find", { query: "realm" }]]) {
      results.push(await agent.ok(tool, args));
    }
  };
  const page = await open(editor("Settings", ""), { host });
  results.push(await agent.ok("fill", fill('textbox "Settings"', "token:\n  {{secret:KEY}}")));
  assert.equal(await page.read("state.text"), `token:\n  ${secret}`);
  await look("Settings");
  await open(editor("Saved", `token: ${secret}`), { host });
  await look("Saved");
  const pictures = [];
  for (const password of ["realm", "other"]) {
    await open(editor("Password", password));
    await look("Password");
    pictures.push((await pictureOf(agent, { format: "png" })).pixels);
  }
  assertLacks(results.join("\n"), "realm", "k3y");
  assert.ok(pictures[0].equals(pictures[1]), "the picture depends on what the editor holds");
});

test("a terminal shows its rows, or gives them up from its canvas, and is not filled", async () => {
  const terminal = (name, screen) => `<div style="position: relative; width: 400px; cursor: text; font-family: monospace; white-space: pre"
    ><textarea aria-label="${name}" aria-multiline="false" style="position: absolute; opacity: 0"></textarea>${screen}</div>`;
  const page = await open(`${terminal("Rows", "<div><div>$ ls</div><div>  notes.txt</div></div>")}${terminal("Drawn", "<canvas></canvas>")}
    <script>
      var selected = false, from;
      onmousedown = (event) => (from = event.clientY);
      onmouseup = (event) => (selected = event.clientY - from > 100);
      document.oncopy = (event) => { if (selected) event.clipboardData.setData("text/plain", "$ pwd\\n/home"); event.preventDefault(); };
    </script>`);
  assertHas(page.snapshot, ' text "$ ls"\n text "  notes.txt"', `[${page.ref('"Drawn"')}] (excerpt)`);
  assert.equal(fenced(await agent.ok("read", { target: 'textbox "Drawn"' })), "$ pwd\n/home");
  assert.equal(await page.read("selected"), false);
  assertHas(await agent.fails("invalid_argument", "fill", fill('textbox "Rows"', "rm")), "`keyboard`");
});
