// How many elements the document has, and which fit a few selectors. Each search reads the whole document, so on a
// large one the answers are kept until a change could alter them.

/** A search of a smaller document costs less than following its changes. */
const LEAST_ELEMENTS = 3000;
const MOST_RECORDS = 200;
/** The count only picks between ways of reading, so it may be out by this share. */
const TOLERANCE = 0.02;

/** @type {Map<string, Element[]>} */
const found = new Map();
let count = 0;
/** How many elements have come or gone since they were counted. */
let drift = Infinity;
const observer = new MutationObserver(forgetOutdated);

/** @param {MutationRecord[]} records */
function forgetOutdated(records) {
  for (const { type, target, addedNodes, removedNodes } of records.slice(0, MOST_RECORDS)) {
    for (const node of type === "attributes" ? [target] : [...addedNodes, ...removedNodes]) {
      if (node.nodeType !== Node.ELEMENT_NODE) continue;
      const { matches, querySelector, getElementsByTagName } = Element.prototype;
      if (type === "childList") drift += 1 + getElementsByTagName.call(node, "*").length;
      for (const [selector, elements] of found) {
        const isReached = type === "childList" ? querySelector.call(node, selector) : elements.includes(/** @type {Element} */ (node));
        if (isReached || matches.call(node, selector)) found.delete(selector);
      }
    }
  }
  if (records.length > MOST_RECORDS || drift > count * TOLERANCE) {
    drift = Infinity;
    found.clear();
    observer.disconnect();
  }
}

/** Those in shadow trees are left out. */
export function countElements() {
  forgetOutdated(observer.takeRecords());
  if (drift !== Infinity) return count;
  count = document.getElementsByTagName("*").length;
  if (count >= LEAST_ELEMENTS) {
    drift = 0;
    observer.observe(document, { subtree: true, childList: true, attributeFilter: ["role", "tabindex", "name"] });
  }
  return count;
}

/**
 * @param {string} selector It may go by an element's own tag, `role`, `tabindex` and `name`, and by nothing else.
 * @returns {readonly Element[]}
 */
export function elementsFitting(selector) {
  forgetOutdated(observer.takeRecords());
  const elements = found.get(selector) ?? [...document.querySelectorAll(selector)];
  if (drift !== Infinity) found.set(selector, elements);
  return elements;
}
