// Reading computed styles is most of the cost of a walk. On a large page, elements that are out of view and alike from
// the root down share one reading. A reading that hides an element, or marks its text, is never shared.

/** @import { Setting } from "./layout.js" */
/** @import { Area } from "./viewport.js" */
import { FLAG } from "./facts.js";
import { isRoomy } from "./layout.js";

/**
 * The elements that have the same tags and attributes from the root down.
 * @typedef {{ style: Style | null, plain: boolean, inner: Map<string, StyleGroup> | undefined }} StyleGroup
 */

/** All that a walk reads. */
const PROPERTIES = /** @type {const} */ ([
  "backgroundClip", "backgroundColor", "backgroundImage", "borderImageSource", "boxShadow", "clip", "clipPath",
  "contentVisibility", "cursor", "display", "filter", "flexDirection", "float", "fontFamily", "fontSize",
  "fontVariantPosition", "mixBlendMode", "opacity", "overflow", "overflowX", "overflowY", "position",
  "textDecorationLine", "textIndent", "textShadow", "textTransform", "top", "verticalAlign", "visibility",
  "webkitTextFillColor", "webkitTextStrokeWidth", "whiteSpaceCollapse",
]);

/** @typedef {Pick<CSSStyleDeclaration, (typeof PROPERTIES)[number] | "getPropertyValue">} Style */

/** A style that asks the browser for each property once. */
class RememberedStyle {
  /** @param {CSSStyleDeclaration} live */
  constructor(live) {
    this.live = live;
    /** @type {(string | undefined)[]} */
    this.values = new Array(PROPERTIES.length).fill(undefined);
  }

  /** @param {string} name */
  getPropertyValue(name) {
    return this.live.getPropertyValue(name);
  }
}

PROPERTIES.forEach((name, place) => {
  const written = name.replace(/[A-Z]|^webkit/g, (it) => `-${it.toLowerCase()}`);
  Object.defineProperty(RememberedStyle.prototype, name, {
    /** @this {RememberedStyle} */
    get() {
      return (this.values[place] ??= this.live.getPropertyValue(written));
    },
  });
});

/** Attributes that hold content, which style sheets seldom select by. */
const CONTENT_ATTRIBUTES = new Set(["href", "src", "srcset", "alt", "title", "name", "for", "id", "aria-label"]);
const HIDING_STYLES = /** @type {const} */ (["display", "visibility", "opacity", "color", "fontSize", "cursor"]);

/** @returns {StyleGroup} */
export function newStyleGroup() {
  return { style: null, plain: false, inner: undefined };
}

/**
 * @param {Element} element
 * @param {Setting} setting
 * @param {StyleGroup} outer
 */
export function styleGroupOf(element, { tag, attributes }, outer) {
  let kind = tag;
  for (const [name, value] of attributes) {
    if (CONTENT_ATTRIBUTES.has(name)) kind += ` ${name}`;
    else kind += ` ${name}=${name.startsWith("data-") ? value.replace(/\d{2,}/g, "") : value}`;
    if (name !== "id") continue;
    // An id may or may not be styled, so what it could hide or hand down is read.
    const style = getComputedStyle(element);
    kind += HIDING_STYLES.map((property) => style[property]).join();
  }
  outer.inner ??= new Map();
  let styleGroup = outer.inner.get(kind);
  if (!styleGroup) outer.inner.set(kind, (styleGroup = newStyleGroup()));
  return styleGroup;
}

/**
 * The element's style and box. `shared` says that the style is that of another element like it.
 * @param {Element} element
 * @param {Setting} setting
 * @param {boolean} hasText
 * @returns {{ style: Style, box: Area, shared: boolean }}
 */
export function readStyle(element, { styleGroup, around, reach }, hasText) {
  const known = styleGroup?.style;
  const outer = around?.box;
  if (known && outer && hasText && known.display === "inline" && known.position === "static") {
    // Inline text lies within its parent, so one measurement serves a whole paragraph.
    const isUnclipped =
      outer.left >= reach.left && outer.right <= reach.right && outer.top >= reach.top && outer.bottom <= reach.bottom;
    if (isUnclipped && isOutOfView(outer) && element.checkVisibility())
      return { style: known, box: outer, shared: true };
  }
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const box = { left, top, right, bottom };
  if (known && isOutOfView(box) && !("form" in element)) return { style: known, box, shared: true };
  const style = /** @type {RememberedStyle & Style} */ (new RememberedStyle(getComputedStyle(element)));
  return { style, box, shared: false };
}

let viewportHeight = 0;

/** Once for each walk, since asking costs a layout check. */
export function noteViewportHeight() {
  viewportHeight = innerHeight;
}

/** @param {Area} box */
function isOutOfView(box) {
  return isRoomy(box) && (box.bottom < 0 || box.top > viewportHeight);
}

/**
 * Offers an element's own reading to the others of its group.
 * @param {Setting} setting
 */
export function shareStyle({ styleGroup, style, flags, before, after }) {
  const hiding = FLAG.invisible | FLAG.transparent | FLAG.textClipped | FLAG.camouflaged;
  if (!styleGroup) return;
  styleGroup.style = flags & (hiding | FLAG.raised | FLAG.lowered | FLAG.struck) ? null : style;
  styleGroup.plain = !before && !after;
}

/** The browser climbs every ancestor for each reading, so at this depth readings are rationed. */
const DEEP_LEVELS = 200;

/**
 * Whether the element, far down, repeats its parent around a single child, and so is taken to look the same.
 * @param {Element} element
 * @param {number} depth
 */
export function isDeepWrapper(element, depth) {
  if (depth < DEEP_LEVELS || element.childNodes.length !== 1 || !(element.firstChild instanceof Element)) return false;
  const parent = element.parentElement;
  const sameAttribute = (/** @type {string} */ name) => parent?.getAttribute(name) === element.getAttribute(name);
  return (
    parent?.localName === element.localName &&
    [element, parent].every((it) => it.getAttributeNames().every(sameAttribute))
  );
}
