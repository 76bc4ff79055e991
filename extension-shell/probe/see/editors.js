// Editors that draw their text themselves, and take keys through an element that nobody sees. The box that a person
// sees stands for the whole editor, in snapshots and as a target.

import { fits, outwards } from "../shared/tree.js";
import { queryAsUsual } from "./changes.js";

/**
 * `input` takes the keys, and `lines` is the part of `box` in which the text is drawn.
 * @typedef {{ box: HTMLElement, input: HTMLElement, lines: Element }} DrawnEditor
 */

const SMALLEST_INPUT_PX = 8;
const SMALLEST_BOX = { width: 40, height: 12 };
const LEVELS_CLIMBED = 3;
const PARTS_SEARCHED = 80;
const FIELDS = "input:not([type=hidden]), textarea, select, [contenteditable]";

/** @type {Map<Element, DrawnEditor> | null} By box and by input, worked out once for a walk. */
let known = null;

function drawnEditors() {
  if (known) return known;
  known = new Map();
  queueMicrotask(() => (known = null));
  const hosts = "EditContext" in globalThis ? queryAsUsual('[role=textbox], [tabindex="0"]').filter(editContextOf) : [];
  for (const input of /** @type {HTMLElement[]} */ ([...hosts, ...queryAsUsual("textarea")])) {
    const editor = !isDecoy(input) && isOutOfSight(input) && editorOfInput(input);
    if (editor && !known.has(editor.box)) known.set(editor.box, editor).set(input, editor);
  }
  return known;
}

/**
 * The editor whose box or input this is.
 * @param {Element} element
 */
export function drawnEditorOf(element) {
  const editors = drawnEditors();
  return editors.size === 0 ? undefined : editors.get(element);
}

/**
 * The editor that the element is a part of, or the only one that it wraps.
 * @param {Element} element
 */
export function drawnEditorAt(element) {
  const editors = [...new Set(drawnEditors().values())];
  if (editors.length === 0 || (fits(element, FIELDS) && !drawnEditorOf(element))) return undefined;
  const wrapped = editors.filter(({ box }) => [...outwards(box)].includes(element));
  return editors.find(({ box }) => box.contains(element)) ?? (wrapped.length === 1 ? wrapped[0] : undefined);
}

/**
 * The element that stands for this one.
 * @template {Element} T
 * @param {T} element
 */
export function shownFor(element) {
  return (element.localName === "textarea" || editContextOf(element) ? drawnEditorOf(element)?.box : null) ?? element;
}

/**
 * @param {Element} element
 * @returns {any}
 */
export function editContextOf(element) {
  return element.localName === "form" ? null : Reflect.get(element, "editContext");
}

/**
 * Kept for input methods or for measuring text, and not for the keyboard.
 * @param {Element} element
 */
export function isDecoy(element) {
  return fits(element, "textarea[readonly][aria-hidden=true]");
}

/**
 * A terminal takes one line at a time, and what it draws is not its value.
 * @param {DrawnEditor} editor
 */
export function isTerminal({ input }) {
  return input.getAttribute("aria-multiline") === "false";
}

/** @param {{ fontFamily: string }} style */
export function isMonospace({ fontFamily }) {
  return /mono|courier|consol|menlo|monaco/i.test(fontFamily);
}

/** @param {HTMLElement} input */
function isOutOfSight(input) {
  if (!input.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height, right, bottom } = input.getBoundingClientRect();
  if (Math.min(width, height) < SMALLEST_INPUT_PX || right + scrollX < -innerWidth || bottom + scrollY < -9 * innerHeight) return true;
  const { opacity, zIndex } = getComputedStyle(input);
  const holder = input.parentElement;
  const isClipped = holder !== null && holder.clientHeight < 2 && getComputedStyle(holder).overflow !== "visible";
  return Number(opacity) === 0 || Number(zIndex) < 0 || isClipped;
}

/**
 * Pages also hide text areas to copy from, and to catch robots. Only an editor has text beside it that invites typing.
 * @param {HTMLElement} input
 * @returns {DrawnEditor | undefined}
 */
function editorOfInput(input) {
  const around = /** @type {HTMLElement[]} */ (outwards(input).drop(1).take(LEVELS_CLIMBED).toArray());
  const box = around.find((it) => it.offsetWidth >= SMALLEST_BOX.width && it.offsetHeight >= SMALLEST_BOX.height);
  if (!box || fits(box, "html, body, form")) return undefined;
  const parts = /** @type {HTMLElement[]} */ ([box]);
  for (let at = 0; at < parts.length && parts.length < PARTS_SEARCHED; at += 1) {
    const inner = /** @type {HTMLElement[]} */ ([...parts[at].children].slice(0, PARTS_SEARCHED / 4));
    parts.push(...inner.filter((it) => it !== input && !fits(it, FIELDS) && it.checkVisibility()));
  }
  const wide = parts.filter((part) => part.offsetWidth >= box.offsetWidth / 3);
  /** @param {Element} part */
  const holdsFields = (part) => [...part.querySelectorAll(FIELDS)].some((it) => it !== input && !isDecoy(it) && it.checkVisibility());
  /** @param {Element} part */
  const showsCode = (part) => isMonospace(getComputedStyle(part));
  const lines = wide.find((part) => getComputedStyle(part).cursor === "text");
  if (lines) return showsCode(lines) || !holdsFields(lines) ? { box, input, lines } : undefined;
  const [own, outer] = [input.getBoundingClientRect(), box.getBoundingClientRect()];
  const followsCaret = own.left >= outer.left && own.left <= outer.right && own.top >= outer.top && own.top <= outer.bottom;
  const isEditor = editContextOf(input) || (!fits(input, "[readonly]") && wide.some(showsCode));
  return followsCaret && isEditor && !holdsFields(box) ? { box, input, lines: box } : undefined;
}

/**
 * Whether an editable element keeps empty room for lines that are not in the page.
 * @param {Element} root
 */
export function leavesLinesOut(root) {
  return root.querySelector(':scope > div[style*="height"]:empty') !== null;
}
