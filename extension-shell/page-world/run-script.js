/**
 * Runs an agent's script in the page's world and answers with JSON text, or with nothing past the limit.
 * The text is written by hand because pages replace `JSON.stringify`, and because it must survive cycles and nodes.
 * @param {() => Promise<unknown>} script
 * @param {Element | undefined} element
 * @param {number} limit
 */
async function runScript(script, element, limit) {
  const DEPTH = 100;
  const TITLE_CHARS = 4096;
  let written = 0;
  /** @param {string} character */
  const escape = (character) =>
    character > "\\" ? "\ufffd" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  /** @param {string} text */
  const quote = (text) => {
    written += text.length;
    return `"${text.replace(/[^ !#-[\]-\ud7ff\ue000-\u{10ffff}]/gu, escape)}"`;
  };
  /** @type {(value: any, outer: unknown[]) => string} */
  const write = (value, outer) => {
    if (++written > limit) return "";
    if (value === undefined || value === null) return "null";
    if (typeof value === "boolean" || (typeof value === "number" && value - value === 0)) return `${value}`;
    if (typeof value !== "object") return quote(value.toString());
    if (outer.includes(value) || outer.length > DEPTH) return quote("(circular or too deep)");
    if (value === window) return quote("(window)");
    if (value instanceof Node) return quote(value instanceof Element ? value.outerHTML : `${value.textContent}`);
    if (value instanceof Error || value instanceof RegExp) return quote(`${value}`);
    const inner = [...outer, value];
    if (Symbol.iterator in value && !(value instanceof Map)) {
      return `[${[...value].map((item) => write(item, inner)).join()}]`;
    }
    if (typeof value.toJSON === "function") return write(value.toJSON(), inner);
    const members = value instanceof Map ? [...value] : Object.entries(value).filter(([, item]) => item !== undefined);
    return `{${members.map(([name, item]) => `${quote(`${name}`)}:${write(item, inner)}`).join()}}`;
  };
  // An element named "title" would hide the document's own.
  const withTitle = (/** @type {string} */ result) => {
    try {
      return `{"result":${result},"title":${quote(`${Reflect.get(Document.prototype, "title", document)}`.slice(0, TITLE_CHARS))}}`;
    } catch {
      return `{"result":${result}}`;
    }
  };
  try {
    const value = await script();
    const text = write(typeof value === "function" ? await value(element) : value, []);
    return written > limit ? "" : withTitle(`{"returned":${text}}`);
  } catch (error) {
    return withTitle(`{"threw":${quote(error instanceof Error || typeof error !== "object" ? `${error}` : write(error, []))}}`);
  }
}
