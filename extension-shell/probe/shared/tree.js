// Finding elements through shadow roots and slots.

/** @import { Point } from "../operations.js" */
import { areaAt } from "../see/image-maps.js";

/** Firefox has a property instead. A world that the debugger made, as in a blank tab, has neither. */
const openShadow = globalThis.chrome?.dom?.openOrClosedShadowRoot;

/**
 * The element's shadow root, open or closed.
 * @param {Element} element
 * @returns {ShadowRoot | null}
 */
export function shadowOf(element) {
  if (!(element instanceof HTMLElement)) return element.shadowRoot;
  return openShadow ? openShadow(element) : (Reflect.get(element, "openOrClosedShadowRoot") ?? element.shadowRoot);
}

/**
 * A form with a field named "matches" has no such method.
 * @param {Element} element
 * @param {string} selector
 */
export function fits(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/**
 * The element and those around it as they are drawn, through slots and shadow roots.
 * @param {Element} start
 */
export function* outwards(start) {
  for (let element = /** @type {Element | null} */ (start); element; ) {
    yield element;
    const inner = element;
    const parent = element.parentNode;
    const slots = parent instanceof Element ? [...(shadowOf(parent)?.querySelectorAll("slot") ?? [])] : [];
    const slot = slots.find((candidate) => candidate.assignedElements().includes(inner));
    element = slot ?? (parent instanceof ShadowRoot ? parent.host : element.parentElement);
  }
}

/**
 * @param {ParentNode} root
 * @returns {Generator<Element>}
 */
export function* elementsThroughShadows(root) {
  for (const element of root.querySelectorAll("*")) {
    if (element.localName === "tabreins-indicator") continue;
    yield element;
    // Asking the browser for a closed root is slow, and nearly all of them belong to custom elements.
    const shadow = element.localName.includes("-") ? shadowOf(element) : element.shadowRoot;
    if (shadow) yield* elementsThroughShadows(shadow);
  }
}

/** @param {Point} point */
export function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  for (let root = hit && shadowOf(hit); root; root = hit && shadowOf(hit)) {
    // Text in a slot counts as its host's, so the host comes first although something of its own is drawn there.
    const inner = root.elementsFromPoint(x, y).find((element) => element.getRootNode() === root);
    if (!inner) break;
    hit = inner;
  }
  // Firefox gives the picture, where Chromium gives the area.
  return (hit instanceof HTMLImageElement && hit.useMap ? areaAt(hit, { x, y }) : null) ?? hit;
}

export function focusedElement() {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = shadowOf(inner)?.activeElement ?? null) focused = inner;
  return focused === document.body ? null : focused;
}

/** An editor in a frame is often that frame's whole body. */
export function typingTarget() {
  return focusedElement() ?? (document.body?.isContentEditable ? document.body : null);
}

export function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}
