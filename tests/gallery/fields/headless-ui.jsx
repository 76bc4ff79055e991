import * as H from "@headlessui/react";
import { useState } from "react";
import * as data from "../shared/data.mjs";
import { show, useAuthors } from "../shared/react.jsx";

const LIST = { anchor: "bottom start", style: { background: "white", border: "1px solid" } };
const labelled = (Control) => (props) => <H.Field><H.Label>{props.name}</H.Label> <Control {...props} /></H.Field>;

const listbox = (multiple) => labelled(({ value, set }) => (
  <H.Listbox value={value} onChange={set} multiple={multiple}>
    <H.ListboxButton>{[value ?? []].flat().join(", ") || "Choose"}</H.ListboxButton>
    <H.ListboxOptions {...LIST}>
      {data.FRUITS.map((fruit) => <H.ListboxOption key={fruit} value={fruit}>{fruit}</H.ListboxOption>)}
    </H.ListboxOptions>
  </H.Listbox>
));

function Combo({ labels, search, value, set }) {
  const multiple = Array.isArray(value);
  return (
    <H.Combobox value={value} onChange={set} multiple={multiple} onClose={() => search("")}>
      {multiple && <ul>{value.map((label) => <li key={label}>{label}</li>)}</ul>}
      <H.ComboboxInput displayValue={(label) => (multiple ? "" : label)} onChange={({ target }) => search(target.value)} />
      <H.ComboboxOptions {...LIST}>
        {labels.map((label) => <H.ComboboxOption key={label} value={label}>{label}</H.ComboboxOption>)}
      </H.ComboboxOptions>
    </H.Combobox>
  );
}

const combobox = (labels) => labelled((props) => {
  const [query, search] = useState("");
  return <Combo labels={data.matching(labels, query)} search={search} {...props} />;
});

function Remote(props) {
  const [labels, search] = useAuthors();
  return <Combo labels={labels} search={search} {...props} />;
}

show([
  ["Title", data.TEXT, labelled(({ value, set }) => <H.Input value={value} onChange={({ target }) => set(target.value)} />)],
  ["Fruit", data.FRUIT, listbox(false)],
  ["Basket", data.EXACTLY, listbox(true)],
  ["Again", data.ONE_AGAIN, listbox(true)],
  ["Country", data.COUNTRY, combobox(data.COUNTRIES)],
  ["Crate", data.EXACTLY, combobox(data.FRUITS)],
  ["Author", data.AUTHOR, labelled(Remote)],
  ["Alerts", data.SWITCH, labelled(({ value, set }) => <H.Switch checked={value} onChange={set} style={{ width: 32, height: 16 }} />)],
]);
