// The numbers by which the worker names this document's nodes.

/** A property is several times quicker than a weak map, and only this world sees it. */
const ID = Symbol("id");
/** Weak references are slow to make, so a node gets one only this much later. */
const HELD_MS = 10_000;
/** In a longer list, only the nodes that have left the document get one. */
const MOST_WEAKENED = 5000;

/** @type {Map<number, Node | WeakRef<Node>>} */
const nodesById = new Map();
let lastId = 0;
let willLetGo = false;

/** Thrown when the worker names a node that has left the document. */
export class NodeGone extends Error {}

/**
 * The node's number in this document. A number is never given to another node.
 * @param {Node & { [ID]?: number }} node
 */
export function idOf(node) {
  let id = node[ID];
  if (id === undefined) {
    id = node[ID] = ++lastId;
    nodesById.set(id, node);
    letGoSoon();
  }
  return id;
}

/** @param {Node & { [ID]?: number }} node */
export function knownIdOf(node) {
  return node[ID];
}

/**
 * The node, even if it has left the document.
 * @param {number} id
 */
export function knownNode(id) {
  const held = nodesById.get(id);
  return held instanceof WeakRef ? held.deref() : held;
}

/** @param {number} id */
export function elementOf(id) {
  const node = knownNode(id);
  if (!node?.isConnected) throw new NodeGone();
  return /** @type {HTMLElement} */ (node);
}

/** Sees to it that what the page has removed can be freed. */
export function letGoSoon() {
  if (willLetGo) return;
  willLetGo = true;
  setTimeout(() => {
    willLetGo = false;
    for (const [id, held] of nodesById) {
      if (held instanceof WeakRef) {
        if (!held.deref()) nodesById.delete(id);
      } else if (nodesById.size <= MOST_WEAKENED || !held.isConnected) nodesById.set(id, new WeakRef(held));
    }
  }, HELD_MS);
}
