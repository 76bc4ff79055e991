// Facts about form fields, and the ways to set those that take no typing.

/** @import { Operations } from "../operations.js" */
import { drawnText } from "../see/drawn-lines.js";
import { drawnEditorAt, drawnEditorOf, editContextOf, isTerminal, shownFor } from "../see/editors.js";
import { elementOf, idOf } from "../shared/nodes.js";
import { madeByPage } from "../shared/page-world.js";
import { fits, outwards, shadowOf, typingTarget } from "../shared/tree.js";
import { announceFocus } from "../synthetic/focus.js";
import { moveCaretToEnd } from "../synthetic/text.js";
import { drawnBoxes, isDisabled } from "./aim.js";
import { noteActedOn } from "./settle.js";

const FIELDS = `input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false]),
  [role=combobox], [role=checkbox], [role=switch], [role=radio], [role=slider]`;

/**
 * The field that an element stands for: itself, its label's control, or the one field that it wraps.
 * @param {HTMLElement} element
 * @returns {HTMLElement}
 */
function fieldBehind(element) {
  const editor = drawnEditorAt(element.closest("label")?.control ?? element);
  if (editor) return editor.box;
  if (element.matches("input, textarea, select")) return element;
  if (element.isContentEditable) return element;
  const labelled = element.closest("label")?.control;
  if (labelled) return labelled;
  const role = element.getAttribute("role");
  if (role && !["combobox", "textbox", "searchbox", "search", "group"].includes(role)) return element;
  const inner = [element, shadowOf(element)].flatMap((root) => [...(root?.querySelectorAll(FIELDS) ?? [])]);
  const shown = inner.filter((field) => field.checkVisibility() && !field.closest("[aria-hidden=true]"));
  const editors = shown.filter((field) => !field.parentElement?.isContentEditable);
  return editors.length === 1 ? /** @type {HTMLElement} */ (editors[0]) : element;
}

/** @param {HTMLElement} field */
export function heldValue(field) {
  const editor = fits(field, "input, textarea") ? undefined : drawnEditorOf(field);
  if (editor) return isTerminal(editor) ? "" : drawnText(editor).text;
  if (field.matches("input, textarea")) return /** @type {HTMLInputElement} */ (field).value;
  return field.getAttribute("aria-valuenow") ?? field.innerText;
}

/** @type {Operations["describeField"]} */
export const describeField = ({ node }) => {
  const field = fieldBehind(elementOf(node));
  const editor = drawnEditorOf(field);
  const input = /** @type {HTMLInputElement} */ (editor?.input ?? field);
  /** @param {string} name */
  const aria = (name) => field.getAttribute(`aria-${name}`)?.toLowerCase() ?? "";
  const options = field instanceof HTMLSelectElement ? [...field.options] : [];
  return {
    node: idOf(field),
    tag: field.localName,
    type: field.localName === "input" ? input.type : "",
    role: field.getAttribute("role")?.toLowerCase() ?? "",
    editable: Boolean(field.isContentEditable || editor || editContextOf(field)),
    disabled: isDisabled(input),
    readOnly: input.readOnly === true || aria("readonly") === "true",
    value: heldValue(field) ?? "",
    checked: field.localName === "input" ? input.checked : (aria("checked") || aria("pressed")) === "true",
    popup: aria("haspopup"),
    autocomplete: aria("autocomplete"),
    expanded: aria("expanded") === "true",
    inSearch: !!field.closest("search, [role=search]") || input.name === "q",
    multiple: input.multiple === true,
    options: options.map((option) => {
      const { label, value, selected } = option;
      return { label, value, selected, disabled: option.matches(":disabled") };
    }),
  };
};

/** @type {Operations["findFocus"]} */
export const findFocus = () => {
  const focused = typingTarget();
  return focused && { node: idOf(shownFor(focused)), holdsFrame: focused.matches("iframe, frame, object, embed") };
};

/**
 * Answers whether the element has the focus. One that had it already keeps its caret.
 * @type {Operations["focus"]}
 */
export const focus = ({ node, select }) => {
  const element = elementOf(node);
  const editor = element.isContentEditable ? element.closest("[contenteditable]") : null;
  const holder = /** @type {HTMLElement} */ (drawnEditorOf(element)?.input ?? editor ?? element);
  const had = typingTarget() === holder;
  holder.focus();
  announceFocus();
  noteActedOn(element);
  const focused = typingTarget();
  if (!focused || ![...outwards(focused)].includes(holder)) return false;
  if (had && !select) return true;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else if (element.isContentEditable) getSelection()?.selectAllChildren(element);
  else return true;
  if (!select) moveCaretToEnd(element);
  return true;
};

/** @type {Operations["blur"]} */
export const blur = ({ node }) => elementOf(node).blur();

/**
 * @param {Element} field
 * @param {string[]} types
 */
export function announceEdit(field, ...types) {
  for (const type of types) field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/**
 * Pages take up a value when the focus leaves its field. It comes back, so that Enter can follow.
 * @type {Operations["commitEdit"]}
 */
export const commitEdit = ({ node, keepFocus }) => {
  const field = elementOf(node);
  if (keepFocus) return announceEdit(field, "change");
  if (typingTarget() !== field) return;
  field.blur();
  announceFocus();
  if (!typingTarget()) field.focus({ preventScroll: true });
};

/**
 * Answers whether an editor took the text as a paste. The clipboard is not touched.
 * @type {Operations["paste"]}
 */
export const paste = ({ text }) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  return typingTarget()?.dispatchEvent(madeByPage("paste", text) ?? paste) === false;
};

/** @type {Operations["tryValue"]} */
export const tryValue = ({ node, value }) => Object.assign(elementOf(node).cloneNode(), { value }).value;

/** @type {Operations["setValue"]} */
export const setValue = ({ node, value }) => {
  const field = /** @type {HTMLInputElement} */ (elementOf(node));
  field.focus();
  field.value = value;
  announceEdit(field, "input", "change");
};

/**
 * The drop-down that an option is in. The system draws its list, out of a pointer's reach.
 * @type {Operations["dropDownOf"]}
 */
export const dropDownOf = ({ node }) => {
  const option = elementOf(node);
  const select = option.closest("select");
  if (!(option instanceof HTMLOptionElement) || !select || select.multiple || select.size > 1) return null;
  return { select: idOf(select), index: option.index, disabled: option.matches(":disabled") };
};

/** @type {Operations["selectOptions"]} */
export const selectOptions = ({ node, chosen }) => {
  const select = /** @type {HTMLSelectElement} */ (elementOf(node));
  select.focus();
  noteActedOn(select);
  [...select.options].forEach((option, index) => (option.selected = chosen.includes(index)));
  announceEdit(select, "input", "change");
};

/** @param {number} node */
function formAround(node) {
  const field = /** @type {HTMLInputElement} */ (elementOf(node));
  return field.form ?? [...outwards(field)].find((outer) => outer instanceof HTMLFormElement);
}

/** @type {Operations["formOf"]} */
export const formOf = ({ node }) => {
  const form = formAround(node);
  if (!form) return null;
  // A field named "elements" hides the form's own property.
  const controls = /** @type {HTMLInputElement[]} */ ([...Reflect.get(HTMLFormElement.prototype, "elements", form)]);
  const button = controls.find((control) => control.type === "submit");
  const checked = !form.noValidate && !button?.formNoValidate;
  const invalid = controls.filter((control) => checked && control.willValidate && !control.validity.valid);
  return {
    button: button ? { node: idOf(button), disabled: isDisabled(button), drawn: drawnBoxes(button).length > 0 } : null,
    invalid: invalid.map((control) => ({ node: idOf(control), message: control.validationMessage })),
  };
};

/** @type {Operations["submitForm"]} */
export const submitForm = ({ node }) => HTMLFormElement.prototype.requestSubmit.call(formAround(node));

/**
 * What an option of a custom list may be asked for by, besides its name.
 * @type {Operations["describeOption"]}
 */
export const describeOption = ({ node }) => {
  const option = elementOf(node);
  const value = option.getAttribute("data-value") ?? option.getAttribute("value");
  return { value, selected: option.matches("[aria-selected=true], [aria-checked=true], :checked") };
};

/**
 * The text in and around a widget, where it shows what was picked.
 * @type {Operations["textAround"]}
 */
export const textAround = ({ node }) => {
  const around = [...outwards(elementOf(node))].slice(0, 4).filter((outer) => outer !== document.documentElement);
  return around.map((outer) => (heldValue(/** @type {HTMLElement} */ (outer)) ?? "").slice(0, 2000));
};
