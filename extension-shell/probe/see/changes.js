// Notes where the document changed between two captures, so that a large page need not be walked again.

import { letGoSoon } from "../shared/nodes.js";
import { elementsFitting } from "./census.js";
import { observeMutations } from "./observations.js";

/** Past this many changes, walking everything is as quick as following them. */
const MAX_NOTED_CHANGES = 5000;
const WATCHED = { subtree: true, childList: true, attributeOldValue: true, characterData: true };

/**
 * `restyled` elements may have changed throughout, and `refilled` ones in their list of children.
 * @typedef {{ restyled: Set<Element>, refilled: Set<Element>, everything: boolean }} Changes
 */

/** @returns {Changes} */
const noChanges = () => ({ restyled: new Set(), refilled: new Set(), everything: false });
export let notedChanges = noChanges();
const changeObserver = new MutationObserver(noteChanges);

/** @type {WeakMap<Element, ShadowRoot>} */
export const shadowsByHost = new WeakMap();
/** @type {Set<WeakRef<ShadowRoot>>} */
const knownShadows = new Set();

/** @param {ShadowRoot} shadow */
export function watchShadow(shadow) {
  if (shadowsByHost.has(shadow.host)) return;
  shadowsByHost.set(shadow.host, shadow);
  knownShadows.add(new WeakRef(shadow));
  changeObserver.observe(shadow, WATCHED);
}

/**
 * Searches the document and every shadow root that a walk has met.
 * @param {string} selector
 */
export function queryEverywhere(selector) {
  // The browser keeps its lists by tag name until the document changes.
  const inDocument = /^[a-z]+$/.test(selector) ? document.getElementsByTagName(selector) : document.querySelectorAll(selector);
  return withShadows([...inDocument], selector);
}

/**
 * The same for what every look asks, in the simple selectors that `census.js` can follow.
 * @param {string} selector
 */
export function queryAsUsual(selector) {
  return withShadows([...elementsFitting(selector)], selector);
}

/**
 * @param {Element[]} found
 * @param {string} selector
 */
function withShadows(found, selector) {
  for (const known of knownShadows) {
    const shadow = known.deref();
    if (!shadow) knownShadows.delete(known);
    else if (shadow.isConnected) for (const element of shadow.querySelectorAll(selector)) found.push(element);
  }
  return found;
}

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  observeMutations(records);
  if (records.some(({ removedNodes }) => removedNodes.length > 0)) letGoSoon();
  const { restyled, refilled } = notedChanges;
  for (const { type, target, addedNodes, removedNodes } of records) {
    if (notedChanges.everything) return;
    const container = type === "characterData" ? target.parentNode : target;
    const element = container instanceof ShadowRoot ? container.host : container;
    const isSheet = [container, ...addedNodes, ...removedNodes].some(isStyleSheet);
    notedChanges.everything = isSheet || restyled.size + refilled.size > MAX_NOTED_CHANGES;
    if (!(element instanceof Element)) continue;
    // A host's children are shown by its slots, somewhere below it.
    (type === "attributes" || shadowsByHost.has(element) ? restyled : refilled).add(element);
    for (const added of addedNodes) if (added instanceof Element) restyled.add(added);
  }
}

/** @param {Node | null} node */
function isStyleSheet(node) {
  return node instanceof HTMLStyleElement || (node instanceof HTMLLinkElement && node.relList.contains("stylesheet"));
}

export function takeChanges() {
  changeObserver.observe(document, WATCHED);
  noteChanges(changeObserver.takeRecords());
  const changes = notedChanges;
  notedChanges = noChanges();
  return changes;
}

/**
 * The state of a form control, which changes with no mutation. It never leaves the page.
 * @param {Element} element
 */
export function controlState(element) {
  if (element instanceof HTMLInputElement) return `${element.checked}${element.indeterminate}${element.value}`;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ index }) => index).join();
  return element instanceof HTMLTextAreaElement ? element.value : "";
}

/**
 * Elements that have a pointer listener of their own. Only the debugger can see those, so the worker names them.
 * @type {WeakSet<Node>}
 */
export const listening = new WeakSet();

/** @param {Node} node */
export function noteListener(node) {
  if (node instanceof Element && !listening.has(node)) notedChanges.refilled.add(node);
  listening.add(node);
}
