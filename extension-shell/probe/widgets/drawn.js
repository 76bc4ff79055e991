// What is drawn in and around a field that a page builds from several elements.

import { childrenAsShown } from "../see/flat-tree.js";
import { fits, outwards } from "../shared/tree.js";

export const FIELDS = `input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false]),
  [role=combobox], [role=checkbox], [role=switch], [role=radio], [role=slider], [role=spinbutton]`;
export const TEXT_INPUT = "textarea, input:not([type]), input:is([type=text], [type=search], [type=tel], [type=number])";
/** How many boxes a widget wraps its field in. */
const MOST_WRAPPERS = 6;
const TALLEST_WIDGET_PX = 300;
const MOST_ELEMENTS = 5000;
/** What is smaller than this is there for a screen reader, or to hold the focus. */
const SPECK_PX = 3;

/** @param {string} color */
const isClear = (color) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(color);

/**
 * @param {Element} outer
 * @param {Element} inner
 */
export const holds = (outer, inner) => [...outwards(inner)].includes(outer);

/** @param {Element} element */
export const floats = (element) => /absolute|fixed/.test(getComputedStyle(element).position);

/** @param {Element} element */
export function isDrawn(element) {
  const { width, height } = element.getBoundingClientRect();
  return width >= SPECK_PX && height >= SPECK_PX && element.checkVisibility({ visibilityProperty: true });
}

/**
 * Whether nothing in the element can show.
 * @param {Element} element
 */
function hidesAll(element) {
  const { display, opacity, overflow, clip } = getComputedStyle(element);
  if (display === "none" || opacity === "0" || /^rect\((\dpx,? ?){4}\)/.test(clip)) return true;
  return display !== "contents" && overflow !== "visible" && !isDrawn(element);
}

/**
 * The element and those in it that may show, in reading order.
 * @param {Element} root
 * @param {(element: Element) => boolean} [isLeftOut] With all that it holds.
 */
export function drawnWithin(root, isLeftOut = () => false) {
  const [found, waiting] = [/** @type {Element[]} */ ([]), [root]];
  for (let element; found.length < MOST_ELEMENTS && (element = waiting.pop()); ) {
    if (element !== root && (hidesAll(element) || isLeftOut(element))) continue;
    found.push(element);
    for (const child of childrenAsShown(element).reverse()) if (typeof child !== "string") waiting.push(child);
  }
  return found;
}

/**
 * The text that stands directly in an element.
 * @param {Element} element
 */
export function ownText(element) {
  const text = childrenAsShown(element).filter((child) => typeof child === "string").join(" ");
  if (!text.trim()) return "";
  const { visibility, color } = getComputedStyle(element);
  return visibility !== "visible" || isClear(color) ? "" : text.replace(/[\s\u200b-\u200f\u2066-\u2069]+/g, " ").trim();
}

/** @param {Element} element */
export const textIn = (element) => drawnWithin(element).map(ownText).filter(Boolean).join(" ");

/** @param {Element} element */
export function hasBorder(element) {
  const { borderBottomWidth, borderBottomColor, boxShadow } = getComputedStyle(element);
  return (parseFloat(borderBottomWidth) > 0 && !isClear(borderBottomColor)) || boxShadow !== "none";
}

/** @param {Element} element */
export const hasBackground = (element) => !isClear(getComputedStyle(element).backgroundColor);

/**
 * The layers around an element, from the inside out, that float apart from `field`.
 * @param {Element} element
 * @param {Element} field
 */
export function layersAround(element, field) {
  const shared = new Set(outwards(field));
  return [...outwards(element)].filter((outer) => !shared.has(outer) && floats(outer));
}

/**
 * The other fields that a person sees in a box, apart from those in a popup.
 * @param {Element} box
 * @param {Element} field
 */
export function otherFields(box, field) {
  return [...Element.prototype.querySelectorAll.call(box, FIELDS)].filter((other) => {
    if (other.contains(field) || field.contains(other) || other.ariaHidden === "true") return false;
    return isDrawn(other) && !hidesAll(other) && layersAround(other.parentElement ?? other, field).length === 0;
  });
}

/**
 * The boxes around a field, from the inside out, that could be one widget.
 * @param {Element} field
 */
export function wrappersOf(field) {
  const wrappers = [];
  for (const outer of [...outwards(field)].slice(1)) {
    if (wrappers.length === MOST_WRAPPERS || fits(outer, "html, body, main, form, dialog, tr")) break;
    if (getComputedStyle(outer).display !== "contents") wrappers.push(outer);
  }
  return wrappers;
}

/**
 * `frame` is the box that a person takes for the field. `around` is the largest that holds no other field.
 * @param {Element} field
 */
export function boxesOf(field) {
  const wrappers = wrappersOf(field);
  const shared = wrappers.findIndex((outer) => otherFields(outer, field).length > 0);
  const own = shared < 0 ? wrappers : wrappers.slice(0, shared);
  const around = own.at(-1) ?? field;
  if (!fits(field, "input, textarea")) return { frame: field, around };
  const small = own.filter((outer) => outer.getBoundingClientRect().height < TALLEST_WIDGET_PX);
  /** @param {Element} box Its outline may be an element that is laid over it. */
  const isFramed = (box) => hasBorder(box) || [...box.children].some((inner) => floats(inner) && hasBorder(inner) && inner.clientWidth > box.clientWidth - 8);
  const bare = hidesAll(field) || !hasBorder(field);
  const frame = small.find((outer) => outer.role === "combobox") ?? (bare ? (small.find(isFramed) ?? small[0]) : field);
  return { frame: frame ?? field, around };
}
