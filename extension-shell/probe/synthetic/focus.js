// The focus of a page in the background. The browser moves it there, but does not tell the page.

/** @import { KeyOutcome, Operations } from "../operations.js" */
import { announceEdit } from "../act/fields.js";
import { FRAME_HOLDERS } from "../dom-driver/frames.js";
import { queryEverywhere } from "../see/changes.js";
import { childrenAsShown } from "../see/flat-tree.js";
import { isWorkedOn } from "../shared/driver-ports.js";
import { IN_FIREFOX } from "../shared/environment.js";
import { elementOf, idOf } from "../shared/nodes.js";
import { fits, focusedElement, outwards } from "../shared/tree.js";

export const FOCUSABLE = `a[href], area[href], button, input:not([type=hidden]), select, textarea, iframe, details > summary,
  audio[controls], video[controls], [contenteditable]:not([contenteditable=false]), [tabindex]`;

/** @type {Element | null} What the page last heard has the focus. */
let announcedFocus = null;
/** @type {{ field: HTMLInputElement, before: string } | undefined} An edit that no `change` has followed yet. */
let openEdit;

/** @param {(type: string, hear: (event: Event) => unknown) => void} on */
export function followFocus(on) {
  announcedFocus = focusedElement();
  on("focusin", ({ isTrusted }) => isTrusted && (announcedFocus = focusedElement()));
  on("focusout", ({ isTrusted }) => isTrusted && (announcedFocus = null));
  on("change", () => (openEdit = undefined));
}

/** @param {Element} field */
export function noteOpenEdit(field) {
  const input = /** @type {HTMLInputElement} */ (field);
  if (openEdit?.field !== input && fits(field, "input, textarea")) openEdit = { field: input, before: input.value };
}

export function closeEdit() {
  const edit = openEdit;
  openEdit = undefined;
  if (edit && edit.field.value !== edit.before) announceEdit(edit.field, "change");
}

/** Sends the events for a move of the focus that the browser kept quiet about. */
export function announceFocus() {
  const [from, to] = [announcedFocus, focusedElement()];
  if (!isWorkedOn()) return;
  // Firefox adds a `change` of its own to any `blur`, even a synthetic one.
  if (openEdit && openEdit.field !== to && !(IN_FIREFOX && openEdit.field === from)) closeEdit();
  if (from === to) return;
  announcedFocus = to;
  /** @type {(element: Element | null, types: string[], relatedTarget: Element | null) => void} */
  const send = (element, types, relatedTarget) => {
    if (!element?.isConnected || fits(element, FRAME_HOLDERS)) return;
    types.forEach((type, bubbles) => {
      element.dispatchEvent(new FocusEvent(type, { bubbles: bubbles > 0, composed: true, relatedTarget, view: window }));
    });
  };
  send(from, ["blur", "focusout"], to);
  send(to, ["focus", "focusin"], from);
}

/** @param {Element} hit A press focuses the nearest element that can be, or else nothing. */
export function focusAround(hit) {
  const holder = /** @type {HTMLElement | undefined} */ ([...outwards(hit)].find((it) => fits(it, FOCUSABLE)));
  if (holder) holder.focus({ preventScroll: true });
  else /** @type {HTMLElement | null} */ (focusedElement())?.blur();
  if (!holder && window !== top) window.focus();
  announceFocus();
}

/**
 * @param {Element} root
 * @returns {Generator<HTMLElement>}
 */
function* elementsAsShown(root) {
  yield /** @type {HTMLElement} */ (root);
  for (const child of childrenAsShown(root)) if (typeof child !== "string") yield* elementsAsShown(child);
}

/** @param {HTMLInputElement} radio */
export function radioGroup(radio) {
  const radios = /** @type {Document} */ (radio.getRootNode()).querySelectorAll("input");
  const belongs = (/** @type {HTMLInputElement} */ it) => it.name === radio.name && it.form === radio.form;
  return [...radios].filter((it) => it === radio || (it.type === "radio" && it.name && belongs(it) && !it.disabled));
}

/** @param {HTMLElement} element */
function isTabStop(element) {
  if (!fits(element, FOCUSABLE) || Number(element.getAttribute("tabindex")) < 0 || fits(element, ":disabled")) return false;
  if (element instanceof HTMLInputElement && element.type === "radio" && !element.checked) {
    if (radioGroup(element).some((other) => other.checked || other === focusedElement())) return false;
  }
  return element.checkVisibility({ visibilityProperty: true }) && ![...outwards(element)].some((it) => fits(it, "[inert]"));
}

/**
 * Moves the focus as Tab does. Answers whether it went into a frame, or ran off this document's end.
 * @param {Element | null} start
 * @param {boolean} backwards
 * @returns {KeyOutcome | null}
 */
export function moveAlongTabOrder(start, backwards) {
  const scope = queryEverywhere("dialog:modal").at(-1) ?? document.documentElement;
  const stops = [...elementsAsShown(scope)].filter((element) => element === start || isTabStop(element));
  /** @param {HTMLElement} element */
  const rank = (element) => (element.tabIndex > 0 ? element.tabIndex : Number.MAX_SAFE_INTEGER);
  stops.sort((a, b) => rank(a) - rank(b));
  if (backwards) stops.reverse();
  const next = stops[stops.indexOf(/** @type {HTMLElement} */ (start)) + 1];
  if (next) next.focus();
  else /** @type {HTMLElement | null} */ (focusedElement())?.blur();
  if (next instanceof HTMLInputElement) next.select();
  announceFocus();
  return !next ? "leaves" : fits(next, FRAME_HOLDERS) ? { enters: idOf(next) } : null;
}

/** @type {Operations["continueTab"]} */
export const continueTab = ({ after, backwards }) => moveAlongTabOrder(after === null ? null : elementOf(after), backwards);
