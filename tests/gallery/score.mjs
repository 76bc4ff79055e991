// Tries the fields of a gallery page, and judges each by the application's own state.
import { isDeepStrictEqual } from "node:util";
import { refsOf } from "../support/results.mjs";

export const STARTS = ["empty", "held"];

const ROLES = "textbox|searchbox|combobox|listbox|spinbutton|slider|switch|checkbox|radiogroup|group|button";

/** The first line of a snapshot that shows the field by its name, or else the first control after its label. */
export function targetIn(snapshot, { name, shown }, refIn = (line) => refsOf(line, "")[0]) {
  const lines = snapshot.split("\n");
  const named = lines.find((line) => line.search(shown ?? `\\b(${ROLES}) "([^"]* )?${name}\\b`) >= 0);
  if (named) return refIn(named) ?? named.match(/\w+ "[^"]*"/)[0];
  const label = lines.findIndex((line) => line.search(`\\b${name}\\b`) >= 0);
  return label < 0 ? undefined : lines.slice(label + 1).filter((line) => line.search(`\\b(${ROLES}|clickable)\\b`) >= 0).map(refIn).find(Boolean);
}

/** How a field ended: `said` is the tool's answer, and `before` and `after` are the states of all the page's fields. */
export function verdict({ name, want }, said, before, after) {
  if (isDeepStrictEqual(after, { ...before, [name]: want })) return said.isError ? "wrong failure" : "right";
  return said.isError ? "failed" : "wrong success";
}

/** Fills each field of the page at `url` with one call. Gives `{name, verdict, state, said}` for each. */
export async function fillEach({ agent, visit }, url, { only = /./, timeoutMs } = {}) {
  let page = await visit(url);
  const results = [];
  for (const field of (await page.read("gallery.cases()")).filter(({ name }) => only.test(name))) {
    // What a failure left open must not count against the next field.
    if (results.length && results.at(-1).verdict !== "right") page = await visit(url);
    const before = await page.read("gallery.states()");
    const snapshot = await agent.ok("snapshot", { scope: "page" });
    const target = targetIn(snapshot, field);
    if (!target) {
      results.push({ name: field.name, verdict: "not shown", said: snapshot });
      continue;
    }
    const said = await agent.call("fill", { fields: [{ target, value: field.give }], timeout_ms: timeoutMs });
    const after = await page.read("gallery.states()");
    results.push({ name: field.name, verdict: verdict(field, said, before, after), state: after[field.name], said: said.text });
  }
  return results;
}
