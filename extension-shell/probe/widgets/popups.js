// The lists and calendars that open for a field, whether or not the page says that they are its own.

/** @import { Operations } from "../operations.js" */
import { referredTo } from "../see/facts.js";
import { queryEverywhere } from "../see/changes.js";
import { elementOf } from "../shared/nodes.js";
import { fits, outwards, typingTarget } from "../shared/tree.js";
import { boxesOf, drawnWithin, floats, holds, isDrawn, layersAround, wrappersOf } from "./drawn.js";

const WATCH_MS = 60_000;
const MOST_TOUCHED = 300;
/** A popup opens this close to its field. */
const NEAR_PX = 48;
/** A floating label sticks out of its field by less. */
const STICKS_OUT_PX = 16;
const LIST = "ul, ol, [role=listbox], [role=menu], [role=tree]";

/** The elements that have changed since a field was taken up. */
const watch = { touched: /** @type {Set<Element>} */ (new Set()), addedOrRemoved: false, timer: 0 };
/** @type {WeakRef<Element> | null} */
let focusedBefore = null;
/** @type {WeakRef<Element> | undefined} */
let watchedField;
/** @type {MutationObserver | undefined} */
let observer;

/** @param {MutationRecord[]} records */
function note(records) {
  for (const { type, target, addedNodes } of records) {
    watch.addedOrRemoved ||= type === "childList";
    for (const node of type === "childList" ? addedNodes : [target]) {
      const element = node instanceof Element ? node : node.parentElement;
      // The latest are kept, on a page that never rests.
      if (element) watch.touched.delete(element), watch.touched.add(element);
    }
  }
  for (const element of watch.touched) if (watch.touched.size > MOST_TOUCHED) watch.touched.delete(element);
}

/** @type {Operations["watchField"]} */
export const watchField = ({ node }) => {
  const end = () => (observer?.disconnect(), watch.touched.clear(), clearTimeout(watch.timer));
  end();
  observer = new MutationObserver(note);
  const attributeFilter = ["class", "style", "hidden", "open"];
  for (const root of new Set([document, elementOf(node).getRootNode()])) {
    observer.observe(root, { subtree: true, childList: true, attributeFilter });
  }
  watchedField = new WeakRef(elementOf(node));
  const focused = typingTarget();
  focusedBefore = focused && new WeakRef(focused);
  Object.assign(watch, { addedOrRemoved: false, timer: setTimeout(end, WATCH_MS) });
};

export const pageHasChanged = () => watch.addedOrRemoved;

export const anythingWasTouched = () => watch.touched.size > 0;

/**
 * An input that a field's popup has given the focus to.
 * @param {Element} field
 */
export function focusedSearchBox(field) {
  const focused = typingTarget();
  if (!focused || focused === field || !fits(focused, "input")) return null;
  const hasAppeared = [...outwards(focused)].some((outer) => watch.touched.has(outer) && !holds(outer, field));
  const hasMoved = focused !== focusedBefore?.deref();
  return (hasMoved && hasAppeared) || field.ariaExpanded === "true" ? focused : null;
}

/**
 * @param {Element} popup
 * @param {Element} frame
 */
function opensBeside(popup, frame) {
  const [box, own] = [popup.getBoundingClientRect(), frame.getBoundingClientRect()];
  const isNear = box.left < own.right + NEAR_PX && box.right > own.left && box.top < own.bottom + NEAR_PX && box.bottom > own.top - NEAR_PX;
  const sticksOut = box.bottom > own.bottom + STICKS_OUT_PX || box.top < own.top - STICKS_OUT_PX;
  const isBackdrop = box.width > innerWidth * 0.9 && box.height > innerHeight * 0.9;
  return isNear && sticksOut && !isBackdrop && isDrawn(popup) && !fits(popup, "label, [role=tooltip], [role=alert]");
}

/**
 * What the field, the box around it or its search box names as its popup.
 * @param {Element} field
 * @param {Element} frame
 */
function namedPopups(field, frame) {
  const named = [field, frame, focusedSearchBox(field) ?? field].flatMap((part) => [...referredTo(part, "aria-controls"), ...referredTo(part, "aria-owns")]);
  return named.flatMap((popup) => {
    if (!popup.checkVisibility() || holds(popup, field) || popup.role === "textbox") return [];
    // A list of no size speaks to screen readers for the one that is drawn beside it.
    return isDrawn(popup) ? popup : (layersAround(popup, field).find(isDrawn) ?? []);
  });
}

/**
 * @param {Element} field
 * @param {Element} frame
 */
function newPopups(field, frame) {
  const wrappers = [field, ...wrappersOf(field)];
  const touched = [...watch.touched].filter((element) => element.isConnected && element.checkVisibility());
  const found = touched.flatMap((element) => {
    if (holds(element, field) && !wrappers.includes(element)) return [];
    const layer = layersAround(element, field).findLast((outer) => opensBeside(outer, frame));
    if (layer) return layer;
    // A class on a wrapper may be all that shows the popup inside it.
    const inner = drawnWithin(element).filter((it) => !holds(it, field) && floats(it) && opensBeside(it, frame));
    const list = holds(element, field) ? null : (element.closest(LIST) ?? element.querySelector(LIST));
    return inner.length > 0 ? inner : list && !holds(list, field) && opensBeside(list, frame) ? list : [];
  });
  return [...new Set(found)].filter((popup, _, all) => !all.some((outer) => outer !== popup && holds(outer, popup)));
}

/**
 * The popups that are open for a field.
 * @param {Element} field
 * @param {Element} frame
 */
export function popupsOf(field, frame) {
  const named = [...new Set(namedPopups(field, frame))];
  if (named.length > 0) return named;
  const appeared = newPopups(field, frame);
  if (appeared.length > 0 || ![field, frame].some((part) => part.ariaExpanded === "true")) return appeared;
  const lists = [...queryEverywhere("[role=listbox]"), ...queryEverywhere("[role=menu]")];
  return lists.filter((list) => ![...outwards(field)].includes(list) && opensBeside(list, frame));
}

/**
 * Whether an element is in a popup that the field before left open. A person would go on with Tab, which closes it.
 * @param {Element} element
 */
export function isInLeftoverPopup(element) {
  const field = watchedField?.deref();
  return !!field?.isConnected && newPopups(field, boxesOf(field).frame).some((popup) => holds(popup, element));
}
