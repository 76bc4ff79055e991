// Talking to the scripts of `page-world/`, which share only the DOM and its events with the probe.

import { IN_FIREFOX } from "./environment.js";

/**
 * @param {string} type
 * @param {string | boolean | FileList} [detail]
 */
export function tellPage(type, detail) {
  dispatchEvent(new CustomEvent(`tabreins-${type}`, { detail }));
}

/**
 * The mirror of `handOver` in `page-world/debugger-substitutes.js`.
 * @param {string} type
 * @param {Element} element
 */
export function handToPage(type, element) {
  if (element instanceof HTMLElement) dispatchEvent(new SubmitEvent(`tabreins-${type}`, { submitter: element }));
  else element.dispatchEvent(new Event(`tabreins-${type}`, { composed: true }));
}

/**
 * In Firefox, has the page's world make an object that the page could not read if it were made here.
 * @param {"paste" | "copy" | "transfer"} kind
 * @param {string | FileList} content
 * @returns {any}
 */
export function madeByPage(kind, content) {
  let made;
  /** @param {any} event */
  const hear = ({ detail }) => (made = detail);
  addEventListener("tabreins-made", hear);
  if (IN_FIREFOX) tellPage(`make-${kind}`, content);
  removeEventListener("tabreins-made", hear);
  return made;
}
