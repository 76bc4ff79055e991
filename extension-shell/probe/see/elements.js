// Finding elements by a selector, and describing them.

/** @import { Operations } from "../operations.js" */
import { elementOf, idOf } from "../shared/nodes.js";
import { elementsThroughShadows } from "../shared/tree.js";
import { queryEverywhere } from "./changes.js";
import { shownFor } from "./editors.js";

const INSPECTED_STYLES = `display visibility opacity position z-index overflow color background-color font-family font-size
  font-weight line-height text-align margin padding border width height transform cursor pointer-events`.split(/\s+/);

/** @type {Operations["matching"]} */
export const matching = ({ selector }) => {
  try {
    return queryEverywhere(selector).map((element) => idOf(shownFor(element)));
  } catch (error) {
    if (error instanceof DOMException && error.name === "SyntaxError") return null;
    throw error;
  }
};

/**
 * Null if the selector is none.
 * @type {Operations["firstMatches"]}
 */
export const firstMatches = ({ selector, most }) => {
  try {
    const found = [...document.querySelectorAll(selector)];
    const inShadows = found.length < most ? [...elementsThroughShadows(document)].filter((it) => it.getRootNode() !== document) : [];
    return [...found, ...inShadows.filter((it) => it.matches(selector))].slice(0, most).map(idOf);
  } catch (error) {
    if (error instanceof DOMException && error.name === "SyntaxError") return null;
    throw error;
  }
};

/** @type {Operations["describeElements"]} */
export const describeElements = ({ nodes, chars }) =>
  nodes.map((node) => {
    const element = elementOf(node);
    const value = element.matches("input, textarea, select") ? /** @type {HTMLInputElement} */ (element).value : null;
    const text = (element.innerText ?? element.textContent).trim().slice(0, chars);
    return {
      node,
      tagName: element.localName,
      id: element.getAttribute("id") ?? "",
      className: element.getAttribute("class") ?? "",
      text,
      value: value?.slice(0, chars) ?? (element.isContentEditable ? text : null),
      attributes: Object.fromEntries([...element.attributes].map((it) => [it.name, it.value.slice(0, chars)])),
    };
  });

/** @type {Operations["inspectElement"]} */
export const inspectElement = ({ node }) => {
  const element = elementOf(node);
  const style = getComputedStyle(element);
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    tag: element.localName,
    attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
    styles: Object.fromEntries(INSPECTED_STYLES.map((name) => [name, style.getPropertyValue(name)])),
    box: { x, y, width, height },
  };
};
