// A saved file holds what its name says, or the call is refused before anything happens.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, launched, shell } from "./support/index.mjs";

const { site, agent, open } = await launched();
const file = (name) => readFileSync(join(agent.cwd, name), "latin1");
const PAGE = `<table><tr><th>Item<th>Left<tr><td>Mug<td>3</table><button onclick="pressed++">Press</button><script>var pressed = 0</script>`;

test("a name of a format that the tool does not write is refused, and no step runs", async () => {
  const page = await open(PAGE);
  for (const [tool, args, fitting] of [
    ["screenshot", { save: "x.webp" }, ".png"],
    ["screenshot", { save: "x.JPG", format: "png" }, ".png"],
    ["read", { save: "t.xlsx", format: "csv" }, ".csv"],
    ["read", { save: "c.Pdf" }, ".md"],
    ["evaluate", { save: "c.pdf", script: "pressed++" }, ".json"],
    ["record", { save: "film.mp4" }, ".gif"],
  ]) {
    assertHas(await agent.fails("file_error", tool, args), fitting);
    await agent.fails("file_error", "batch", { steps: [{ tool: "click", args: { target: "text=Press" } }, { tool, args }] });
  }
  assertHas((await shell(["screenshot", "--save", "x.WEBP"], { home: agent.home, cwd: agent.cwd })).stderr, "file_error", ".png");
  assert.equal(await page.read("pressed"), 0);
  assertHas(await agent.fails("file_error", "evaluate", { script: "[41 + 1]", save: "list.csv" }), "[42]");
  assert.deepEqual(readdirSync(agent.cwd), []);
});

test("a name that fits gives the format in any letter case, and a download keeps any name", async () => {
  const headers = { "content-disposition": "attachment; filename=sent.txt" };
  await open(`${PAGE}<a href="${site.route("/sent", () => ({ headers, body: "As sent" }))}">Get</a>`);
  await agent.ok("screenshot", { save: "a.PNG" });
  await agent.ok("read", { save: "b.Csv" });
  await agent.ok("evaluate", { script: "'not JSON'", save: "c.json" });
  await agent.ok("click", { target: "text=Get", download: "d.xlsx" });
  assert.deepEqual([file("a.PNG").slice(1, 4), file("b.Csv"), JSON.parse(file("c.json")), file("d.xlsx")], ["PNG", "Item,Left\nMug,3\n", "not JSON", "As sent"]);
});
