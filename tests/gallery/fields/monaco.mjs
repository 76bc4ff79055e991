import * as monaco from "monaco-editor";
import { codeFields, place } from "../shared/editors.mjs";
import { field } from "../shared/field.mjs";

// Its language services run in workers of their own, which this page does not serve.
window.MonacoEnvironment = { getWorker: () => new Worker("data:text/javascript,") };

const fields = codeFields();
// Monaco takes keys through an EditContext where the browser has one, and otherwise through a text area.
const older = fields.slice(0, 2).map(({ name, give }, at) => field(`Older${name}`, { held: fields[at].value, give }));
for (const declared of [...fields, ...older]) {
  const options = { value: declared.value, language: "java", ariaLabel: declared.name };
  const editor = monaco.editor.create(place("", "height: 150px"), { ...options, editContext: !older.includes(declared) });
  declared.read = () => editor.getValue();
}
