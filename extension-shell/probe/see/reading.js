// What reading needs besides the facts: names and spans of elements, the selection, and the bytes of a PDF.

/** @import { Operations } from "../operations.js" */
import { knownIdOf } from "../shared/nodes.js";
import { queryEverywhere } from "./changes.js";

const OF_TABLES = "colspan rowspan aria-colspan aria-rowspan aria-rowindex aria-colindex aria-rowcount aria-colcount";
const READING_ATTRIBUTES = {
  page: new Set(`class id start ${OF_TABLES}`.split(" ")),
  table: new Set(OF_TABLES.split(" ")),
  cards: new Set(`class itemprop data-label aria-label ${OF_TABLES}`.split(" ")),
};
const MAX_NAME_CHARS = 300;
const MAX_ADDRESS_CHARS = 2000;

/**
 * Elements that no walk has numbered are not in the worker's tree.
 * @type {Operations["readingDetails"]}
 */
export const readingDetails = ({ of }) =>
  queryEverywhere("*").flatMap((element) => {
    const id = knownIdOf(element);
    if (id === undefined) return [];
    const details = detailsOf(element, READING_ATTRIBUTES[of]);
    return details.length > 0 ? [[id, details]] : [];
  });

/**
 * @param {Element} element
 * @param {Set<string>} wanted
 */
function detailsOf(element, wanted) {
  /** @type {[string, string][]} */
  const details = [];
  // A form with a field named "attributes" has no such list.
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    if (!wanted.has(name)) continue;
    const value = Element.prototype.getAttribute.call(element, name)?.slice(0, MAX_NAME_CHARS) ?? "";
    details.push([name.replace(/^aria-(?=...span$)/, ""), value]);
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
    const content = await bytesWithin(response.body, maxBytes);
    return content ? { base64: (await content.bytes()).toBase64() } : "tooLarge";
  } catch {
    return { missing: "the request failed" };
  }
};

/**
 * Nothing if there are more.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
 * @param {number} maxBytes
 */
export async function bytesWithin(body, maxBytes) {
  const pieces = [];
  let size = 0;
  for await (const piece of body) {
    if ((size += piece.length) > maxBytes) return null;
    pieces.push(piece);
  }
  return new Blob(pieces);
}
