// Every field of the gallery is set by one `fill`, from empty and from holding a value.
// FIELD=PATTERN tries only the fields of that name.
import assert from "node:assert/strict";
import { test } from "node:test";
import { STARTS, fillEach } from "./gallery/score.mjs";
import { pagesIn, servePage } from "./gallery/serve.mjs";
import { FULL, launched } from "./support/index.mjs";

/** Of these pages the usual run tries only the fields that tell most. */
const TELLING = {
  flatpickr: "Termin|Arrival",
  imask: "Mobile|Cost",
  "jquery-ui": "Country|Volume",
  "react-select": "Author|Tags",
  select2: "Author|Basket",
  shoelace: "Title|Basket",
};

const browser = await launched();

for (const { name, large } of pagesIn("fields")) {
  for (const start of STARTS) {
    // Replacing a value takes all that setting one does.
    test(`${name}: ${start} fields take their values`, { skip: !FULL && (large || start === "empty") }, async () => {
      const url = await servePage(browser.site, `fields/${name}`);
      const only = new RegExp(process.env.FIELD ?? (FULL ? "." : (TELLING[name] ?? ".")));
      const results = await fillEach(browser, `${url}?${start}`, { only, timeoutMs: 40_000 });
      assert.notEqual(results.length, 0);
      const wrong = results.filter(({ verdict }) => verdict !== "right");
      assert.ok(!wrong.length, wrong.map((it) => `${it.name}: ${it.verdict}, ${JSON.stringify(it.state)}\n${it.said}`).join("\n\n"));
    });
  }
}
