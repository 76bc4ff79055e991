// Reading the markers that the contract fixes in a result's text.
import assert from "node:assert/strict";

/** The refs on the lines that hold `label` (a string or a pattern), in order. */
export function refsOf(text, label) {
  return text.split("\n").flatMap((line) => {
    const start = typeof label === "string" ? line.indexOf(label) : line.search(label);
    return start < 0 ? [] : (line.slice(start).match(/(?<=\[)ref_\d+(?=\])/) ?? []);
  });
}

/** The ref of the one node that holds `label`, as in `refOf(snapshot, 'button "Save"')`. */
export function refOf(text, label) {
  const refs = refsOf(text, label);
  assert.equal(refs.length, 1, `expected one ref for ${label} in:\n${text}`);
  return refs[0];
}

/** The tab that a result is about. */
export function tabOf(text) {
  const marker = text.match(/^\[tab (\d+)\]/m);
  assert.ok(marker, `expected [tab N] in:\n${text}`);
  return Number(marker[1]);
}

/** The token that continues a cut result, if it was cut. */
export function cursorOf(text) {
  return text
    .trimEnd()
    .split("\n")
    .at(-1)
    .match(/cursor=([\w-]+)/)?.[1];
}

export function assertHas(text, ...parts) {
  for (const part of parts) assert.ok(text.includes(part), `expected ${part} in:\n${text}`);
}

export function assertLacks(text, ...parts) {
  for (const part of parts) assert.ok(!text.includes(part), `expected no ${part} in:\n${text}`);
}

/** The JSON value that `evaluate` gave: the first line after the tab's heading. */
export function valueOf(text) {
  return JSON.parse(text.split("\n").find((line) => !line.startsWith("[tab ")));
}
