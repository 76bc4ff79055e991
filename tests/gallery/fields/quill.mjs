import Quill from "quill";
import "quill/dist/quill.bubble.css";
import { place, richFields } from "../shared/editors.mjs";

for (const declared of richFields()) {
  const quill = new Quill(place(declared.name, "height: 100px"), { theme: "bubble", placeholder: "Write here" });
  quill.setText(declared.value);
  declared.read = () => quill.getText().replace(/\n$/, "");
}
