// The libraries that a driver loads into the probe's world for an audit, and how their elements are named to the worker.

/** @import { Found, Operations } from "../operations.js" */
import { idOf, knownIdOf } from "../shared/nodes.js";
import { outwards } from "../shared/tree.js";

const SELECTOR_CHARS = 40;

/** In Firefox, `window` is not the world's global object. */
export const axe = () => /** @type {typeof import("axe-core")} */ (/** @type {any} */ (window).axe);
export const webVitals = () => /** @type {typeof import("web-vitals/attribution")} */ (/** @type {any} */ (globalThis).webVitals);

/**
 * An element with that id would have the library's name too.
 * @type {Operations["hasLibrary"]}
 */
export const hasLibrary = ({ library }) => typeof (library === "axeCore" ? axe()?.runPartial : webVitals()?.onLCP) === "function";

/**
 * The node's element, or the nearest around it that the worker has been told of.
 * @param {Node | null | undefined} node
 * @param {boolean} isToldLater The worker looks at the page only afterwards, so as not to disturb its timings.
 * @returns {Found | null}
 */
export function found(node, isToldLater = false) {
  const element = node instanceof Element ? node : node?.parentElement;
  if (!element?.isConnected) return null;
  let known = element;
  for (known of outwards(element)) if (isToldLater || knownIdOf(known) !== undefined) break;
  /** @param {string} name */
  const first = (name) => Element.prototype.getAttribute.call(element, name)?.trim().split(/\s/)[0];
  const mark = (first("id") && `#${first("id")}`) || (first("class") && `.${first("class")}`) || "";
  return { node: idOf(known), selector: `${element.localName}${mark}`.slice(0, SELECTOR_CHARS) };
}
