// Which element takes the keys that are meant for a target.

/** @import { Operations } from "../operations.js" */
import { drawnEditorOf, editContextOf } from "../see/editors.js";
import { elementOf, idOf } from "../shared/nodes.js";
import { elementsThroughShadows, fits, focusedElement, outwards, shadowOf } from "../shared/tree.js";
import { FOCUSABLE } from "../synthetic/focus.js";

/** @param {Element} element */
function takesFocus(element) {
  return (fits(element, FOCUSABLE) && !fits(element, ":disabled")) || Boolean(editContextOf(element) || drawnEditorOf(element));
}

/** @type {Operations["keyPlace"]} */
export const keyPlace = ({ node }) => {
  const element = elementOf(node);
  const around = [...outwards(element)];
  // What lies inside a canvas has no place on the screen but the canvas's.
  const shown = idOf(around.find((outer) => outer.localName === "canvas") ?? element);
  const focused = focusedElement();
  const holdsFocus = focused !== null && focused !== element && [...outwards(focused)].includes(element);
  if (holdsFocus && !drawnEditorOf(element)) return { shown, focusable: idOf(focused) };
  if (takesFocus(element) || element.isContentEditable) return { shown, focusable: node };
  const inner = [element, shadowOf(element)].flatMap((root) => (root ? [...elementsThroughShadows(root)] : []));
  const own = inner.filter((it) => takesFocus(it) && it.checkVisibility());
  return { shown, focusable: own.length === 1 ? idOf(own[0]) : null };
};
