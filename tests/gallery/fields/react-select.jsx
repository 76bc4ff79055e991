import Select from "react-select";
import Async from "react-select/async";
import Creatable from "react-select/creatable";
import * as data from "../shared/data.mjs";
import { show } from "../shared/react.jsx";

const select = (Control, labels, props) => ({ name, id, value, set }) => {
  const isMulti = Array.isArray(value);
  const onChange = (next) => set(isMulti ? next.map((option) => option.value) : (next?.value ?? null));
  const chosen = data.asOptions([value ?? []].flat());
  return (
    <>
      <label htmlFor={id}>{name}</label>
      <Control inputId={id} options={data.asOptions(labels)} isMulti={isMulti} value={chosen} onChange={onChange} {...props} />
    </>
  );
};

show([
  ["Fruit", data.FRUIT, select(Select, data.FRUITS, { isSearchable: false })],
  ["Country", data.COUNTRY, select(Select, data.COUNTRIES)],
  ["Origin", data.APOSTROPHE, select(Select, data.COUNTRIES, { isClearable: true })],
  ["Basket", data.EXACTLY, select(Select, data.FRUITS)],
  ["Extra", data.ONE_MORE, select(Select, data.FRUITS)],
  ["Again", data.ONE_AGAIN, select(Select, data.FRUITS)],
  ["Author", data.AUTHOR, select(Async, [], { loadOptions: async (query) => data.asOptions(await data.searchAuthors(query)) })],
  ["Tags", data.TAGS, select(Creatable, [])],
]);
