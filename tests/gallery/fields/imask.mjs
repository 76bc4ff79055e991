import IMask from "imask";
import * as data from "../shared/data.mjs";
import { INPUT, addRow } from "../shared/rows.mjs";

function add(name, kind, options, property = "unmaskedValue") {
  const row = addRow(name, kind, INPUT);
  const mask = IMask(row.element, options);
  if (row.value) mask[property] = row.value;
  row.read = () => (mask.unmaskedValue ? mask[property] : (kind.empty ?? null));
}

const PHONE = { empty: "", held: "3035550100", give: "2025550143" };
const EURO = { mask: Number, radix: ",", thousandsSeparator: ".", padFractionalZeros: true, mapToRadix: [] };

add("Phone", PHONE, { mask: "+1 (000) 000-0000" });
add("Mobile", { ...PHONE, give: "+1 202 555 0143", want: PHONE.give }, { mask: "+1 (000) 000-0000", lazy: false });
add("Price", { ...data.NUMBER, give: "1250,5" }, EURO, "typedValue");
add("Cost", data.NUMBER, EURO, "typedValue");
add("Salary", { empty: "", held: "15", give: "1250.5" }, { mask: "$num", blocks: { num: { mask: Number, radix: ".", thousandsSeparator: "," } } });
add("Plate", { empty: "", held: "XY999", give: "ab123", want: "AB123" }, { mask: "aa-000", prepareChar: (letter) => letter.toUpperCase() });
add("Born", { empty: "", held: "15.01.2025", give: "09.03.2031" }, { mask: Date, lazy: false }, "value");
