// The document as it is drawn, with shadow roots and slots in their places.

import { shadowOf } from "../shared/tree.js";
import { shadowsByHost, watchShadow } from "./changes.js";

const { ELEMENT_NODE: ELEMENT, TEXT_NODE: TEXT } = Node;
const NEVER_SEEN = new Set(["head", "script", "style", "template", "noscript", "link", "meta", "tabreins-indicator"]);
const CHILDREN_NOT_SHOWN = new Set(["textarea", "iframe", "video", "audio", "defs", "symbol", "desc"]);
export const MAY_HOST_SHADOW = /^(div|span|p|h[1-6]|article|aside|blockquote|body|footer|header|main|nav|section)$|-/;

/**
 * The element's children in the flat tree, with neighbouring texts joined.
 * @param {Element} element
 * @returns {(Element | string)[]}
 */
export function childrenAsShown(element) {
  const tag = element.localName;
  /** @type {(Element | string)[]} */
  const children = [];
  if (CHILDREN_NOT_SHOWN.has(tag)) return children;
  const assigned = tag === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  const shadow = MAY_HOST_SHADOW.test(tag) ? shadowOf(element) : null;
  if (shadow) watchShadow(shadow);
  if (assigned?.length) {
    for (const node of assigned) addChild(children, node);
  } else if (!shadow && tag !== "form" && !element.firstElementChild) {
    // This way no text node needs an object of its own.
    const text = element.textContent;
    if (text) children.push(text);
  } else {
    for (let node = (shadow ?? element).firstChild; node; node = node.nextSibling) addChild(children, node);
  }
  return tag === "canvas" ? children.filter((child) => typeof child !== "string") : children;
}

/**
 * @param {(Element | string)[]} children
 * @param {Node} node
 */
function addChild(children, node) {
  const { nodeType } = node;
  if (nodeType === TEXT) {
    const { data } = /** @type {Text} */ (node);
    children.push(typeof children.at(-1) === "string" ? children.pop() + data : data);
  } else if (nodeType === ELEMENT && !NEVER_SEEN.has(/** @type {Element} */ (node).localName)) {
    children.push(/** @type {Element} */ (node));
  }
}

/**
 * The element's parent in the flat tree.
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentAsShown(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // `assignedSlot` hides the slots of closed roots.
  const slots = shadowsByHost.get(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * @param {Set<Element>} path
 * @param {Element} element
 */
export function addWithAncestors(path, element) {
  for (let /** @type {Element | null} */ at = element; at && !path.has(at); at = parentAsShown(at)) path.add(at);
}
