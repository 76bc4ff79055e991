import { javascript } from "@codemirror/lang-javascript";
import { EditorView, basicSetup } from "codemirror";
import { codeFields, place } from "../shared/editors.mjs";

for (const declared of codeFields()) {
  const extensions = [basicSetup, javascript(), EditorView.theme({ "&": { height: "150px" } })];
  const view = new EditorView({ doc: declared.value, extensions, parent: place(declared.name) });
  declared.read = () => view.state.doc.toString();
}
