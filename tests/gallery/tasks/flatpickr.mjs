import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";

document.querySelector("main").innerHTML = `<label>Arrival <input id="arrival"></label>
  <label>Departure <input id="departure"></label>`;

const options = { defaultDate: "2031-03-10", animate: false };
const pickers = [flatpickr("#arrival", options), flatpickr("#departure", { ...options, allowInput: true })];
window.dates = () => pickers.map((picker) => picker.formatDate(picker.selectedDates[0], "Y-m-d"));
