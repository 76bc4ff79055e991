// Only a browser with a window has a print dialog.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pressToolbar } from "./support/controls.mjs";
import { startDesktop } from "./support/headed.mjs";
import { WITHOUT_DEBUGGER } from "./support/product.mjs";
import { assertHas, assertLacks, everyday, tabOf, until } from "./support/index.mjs";

const desktop = await startDesktop();
const { site, agent, person } = await everyday({ chromium: desktop.chromium });
const ASKED = "asked to print";
const PRINT = { target: 'button "Print"' };
const printing = (script) => site.page(`<button onclick="${script}">Print</button><button onclick="window.paid = true">Next</button>`);
const dialogs = () => person.pages("chrome://print", ["page", "other", "browser_ui"]);

await Promise.all([agent.ok("navigate", { url: site.page("<p>Shop") }), person.answer("Always allow")]);

async function assertUsable(url, tab) {
  assertLacks(await agent.ok("click", { tab, target: 'button "Next"' }), ASKED);
  assert.equal(await (await person.page(url)).read("paid"), true);
  assert.deepEqual(await dialogs(), []);
}

async function assertPersonPrints(page) {
  await desktop.click(page, "Print");
  await until("the print dialog", async () => (await dialogs()).length > 0);
  await until("the dialog to close", async () => (await desktop.press("Escape"), (await dialogs()).length === 0));
}

const NEW_FRAME = "const { contentWindow: it } = document.body.appendChild(document.createElement('iframe'))";
for (const [way, script, skip] of [
  ["print()", "print()"],
  ["a command", "document.execCommand('print')"],
  ["a frame that it writes", `${NEW_FRAME}; it.document.write('Bill'); it.document.close(); it.print()`, WITHOUT_DEBUGGER],
  ["a window that it writes", "const it = window.open(); it.document.write('Bill'); it.print(); it.close()", WITHOUT_DEBUGGER],
]) {
  test(`a page that prints through ${way} stays usable, and the agent is told`, { skip }, async () => {
    const url = printing(script);
    const tab = tabOf(await agent.ok("navigate", { url }));
    assertHas(await agent.ok("click", PRINT), ASKED, "pdf");
    await assertUsable(url, tab);
  });
}

test("so does one that prints as it loads, or between calls", async () => {
  const url = site.page(`<script>print()</script><button onclick="window.paid = true">Next</button>`);
  assertHas(await agent.ok("navigate", { url }), ASKED);
  await (await person.page(url)).read("print()");
  assertHas(await agent.ok("snapshot"), ASKED);
  await assertUsable(url);
});

test("the person prints in an agent's tab once they are in it", async () => {
  const url = printing("print()");
  await agent.ok("navigate", { url });
  const page = await person.page(url);
  await page.bringToFront();
  await assertPersonPrints(page);
});

test("in a shared tab the person's click prints and the agent's does not", async () => {
  const url = printing("print()");
  const page = await person.open(url);
  await pressToolbar(person, url);
  const tab = tabOf(await until("the tab to be shared", async () => (await agent.ok("tabs")).split("\n").find((row) => row.includes(url))));
  assertHas(await agent.ok("click", { tab, ...PRINT }), ASKED);
  await assertUsable(url, tab);
  await assertPersonPrints(page);
  await pressToolbar(person, url);
  await until("the tab to be taken back", async () => !(await agent.ok("tabs")).includes(url));
  await assertPersonPrints(page);
});
