import { Autocomplete, Checkbox, FormControlLabel, MenuItem, Slider, Switch, TextField } from "@mui/material";
import { DatePicker, DateTimePicker, LocalizationProvider, TimePicker } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { useState } from "react";
import * as data from "../shared/data.mjs";
import { show, useAuthors } from "../shared/react.jsx";

const text = (props, parse = String) => ({ name, value, set }) => (
  <TextField label={name} defaultValue={value} onChange={({ target }) => set(parse(target.value))} {...props} />
);

const select = (multiple) => ({ name, value, set }) => (
  <TextField select fullWidth label={name} value={value ?? ""} onChange={({ target }) => set(target.value)} slotProps={{ select: { multiple } }}>
    {data.FRUITS.map((fruit) => <MenuItem key={fruit} value={fruit}>{fruit}</MenuItem>)}
  </TextField>
);

const labelled = (name) => (props) => <TextField {...props} label={name} />;

const autocomplete = (options, props) => ({ name, value, set }) => (
  <Autocomplete options={options} value={value} onChange={(_, next) => set(next)} renderInput={labelled(name)} {...props} />
);

function Remote({ name, value, set }) {
  const [authors, search] = useAuthors();
  return (
    <Autocomplete options={authors} filterOptions={(all) => all} value={value} onChange={(_, next) => set(next)}
      onInputChange={(_, query) => search(query)} renderInput={labelled(name)} />
  );
}

const FreeText = ({ name, value, set }) => (
  <Autocomplete freeSolo options={data.FRUITS} inputValue={value} value={value} onInputChange={(_, next) => set(next)} renderInput={labelled(name)} />
);

const picker = (Picker, format, day = "") => function Dated({ name, value, set }) {
  const [start] = useState(value && dayjs(day + value));
  return <Picker label={name} defaultValue={start} onChange={(next) => set(next?.isValid() ? next.format(format) : null)} />;
};

const toggle = (Control) => ({ name, value, set }) => (
  <FormControlLabel label={name} control={<Control checked={value} onChange={(_, next) => set(next)} />} />
);

show(
  [
    ["Title", data.TEXT, text()],
    ["Notes", data.NOTES, text({ multiline: true })],
    ["Amount", data.NUMBER, text({ type: "number" }, Number)],
    ["Fruit", data.FRUIT, select(false)],
    ["Basket", data.EXACTLY, select(true)],
    ["Extra", data.ONE_AGAIN, select(true)],
    ["Country", data.COUNTRY, autocomplete(data.COUNTRIES)],
    ["Origin", data.APOSTROPHE, autocomplete(data.COUNTRIES)],
    ["Crate", data.EXACTLY, autocomplete(data.FRUITS, { multiple: true })],
    ["Again", data.ONE_AGAIN, autocomplete(data.FRUITS, { multiple: true })],
    ["Author", data.AUTHOR, Remote],
    ["Tags", data.TAGS, autocomplete([], { multiple: true, freeSolo: true })],
    ["Query", data.FREE_TEXT, FreeText],
    ["Due", data.DATE, picker(DatePicker, "YYYY-MM-DD")],
    ["Alarm", data.TIME, picker(TimePicker, "HH:mm", "2025-01-01T")],
    ["Meeting", { empty: null, held: "2025-01-15T09:15", give: "2031-03-09T00:30" }, picker(DateTimePicker, "YYYY-MM-DDTHH:mm")],
    ["Volume", data.SLIDER, ({ name, value, set }) => <Slider aria-label={name} value={value} onChange={(_, next) => set(next)} />],
    ["Alerts", data.SWITCH, toggle(Switch)],
    ["Terms", data.SWITCH, toggle(Checkbox)],
  ],
  ({ children }) => <LocalizationProvider dateAdapter={AdapterDayjs}>{children}</LocalizationProvider>,
);
