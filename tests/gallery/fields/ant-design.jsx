import { AutoComplete, DatePicker, Form, Input, InputNumber, Select, Slider, Switch, TimePicker } from "antd";
import dayjs from "dayjs";
import * as data from "../shared/data.mjs";
import { show, useAuthors } from "../shared/react.jsx";

const item = (Control) => (props) => (
  <Form.Item label={props.name} htmlFor={props.id} style={{ margin: 0 }}><Control {...props} /></Form.Item>
);

const text = (Control) => item(({ id, value, set }) => <Control id={id} value={value} onChange={({ target }) => set(target.value)} />);
const bound = (Control, props) => item(({ id, value, set }) => <Control id={id} value={value} onChange={(next) => set(next ?? null)} {...props} />);
const select = (labels, props) => bound(Select, { options: data.asOptions(labels), ...props });

function Remote({ id, value, set }) {
  const [authors, onSearch] = useAuthors();
  return <Select id={id} showSearch={{ filterOption: false, onSearch }} options={data.asOptions(authors)} value={value} onChange={set} />;
}

const FreeText = ({ id, value, set }) => (
  <AutoComplete id={id} options={data.asOptions(data.matching(data.FRUITS, value))} value={value} onChange={set} />
);

const date = (format) => item(({ id, value, set }) => (
  <DatePicker id={id} format={format} value={value && dayjs(value)} onChange={(next) => set(next && next.format("YYYY-MM-DD"))} />
));

const Time = ({ id, value, set }) => (
  <TimePicker id={id} format="HH:mm" value={value && dayjs(`2025-01-01T${value}`)} onChange={(_, next) => set(next || null)} />
);

const Range = ({ id, value, set }) => (
  <DatePicker.RangePicker id={{ start: id }} value={value?.split("/").map((day) => dayjs(day))} onChange={(next, days) => set(next && days.join("/"))} />
);

show(
  [
    ["Title", data.TEXT, text(Input)],
    ["Notes", data.NOTES, text(Input.TextArea)],
    ["Amount", data.NUMBER, bound(InputNumber)],
    ["Fruit", data.FRUIT, select(data.FRUITS)],
    ["Editor", data.AUTHOR, select(data.AUTHORS)],
    ["Country", data.COUNTRY, select(data.COUNTRIES, { showSearch: true })],
    ["Origin", data.APOSTROPHE, select(data.COUNTRIES, { showSearch: true })],
    ["Basket", data.EXACTLY, select(data.FRUITS, { mode: "multiple" })],
    ["Extra", data.ONE_MORE, select(data.FRUITS, { mode: "multiple" })],
    ["Again", data.ONE_AGAIN, select(data.FRUITS, { mode: "multiple" })],
    ["Author", data.AUTHOR, item(Remote)],
    ["Tags", data.TAGS, select([], { mode: "tags" })],
    ["Query", data.FREE_TEXT, item(FreeText)],
    ["Due", data.DATE, date("YYYY-MM-DD")],
    ["Alarm", data.TIME, item(Time)],
    ["Stay", data.RANGE, item(Range)],
    ["Volume", data.SLIDER, bound(Slider, { ariaLabelForHandle: "Volume" })],
    ["Alerts", data.SWITCH, bound(Switch)],
  ],
  Form,
);
