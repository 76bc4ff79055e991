// The document as it is drawn, with shadow roots and slots in their places.

import { shadowOf } from "../shared/tree.js";
import { shadowsByHost, watchShadow } from "./changes.js";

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
  /** @param {Node} node */
  const add = (node) => {
    if (node.nodeType === Node.TEXT_NODE) {
      if (tag === "canvas") return;
      const before = typeof children.at(-1) === "string" ? children.pop() : "";
      children.push(before + /** @type {Text} */ (node).data);
    } else if (node.nodeType === Node.ELEMENT_NODE && !NEVER_SEEN.has(/** @type {Element} */ (node).localName)) {
      children.push(/** @type {Element} */ (node));
    }
  };
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  const shadow = MAY_HOST_SHADOW.test(tag) ? shadowOf(element) : null;
  if (shadow) watchShadow(shadow);
  if (assigned.length > 0) assigned.forEach(add);
  else for (let node = (shadow ?? element).firstChild; node; node = node.nextSibling) add(node);
  return children;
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
