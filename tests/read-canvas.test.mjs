// `read` of a page that draws its text: from the site's export, from what screen readers get, or by OCR.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, assertLacks, launched } from "./support/index.mjs";

const { site, agent, open } = await launched();
const editor = (inside = "", beside = "") => `<p>File Edit View</p><div><canvas id="sheet" width="1100" height="400">${inside}</canvas>${beside}</div>
  <script>const pen = sheet.getContext("2d"); pen.font = "32px sans-serif"; pen.fillText("Drawn words of the letter", 20, 60)</script>`;

test("the page's own export comes first, unless it is on another site", async () => {
  const link = (host) => `<link rel="alternate" type="text/plain" href="${site.url("/letter.txt", host)}">`;
  site.route("/letter.txt", () => ({ body: "Dear all,\n  the whole letter", headers: { "content-type": "text/plain", "access-control-allow-origin": "*" } }));
  await open(link("other.localhost") + editor("<p>A summary</p>"));
  assertHas(await agent.ok("read"), "A summary");
  assert.deepEqual(site.requestsTo("/letter.txt"), []);
  await open(link() + editor("<p>A summary</p>"));
  assertHas(await agent.ok("read"), "File Edit View", "Dear all,\n  the whole letter", "from the site's own export");
});

test("what screen readers get is read, inside the canvas or beside it", async () => {
  await open(editor("<p>First line</p><p>Second <b>line</b></p><p hidden>Unsaid</p>"));
  const result = await agent.ok("read", { target: "css=canvas" });
  assertHas(result, "First line\nSecond line", "from its accessible content");
  assertLacks(result, "Unsaid", "File Edit");
  await open(editor("", '<div role="log" style="position: absolute; left: -9999px"><div>$ make</div><div>Nothing to be done</div></div>'));
  assertHas(await agent.ok("read"), "$ make\nNothing to be done", "from its accessible content");
});

test("otherwise OCR reads it, also into a file", async () => {
  await open(editor("Your browser does not support the canvas element."));
  const result = await agent.ok("read");
  assertHas(result, "File Edit View", "Drawn words of the letter", "by OCR");
  assertLacks(result, "does not support");
  await agent.ok("read", { save: "letter.txt" });
  assert.match(readFileSync(join(agent.cwd, "letter.txt"), "utf8"), /^File Edit View\s+Drawn words of the letter\s*$/);
});

test("a chart in an article is not what the page is about", async () => {
  await open(`<p>${"The tide was measured at dawn, and the figures agreed. ".repeat(9)}</p><canvas>Tides by month</canvas>`);
  assertLacks(await agent.ok("read"), "canvas");
});
