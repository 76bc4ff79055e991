// Leaving secrets out of a picture, and as little else as can be.

import { MASK, maskField } from "../guard/secrets.js";
import { notedChanges } from "../see/changes.js";
import { drawnEditorOf } from "../see/editors.js";
import { drawsDots } from "../see/facts.js";
import { childrenAsShown } from "../see/flat-tree.js";
import { knownNode } from "../shared/nodes.js";
import { BLANKED, overrideStyle } from "../shared/style-override.js";
import { fits } from "../shared/tree.js";
import { undoAfterCapture } from "./undo.js";

const TAKES_DOTS = "textarea, input:is(:not([type]), [type=text], [type=tel], [type=email], [type=search], [type=url])";

/**
 * Until the capture ends.
 * @type {Set<Element>}
 */
const leftOut = new Set();

/**
 * Answers how many of them a person could see until now.
 * @param {number[]} nodes
 */
export function leaveOutSecrets(nodes) {
  const named = nodes.map((node) => /** @type {HTMLElement | undefined} */ (knownNode(node)));
  // An option is drawn by its list.
  const elements = new Set(named.flatMap((element) => (element?.isConnected ? (element.closest("select") ?? element) : [])));
  const drawsClear = (/** @type {HTMLElement} */ it) => !fits(it, "[type=password]") && !drawsDots(getComputedStyle(it));
  const clear = [...elements].filter((element) => !leftOut.has(element) && drawsClear(element));
  const seen = clear.filter((element) => element.checkVisibility()).length;
  const isField = (/** @type {HTMLElement} */ it) => fits(it, TAKES_DOTS) || it.isContentEditable || drawnEditorOf(it);
  const childrenKept = clear
    .filter((element) => !isField(element))
    .flatMap((element) => childrenAsShown(element))
    .filter((child) => typeof child !== "string" && !elements.has(/** @type {HTMLElement} */ (child)))
    .map((child) => /** @type {Element} */ (child))
    .filter((child) => getComputedStyle(child).visibility === "visible");
  for (const child of childrenKept) overrideUntilCaptured(child, { visibility: "visible" });
  for (const element of clear) {
    leftOut.add(element);
    if (isField(element)) drawDotsUntilCaptured(element);
    else hideOwnText(element);
  }
  undoAfterCapture.push(() => leftOut.clear());
  return seen;
}

/**
 * An element with others in it may be the whole page, so those stay.
 * @param {HTMLElement} element
 */
function hideOwnText(element) {
  const holdsOthers = !fits(element, "select") && childrenAsShown(element).some((child) => typeof child !== "string");
  const isBoxless = getComputedStyle(element).display === "contents";
  if (holdsOthers || isBoxless) overrideUntilCaptured(element, { visibility: "hidden" });
  if (getComputedStyle(element).visibility === "visible") overrideUntilCaptured(element, BLANKED);
}

/**
 * @param {Element} element
 * @param {Keyframe} style
 */
function overrideUntilCaptured(element, style) {
  const override = overrideStyle(element, style);
  undoAfterCapture.push(() => {
    override.cancel();
    // No mutation tells of this, and a look in between has seen the element hidden.
    notedChanges.restyled.add(element);
  });
}

/**
 * A field that was blank would pass for an empty one.
 * @param {HTMLElement} field
 */
function drawDotsUntilCaptured(field) {
  const hadStyle = field.hasAttribute("style");
  maskField(field);
  undoAfterCapture.push(() => {
    field.style.removeProperty(MASK);
    if (!hadStyle && field.getAttribute("style") === "") field.removeAttribute("style");
  });
}
