import { createEmptyHistoryState, registerHistory } from "@lexical/history";
import { registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";
import { place, richFields } from "../shared/editors.mjs";

const paragraph = (line) => $createParagraphNode().append($createTextNode(line));

for (const declared of richFields()) {
  const root = place(declared.name, "height: 100px; overflow: auto; border: 1px solid");
  root.contentEditable = "true";
  const editor = createEditor({ onError: reportError });
  editor.setRootElement(root);
  registerRichText(editor);
  registerHistory(editor, createEmptyHistoryState(), 300);
  editor.update(() => $getRoot().append(...declared.value.split("\n").map(paragraph)));
  declared.read = () => editor.read(() => $getRoot().getChildren().map((block) => block.getTextContent()).join("\n"));
}
