// Editing text as keys would. The browser's own commands do the work, so that undo, `maxlength` and editors behave.

/** @import { TextUnit } from "../operations.js" */
import { editContextOf } from "../see/editors.js";
import { IN_FIREFOX } from "../shared/environment.js";
import { noteOpenEdit } from "./focus.js";
import { sendInput } from "./pointer.js";

/** @typedef {{ forward: boolean, by: TextUnit }} CaretMove */

/** @type {Record<string, string>} The command for each `InputEvent.inputType`, unless it has the same name. */
const EDIT_COMMANDS = { historyUndo: "undo", historyRedo: "redo" };

/** @param {HTMLElement} element */
function asPlainField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element : null;
}

/**
 * @param {HTMLElement} target
 * @param {string} inputType
 * @param {string | null} [data]
 */
export function editText(target, inputType, data = null) {
  const field = asPlainField(target);
  if (field?.readOnly) return;
  const selection = getSelection();
  const targetRanges = !field && selection?.rangeCount ? [new StaticRange(selection.getRangeAt(0))] : [];
  const way = { bubbles: true, cancelable: true, composed: true, view: window };
  if (!sendInput(target, new InputEvent("beforeinput", { inputType, data, targetRanges, ...way }))) return;
  if (editContextOf(target)) return editInContext(editContextOf(target), inputType, data);
  noteOpenEdit(target);
  const erases = inputType.startsWith("delete") && (inputType.endsWith("Forward") ? "forwardDelete" : "delete");
  document.execCommand(erases || (EDIT_COMMANDS[inputType] ?? inputType), false, data ?? undefined);
}

/**
 * The browser's commands leave an `EditContext` alone. It hears only of text that comes and goes; the rest is the page's.
 * @param {any} context
 * @param {string} inputType
 * @param {string | null} data
 */
function editInContext(context, inputType, data) {
  if (inputType !== "insertText" && !inputType.startsWith("delete")) return;
  const ends = [context.selectionStart, context.selectionEnd];
  if (!data && ends[0] === ends[1]) ends[0] = offsetAfter(context.text, ends[0], { forward: inputType.endsWith("Forward"), by: "character" });
  const [updateRangeStart, updateRangeEnd, text] = [Math.min(...ends), Math.max(...ends), data ?? ""];
  const caret = updateRangeStart + text.length;
  context.updateText(updateRangeStart, updateRangeEnd, text);
  context.updateSelection(caret, caret);
  const update = { updateRangeStart, updateRangeEnd, text, selectionStart: caret, selectionEnd: caret };
  context.dispatchEvent(new (Reflect.get(globalThis, "TextUpdateEvent"))("textupdate", update));
}

/** @param {HTMLElement} target */
export function selectEverything(target) {
  const field = asPlainField(target);
  if (field) field.select();
  else getSelection()?.selectAllChildren(target.isContentEditable ? target : document.documentElement);
}

/**
 * Where a move from `offset` ends. Lines are those of the text, not those that wrapping makes.
 * @param {string} text
 * @param {number} offset
 * @param {CaretMove} move
 * @returns {number}
 */
function offsetAfter(text, offset, { forward, by }) {
  const edge = forward ? text.length : 0;
  if (by === "character" || by === "word") {
    const segments = new Intl.Segmenter([], { granularity: by === "word" ? "word" : "grapheme" }).segment(text);
    for (let part; (part = segments.containing(forward ? offset : offset - 1)); ) {
      offset = forward ? part.index + part.segment.length : part.index;
      if (by === "character" || part.isWordLike) return offset;
    }
    return edge;
  }
  const [start, end] = [text.slice(0, offset).lastIndexOf("\n") + 1, `${text}\n`.indexOf("\n", offset)];
  if (by === "lineboundary") return forward ? end : start;
  if (by !== "line" || (forward ? end : start) === edge) return edge;
  const nextStart = forward ? end + 1 : offsetAfter(text, start - 1, { forward, by: "lineboundary" });
  return Math.min(nextStart + offset - start, `${text}\n`.indexOf("\n", nextStart));
}

/**
 * @param {HTMLElement} target
 * @param {CaretMove} move
 * @param {boolean} extend
 */
export function moveCaret(target, move, extend) {
  const field = asPlainField(target);
  if (!field || field.selectionStart === null || field.selectionEnd === null) {
    const by = move.by === "documentboundary" && field ? "lineboundary" : move.by;
    return getSelection()?.modify(extend ? "extend" : "move", move.forward ? "forward" : "backward", by);
  }
  const { selectionStart: start, selectionEnd: end, value } = field;
  const [anchor, head] = field.selectionDirection === "backward" ? [end, start] : [start, end];
  const collapses = !extend && start !== end && move.by === "character";
  const moved = collapses ? (move.forward ? end : start) : offsetAfter(value, head, move);
  const other = extend ? anchor : moved;
  field.setSelectionRange(Math.min(moved, other), Math.max(moved, other), moved < other ? "backward" : "forward");
}

/**
 * @param {HTMLElement} target
 * @param {CaretMove} move
 */
export function eraseText(target, move) {
  const field = asPlainField(target);
  const isCollapsed = field ? field.selectionStart === field.selectionEnd : getSelection()?.isCollapsed;
  if (isCollapsed && move.by !== "character") moveCaret(target, move, true);
  editText(target, `delete${move.by === "word" ? "Word" : "Content"}${move.forward ? "Forward" : "Backward"}`);
}

/** @param {HTMLElement} target All of its text is selected. */
export function moveCaretToEnd(target) {
  const field = asPlainField(target);
  if (!IN_FIREFOX) return getSelection()?.modify("move", "forward", "documentboundary");
  if (!field) return getSelection()?.collapseToEnd();
  const { value } = field;
  if (field.selectionStart !== null) return field.setSelectionRange(value.length, value.length);
  // An email or number field hides its selection, but a new value puts the caret at the end.
  field.value = "";
  field.value = value;
}
