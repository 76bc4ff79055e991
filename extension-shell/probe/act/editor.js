// Pasting into and copying from what has the focus. The events are synthetic, so the clipboard is never touched.

/** @import { Operations } from "../operations.js" */
import { holdsSecret } from "../guard/secrets.js";
import { drawnText } from "../see/drawn-lines.js";
import { drawnEditorOf, editContextOf, isMonospace, isTerminal, leavesLinesOut } from "../see/editors.js";
import { elementOf } from "../shared/nodes.js";
import { madeByPage } from "../shared/page-world.js";
import { typingTarget } from "../shared/tree.js";

/**
 * @param {"paste" | "copy"} type
 * @param {string} text
 * @returns {ClipboardEvent}
 */
function clipboardEvent(type, text) {
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData("text/plain", text);
  return madeByPage(type, text) ?? new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
}

/** @type {Operations["pasteText"]} */
export const pasteText = ({ text }) => {
  const target = typingTarget() ?? document.body;
  const context = editContextOf(target);
  const before = context?.text;
  // The browser pastes nothing into an `EditContext`, so a page that does so need not cancel the event.
  return !target.dispatchEvent(clipboardEvent("paste", text)) || context?.text !== before || before === text;
};

/** @type {Operations["copySelected"]} */
export const copySelected = () => {
  const target = typingTarget();
  if (!target || holdsSecret(target)) return null;
  const copy = clipboardEvent("copy", "");
  const isHandled = !target.dispatchEvent(copy);
  const given = copy.clipboardData?.getData("text/plain");
  if (isHandled && given) return given;
  // Others leave it to the browser, and put the selection where it will look.
  return target instanceof HTMLTextAreaElement ? target.value : (editContextOf(target)?.text ?? null);
};

/**
 * A terminal has no key to select with, since every key belongs to the program in it.
 * @type {Operations["copyScreen"]}
 */
export const copyScreen = ({ node }) => {
  const { input, lines } = drawnEditorOf(elementOf(node)) ?? {};
  if (!input || !lines) return null;
  const { left, top, right, bottom } = lines.getBoundingClientRect();
  const [start, end] = [{ clientX: left + 1, clientY: top + 1 }, { clientX: right - 1, clientY: bottom - 1 }];
  /** @type {(type: string, at: MouseEventInit, buttons: number) => void} */
  const send = (type, at, buttons) => lines.dispatchEvent(new MouseEvent(type, { ...at, buttons, detail: 1, bubbles: true, cancelable: true, composed: true, view: window }));
  /** @type {(from: MouseEventInit, to: MouseEventInit) => void} */
  const select = (from, to) => [send("mousedown", from, 1), send("mousemove", to, 1), send("mouseup", to, 0)];
  const copy = clipboardEvent("copy", "");
  select(start, end);
  input.dispatchEvent(copy);
  select(end, end);
  return copy.clipboardData?.getData("text/plain") || null;
};

/**
 * The text of an editable element, less placeholders. `innerText` would double the breaks between paragraphs.
 * @param {HTMLElement} root
 */
function editableText(root) {
  const blocks = /** @type {HTMLElement[]} */ ([...root.children]);
  const areLines = blocks.length === root.childNodes.length && blocks.every((it) => !getComputedStyle(it).display.startsWith("inline"));
  const text = areLines ? blocks.map((line) => line.innerText?.replace(/\n$/, "")).join("\n") : root.innerText;
  const placeholders = /** @type {HTMLElement[]} */ ([...root.querySelectorAll("[aria-hidden=true][contenteditable=false]")]);
  return placeholders.reduce((rest, placeholder) => rest.replace(placeholder.innerText, ""), text);
}

/** @type {Operations["describeEditor"]} */
export const describeEditor = ({ node }) => {
  const element = elementOf(node);
  const drawn = drawnEditorOf(element);
  const isCode = isMonospace(getComputedStyle(drawn?.lines ?? element));
  if (drawn) return { ...drawnText(drawn), drawsItself: true, isCode, isTerminal: isTerminal(drawn) };
  const context = editContextOf(element);
  const text = context && !element.textContent ? context.text : editableText(element);
  return { text, isPartial: leavesLinesOut(element), drawsItself: Boolean(context), isCode, isTerminal: false };
};
