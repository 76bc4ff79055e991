// `read` on real grids, lists and terminals, which keep only a part of their content in the page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { servePage } from "./gallery/serve.mjs";
import { assertHas, launched, until } from "./support/index.mjs";

const { site, agent, visit } = await launched();
/** These run in a quick build, on a machine that may be busy. */
const [timeout_ms, patient] = [280_000, { timeout: 300_000 }];

async function records(save, args) {
  await agent.ok("read", { save, timeout_ms, ...args }, patient);
  return JSON.parse(readFileSync(join(agent.cwd, save), "utf8"));
}

for (const [name, size] of [["ag-grid", "2,000 rows and 21 columns"], ["mui-grid", "100 rows and 14 columns"]]) {
  test(`${name} with ${size} is read whole`, async () => {
    const page = await visit(await servePage(site, `tasks/${name}`));
    await agent.ok("wait", { text: "0/1" });
    assert.deepEqual(await records(`${name}.json`), await page.read("window.rows"));
  });
}

test("a recycled list of 10,000 cards is read whole, and one that time cuts short is an error", async () => {
  await visit(await servePage(site, "tasks/virtual-list"));
  assertHas(await agent.fails("timeout", "read", { format: "json", timeout_ms: 8000 }), "rows, about", "`timeout_ms`");
  const found = await records("invoices.json");
  assert.deepEqual(found.map(({ text }) => text), Array.from({ length: 10_000 }, (_, at) => `Invoice ${at}`));
});

test("xterm.js on WebGL gives its text without a target", async () => {
  const page = await visit(await servePage(site, "tasks/xterm-webgl"));
  await until("the terminal to be written", () => page.read("window.isWritten"));
  assertHas(await agent.ok("read"), "All 4372 tests have passed", "from its accessible content");
});
