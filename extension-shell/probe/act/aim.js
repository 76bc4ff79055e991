// Where a pointer would land.

/** @import { Operations, TriedPoint } from "../operations.js" */
import { makeWayAt } from "../guard/bar-presses.js";
import { labelsOf } from "../see/facts.js";
import { isHiddenComboboxInput } from "../see/viewport.js";
import { elementOf, idOf } from "../shared/nodes.js";
import { elementAt, fits, outwards } from "../shared/tree.js";

export const PRESSABLE = "a[href], button, input, select, textarea, summary, label, [role=button], [role=link], [role=checkbox]";
/** Shares of a box's width and height: its middle first, then towards its edges. */
const AIM_OFFSETS = [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.1, 0.9].map((across) => [across, down]));
/** Widgets keep an input smaller than this out of sight, to hold the focus. */
const SMALLEST_FIELD_PX = 12;

/** @param {Element} element */
function labelsOfControl(element) {
  const drawnFor = isHiddenComboboxInput(element) && element.parentElement ? [element.parentElement] : [];
  return [...drawnFor, ...labelsOf(element)];
}

/**
 * Whether a press on `hit` is a press on `target`.
 * @param {Element} hit
 * @param {Element} target
 */
export function pressReaches(hit, target) {
  const path = [...outwards(hit)];
  if (path.includes(target) || (isHiddenComboboxInput(target) && target.parentElement?.contains(hit))) return true;
  // A link inside a label takes the press for itself.
  const pressed = path.find((element) => fits(element, PRESSABLE));
  if (pressed instanceof HTMLLabelElement && pressed.control === target) return true;
  return !target.matches(PRESSABLE) && !!pressed && [...outwards(target)].includes(pressed);
}

/** @param {Element} element */
export function isDisabled(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const off = "button:disabled, input:disabled, select:disabled, textarea:disabled, [aria-disabled=true i]";
  return control.matches(":disabled") || [...outwards(control)].some((outer) => fits(outer, off));
}

/** @param {Element} element */
export function drawnBoxes(element) {
  const contents = new Range();
  contents.selectNodeContents(element);
  /** @param {Element | Range} part */
  const boxes = (part) => [...part.getClientRects()].filter((box) => box.width >= 1 && box.height >= 1);
  const own = boxes(element);
  return [...(own.length ? own : boxes(contents)), ...labelsOfControl(element).flatMap(boxes)].slice(0, 8);
}

/**
 * Tries points of the element until one would reach it.
 * @param {Parameters<Operations["aim"]>[0]} args
 */
export const tryPoints = ({ node, scroll }) => {
  const element = elementOf(node);
  if (scroll) {
    const shown = element.getClientRects().length ? element : (labelsOfControl(element)[0] ?? element.parentElement);
    shown?.scrollIntoView({ block: scroll, inline: scroll === "center" ? "nearest" : "center", behavior: "instant" });
  }
  const boxes = drawnBoxes(element);
  const inert = getComputedStyle(element).pointerEvents === "none";
  /** @type {TriedPoint[]} */
  const tried = [];
  const facts = { drawn: boxes.length > 0, disabled: isDisabled(element), inert, tried };
  for (const box of boxes) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    for (const [across, down] of width > 0 && height > 0 ? AIM_OFFSETS : []) {
      const point = { x: left + width * across, y: top + height * down };
      makeWayAt(point.x, point.y);
      const hit = elementAt(point);
      if (!hit) continue;
      const path = [...outwards(hit)];
      const reaches = pressReaches(hit, element);
      const between = path.slice(0, Math.max(0, path.indexOf(element)));
      const nested = between.some((inner) => fits(inner, PRESSABLE) || inner instanceof HTMLIFrameElement);
      tried.push({ point, cover: reaches ? null : idOf(hit), around: [...outwards(element)].includes(hit), nested });
      if (reaches && !nested) return facts;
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
  return !hit || layered || own.some((it) => it.hasAttribute("inert")) || hit === document.documentElement;
};

/** @param {HTMLElement} owner Where a frame's content starts, and how much it is scaled. */
export function framePlacement(owner) {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  const [scaleX, scaleY] = [box.width / owner.offsetWidth || 1, box.height / owner.offsetHeight || 1];
  const left = box.left + (owner.clientLeft + parseFloat(style.paddingLeft)) * scaleX;
  return { left, top: box.top + (owner.clientTop + parseFloat(style.paddingTop)) * scaleY, scaleX, scaleY };
}

/**
 * A point inside the frame that `node` holds.
 * @type {Operations["pointInParent"]}
 */
export const pointInParent = ({ node, point }) => {
  const owner = elementOf(node);
  const { left, top, scaleX, scaleY } = framePlacement(owner);
  const outer = { x: left + point.x * scaleX, y: top + point.y * scaleY };
  makeWayAt(outer.x, outer.y);
  const hit = elementAt(outer);
  return { point: outer, inView: !!hit, cover: hit && hit !== owner ? idOf(hit) : null };
};

/** @type {Operations["elementUnder"]} */
export const elementUnder = ({ point }) => {
  makeWayAt(point.x, point.y);
  const hit = elementAt(point);
  if (!hit) return null;
  const frame = hit.matches("iframe, frame, object, embed") && framePlacement(/** @type {HTMLElement} */ (hit));
  const inFrame = frame ? { x: (point.x - frame.left) / frame.scaleX, y: (point.y - frame.top) / frame.scaleY } : null;
  return { node: idOf(hit), disabled: isDisabled(hit), inFrame };
};
