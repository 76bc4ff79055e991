import { parseDate, parseTime } from "@internationalized/date";
import * as A from "react-aria-components";
import * as data from "../shared/data.mjs";
import { show, useAuthors } from "../shared/react.jsx";

const STYLE = `[role=listbox] { background: white; border: 1px solid; min-width: 120px } [role=group] { display: flex; gap: 4px }`;

const list = (labels, props) => (
  <A.ListBox {...props}>{labels.map((label) => <A.ListBoxItem key={label} id={label}>{label}</A.ListBoxItem>)}</A.ListBox>
);

const Text = ({ name, value, set }) => <A.TextField value={value} onChange={set}><A.Label>{name}</A.Label><A.Input /></A.TextField>;

const number = (locale, formatOptions) => ({ name, value, set }) => (
  <A.I18nProvider locale={locale}>
    <A.NumberField value={value ?? NaN} onChange={set} formatOptions={formatOptions}>
      <A.Label>{name}</A.Label>
      <A.Group><A.Button slot="decrement">-</A.Button><A.Input /><A.Button slot="increment">+</A.Button></A.Group>
    </A.NumberField>
  </A.I18nProvider>
);

const select = (selectionMode) => ({ name, value, set }) => (
  <A.Select selectionMode={selectionMode} value={value} onChange={set}>
    <A.Label>{name}</A.Label>
    <A.Button><A.SelectValue /></A.Button>
    <A.Popover>{list(data.FRUITS)}</A.Popover>
  </A.Select>
);

const Combo = ({ name, labels, ...props }) => (
  <A.ComboBox {...props}><A.Label>{name}</A.Label><A.Input /><A.Button>▼</A.Button><A.Popover>{list(labels)}</A.Popover></A.ComboBox>
);
const Country = ({ name, value, set }) => <Combo name={name} labels={data.COUNTRIES} value={value} onChange={set} />;
const FreeText = ({ name, value, set }) => <Combo name={name} labels={data.FRUITS} allowsCustomValue inputValue={value} onInputChange={set} />;

function Remote({ name, value, set }) {
  const [authors, search] = useAuthors();
  const labels = [...new Set([...authors, ...(value ? [value] : [])])];
  return <Combo name={name} labels={labels} allowsEmptyCollection value={value} onChange={set} onInputChange={search} />;
}

const Basket = ({ name, value, set }) =>
  list(data.FRUITS, { "aria-label": name, selectionMode: "multiple", selectedKeys: value, onSelectionChange: (keys) => set([...keys]) });

const segments = (slot) => <A.DateInput slot={slot}>{(segment) => <A.DateSegment segment={segment} />}</A.DateInput>;

const date = (locale) => ({ name, value, set }) => (
  <A.I18nProvider locale={locale}>
    <A.DateField defaultValue={value && parseDate(value)} onChange={(next) => set(next && String(next))}>
      <A.Label>{name}</A.Label>{segments()}
    </A.DateField>
  </A.I18nProvider>
);

const Time = ({ name, value, set }) => (
  <A.TimeField defaultValue={value && parseTime(value)} onChange={(next) => set(next && String(next).slice(0, 5))}>
    <A.Label>{name}</A.Label>{segments()}
  </A.TimeField>
);

function Range({ name, value, set }) {
  const [start, end] = value?.split("/").map(parseDate) ?? [];
  return (
    <A.DateRangePicker defaultValue={value && { start, end }} onChange={(next) => set(next && `${next.start}/${next.end}`)}>
      <A.Label>{name}</A.Label>
      <A.Group>{segments("start")} – {segments("end")}</A.Group>
    </A.DateRangePicker>
  );
}

const Slider = ({ name, value, set }) => (
  <A.Slider value={value} onChange={set}>
    <A.Label>{name}</A.Label> <A.SliderOutput />
    <A.SliderTrack style={{ height: 8, background: "silver" }}>
      <A.SliderThumb style={{ width: 16, height: 16, top: 4, background: "navy" }} />
    </A.SliderTrack>
  </A.Slider>
);

show(
  [
    ["Title", data.TEXT, Text],
    ["Amount", { ...data.NUMBER, shown: 'textbox "Amount"' }, number("en-US")],
    ["Price", { ...data.NUMBER, give: "1250,5", shown: 'textbox "Price"' }, number("de-DE", { style: "currency", currency: "EUR" })],
    ["Fruit", data.FRUIT, select("single")],
    ["Crate", data.EXACTLY, select("multiple")],
    ["Basket", data.EXACTLY, Basket],
    ["Country", data.COUNTRY, Country],
    ["Origin", data.APOSTROPHE, Country],
    ["Author", data.AUTHOR, Remote],
    ["Query", data.FREE_TEXT, FreeText],
    ["Due", data.DATE, date("en-US")],
    ["Termin", data.DATE, date("de-DE")],
    ["Alarm", data.TIME, Time],
    ["Stay", data.RANGE, Range],
    ["Volume", { ...data.SLIDER, shown: 'slider "Volume' }, Slider],
    ["Alerts", data.SWITCH, ({ name, value, set }) => <A.Switch isSelected={value} onChange={set}>{name}</A.Switch>],
  ],
  ({ children }) => <><style>{STYLE}</style>{children}</>,
);
