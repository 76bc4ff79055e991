// Styles under `:hover`. A synthetic mouse hovers over nothing, so while it is over a page whose style sheets reveal
// something on hover, those rules are made to match an attribute too. Sheets from other origins cannot be changed.

import { REVEALING } from "../act/settle.js";
import { IN_FIREFOX } from "../shared/environment.js";

const HOVERED = "data-tabreins-hover";
const HOVER = /(?<!\\):hover\b/g;

/** @type {Map<CSSStyleRule, string>} The rules that were widened, with their own selectors. */
const widenedRules = new Map();
/** @type {Element[]} */
let markedHovered = [];

/**
 * @param {CSSStyleSheet | CSSGroupingRule | null} parent
 * @returns {CSSStyleRule[]}
 */
function hoverRulesIn(parent) {
  try {
    return [...(parent?.cssRules ?? [])].flatMap((/** @type {any} */ rule) => {
      const own = rule.selectorText?.includes(":hover") && (rule.cssRules.length || [...rule.style].some(reveals));
      return [...(own ? [rule] : []), ...hoverRulesIn(rule.styleSheet ?? rule)];
    });
  } catch {
    return [];
  }
}

/** @param {string} property */
function reveals(property) {
  return REVEALING.test(property) || /^(content|clip|pointer-events)/.test(property);
}

/** @param {Element[]} path What the mouse is over, innermost first. Without any, the page's rules are put back. */
export function showHover(path) {
  const roots = new Set(path.map((element) => /** @type {Document} */ (element.getRootNode())));
  // Firefox keeps adopted sheets from content scripts.
  const sheets = [...roots].flatMap((root) => [...root.styleSheets, ...(IN_FIREFOX ? [] : root.adoptedStyleSheets)]);
  for (const rule of sheets.flatMap(hoverRulesIn).filter((rule) => !widenedRules.has(rule))) {
    widenedRules.set(rule, rule.selectorText);
    rule.selectorText = rule.selectorText.replace(HOVER, `:is(:hover, [${HOVERED}])`);
  }
  if (path.length === 0) {
    widenedRules.forEach((selector, rule) => (rule.selectorText = selector));
    widenedRules.clear();
  }
  const marked = widenedRules.size ? path : [];
  for (const element of markedHovered) if (!marked.includes(element)) element.removeAttribute(HOVERED);
  for (const element of marked) element.toggleAttribute(HOVERED, true);
  markedHovered = marked;
}
