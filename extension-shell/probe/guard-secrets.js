// Fields that a secret was typed into: drawn as dots, and closed to copying and dragging.

/** @type {WeakSet<Node>} */
const secretFields = new WeakSet();
const MASK = "-webkit-text-security";

/**
 * Whether the node is a field that was given a secret, or lies inside one.
 * @param {Node} node
 */
function holdsSecret(node) {
  for (let /** @type {Node | null} */ at = node; at; at = at.parentNode) if (secretFields.has(at)) return true;
  return false;
}

/** @param {HTMLElement} field */
function maskField(field) {
  if (field.style.getPropertyValue(MASK) !== "disc") field.style.setProperty(MASK, "disc", "important");
}

/** @param {{ node: number }} args */
methods.guardSecret = ({ node }) => {
  const field = elementOf(node);
  if (secretFields.has(field)) return;
  secretFields.add(field);
  maskField(field);
  // Frameworks rewrite the style attribute when they render.
  new MutationObserver(() => maskField(field)).observe(field, { attributeFilter: ["style"] });

  /** @param {Event} event */
  const keepInField = (event) => {
    const root = /** @type {Document | ShadowRoot} */ (field.getRootNode());
    const isSelected = field.isContentEditable && getSelection()?.containsNode(field, true);
    if (!isSelected && !field.contains(root.activeElement) && !event.composedPath().includes(field)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["copy", "cut", "dragstart"]) addEventListener(type, keepInField, true);
};
