// Which element an event is for.

/** @import { InputPlace, Point } from "../operations.js" */
import { idOf } from "../shared/nodes.js";

/**
 * Its way down from the nearest element with a plain id.
 * @param {Element} element
 */
function selectorOf(element) {
  const steps = [];
  for (let /** @type {Element | null} */ at = element; at; at = at.parentElement) {
    const id = at.getAttribute("id") ?? "";
    if (/^[a-z][a-z_-]*$/i.test(id)) return [`#${id}`, ...steps].join(" > ");
    const { localName } = at;
    const alike = [...(at.parentNode?.children ?? [])].filter((other) => other.localName === localName);
    steps.unshift(CSS.escape(localName) + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(at) + 1})` : ""));
  }
  return steps.join(" > ");
}

/**
 * @param {Element} element
 * @param {Point} [point]
 * @returns {InputPlace}
 */
export function placeOf(element, point) {
  const { x, y } = element.getBoundingClientRect();
  const offset = point ? { x: Math.round(point.x - x), y: Math.round(point.y - y) } : { x: 0, y: 0 };
  return { node: idOf(element), offset, selector: selectorOf(element) };
}

/** @param {MouseEvent | KeyboardEvent} event */
export function modifiersOf({ ctrlKey, metaKey, altKey, shiftKey }) {
  const isMac = navigator.platform.startsWith("Mac");
  const held = { mod: isMac ? metaKey : ctrlKey, [isMac ? "ctrl" : "meta"]: isMac ? ctrlKey : metaKey, alt: altKey, shift: shiftKey };
  return Object.keys(held).filter((name) => held[name]);
}
