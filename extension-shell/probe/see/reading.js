// What reading needs besides the facts: names and spans of elements, the selection, and the bytes of a PDF.

/** @import { Operations } from "../operations.js" */
import { idsByNode } from "../shared/nodes.js";
import { queryEverywhere } from "./changes.js";

/** Each attribute with the name that it is passed on under. */
const READING_ATTRIBUTES = new Map([
  ..."class id start colspan rowspan aria-rowindex aria-colindex aria-rowcount aria-colcount"
    .split(" ")
    .map((name) => /** @type {const} */ ([name, name])),
  ["aria-colspan", "colspan"],
  ["aria-rowspan", "rowspan"],
]);
const MAX_NAME_CHARS = 300;
const MAX_ADDRESS_CHARS = 2000;

/**
 * Elements that no walk has numbered are not in the worker's tree.
 * @type {Operations["readingDetails"]}
 */
export const readingDetails = () =>
  queryEverywhere("*").flatMap((element) => {
    const id = idsByNode.get(element);
    if (id === undefined) return [];
    const details = detailsOf(element);
    return details.length > 0 ? [[id, details]] : [];
  });

/** @param {Element} element */
function detailsOf(element) {
  /** @type {[string, string][]} */
  const details = [];
  // A form with a field named "attributes" has no such list.
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    const passedAs = READING_ATTRIBUTES.get(name);
    if (passedAs) details.push([passedAs, Element.prototype.getAttribute.call(element, name)?.slice(0, MAX_NAME_CHARS) ?? ""]);
  }
  if ((element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement) && !element.getAttribute("href")?.startsWith("#")) {
    if (isWorthFollowing(element.href)) details.push(["href", element.href]);
  } else if (element instanceof HTMLImageElement && isWorthFollowing(element.currentSrc || element.src)) {
    details.push(["src", element.currentSrc || element.src]);
  }
  return details;
}

/** @param {string} address */
function isWorthFollowing(address) {
  return /^(https?|mailto|tel):/.test(address) && address.length <= MAX_ADDRESS_CHARS;
}

/** @type {Operations["contentType"]} */
export const contentType = () => document.contentType;

/**
 * A selection inside a field is collapsed, so no field's value gets out this way.
 * @type {Operations["selectedText"]}
 */
export const selectedText = () => {
  const selection = getSelection();
  return selection && !selection.isCollapsed ? selection.toString() : "";
};

/**
 * The file that this document shows, in base64. The browser keeps its copy to itself, so the cache is asked, and then
 * the server. Answers `{ missing }` with the reason, or `"tooLarge"`.
 * @type {Operations["fetchFile"]}
 */
export const fetchFile = async ({ mayRequest, maxBytes }) => {
  try {
    const cache = mayRequest ? "force-cache" : "only-if-cached";
    const response = await fetch(location.href, { cache, mode: "same-origin", redirect: "error" });
    if (!response.ok || !response.body) return { missing: `HTTP ${response.status}` };
    const pieces = [];
    let size = 0;
    for await (const piece of response.body) {
      if ((size += piece.length) > maxBytes) return "tooLarge";
      pieces.push(piece);
    }
    return { base64: (await new Blob(pieces).bytes()).toBase64() };
  } catch {
    return { missing: "the request failed" };
  }
};
