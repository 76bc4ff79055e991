// One `code` call works through 500 rows of Django's admin, with no more than `act` permission.
import assert from "node:assert/strict";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { application } from "./apps/django/app.mjs";
import { answered } from "./support/controls.mjs";
import { everyday } from "./support/index.mjs";

const SCRIPT = `let seen = 0, deleted = 0;
// From the last page, so that a deletion moves no row that is still to come.
for (let page = 5; page >= 1; page--) {
  await navigate({ url: LIST + "?p=" + page });
  const rows = (await read({ format: "json" })).data;
  const damaged = rows.filter((row) => row["SHELF MARK"].endsWith("-wet"));
  seen += rows.length;
  await fill({ fields: [
    ...damaged.map((row) => ({ target: \`row "\${row.TITLE}" >> checkbox\`, value: "true" })),
    { target: 'combobox "Action:"', value: "Delete selected books" },
  ] });
  await click({ target: 'button "Go"' });
  await click({ target: 'button "Yes, I’m sure"' });
  deleted += damaged.length;
}
return { seen, deleted };`;

test("one call pages through 500 rows, and deletes the matches, in under 300 tokens", { skip: application.source.missing() }, async (t) => {
  const [app, { agent, person }] = await Promise.all([application.start(), everyday()]);
  for (let id = 41; id <= 500; id++) {
    const sql = "INSERT INTO library_book (id, title, author_id, shelf_mark, status) VALUES (?, ?, 1, ?, 'shelved')";
    app.query(sql, id, `Volume ${1000 + id}`, id % 29 === 0 ? `${id}-wet` : `B-${id}`);
  }
  const asking = agent.ok("tabs", { action: "request", sites: [new URL(app.url).host], level: "act" });
  // Otherwise the person is asked before each deletion.
  await person.answer("css=[type=checkbox]");
  await answered(person, "Allow this session", asking);
  await app.signIn(agent);
  const script = SCRIPT.replace("LIST", JSON.stringify(`${app.url}library/book/`));
  const result = await agent.ok("code", { script, timeout_ms: 120_000 }, { timeout: 130_000 });
  assert.deepEqual(app.query("SELECT count(*) AS books, sum(shelf_mark LIKE '%-wet') AS wet FROM library_book"), [{ books: 484, wet: 0 }]);
  assert.match(result, /"seen":500/);
  assert.ok(countTokens(result) < 300);
  t.diagnostic(`${countTokens(result)} tokens`);
});
