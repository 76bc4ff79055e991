// Where a pointer would land.

/** @import { Operations, Point, TriedPoint } from "../operations.js" */
import { makeWayAt } from "../guard/bar-presses.js";
import { isDisabledByClass } from "../see/disabled.js";
import { labelsOf } from "../see/facts.js";
import { boxInArea, pictureOf } from "../see/image-maps.js";
import { isHiddenComboboxInput } from "../see/viewport.js";
import { elementOf, idOf } from "../shared/nodes.js";
import { elementAt, fits, outwards } from "../shared/tree.js";
import { isInLeftoverPopup } from "../widgets/popups.js";
import { intoFrame, outOfFrame } from "./placement.js";
import { isScrolledAway, scrollPointIntoView } from "./scroll.js";

export const PRESSABLE = "a[href], button, input, select, textarea, summary, label, [role=button], [role=link], [role=checkbox]";
/** Shares of a box's width and height: its middle first, then towards its edges. */
const AIM_OFFSETS = [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.1, 0.9].map((across) => [across, down]));
/** Widgets keep an input smaller than this out of sight, to hold the focus. */
const SMALLEST_FIELD_PX = 12;
const SCROLLBAR_PX = 20;

/** @param {Element} element */
function labelsOfControl(element) {
  const drawnFor = isHiddenComboboxInput(element) && element.parentElement ? [element.parentElement] : [];
  return [...drawnFor, ...labelsOf(element)];
}

/**
 * Whether `hit` belongs to an empty layer of a canvas's own size, through which its widget takes the pointer.
 * @param {Element} hit
 * @param {Element} target
 */
function takesInputForCanvas(hit, target) {
  const canvas = Element.prototype.closest.call(target, "canvas");
  if (!canvas) return false;
  const [box, around] = [canvas.getBoundingClientRect(), [...outwards(canvas)]];
  const layers = [...outwards(hit)].filter((it) => !around.includes(it));
  /** @param {Element} layer */
  const isClear = (layer) => {
    const { backgroundColor, backgroundImage, position } = getComputedStyle(layer);
    return backgroundColor === "rgba(0, 0, 0, 0)" && backgroundImage === "none" && position !== "fixed";
  };
  /** @param {Element} layer */
  const fitsCanvas = (layer) => {
    const own = layer.getBoundingClientRect();
    return /** @type {const} */ (["left", "top", "right", "bottom"]).every((side) => Math.abs(own[side] - box[side]) <= SCROLLBAR_PX);
  };
  return !hit.textContent?.trim() && !fits(hit, `${PRESSABLE}, iframe`) && layers.every(isClear) && layers.some(fitsCanvas);
}

/**
 * Whether a press on `hit` is a press on `target`.
 * @param {Element} hit
 * @param {Element} target
 */
export function pressReaches(hit, target) {
  const path = [...outwards(hit)];
  if (path.includes(target) || (isHiddenComboboxInput(target) && target.parentElement?.contains(hit))) return true;
  if (takesInputForCanvas(hit, target)) return true;
  // A link inside a label takes the press for itself.
  const pressed = path.find((element) => fits(element, PRESSABLE));
  if (pressed instanceof HTMLLabelElement && pressed.control === target) return true;
  return !target.matches(PRESSABLE) && !!pressed && [...outwards(target)].includes(pressed);
}

/** @param {Element} element */
export function isDisabled(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const off = "button:disabled, input:disabled, select:disabled, textarea:disabled, [aria-disabled=true i]";
  return control.matches(":disabled") || [...outwards(control)].some((outer) => fits(outer, off)) || isDisabledByClass(control);
}

/** @param {Element} element */
export function drawnBoxes(element) {
  const area = boxInArea(element);
  if (area) return [area];
  const contents = new Range();
  contents.selectNodeContents(element);
  /** @param {Element | Range} part */
  const boxes = (part) => [...part.getClientRects()].filter((box) => box.width >= 1 && box.height >= 1);
  const own = boxes(element);
  return [...(own.length ? own : boxes(contents)), ...labelsOfControl(element).flatMap(boxes)].slice(0, 8);
}

/**
 * @param {Element} element
 * @param {Point} point
 * @returns {TriedPoint | undefined} Nothing for a point that is out of view.
 */
function tryPoint(element, point) {
  makeWayAt(point.x, point.y);
  const hit = elementAt(point);
  const reaches = !!hit && pressReaches(hit, element);
  if (!hit || (!reaches && isScrolledAway(pictureOf(element) ?? element, point))) return;
  const path = [...outwards(hit)];
  const between = path.slice(0, Math.max(0, path.indexOf(element)));
  const nested = between.some((inner) => fits(inner, PRESSABLE) || inner instanceof HTMLIFrameElement);
  return { point, cover: reaches ? null : idOf(hit), around: [...outwards(element)].includes(hit), nested };
}

/** @param {Element} element */
function stateOf(element) {
  return { disabled: isDisabled(element), inert: getComputedStyle(element).pointerEvents === "none" };
}

/** @param {Parameters<Operations["aimAtOffset"]>[0]} args */
export const tryOffset = ({ node, offset, scroll }) => {
  const element = elementOf(node);
  const { width, height } = element.getBoundingClientRect();
  const isInside = offset.x >= 0 && offset.y >= 0 && offset.x <= Math.ceil(width) && offset.y <= Math.ceil(height);
  // The browser gives a press to the whole pixel that it lies in, which at an edge may be the neighbour's.
  const measure = () => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    /** @type {(place: number, start: number, end: number) => number} */
    const inside = (place, start, end) => Math.max(Math.ceil(start), Math.min(place, Math.floor(end) - 1));
    return { x: inside(left + offset.x, left, right), y: inside(top + offset.y, top, bottom) };
  };
  if (scroll && isInside) {
    element.scrollIntoView({ block: scroll, inline: "nearest", behavior: "instant" });
    scrollPointIntoView(element, measure, 0);
  }
  const tried = isInside ? tryPoint(element, measure()) : undefined;
  return { aimed: { drawn: width > 0 && height > 0, ...stateOf(element), tried: tried ? [tried] : [] }, width, height };
};

/**
 * Tries points of the element until one would reach it.
 * @param {Parameters<Operations["aim"]>[0]} args
 */
export const tryPoints = ({ node, scroll }) => {
  const element = elementOf(node);
  if (scroll) {
    const shown = pictureOf(element) ?? (element.getClientRects().length ? element : (labelsOfControl(element)[0] ?? element.parentElement));
    shown?.scrollIntoView({ block: scroll, inline: scroll === "center" ? "nearest" : "center", behavior: "instant" });
  }
  const boxes = drawnBoxes(element);
  /** @type {TriedPoint[]} */
  const tried = [];
  const facts = { drawn: boxes.length > 0, ...stateOf(element), tried };
  for (const box of boxes) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    for (const [across, down] of width > 0 && height > 0 ? AIM_OFFSETS : []) {
      const attempt = tryPoint(element, { x: left + width * across, y: top + height * down });
      if (attempt) tried.push(attempt);
      if (attempt?.cover === null && !attempt.nested) return facts;
    }
  }
  return facts;
};

/**
 * Whether a layer lies over it, and not just its own decoration.
 * @type {Operations["isBehindLayer"]}
 */
export const isBehindLayer = ({ node }) => {
  const element = elementOf(node);
  const box = element.getBoundingClientRect();
  const hit = elementAt({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
  const own = [...outwards(element)];
  const foreign = hit ? [...outwards(hit)].filter((it) => !own.includes(it)) : [];
  /** @param {Element} it */
  const dwarfs = (it) => box.height >= SMALLEST_FIELD_PX && it.getBoundingClientRect().height > 3 * box.height;
  const layered = foreign.some((it) => dwarfs(it) || /fixed|sticky/.test(getComputedStyle(it).position));
  return !hit || (layered && !isInLeftoverPopup(hit)) || own.some((it) => it.hasAttribute("inert")) || hit === document.documentElement;
};

/**
 * A point inside the frame that `node` holds.
 * @type {Operations["pointInParent"]}
 */
export const pointInParent = ({ node, point }) => {
  const owner = elementOf(node);
  const outer = outOfFrame(owner, point);
  makeWayAt(outer.x, outer.y);
  const hit = elementAt(outer);
  return { point: outer, inView: !!hit, cover: hit && hit !== owner ? idOf(hit) : null };
};

/** @type {Operations["pointInFrame"]} */
export const pointInFrame = ({ node, point }) => intoFrame(elementOf(node), point);

/** @type {Operations["elementUnder"]} */
export const elementUnder = ({ point }) => {
  makeWayAt(point.x, point.y);
  const hit = elementAt(point);
  if (!hit) return null;
  const inFrame = hit.matches("iframe, frame, object, embed") ? intoFrame(/** @type {HTMLElement} */ (hit), point) : null;
  return { node: idOf(hit), disabled: isDisabled(hit), inFrame };
};
