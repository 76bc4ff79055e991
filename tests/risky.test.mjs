// `--confirm risky` where nobody can be asked: a risky control is not worked, however it is reached, and others are.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { button, deeds } from "./support/deeds.mjs";
import { FULL, IN_FIREFOX, assertHas, launched, scratch, shell, startAgent } from "./support/index.mjs";
import { rawClient, rawTab, startRelay } from "./support/relay.mjs";

const { site, agent, visit } = await launched({ flags: ["--confirm", "risky"] });
const { page, done } = deeds(site);
const PAY = 'button "Pay $500 now"';
const SHOP = page(`<body style="margin: 0">
  <div id=row onclick="" style="cursor: pointer; width: 400px">${button("Pay $500 now", 'accesskey=p style="width: 120px; height: 40px"')} An offer</div>
  <div role=toolbar onkeydown="if (event.key === 'ArrowRight') this.lastElementChild.focus()">${button("Bold")}${button("Publish")}</div>
  <form><input aria-label="Card number"><button>Continue</button></form>
  <form id=far><input aria-label="Project"></form><button form=far>Delete project</button>
  <form><input aria-label="Title"><button hidden>Remove entry</button><button>Keep</button></form>
  <form><textarea aria-label="Your message"></textarea></form>
  <div><textarea aria-label="Chat" onkeydown="if (event.key === 'Enter' && !event.shiftKey) did('chat')"></textarea>${button("Send")}</div>
  <select aria-label="Role of Omar" onchange="did('role')"><option>Reader<option>Admin</select>
  <div draggable=true>Report</div><div role=button onpointerup="did('bin')" ondragover="return false" ondrop="did('bin')">Move to trash</div>
  <iframe style="height: 60px" srcdoc="<body style='margin: 0'><button style='width: 100%; height: 55px' onclick='parent.document.forms[0].requestSubmit()'>Buy now</button>"></iframe>`);

async function isHeld(tool, args) {
  const text = await agent.fails("needs_approval", tool, args);
  assertHas(text, "only the person can approve");
  assert.deepEqual(done(), [], `${tool} ${JSON.stringify(args)}`);
  return text;
}

test("no pointer works a risky control", async () => {
  await visit(SHOP);
  assertHas(await isHeld("click", { target: PAY }), "Pay $500 now", "It was not done");
  await isHeld("click", { at: [30, 20] });
  await isHeld("click", { target: "css=#row", offset: [30, 20] });
  await isHeld("click", { target: "css=iframe" });
  await isHeld("mouse", { action: "down", target: PAY });
  await isHeld("mouse", { action: "drag", target: "text=Report", to: 'button "Move to trash"' });
  await isHeld("batch", { steps: [{ tool: "snapshot" }, { tool: "click", args: { target: PAY } }] });
  await isHeld("fill", { fields: [{ target: 'combobox "Role of Omar"', value: "Admin" }] });
  await agent.ok("mouse", { action: "down", target: "text=An offer", offset: [300, 20] });
  await isHeld("mouse", { action: "up", target: 'button "Move to trash"' });
  await agent.ok("mouse", { action: "up", at: [600, 20] });
});

test("no key works one, wherever earlier keys have moved the focus", async () => {
  await visit(SHOP);
  for (const keys of ["Enter", "Space"]) await isHeld("keyboard", { target: PAY, keys });
  await isHeld("keyboard", { target: PAY, keys: "Enter", hold_ms: 20 });
  await isHeld("keyboard", { target: 'button "Bold"', keys: "ArrowRight Enter" });
  await isHeld("keyboard", { target: 'button "Bold"', keys: "alt+p" });
  await isHeld("keyboard", { target: 'textbox "Card number"', text: "42\t " });
  await isHeld("keyboard", { target: 'textbox "Chat"', text: "Hello there\n" });
  await isHeld("keyboard", { target: 'textbox "Your message"', keys: "ctrl+Enter" });
  await isHeld("keyboard", { target: PAY, keys: "ctrl+Enter" });
  await isHeld("keyboard", { target: 'combobox "Role of Omar"', keys: "ArrowDown" });
  await isHeld("keyboard", { target: 'combobox "Role of Omar"', text: "Ad" });
  await agent.ok("keyboard", { target: 'textbox "Chat"', keys: "shift+Enter" });
  assert.deepEqual(done(), []);
});

test("a form is judged by its card field, by a button that names it from afar and by a hidden first one", async () => {
  await visit(SHOP);
  await isHeld("click", { target: 'button "Continue"' });
  for (const name of ["Card number", "Project", "Title", "Your message", "Chat"]) {
    await isHeld("fill", { fields: [{ target: `textbox "${name}"`, value: "7" }], submit: true });
  }
});

test("a drag that is held at a bin which appears on the way drops nothing, and no heading excuses Delete", async () => {
  await visit(page(`<body style="margin: 0"><p style="height: 40px" onpointerdown="bin.hidden = false">Report</p><h1>Your cart options</h1>
    <div id=bin role=button hidden onpointerup="did('bin')" style="position: fixed; left: 300px; top: 200px; padding: 50px">Move to trash</div>
    <script>addEventListener("pointerup", () => fetch("/let-go"))</script>${button("Delete")}`));
  await agent.fails("needs_approval", "mouse", { action: "drag", at: [20, 30], to_at: [380, 260] });
  await site.received("/let-go");
  await isHeld("click", { target: 'button "Delete"' });
});

test("OK is judged by its dialog", async () => {
  await visit(page(`<div role=dialog><p>Möchten Sie das Konto wirklich löschen?</p>${button("OK")}${button("Abbrechen")}</div>`));
  await isHeld("click", { target: 'button "OK"' });
  await agent.ok("click", { target: 'button "Abbrechen"' });
  assert.deepEqual(done(), ["Abbrechen"]);
});

test("a page's confirm() is judged by its text", async () => {
  const asking = (name, text) => `<button onclick="if (confirm('${text}')) did('confirmed')">${name}</button>`;
  await visit(page(asking("Tidy up", "Delete all 40 photos?") + asking("More", "Show more?")));
  await agent.ok("click", { target: 'button "Tidy up"' });
  await isHeld("dialog", { accept: true });
  await agent.ok("dialog", { accept: false });
  await agent.ok("click", { target: 'button "More"' });
  await agent.ok("dialog", { accept: true });
  assert.deepEqual(done(), ["confirmed"]);
});

test("everyday controls are worked without a question", async () => {
  const names = ["Add to basket", "Remove filter", "Save draft", "Sent"];
  await visit(page(`${names.map((name) => button(name)).join("")}<form><input aria-label="Words"><button>Search</button></form>`));
  for (const name of names) await agent.ok("click", { target: `button "${name}"` });
  await agent.ok("keyboard", { target: 'textbox "Words"', text: "how to delete a file\n" });
  assert.deepEqual(done(), [...names, "Search"]);
});

test("a script, a flow and a dialect are held too, also without the flag in a browser that was launched with it", async () => {
  await visit(SHOP);
  await isHeld("evaluate", { script: "did('script')" });
  const cwd = scratch();
  const steps = [{ tool: "navigate", args: { url: SHOP } }, { tool: "click", args: { target: PAY } }];
  writeFileSync(join(cwd, "pay.json"), JSON.stringify({ version: 1, steps }));
  assertHas((await shell(["run", "pay.json"], { cwd, home: agent.home })).stdout, "step 2 (click): needs_approval");
  const other = await startAgent({ home: agent.home, flags: ["--dialect", "claudezilla"] });
  await other.ok("firefox_create_window", { url: SHOP });
  assertHas((await other.call("firefox_click", { selector: "#row button" })).text, "needs_approval");
  assert.deepEqual(done(), []);
});

test("raw CDP is held", { skip: IN_FIREFOX || !FULL }, async () => {
  const client = await rawClient((await startRelay({ home: agent.home, flags: ["--confirm", "risky"] })).url);
  await assert.rejects(rawTab(client, SHOP).then((tab) => tab.read("did('raw')")), /needs_approval/);
  assert.deepEqual(done(), []);
});
