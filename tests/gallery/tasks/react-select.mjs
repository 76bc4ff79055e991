import { createElement as h } from "react";
import { createRoot } from "react-dom/client";
import Select from "react-select";

const options = ["Guinea-Bissau", "Equatorial Guinea", "Guinea", "Ghana"].map((label) => ({ label, value: label }));
window.chosen = {};

const select = (name, isSearchable) =>
  h(Select, { options, isSearchable, "aria-label": name, onChange: ({ value }) => (window.chosen[name] = value) });

createRoot(document.querySelector("main")).render(h("div", null, select("From", true), select("To", false)));
