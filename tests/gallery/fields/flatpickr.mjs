import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import { field } from "../shared/field.mjs";

function add(declared, options) {
  const label = Object.assign(document.createElement("p"), { innerHTML: `<label>${declared.name} <input></label>` });
  document.querySelector("main").append(label);
  const picker = flatpickr(label.querySelector("input"), { defaultDate: declared.value, ...options });
  declared.read = () => picker.selectedDates.map((date) => picker.formatDate(date, "Y-m-d")).join("/");
}

add(field("Departure", { held: "2031-03-10", give: "2031-07-04" }), { allowInput: true });
