import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/radio-group/radio-group.js";
import "@shoelace-style/shoelace/dist/components/radio/radio.js";
import "@shoelace-style/shoelace/dist/components/range/range.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";
import "@shoelace-style/shoelace/dist/components/textarea/textarea.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import * as data from "../shared/data.mjs";
import { addRow } from "../shared/rows.mjs";

/** The application takes a value when the component says that it has changed. */
function add(name, kind, tag, { attributes = "", inside = "", property = "value", parse = (value) => value } = {}) {
  const row = addRow(name, kind, `<${tag} id="$id" label="$name" ${attributes}>${inside}</${tag}>`);
  if (row.value !== null) row.element[property] = row.value;
  row.element.addEventListener("sl-change", () => (row.value = parse(row.element[property])));
}

const fruits = (tag) => data.FRUITS.map((fruit) => `<${tag} value="${fruit}">${fruit}</${tag}>`).join("");

add("Title", data.TEXT, "sl-input");
add("Notes", data.NOTES, "sl-textarea");
add("Amount", data.NUMBER, "sl-input", { attributes: 'type="number" step="any"', parse: Number });
add("Due", data.DATE, "sl-input", { attributes: 'type="date"' });
add("Fruit", data.FRUIT, "sl-select", { inside: fruits("sl-option") });
add("Basket", data.EXACTLY, "sl-select", { attributes: "multiple", inside: fruits("sl-option") });
add("Again", data.ONE_AGAIN, "sl-select", { attributes: "multiple", inside: fruits("sl-option") });
add("Flavour", data.FRUIT, "sl-radio-group", { inside: fruits("sl-radio") });
add("Volume", data.SLIDER, "sl-range");
add("Alerts", data.SWITCH, "sl-switch", { inside: "$name", property: "checked" });
add("Terms", data.SWITCH, "sl-checkbox", { inside: "$name", property: "checked" });
