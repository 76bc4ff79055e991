// Controls that a page turns off with a class alone.

/** A class that ends in the word, as in `is-disabled`. A prefix such as `disabled:` only styles the real state. */
const SAYS_DISABLED = /(?:^|\s)(?![^\s]*(?:not|non|un)[-_]disabled)(?:[\w-]+[-_])?disabled(?=\s|$)/i;
const SAYS_ONLY_THAT = /(?:^|\s)(?:is-)?disabled(?=\s|$)/i;
const WRAPPERS_CLIMBED = 2;

/**
 * The element, or a wrapper that holds nothing else, if its class says that it is disabled.
 * @param {Element} element
 */
function markedDisabled(element) {
  let /** @type {Element | null} */ at = element;
  for (let level = 0; at && level <= WRAPPERS_CLIMBED; level += 1) {
    if (SAYS_DISABLED.test(at.getAttribute("class") ?? "")) return at;
    /** @type {Element | null} */
    const parent = at.parentElement;
    at = parent?.childElementCount === 1 && parent.textContent.trim() === at.textContent.trim() ? parent : null;
  }
  return null;
}

/**
 * A class may also speak of a setting, as `sound-disabled` does, so the control must look the part.
 * @param {Element} element
 */
export function isDisabledByClass(element) {
  const marked = markedDisabled(element);
  // Such a row or box is about something that is off, and may hold the very button that turns it on.
  if (!marked || marked.localName === "tr" || element.querySelector("a, button, input, select, textarea")) return false;
  const { cursor, pointerEvents, opacity } = getComputedStyle(element);
  const isFaint = Number(opacity) * Number(marked === element ? 1 : getComputedStyle(marked).opacity) < 0.8;
  const saysOnlyThat = SAYS_ONLY_THAT.test(marked.getAttribute("class") ?? "");
  if (pointerEvents === "none" || cursor === "not-allowed" || (isFaint && saysOnlyThat)) return true;
  // Only a link has a pointing hand to lose.
  return cursor !== "pointer" && (saysOnlyThat || isFaint || element.localName === "a");
}
