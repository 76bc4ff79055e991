import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, everyday, scratch, shell, startSite } from "./support/index.mjs";

const site = await startSite();
site.route("/ordered", () => "<h1>Thank you</h1>");
const form = site.page(`<form method=post action=/ordered><input aria-label=Note name=note>
  <button name=item value=disk>5" disk</button></form>`);
const visit = (url) => ({ tool: "navigate", args: { url } });
const click = (target, rest) => ({ tool: "click", args: { target, timeout_ms: 2000 }, ...rest });

/** A folder of flow files with one step to a line, saved as Notepad saves them. */
function folderOf(flows) {
  const cwd = scratch();
  for (const [name, steps] of Object.entries(flows)) {
    const lines = steps.map((step) => JSON.stringify(step)).join(",\r\n");
    writeFileSync(join(cwd, name), `\ufeff{"version": 1, "steps": [\r\n${lines}\r\n]}\r\n`);
  }
  return cwd;
}

test("variables stay text, and a failing step is named with a screenshot, in JUnit too, and stops only its flow", async () => {
  const cwd = folderOf({
    "broken.json": [visit(form), click('button "<Gone>"'), visit(site.url("/never"))],
    "order.json": [
      visit("{{var:form}}"),
      click('button "Accept cookies"', { optional: true }),
      { tool: "fill", args: { fields: [{ target: 'textbox "Note"', value: "{{var:note}}" }] } },
      { tool: "click", args: { target: 'button "{{var:item}}"' } },
    ],
  });
  const home = scratch();
  const variables = [`form=${form}`, 'note=a=b "{{var:x}}"', 'item=5" disk'].flatMap((pair) => ["--var", pair]);
  const flags = ["--launch", "--junit", "out/junit.xml", ...variables];
  const { status, stdout } = await shell(["run", "broken.json", "order.json", ...flags], { cwd, home });

  assert.deepEqual({ ...(await site.received("/ordered")).fields }, { note: 'a=b "{{var:x}}"', item: "disk" });
  assert.deepEqual([status, site.requestsTo("/never"), readdirSync(join(home, "launched"))], [1, [], []]);
  assertHas(stdout, "broken.json:3, step 2 (click): not_found", "broken-failed.jpeg", "1 passed, 1 failed");
  assert.equal(readFileSync(join(cwd, "broken-failed.jpeg")).readUInt16BE(), 0xffd8);
  assertHas(readFileSync(join(cwd, "out/junit.xml"), "utf8"), 'tests="2"', 'failures="1"', "&lt;Gone&gt;");
});

test("--jobs runs flows side by side", async () => {
  // Neither page loads until both have been asked for.
  const both = Promise.withResolvers();
  site.route("/meet", async () => {
    if (site.requestsTo("/meet").length === 2) both.resolve();
    await both.promise;
    return "<h1>Met</h1>";
  });
  const cwd = folderOf({ "a.json": [visit(site.url("/meet?a"))], "b.json": [visit(site.url("/meet?b"))] });
  const { status, stdout } = await shell(["run", "a.json", "b.json", "--jobs", "2", "--launch"], { cwd });
  assert.equal(status, 0, stdout);
});

test("a fault in any file is named with line and column before any flow runs", async () => {
  const first = [visit(site.url("/early"))];
  const cwd = folderOf({
    "good.json": first,
    "typo.json": [...first, { tool: "clik" }],
    "var.json": [visit("{{var:url}}")],
  });
  for (const [file, ...words] of [
    ["typo.json", "typo.json, line 3, column 1: step 2", "`click`"],
    ["var.json", "line 2", "--var url=VALUE"],
    ["absent.json", "absent.json cannot be read"],
  ]) {
    const { status, stderr } = await shell(["run", "good.json", file, "--launch"], { cwd });
    assert.equal(status, 2);
    assertHas(stderr, ...words);
  }
  assert.deepEqual(site.requestsTo("/early"), []);
});

test("--unattended never prompts, and exits 3", async () => {
  const { shell: run, person } = await everyday();
  const cwd = folderOf({ "new-site.json": [visit(site.url("/unapproved"))] });
  const { status, stdout } = await run(["run", "new-site.json", "--unattended"], { cwd });
  assert.deepEqual([status, site.requestsTo("/unapproved"), await person.pages("prompt")], [3, [], []]);
  assertHas(stdout, "needs_approval");
});

test("a flow that PowerShell saved, with a fence, comments and trailing commas, is read", async () => {
  const cwd = scratch();
  const text = '\ufeff```json\r\n{"steps": [ // Look\r\n{"tool": "find", "query": "Café", "note": "first"},\r\n]}\r\n```';
  writeFileSync(join(cwd, "find.json"), text, "utf16le");
  const { stdout } = await shell(["run", "find.json", "--check"], { cwd });
  assert.deepEqual(JSON.parse(stdout), { tool: "find", args: { query: "Café" }, optional: false });
});
