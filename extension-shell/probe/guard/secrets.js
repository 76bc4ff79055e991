// Fields that a secret or a password was typed into. One with a secret is drawn as dots, and closed to copying.

/** @import { Operations } from "../operations.js" */
import { heldValue } from "../act/fields.js";
import { notedChanges, queryEverywhere } from "../see/changes.js";
import { drawnEditorOf, isTerminal } from "../see/editors.js";
import { passwordFields } from "../see/facts.js";
import { elementOf, idOf, knownNode } from "../shared/nodes.js";

/** @type {WeakSet<Node>} */
const secretFields = new WeakSet();
export const MASK = "-webkit-text-security";

/**
 * Whether the node is a field that was given a secret, or lies inside one.
 * @param {Node} node
 */
export function holdsSecret(node) {
  for (let /** @type {Node | null} */ at = node; at; at = at.parentNode) if (secretFields.has(at)) return true;
  return false;
}

/**
 * A terminal does not keep what is typed, and its output must stay readable.
 * @param {number} node
 */
function keeperOf(node) {
  const editor = drawnEditorOf(elementOf(node));
  return editor && isTerminal(editor) ? editor.input : elementOf(node);
}

/** @param {HTMLElement} field */
export function maskField(field) {
  if (field.style.getPropertyValue(MASK) !== "disc") field.style.setProperty(MASK, "disc", "important");
}

/**
 * What every text field of the document holds, and the field that `node` stands for even if it is an editor.
 * @type {Operations["fieldValues"]}
 */
export const fieldValues = ({ node }) => {
  const named = /** @type {HTMLElement | undefined} */ (knownNode(node ?? 0));
  const others = /** @type {HTMLElement[]} */ (queryEverywhere("textarea, input:not([type=checkbox], [type=radio])"));
  return [...new Set([...(named ? [named] : []), ...others])].map((field) => {
    const names = [field.getAttribute("name"), field.getAttribute("id")].flatMap((name) => name || []);
    return { node: idOf(field), value: heldValue(field) ?? "", names };
  });
};

/**
 * From now on the field's value stays in the page, as a password's does.
 * @type {Operations["keepValue"]}
 */
export const keepValue = ({ node }) => {
  passwordFields.add(keeperOf(node));
  notedChanges.restyled.add(elementOf(node));
};

/** @type {Operations["guardSecret"]} */
export const guardSecret = ({ node }) => {
  const field = keeperOf(node);
  if (secretFields.has(field)) return;
  const isInTerminal = field !== elementOf(node);
  secretFields.add(field);
  maskField(field);
  // Frameworks rewrite the style attribute when they render.
  new MutationObserver(() => maskField(field)).observe(field, { attributeFilter: ["style"] });

  /** @param {Event} event */
  const keepInField = (event) => {
    // That is how a terminal's screen is read, and it reaches no clipboard.
    if (!event.isTrusted && isInTerminal) return;
    const root = /** @type {Document | ShadowRoot} */ (field.getRootNode());
    const isSelected = field.isContentEditable && getSelection()?.containsNode(field, true);
    if (!isSelected && !field.contains(root.activeElement) && !event.composedPath().includes(field)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["copy", "cut", "dragstart"]) addEventListener(type, keepInField, true);
};
