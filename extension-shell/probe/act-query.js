// Elements as a web app's script may see them.

/** @param {{ selector: string, most: number }} args Null if the selector is none. */
methods.firstMatches = ({ selector, most }) => {
  try {
    const found = [...document.querySelectorAll(selector)];
    const inShadows = found.length < most ? [...elementsThroughShadows(document)].filter((it) => it.getRootNode() !== document) : [];
    return [...found, ...inShadows.filter((it) => it.matches(selector))].slice(0, most).map(idOf);
  } catch (error) {
    if (error instanceof DOMException && error.name === "SyntaxError") return null;
    throw error;
  }
};

/** @param {{ nodes: number[], chars: number }} args */
methods.describeElements = ({ nodes, chars }) =>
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
