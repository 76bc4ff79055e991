// Facts about form fields, and the ways to set those that take no typing.

/** @import { Operations } from "../operations.js" */
import { drawnText } from "../see/drawn-lines.js";
import { drawnEditorAt, drawnEditorOf, editContextOf, isTerminal, shownFor } from "../see/editors.js";
import { elementOf, idOf } from "../shared/nodes.js";
import { fits, outwards, shadowOf, typingTarget } from "../shared/tree.js";
import { announceFocus } from "../synthetic/focus.js";
import { moveCaretToEnd } from "../synthetic/text.js";
import { FIELDS, TEXT_INPUT, isDrawn, layersAround } from "../widgets/drawn.js";
import { limitOf, numberByHandle, partsOf, rangeEndOf, standsAfterTags } from "../widgets/parts.js";
import { drawnBoxes, isDisabled } from "./aim.js";
import { lastAction, noteActedOn } from "./settle.js";

/** A page may give one of these roles to a box around the real input. */
const WRAPPING_ROLES = ["combobox", "textbox", "searchbox", "search", "group", "spinbutton", "slider", "checkbox", "switch"];

/**
 * The one field that names this element as its label.
 * @param {HTMLElement} label
 */
function fieldLabelledBy(label) {
  const root = /** @type {Document | ShadowRoot} */ (label.getRootNode());
  const named = label.id && !label.role ? [...root.querySelectorAll(`[aria-labelledby~="${CSS.escape(label.id)}"]`)] : [];
  return /** @type {HTMLElement | undefined} */ (named.find((it) => fits(it, `${FIELDS}, [aria-haspopup], [role$=group]`)));
}

/**
 * An input that only draws a placeholder, in a picker that takes the focus itself.
 * @param {Element} element
 */
const isDecoration = (element) => fits(element, `[role=combobox][tabindex="0"] input[tabindex="-1"]`);

/**
 * The field that an element stands for: itself, its label's control, or the one field that it wraps.
 * @param {HTMLElement} element
 * @returns {HTMLElement}
 */
function fieldBehind(element) {
  const editor = drawnEditorAt(element.closest("label")?.control ?? element);
  if (editor) return editor.box;
  const picker = element.parentElement?.closest("[role=combobox]");
  // A picker may draw its choice as a text box or a list, and keep the `select` that it stands for inside.
  const isPartOfPicker = picker && fits(element, `select[tabindex="-1"], [role=textbox], [role=listbox], :not([role], ${FIELDS})`);
  if (isDecoration(element) || (isPartOfPicker && !element.isContentEditable && !fits(element, TEXT_INPUT))) return fieldBehind(/** @type {HTMLElement} */ (picker));
  if (element.matches("input, textarea, select")) return element;
  if (element.isContentEditable) return element;
  const isControl = element.role === "combobox" || element.hasAttribute("aria-haspopup");
  const labelled = element.closest("label")?.control ?? fieldLabelledBy(element);
  if (labelled && labelled !== element && !isControl) return fits(labelled, "select, [role=group]") && !labelled.contains(element) ? fieldBehind(labelled) : labelled;
  const role = element.getAttribute("role");
  if ((role && !WRAPPING_ROLES.includes(role)) || element.hasAttribute("aria-checked")) return element;
  const inner = [element, shadowOf(element)].flatMap((root) => [...(root?.querySelectorAll(FIELDS) ?? [])]);
  const shown = inner.filter((field) => {
    const isInPopup = role === "combobox" && layersAround(field.parentElement ?? field, element).length > 0;
    const isShown = fits(field, "select") ? isDrawn(field) && !fits(field, "[tabindex='-1']") : field.checkVisibility({ visibilityProperty: true });
    return isShown && !field.closest("[aria-hidden=true]") && !isInPopup && !isDecoration(field);
  });
  const fields = shown.filter((field) => !field.parentElement?.isContentEditable && !shown.some((it) => it !== field && field.contains(it)));
  // A code with a box for each character is typed into the first.
  const isCode = fields.length > 1 && fits(fields[0], "input") && fields.slice(1).every((box) => fits(box, `input[maxlength="1"]`));
  return fields.length === 1 || isCode ? /** @type {HTMLElement} */ (fields[0]) : element;
}

/** @param {HTMLElement} field */
export function heldValue(field) {
  const editor = fits(field, "input, textarea") ? undefined : drawnEditorOf(field);
  if (editor) return isTerminal(editor) ? "" : drawnText(editor).text;
  if (field.matches("input, textarea")) return /** @type {HTMLInputElement} */ (field).value;
  return field.getAttribute("aria-valuenow") ?? numberByHandle(field) ?? field.innerText;
}

/**
 * The box that has the role for an input, unless the input is a search box in its popup.
 * @param {HTMLElement} field
 */
function pickerAround(field) {
  const picker = fits(field, TEXT_INPUT) ? field.closest("[role=combobox]") : null;
  return picker && layersAround(field.parentElement ?? field, picker).length === 0 ? picker : null;
}

/** @type {Operations["describeField"]} */
export const describeField = ({ node }) => {
  const field = fieldBehind(elementOf(node));
  const editor = drawnEditorOf(field);
  const input = /** @type {HTMLInputElement} */ (editor?.input ?? field);
  const wrapper = pickerAround(field);
  /** @param {string} name */
  const aria = (name) => (field.getAttribute(`aria-${name}`) ?? wrapper?.getAttribute(`aria-${name}`))?.toLowerCase() ?? "";
  const role = (wrapper ?? field).getAttribute("role")?.toLowerCase() ?? (numberByHandle(field) ? "slider" : "");
  const search = field.closest("search, [role=search]");
  const rangeEnd = rangeEndOf(field);
  const options = field instanceof HTMLSelectElement ? [...field.options] : [];
  return {
    node: idOf(field),
    tag: field.localName,
    type: field.localName === "input" ? input.type : "",
    role,
    editable: Boolean(field.isContentEditable || editor || editContextOf(field)),
    disabled: isDisabled(input),
    readOnly: input.readOnly === true || aria("readonly") === "true",
    value: heldValue(field) ?? "",
    checked: field.localName === "input" && !fits(field, "[role=switch][aria-checked]") ? input.checked : (aria("checked") || aria("pressed")) === "true",
    popup: aria("haspopup"),
    autocomplete: aria("autocomplete"),
    inSearch: (!!search && (role !== "combobox" || search.querySelectorAll(TEXT_INPUT).length === 1)) || input.name === "q",
    multiple: input.multiple === true,
    options: options.map((option) => {
      const { label, value, selected } = option;
      return { label, value, selected, disabled: option.matches(":disabled") };
    }),
    placeholder: field.getAttribute("placeholder") ?? "",
    maxLength: input.maxLength > 0 ? input.maxLength : null,
    min: limitOf(field, "min"),
    max: limitOf(field, "max"),
    step: limitOf(field, "step"),
    clipped: input.type === "range" && [field, field.parentElement].some((box) => box && (!isDrawn(box) || getComputedStyle(box).clip !== "auto")),
    pointer: input.readOnly === true && getComputedStyle(field).cursor === "pointer",
    ownSuggestions: field.getAttribute("autocomplete") === "off",
    afterTags: standsAfterTags(field),
    rangeEnd: rangeEnd ? idOf(rangeEnd) : null,
    parts: partsOf(field),
  };
};

/** @type {Operations["describeSettledField"]} */
export const describeSettledField = async (args) => {
  await lastAction.settling;
  return describeField(args);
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

/**
 * @param {Element} field
 * @param {string[]} types
 */
export function announceEdit(field, ...types) {
  for (const type of types) field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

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
