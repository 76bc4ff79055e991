// A page of fields that a library adds to plain HTML.
import { field } from "./field.mjs";

/** Adds a row of `html`, and gives the field's declaration with the row's `element` of id `id`. */
export function addRow(name, kind, html) {
  const id = name.replaceAll(" ", "-");
  const row = Object.assign(document.createElement("div"), { style: "margin: 16px; width: 420px" });
  row.innerHTML = html.replaceAll("$id", id).replaceAll("$name", name);
  document.querySelector("main").append(row);
  return Object.assign(field(name, kind), { element: document.getElementById(id) });
}

export const INPUT = `<label for="$id">$name</label> <input id="$id">`;
