import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import * as data from "../shared/data.mjs";
import { INPUT, addRow } from "../shared/rows.mjs";

function add(name, kind, options, format = "Y-m-d") {
  const row = addRow(name, kind, INPUT);
  const defaultDate = row.value?.split("/").map((written) => flatpickr.parseDate(written, format));
  const picker = flatpickr(row.element, { defaultDate, ...options });
  row.read = () => picker.selectedDates.map((date) => picker.formatDate(date, format)).join("/") || null;
}

const today = new Date();
const inMonths = (months, day) => flatpickr.formatDate(new Date(today.getFullYear(), today.getMonth() + months, day), "Y-m-d");

add("Due", data.DATE, { allowInput: true });
add("Termin", { ...data.DATE, give: "09.03.2031", want: "2031-03-09" }, { allowInput: true, dateFormat: "d.m.Y" });
add("Alarm", data.TIME, { allowInput: true, enableTime: true, noCalendar: true, time_24hr: true, dateFormat: "H:i" }, "H:i");
add("Stay", { ...data.RANGE, give: "2031-03-09 to 2031-04-02", want: data.RANGE.give }, { allowInput: true, mode: "range" });
// By default the input is read-only, and only the calendar sets it.
add("Arrival", { empty: null, held: inMonths(4, 15), give: inMonths(2, 9) }, {});
add("Holiday", { empty: null, held: `${inMonths(0, 3)}/${inMonths(0, 8)}`, give: `${inMonths(1, 20)}/${inMonths(2, 4)}` }, { mode: "range" });
