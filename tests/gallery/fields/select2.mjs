import $ from "jquery";
import addSelect2 from "select2";
import "select2/dist/css/select2.css";
import * as data from "../shared/data.mjs";
import { addRow } from "../shared/rows.mjs";

addSelect2(window, $);

function add(name, kind, labels, options) {
  const multiple = Array.isArray(kind.empty);
  const row = addRow(name, kind, `<label for="$id">$name</label> <select id="$id" ${multiple ? "multiple" : ""}></select>`);
  const held = [row.value ?? []].flat();
  const all = new Set([...(multiple ? [] : [""]), ...labels, ...held]);
  row.element.append(...[...all].map((label) => new Option(label, label, false, held.includes(label))));
  $(row.element).select2({ width: "300px", placeholder: "Choose", ...options });
  row.read = () => $(row.element).val() || null;
}

const processResults = (authors) => ({ results: authors.map((text) => ({ id: text, text })) });

add("Fruit", data.FRUIT, data.FRUITS, { minimumResultsForSearch: Infinity });
add("Country", data.COUNTRY, data.COUNTRIES);
add("Origin", data.APOSTROPHE, data.COUNTRIES, { allowClear: true });
add("Basket", data.EXACTLY, data.FRUITS);
add("Again", data.ONE_AGAIN, data.FRUITS);
add("Author", data.AUTHOR, [], { ajax: { url: "/authors", delay: 150, processResults } });
add("Tags", data.TAGS, [], { tags: true });
