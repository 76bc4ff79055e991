// Hears what the person does while they show a task. Each input is told with the document as it was just before, since
// the input may change or end it. `crates/core/src/sessions/lesson.rs` decides which of them become steps.

/** @import { FactUpdate, InputPlace, Operations, Point } from "../operations.js" */
import { heldValue } from "../act/fields.js";
import { isPressOnBar } from "../guard/bar-presses.js";
import { factsNow } from "../see/capture.js";
import { drawnEditorOf, isTerminal, shownFor } from "../see/editors.js";
import { elementAt, fits, typingTarget } from "../shared/tree.js";
import { isAbandoned, nextInputs, noteAsked, takeUnconfirmed, tell } from "./outbox.js";
import { modifiersOf, placeOf } from "./place.js";

const DRAG_PX = 8;
const CHOSEN = "select, input:is([type=checkbox], [type=radio], [type=range], [type=color], [type=file])";
const TYPED = `textarea, input:not(${CHOSEN}, [type=button], [type=submit], [type=reset], [type=image])`;
const SILENT_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified)$/;
/** With a modifier, these still only edit the text. */
const EDITING_KEYS = /^([acvxyz]|Arrow.*|Backspace|Delete|Home|End|Insert)$/i;

/** @type {AbortController | undefined} */
let listeners;
/** @type {{ element: Element, point: Point, at: InputPlace, facts: FactUpdate, event: MouseEvent, count: number } | undefined} */
let press;
/** @type {{ field: HTMLElement, at: InputPlace, facts: FactUpdate, before: string, latest: string } | undefined} */
let edit;
/** Whether the last input was a character for no field, so that the next one needs no facts of its own. */
let isInRun = false;

/** The field or editor that has the focus, unless it is a terminal, which keeps no text. */
function textField() {
  const focused = /** @type {HTMLElement | null} */ (typingTarget());
  const editor = focused && drawnEditorOf(focused);
  if (editor) return isTerminal(editor) ? undefined : editor.box;
  return focused && (focused.isContentEditable || fits(focused, TYPED)) ? focused : undefined;
}

/** @param {HTMLElement | undefined} field */
function beginEdit(field) {
  if (!field || edit?.field === field) return;
  endEdit();
  const before = heldValue(field);
  edit = { field, at: placeOf(field), facts: factsNow(), before, latest: before };
}

function endEdit() {
  if (!edit) return;
  const { field, at, facts, before, latest } = edit;
  edit = undefined;
  // A page may empty a field as soon as it has what it wants.
  const value = heldValue(field) || latest;
  if (value !== before) tell({ text: { value, before, afterwards: fits(field, TYPED) ? null : factsNow() } }, at, facts);
  isInRun = false;
}

/** @param {MouseEvent} [release] */
function endPress(release) {
  if (!press) return;
  const { point, at, facts, event, count } = press;
  [press, isInRun] = [undefined, false];
  const end = release && { x: release.clientX, y: release.clientY };
  const under = end && Math.hypot(end.x - point.x, end.y - point.y) > DRAG_PX ? document.elementsFromPoint(end.x, end.y) : [];
  const droppedOn = under.filter(({ localName }) => localName !== "tabreins-indicator").map((it) => placeOf(it, end));
  tell({ press: { button: event.button, count, modifiers: modifiersOf(event), droppedOn } }, at, facts);
  const observer = new MutationObserver(() => (observer.disconnect(), tell("answered")));
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  setTimeout(() => observer.disconnect());
}

function endAll() {
  endEdit();
  endPress();
}

/** @param {PointerEvent} event */
function pointerDown(event) {
  endAll();
  if (isPressOnBar(event)) return;
  const point = { x: event.clientX, y: event.clientY };
  const element = elementAt(point);
  if (element) press = { element, point, at: placeOf(element, point), facts: factsNow(), event, count: 1 };
}

/** @param {KeyboardEvent} event */
function keyDown(event) {
  const { key } = event;
  if (!key || SILENT_KEYS.test(key) || event.isComposing) return;
  const [field, focused] = [textField(), typingTarget()];
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const isCommand = /^(Enter|Escape|Tab|ArrowUp|ArrowDown|F\d+)$/.test(key) || (isShortcut && !EDITING_KEYS.test(key));
  // Some editors take keys with no `input` event.
  if (field && !isCommand) return beginEdit(field);
  if (focused && fits(focused, CHOSEN) && key !== "Enter") return;
  endAll();
  const isCharacter = !isShortcut && [...key].length === 1;
  const at = placeOf(field ?? (focused ? shownFor(focused) : document.documentElement));
  tell({ key: { key, modifiers: modifiersOf(event), inText: Boolean(field) } }, at, isCharacter && isInRun ? null : factsNow());
  isInRun = isCharacter;
}

/** @param {Event} event */
function changed(event) {
  const [first] = event.composedPath();
  // An event from a closed shadow root names only its host.
  const field = /** @type {HTMLInputElement} */ (first instanceof Element && fits(first, `${CHOSEN}, ${TYPED}`) ? first : typingTarget());
  if (!field || !fits(field, CHOSEN)) {
    const typed = field && field === first && !drawnEditorOf(field) && fits(field, TYPED) ? field : textField();
    if (!typed || event.type === "change") return endEdit();
    // The browser fills a form in with no event beforehand.
    if (edit?.field !== typed) {
      beginEdit(typed);
      if (edit) edit.before = "";
    }
    if (edit) edit.latest = heldValue(typed);
  } else if (event.type === (/^(range|color)$/.test(field.type) ? "change" : "input")) {
    if (press?.element === field) press = undefined;
    endAll();
    const { files, checked, value } = field;
    const chosen = field instanceof HTMLSelectElement ? [...field.selectedOptions].map(({ label }) => label) : [value];
    const text = /^(checkbox|radio)$/.test(field.type) ? `${checked}` : field.multiple ? JSON.stringify(chosen) : (chosen[0] ?? "");
    const what = files ? { files: [...files].map(({ name }) => name) } : { choice: { value: text, hasFocus: typingTarget() === field } };
    tell(what, placeOf(field), factsNow());
  }
}

/** @param {NavigateEvent} event */
function navigating({ navigationType, userInitiated, destination }) {
  if (navigationType === "traverse" && userInitiated && destination.sameDocument) {
    endAll();
    setTimeout(() => tell({ arrived: "history" }));
  } else if (!destination.sameDocument && !(navigationType === "traverse" && userInitiated)) {
    endAll();
    tell("leaving");
  }
}

function tellArrival() {
  const { type } = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]) ?? {};
  tell({ arrived: type === "reload" ? "reload" : type === "back_forward" ? "history" : document.referrer ? "referred" : "unreferred" });
}

function stopListening() {
  listeners?.abort();
  [listeners, press, edit] = [undefined, undefined, undefined];
}

/** @type {Operations["watchInputs"]} */
export const watchInputs = () => {
  noteAsked();
  if (listeners) return;
  const { signal } = (listeners = new AbortController());
  /** @type {WeakSet<Event>} */
  const heard = new WeakSet();
  /** @type {(type: string, hear: (event: any) => unknown) => void} */
  const on = (type, hear) => {
    /** @param {Event | undefined} event */
    const once = (event) => {
      if (isAbandoned()) return stopListening(), void takeUnconfirmed();
      if (event?.isTrusted && event.type === type && !heard.has(event)) heard.add(event), hear(event);
    };
    addEventListener(type, once, { capture: true, signal });
    // As for the bar, a press is announced ahead of the page's own listeners.
    addEventListener(`tabreins-${type}`, () => queueMicrotask(() => once(window.event)), { signal });
  };
  on("pointerdown", pointerDown);
  on("mousedown", ({ detail }) => press && (press.count = detail));
  on("pointerup", endPress);
  on("drop", endPress);
  on("dragend", endPress);
  on("contextmenu", () => endPress());
  on("keydown", keyDown);
  on("beforeinput", () => beginEdit(textField()));
  on("paste", () => beginEdit(textField()));
  on("input", changed);
  on("change", changed);
  on("focusout", endEdit);
  on("pagehide", endAll);
  if (window !== window.top) return;
  on("pageshow", ({ persisted }) => persisted && tell({ arrived: "history" }));
  globalThis.navigation?.addEventListener("navigate", navigating, { signal });
  tellArrival();
};

/** @type {Operations["awaitInputs"]} */
export const awaitInputs = (asked) => (watchInputs(), nextInputs(asked));

/** @type {Operations["endInputs"]} */
export const endInputs = () => {
  endAll();
  stopListening();
  return takeUnconfirmed();
};
