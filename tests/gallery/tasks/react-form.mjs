import { createElement as h, useState } from "react";
import { createRoot } from "react-dom/client";

function Form() {
  const [state, setState] = useState({
    name: "Old name",
    bio: "Old bio",
    plan: "free",
    news: false,
    size: "s",
    day: "",
    volume: "1",
  });
  const set = (key, value) => setState((old) => ({ ...old, [key]: value }));
  const bound = (key) => ({ value: state[key], onChange: ({ target }) => set(key, target.value) });
  const labelled = (text, ...control) => h("label", null, text, h(...control));
  const size = (text, value) =>
    labelled(text, "input", {
      type: "radio",
      name: "size",
      checked: state.size === value,
      onChange: () => set("size", value),
    });
  const onSubmit = (event) => {
    event.preventDefault();
    window.submitted = state;
  };
  return h(
    "form",
    { onSubmit },
    labelled("Name", "input", bound("name")),
    labelled("Bio", "textarea", bound("bio")),
    labelled(
      "Plan",
      "select",
      bound("plan"),
      h("option", { value: "free" }, "Free"),
      h("option", { value: "team" }, "Team"),
    ),
    labelled("News", "input", {
      type: "checkbox",
      checked: state.news,
      onChange: ({ target }) => set("news", target.checked),
    }),
    size("Small", "s"),
    size("Large", "l"),
    labelled("Day", "input", { type: "date", ...bound("day") }),
    labelled("Volume", "input", { type: "range", ...bound("volume") }),
    labelled("Fixed", "input", { value: "constant", onChange() {} }),
    h("button", null, "Save"),
  );
}

createRoot(document.querySelector("main")).render(h(Form));
