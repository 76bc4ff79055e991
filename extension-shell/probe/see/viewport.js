// Which elements are in the viewport, found without visiting the rest of the page.

import { queryEverywhere } from "./changes.js";
import { addWithAncestors, childrenAsShown, parentAsShown } from "./flat-tree.js";
import { boxInArea } from "./image-maps.js";
import { childrenNear } from "./long-lists.js";
import { isDeepWrapper } from "./styles.js";

/** What a page pins to the viewport. Its parent may be far out of view. */
const MAY_BE_PINNED = "div aside nav header footer section form dialog button iframe [popover] [style]".split(" ");

/** @type {Set<Element>} */
export const knownPinned = new Set();

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Area */

/** @returns {Area} */
export function viewportArea() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/**
 * @param {Area} a
 * @param {Area} b
 * @returns {Area}
 */
export function sharedArea(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/**
 * The elements in view with their ancestors, and how many screens of scrolling lie above and below.
 * Elements with no box of their own count as in view when their parent is.
 * @param {boolean} search Whether to look for pinned elements that no walk has met yet, and at every child of a long list.
 */
export function lookAtViewport(search) {
  const screen = viewportArea();
  /** @type {Set<Element>} */
  const elements = new Set();
  /**
   * Elements that were found out of view, though something pinned inside them may be in it.
   * @type {Element[]}
   */
  const outside = [];
  const beyond = { above: 0, below: 0 };
  /** @param {Element} scroller */
  const measure = ({ scrollTop, scrollHeight, clientHeight }) => {
    const screens = (/** @type {number} */ pixels) => pixels / Math.max(clientHeight, 1);
    beyond.above = Math.max(beyond.above, screens(scrollTop));
    beyond.below = Math.max(beyond.below, screens(scrollHeight - clientHeight - scrollTop));
  };
  measure(document.scrollingElement ?? document.documentElement);

  for (const element of knownPinned) if (!element.isConnected) knownPinned.delete(element);
  const pinned = [...knownPinned, ...(search ? MAY_BE_PINNED.flatMap(queryEverywhere) : [])].filter(isPinned);
  /** @type {[Element, Area, number][]} */
  const waiting = [document.documentElement, ...pinned].map((element) => [element, screen, 0]);
  const entered = new Set();
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [element, area, depth] = next;
    if (isDeepWrapper(element, depth)) {
      waiting.push([/** @type {Element} */ (element.firstChild), area, depth + 1]);
      continue;
    }
    const box = boxInArea(element) ?? element.getBoundingClientRect();
    const shared = sharedArea(box, area);
    const inView = shared.right >= shared.left && shared.bottom > shared.top;
    const boxless = box.height === 0;
    if (!inView && !boxless && !(box.bottom <= area.top && overflowsDown(element, box, area))) {
      if (pinned.length > 0) outside.push(element);
      continue;
    }
    if (entered.has(element)) continue;
    entered.add(element);
    const style = getComputedStyle(element);
    if (style.display === "none" && element.localName !== "area") {
      if (elements.has(/** @type {Element} */ (parentAsShown(element)))) elements.add(element);
      continue;
    }
    if (inView || element === document.documentElement) addWithAncestors(elements, element);
    // A styled label stands in for a control that was moved out of sight.
    if (inView && element instanceof HTMLLabelElement && element.control) addWithAncestors(elements, element.control);
    const scrolls = inView && !isPageRoot(element) && /auto|scroll/.test(style.overflowY);
    if (scrolls && element.clientHeight > screen.bottom / 3) measure(element);
    for (const child of (!search && childrenNear(element, scrolls ? shared : area)) || childrenAsShown(element)) {
      if (typeof child !== "string" && inView && isHiddenComboboxInput(child)) addWithAncestors(elements, child);
      else if (typeof child !== "string") waiting.push([child, scrolls ? shared : area, depth + 1]);
      // Text in a slot or a collapsed wrapper has no box to ask.
      else if (boxless && child.trim() && (box.width === 0 || shared.bottom === shared.top)) {
        addWithAncestors(elements, element);
      }
    }
  }
  return { elements, outside: outside.filter((element) => elements.has(element) && !entered.has(element)), beyond };
}

/**
 * A custom select may move its input out of sight. It is in view when the box that is drawn for it is.
 * @param {Element} element
 */
export function isHiddenComboboxInput(element) {
  return (
    element.localName === "input" &&
    element.getAttribute("role") === "combobox" &&
    getComputedStyle(element).opacity === "0"
  );
}

/** @param {Element} element */
function isPinned(element) {
  return /** @type {HTMLElement} */ (element).offsetParent === null && getComputedStyle(element).position === "fixed";
}

/**
 * Whether the content of a box above the area reaches into it, as under `height: 100%`.
 * @param {Element} element
 * @param {Area} box
 * @param {Area} area
 */
function overflowsDown(element, box, area) {
  return element.firstElementChild !== null && box.top + element.scrollHeight > area.top;
}

/** @param {Element} element */
export function isPageRoot(element) {
  return element === document.documentElement || element === document.body;
}
