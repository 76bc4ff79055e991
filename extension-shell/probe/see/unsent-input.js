// Notes the fields that were typed in and not submitted, so that a tab which holds them is never closed.

/** @import { Operations } from "../operations.js" */

/** @type {Set<WeakRef<Element>>} */
const editedFields = new Set();
/** @type {WeakSet<Element>} */
const unsent = new WeakSet();

/** @param {Event} event */
function noteEdit(event) {
  const field = event.composedPath()[0];
  if (field instanceof Element && !unsent.has(field)) {
    unsent.add(field);
    editedFields.add(new WeakRef(field));
  }
}

/** @param {Event} event */
function noteSubmission({ target: form }) {
  for (const entry of editedFields) {
    const field = entry.deref();
    if (field?.isConnected && !(form instanceof Node && form.contains(field))) continue;
    editedFields.delete(entry);
    if (field) unsent.delete(field);
  }
}

export function watchEdits() {
  addEventListener("input", noteEdit, true);
  addEventListener("submit", noteSubmission, true);
}

/**
 * A field that was emptied again, as a chat box is on sending, holds nothing.
 * @param {Element | undefined} field
 */
function holdsInput(field) {
  if (!field?.isConnected) return false;
  if (field instanceof HTMLElement && field.isContentEditable) return field.textContent !== "";
  return !("value" in field) || field.value !== "";
}

/** @type {Operations["holdsUnsentInput"]} */
export const holdsUnsentInput = () => [...editedFields].some((entry) => holdsInput(entry.deref()));
