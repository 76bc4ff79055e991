// The numbers by which the worker names this document's nodes.

/** @type {WeakMap<Node, number>} */
export const idsByNode = new WeakMap();
/** @type {Map<number, WeakRef<Node>>} */
export const nodesById = new Map();
const collected = new FinalizationRegistry((/** @type {number} */ id) => nodesById.delete(id));
let lastId = 0;

/** Thrown when the worker names a node that has left the document. */
export class NodeGone extends Error {}

/**
 * The node's number in this document. A number is never given to another node.
 * @param {Node} node
 */
export function idOf(node) {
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
export function elementOf(id) {
  const node = nodesById.get(id)?.deref();
  if (!node?.isConnected) throw new NodeGone();
  return /** @type {HTMLElement} */ (node);
}
