import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";

document.querySelector("main").innerHTML = `<label>Arrival <input id="arrival"></label>`;
flatpickr("#arrival", { defaultDate: "2031-03-10", animate: false });
