import CodeMirror from "codemirror5";
import "codemirror5/addon/edit/closebrackets.js";
import "codemirror5/lib/codemirror.css";
import "codemirror5/mode/javascript/javascript.js";
import { codeFields, place } from "../shared/editors.mjs";

for (const declared of codeFields()) {
  const editor = CodeMirror(place(declared.name), { value: declared.value, lineNumbers: true, autoCloseBrackets: true });
  editor.setSize(null, 150);
  declared.read = () => editor.getValue();
}
