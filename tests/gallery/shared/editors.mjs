// What the pages of editors have in common.
import { field } from "./field.mjs";

const numbered = (count, line) => Array.from({ length: count }, (_, at) => line(at + 1)).join("\n");

export const CODE = "function total(items) {\n  let sum = 0;\n\n  for (const it of items) {\n    sum += it.unit_price * 2;\n  }\n}";
export const LONG_CODE = numbered(600, (at) => `${"\t".repeat(at % 3)}step_${at}("${at}");`);

/** A short document and one that is too long to be drawn whole. */
export const codeFields = () => [
  field("Script", { held: CODE, give: 'if (ready) {\n      go("now", [1]);\n\n\t// 日本語 <b>\n}\n' }),
  field("Program", { held: LONG_CODE, give: numbered(400, (at) => `${"  ".repeat(at % 4)}call(${at}) {`) }),
  field("Query", { held: CODE, give: "(" }),
  field("Scratch", { held: LONG_CODE, give: "" }),
];

export const richFields = () => [
  field("Letter", { held: "Dear Ada,\nThank you.", give: "Hello <b>all</b>,\n\nSee 日本語 👩‍👩‍👧\n  indented" }),
  field("Story", { held: numbered(80, (at) => `Old line ${at}.`), give: numbered(60, (at) => `New line ${at}.`) }),
  field("Remark", { held: "First\nSecond", give: "One line" }),
  field("Draft", { held: "First\nSecond", give: "" }),
];

/** A box for an editor, under a label that is not linked to it. */
export function place(name, style = "") {
  const row = document.querySelector("main").appendChild(document.createElement("div"));
  row.innerHTML = `<label>${name}</label><div style="${style}"></div>`;
  return row.lastChild;
}
