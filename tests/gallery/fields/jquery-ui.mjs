import $ from "jquery";
import "../shared/jquery.mjs";
import "jquery-ui/dist/jquery-ui.js";
import "jquery-ui/dist/themes/base/jquery-ui.css";
import * as data from "../shared/data.mjs";
import { INPUT, addRow } from "../shared/rows.mjs";

function autocomplete(name, kind, source) {
  const row = addRow(name, kind, INPUT);
  $(row.element).val(row.value).autocomplete({ source, select: (_, { item }) => void (row.value = item.value) });
  return row;
}

function date(name, dateFormat, html) {
  const row = addRow(name, data.DATE, html);
  const picker = $(row.element).datepicker({ dateFormat });
  if (row.value) picker.datepicker("setDate", $.datepicker.parseDate("yy-mm-dd", row.value));
  row.read = () => $.datepicker.formatDate("yy-mm-dd", picker.datepicker("getDate")) || null;
}

const amount = addRow("Amount", data.NUMBER, INPUT);
$(amount.element).val(amount.value).spinner({ step: 0.5 });
amount.read = () => $(amount.element).spinner("value");

const fruit = addRow("Fruit", data.FRUIT, `<label for="$id">$name</label> <select id="$id"></select>`);
fruit.element.append(new Option("Choose", ""), ...data.FRUITS.map((it) => new Option(it, it, false, it === fruit.value)));
$(fruit.element).selectmenu();
fruit.read = () => fruit.element.value || null;

autocomplete("Country", data.COUNTRY, data.COUNTRIES);
autocomplete("Author", data.AUTHOR, async ({ term }, respond) => respond(await data.searchAuthors(term)));
const query = autocomplete("Query", data.FREE_TEXT, data.FRUITS);
query.read = () => query.element.value;

date("Due", "yy-mm-dd", INPUT);
date("Termin", "dd.mm.yy", INPUT.replace("<input", '<input placeholder="DD.MM.YYYY"'));

const terms = addRow("Terms", data.SWITCH, `<label for="$id">$name</label><input id="$id" type="checkbox">`);
$(terms.element).prop("checked", terms.value).checkboxradio();
terms.read = () => terms.element.checked;

// Its handle has no role, no name and no value: the page shows the number beside it.
const volume = addRow("Volume", data.SLIDER, `<p>$name: <output></output></p><div id="$id"></div>`);
const showVolume = (value) => (volume.element.parentNode.querySelector("output").value = volume.value = value);
$(volume.element).slider({ value: showVolume(volume.value), slide: (_, { value }) => void showVolume(value) });
