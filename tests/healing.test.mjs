// `run --heal`, and flows over several tabs.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, assertLacks, launched, refOf, shell, tabOf } from "./support/index.mjs";

const { site, agent, closeTabs } = await launched();
const run = (...args) => shell(["run", ...args], { home: agent.home, cwd: agent.cwd });
const textOf = (file) => readFileSync(join(agent.cwd, file), "utf8");
const button = (name, id = name, more = "") => `<button ${more} onclick="fetch('/did?what=${id}')">${name}</button>`;
const done = () => site.requestsTo("/did").map(({ query }) => query.what);

/** Records clicks on `targets` in the page `before`, which then becomes `after`. */
async function recorded(save, before, targets, after) {
  let html = before;
  await agent.ok("record", { action: "start" });
  await agent.ok("navigate", { url: site.route(`/${save}`, () => html) });
  for (const target of targets) await agent.ok("click", { target });
  await agent.ok("record", { action: "stop", save });
  html = after;
  site.requests.length = 0;
}

test("a renamed control is healed only when asked, and --update writes that back", async () => {
  const page = (name) => button("Back") + button(name, "next", 'id="forward"') + button("Help");
  await recorded("renamed.json", page("Next"), ['button "Next"'], page("Continue"));
  assert.equal(JSON.parse(textOf("renamed.json")).version, 1);
  assert.notEqual((await run("renamed.json")).status, 0);
  assert.deepEqual(done(), []);
  assertHas((await run("renamed.json", "--heal")).stdout, 'healed: button "Next" is now button "Continue"');
  assertLacks(textOf("renamed.json"), "Continue");
  await run("renamed.json", "--heal", "--update");
  assert.equal((await run("renamed.json")).status, 0);
  assert.deepEqual(done(), ["next", "next", "next"]);
});

test("it never heals onto another row, nor onto a risky control", async () => {
  const table = (...names) => `<table>${names.map((name) => `<tr><td>${name}<td>${button("Edit", name)}`).join("")}</table>`;
  await recorded("row.json", table("Mug", "Bowl", "Vase"), ['row "Bowl" >> button "Edit"'], table("Mug", "Vase"));
  assertHas((await run("row.json", "--heal")).stdout, "FAIL", "Candidates");
  assert.deepEqual(done(), []);
  const page = (name) => button("Back") + button(name, "main", 'id="main"');
  await recorded("risky.json", page("Review"), ['button "Review"'], page("Pay now"));
  assertHas((await run("risky.json", "--heal")).stdout, "FAIL", 'button "Pay now"');
  assert.deepEqual(done(), []);
});

test("a target that would now reach a namesake of its element is refused, also without --heal", async () => {
  const part = (name, edit) => `<h2>${name}</h2><input aria-label="${name} street">${edit ? button("Edit", name) : ""}<a href="/${name}">About ${name}</a>`;
  await recorded("namesake.json", `<div>${part("Billing", true)}</div><section>${part("Shipping", true)}</section>`, ['text=Billing >> button "Edit"'], `<div>${part("Billing")}</div><section>${part("Shipping", true)}</section>`);
  assertHas((await run("namesake.json")).stdout, "FAIL");
  assert.deepEqual(done(), []);
});

test("a step that cannot be healed is repaired from its candidates, and the flow goes on from there", async () => {
  await recorded("repair.json", button("One") + button("Two"), ['button "One"', 'button "Two"'], button("One") + button("Left") + button("Right"));
  assertHas((await run("repair.json", "--heal", "--keep-open")).stdout, 'button "Right"', "--from 3");
  writeFileSync(join(agent.cwd, "repair.json"), textOf("repair.json").replace('"button \\"Two\\""', '"button \\"Right\\""'));
  const { status, stdout, stderr } = await run("repair.json", "--from", "3");
  assert.equal(status, 0, stdout + stderr);
  assert.deepEqual(done(), ["One", "Right"]);
  await shell(["end"], { home: agent.home, cwd: agent.cwd });
});

test("a recorded flow goes back and forth between tabs", async () => {
  await closeTabs();
  const page = (name, more = "") => site.page(button("Go", name) + more);
  await agent.ok("record", { action: "start" });
  const opener = await agent.ok("navigate", { url: page("first", `<a target="_blank" href="${page("popup")}">Pop</a>`) });
  const second = tabOf(await agent.ok("tabs", { action: "open", url: page("second") }));
  await agent.ok("click", { target: "button", tab: tabOf(await agent.ok("tabs", { action: "open", url: page("third") })) });
  const popup = Number((await agent.ok("click", { target: refOf(opener, 'link "Pop"') })).match(/tab (\d+)/g).at(-1).slice(4));
  for (const tab of [second, popup, tabOf(opener), popup]) await agent.ok("click", { target: 'button "Go"', tab });
  await agent.ok("record", { action: "stop", save: "tabs.json" });
  site.requests.length = 0;
  const { status, stdout } = await run("tabs.json");
  assert.equal(status, 0, stdout);
  assert.deepEqual(done(), ["third", "second", "popup", "first", "popup"]);
});
