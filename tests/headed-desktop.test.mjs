// The real mouse and keyboard that the other headed suites rely on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startDesktop } from "./support/headed.mjs";
import { startChromium, startSite, until } from "./support/index.mjs";
import { openPanel } from "./support/panel.mjs";

const desktop = await startDesktop();
const [site, { person }] = await Promise.all([startSite(), startChromium(desktop.chromium)]);

test("the mouse and the keyboard reach a page and the side panel beside it", async () => {
  const panel = await openPanel(person);
  const page = await person.open(site.page(`<title>Small target</title>
    <button style="margin: 200px; padding: 3px; border: 0; background: #f00" aria-label="Dot" ondblclick="fetch('/twice')"></button>
    <input aria-label="Name">`));
  await desktop.doubleClick(page, "Dot");
  await site.received("/twice");
  const dot = await desktop.find(page, "Dot");
  await until("the dot to be drawn there", () => desktop.colourAt(dot) === "#ff0000");
  await until("the window's title", async () => (await desktop.frontWindow()).startsWith("Small target"));

  await desktop.click(page, "Name");
  await desktop.type("Ada");
  await page.until("document.querySelector('input').value === 'Ada'");
  await panel.read("addEventListener('click', ({ target }) => (window.clicked = target.closest('button')?.outerHTML))");
  await desktop.click(panel, "Settings");
  assert.match(await panel.until("window.clicked"), /Settings/);
  desktop.photograph("desktop");
});
