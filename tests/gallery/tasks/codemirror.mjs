import { EditorView, basicSetup } from "codemirror";

// Long enough that most of its lines are not in the DOM.
const doc = Array.from({ length: 2000 }, (_, line) => `old(${line});`).join("\n");
const extensions = [basicSetup, EditorView.theme({ "&": { height: "300px" } })];
const view = new EditorView({ doc, extensions, parent: document.querySelector("main") });
window.content = () => view.state.doc.toString();
