// The probe's entry point and its numbering of nodes. The build joins every file of this folder into one
// function scope, this one first. The probe collects facts and performs primitives; Rust judges them.

/**
 * What the worker may call, by name. Each takes one JSON value and returns one.
 * @type {Record<string, (args: any) => unknown>}
 */
const methods = {};

const IN_FIREFOX = "mozInnerScreenX" in window;

const hasExtensionApis = () => Boolean(globalThis.chrome?.runtime?.id);
const IS_CONTENT_SCRIPT = hasExtensionApis();

/** @type {WeakMap<Node, number>} */
const idsByNode = new WeakMap();
/** @type {Map<number, WeakRef<Node>>} */
const nodesById = new Map();
const collected = new FinalizationRegistry((/** @type {number} */ id) => nodesById.delete(id));
let lastId = 0;

/** Thrown when the worker names a node that has left the document. */
class NodeGone extends Error {}

/**
 * The node's number in this document. A number is never given to another node.
 * @param {Node} node
 */
function idOf(node) {
  let id = idsByNode.get(node);
  if (id === undefined) {
    id = ++lastId;
    idsByNode.set(node, id);
    nodesById.set(id, new WeakRef(node));
    collected.register(node, id);
  }
  return id;
}

/** @param {number} id */
function elementOf(id) {
  const node = nodesById.get(id)?.deref();
  if (!node?.isConnected) throw new NodeGone();
  return /** @type {HTMLElement} */ (node);
}

/**
 * The element's shadow root, open or closed.
 * @param {Element} element
 * @returns {ShadowRoot | null}
 */
function shadowOf(element) {
  if (element.shadowRoot || !(element instanceof HTMLElement)) return element.shadowRoot;
  if ("openOrClosedShadowRoot" in element) return /** @type {ShadowRoot | null} */ (element.openOrClosedShadowRoot);
  // A world that the debugger made, as in a blank tab, has no extension APIs.
  return globalThis.chrome?.dom?.openOrClosedShadowRoot(element) ?? null;
}

/**
 * Elements that have a pointer listener of their own. Only the debugger can see those, so the worker names them.
 * @type {WeakSet<Node>}
 */
const listening = new WeakSet();

/**
 * Answers with JSON text, which crosses into WASM in one copy.
 * @param {string} method
 * @param {unknown} args
 */
async function answer(method, args) {
  if (IS_CONTENT_SCRIPT && !hasExtensionApis()) return JSON.stringify("cut off");
  try {
    const json = JSON.stringify({ ok: (await methods[method](args)) ?? null });
    // Half of a surrogate pair is written as an escape, which no Rust string can hold.
    return json.includes("\\ud") ? json.replace(/\\\\|\\ud[89a-f]../g, (it) => (it.length > 2 ? "\ufffd" : it)) : json;
  } catch (error) {
    return JSON.stringify(error instanceof NodeGone ? "gone" : { failed: String(error) });
  }
}

Object.assign(globalThis, { tabreins: { answer, elementOf, idOf, listening: { add: noteListener } } });
