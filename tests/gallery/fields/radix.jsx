import { Checkbox, RadioGroup, Select, Slider, Switch, unstable_OneTimePasswordField as Code } from "radix-ui";
import * as data from "../shared/data.mjs";
import { show } from "../shared/react.jsx";

const select = (labels, position) => ({ name, id, value, set }) => (
  <>
    <label htmlFor={id}>{name}</label>
    <Select.Root value={value ?? ""} onValueChange={set}>
      <Select.Trigger id={id}><Select.Value placeholder="Choose" /></Select.Trigger>
      <Select.Portal>
        <Select.Content position={position} style={{ background: "white", maxHeight: 240 }}>
          <Select.Viewport>
            {labels.map((label) => <Select.Item key={label} value={label}><Select.ItemText>{label}</Select.ItemText></Select.Item>)}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  </>
);

const slider = (props) => ({ name, value, set }) => (
  <Slider.Root value={[value]} onValueChange={([next]) => set(next)} style={{ position: "relative", display: "flex", height: 16 }} {...props}>
    <Slider.Track style={{ flexGrow: 1, background: "silver" }} />
    <Slider.Thumb aria-label={name} style={{ display: "block", width: 16, height: 16, background: "navy" }} />
  </Slider.Root>
);

const toggle = (Root) => ({ name, id, value, set }) => (
  <><Root id={id} checked={value} onCheckedChange={set} style={{ width: 32, height: 16 }} /><label htmlFor={id}>{name}</label></>
);

const Radios = ({ name, value, set }) => (
  <RadioGroup.Root aria-label={name} value={value} onValueChange={set}>
    {data.FRUITS.map((fruit) => <label key={fruit}><RadioGroup.Item value={fruit} style={{ width: 16, height: 16 }} />{fruit}</label>)}
  </RadioGroup.Root>
);

const Digits = ({ name, value, set }) => (
  <Code.Root aria-label={name} value={value} onValueChange={set} autoComplete="off">
    {[0, 1, 2, 3].map((at) => <Code.Input key={at} style={{ width: 24 }} />)}
  </Code.Root>
);

show([
  ["Fruit", data.FRUIT, select(data.FRUITS, "item-aligned")],
  ["Origin", data.APOSTROPHE, select(data.COUNTRIES, "popper")],
  ["Author", data.AUTHOR, select(data.AUTHORS, "popper")],
  ["Flavour", data.FRUIT, Radios],
  ["Volume", data.SLIDER, slider()],
  ["Budget", { empty: 0, held: 4200, give: "2735", want: 2735 }, slider({ max: 5000 })],
  ["Opacity", { empty: 0, held: 0.9, give: "0.35", want: 0.35 }, slider({ max: 1, step: 0.05 })],
  ["Seat", { held: "1111", give: "4071" }, Digits],
  ["Alerts", data.SWITCH, toggle(Switch.Root)],
  ["Terms", data.SWITCH, toggle(Checkbox.Root)],
]);
