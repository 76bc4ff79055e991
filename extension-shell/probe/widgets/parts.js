// Fields that are made of several: the segments of a date, the thumbs of a slider, and the boxes of a code.

/** @import { FieldPart } from "../operations.js" */
import { labelsOf } from "../see/facts.js";
import { idOf } from "../shared/nodes.js";
import { fits } from "../shared/tree.js";
import { TEXT_INPUT, drawnWithin, floats, hasBorder, isDrawn, otherFields, ownText, wrappersOf } from "./drawn.js";

const THUMB = "[role=slider], input[type=range]";
const THICKEST_TRACK_PX = 40;

/**
 * @param {Element} element
 * @param {"min" | "max" | "step"} name
 */
export function limitOf(element, name) {
  const number = parseFloat(element.getAttribute(`aria-value${name}`) ?? element.getAttribute(name) ?? "");
  return Number.isFinite(number) ? number : null;
}

/**
 * @param {Element} part
 * @returns {FieldPart}
 */
function describePart(part) {
  const input = part instanceof HTMLInputElement ? part : null;
  const hints = [part.ariaLabel, input?.placeholder, input?.name, ...labelsOf(part).map((label) => label.textContent)];
  return {
    node: idOf(part),
    isThumb: fits(part, THUMB),
    text: input?.value ?? part.textContent.replace(/[\u200b-\u200f\u2066-\u2069]/g, "").trim(),
    number: part.ariaValueNow,
    max: limitOf(part, "max"),
    hint: hints.filter(Boolean).join(" ").slice(0, 200),
  };
}

/**
 * The parts of a group, or of the group that a segment is in.
 * @param {Element} field
 */
export function partsOf(field) {
  /** @type {(box: Element, selector: string) => Element[]} */
  const within = (box, selector) => [...box.querySelectorAll(selector)].filter((it) => it.checkVisibility() && it.ariaHidden !== "true");
  if (field.role === "spinbutton") {
    const segments = wrappersOf(field).map((box) => within(box, "[role=spinbutton]")).find((found) => found.length > 1);
    return (segments ?? [field]).map(describePart);
  }
  if (fits(field, "input, textarea, select, form, [role=combobox], [role=listbox]")) return [];
  const kinds = ["[role=spinbutton]", THUMB, TEXT_INPUT].map((selector) => within(field, selector));
  return (kinds.find((found) => found.length > 1) ?? []).slice(0, 16).map(describePart);
}

/**
 * The second input of a range, which is drawn in one frame with the first.
 * @param {Element} field
 */
export function rangeEndOf(field) {
  if (!fits(field, "input") || hasBorder(field)) return undefined;
  const frame = wrappersOf(field).slice(0, 3).find(hasBorder);
  const others = frame ? otherFields(frame, field) : [];
  const follows = others.length === 1 && field.compareDocumentPosition(others[0]) & Node.DOCUMENT_POSITION_FOLLOWING;
  return follows && fits(others[0], TEXT_INPUT) ? others[0] : undefined;
}

/**
 * Whether an input has no box of its own, in a row that wraps: it is made to stand after tags.
 * @param {Element} field
 */
export function standsAfterTags(field) {
  if (!fits(field, "input") || hasBorder(field)) return false;
  return wrappersOf(field).slice(0, 3).some((box) => getComputedStyle(box).flexWrap === "wrap" && otherFields(box, field).length === 0);
}

/**
 * For a slider's handle that has no role: the one number that the page shows by its track.
 * @param {HTMLElement} handle
 */
export function numberByHandle(handle) {
  const track = handle.parentElement;
  const isPlaced = handle.tabIndex >= 0 && handle.style.left.endsWith("%") && !handle.role && floats(handle);
  if (!track || !isPlaced || !isDrawn(handle) || track.offsetHeight > THICKEST_TRACK_PX) return undefined;
  for (const box of wrappersOf(handle).slice(0, 3)) {
    const texts = drawnWithin(box).map((it) => (it instanceof HTMLInputElement && it.type !== "password" ? it.value : ownText(it)));
    const numbers = texts.join(" ").match(/-?\d+(\.\d+)?/g);
    if (numbers) return numbers.length === 1 ? numbers[0] : undefined;
  }
  return undefined;
}
