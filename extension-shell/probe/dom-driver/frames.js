// Which frame an `iframe` holds, found without a debugger. Firefox says so itself. In Chromium a frame knows its place
// among its parent's frames, unless it lies in a shadow root: then it is sent a token.

/** @import { Operations } from "../operations.js" */
import { MAY_HOST_SHADOW } from "../see/flat-tree.js";
import { driverPorts } from "../shared/driver-ports.js";
import { idOf } from "../shared/nodes.js";
import { shadowOf } from "../shared/tree.js";

export const FRAME_HOLDERS = "iframe, frame, object";

/** @type {Map<string, number>} The element that holds this frame, under each token that came with it. */
const holdersByToken = new Map();

/** @param {MessageEvent} event */
export function hearFrameToken(event) {
  const [, token, node] = (typeof event.data === "string" && event.data.match(/^tabreins-frame (\S+) (\d+)$/)) || [];
  if (!token) return;
  event.stopImmediatePropagation();
  // The parent's own scripts learn a token only after the probe there has sent it.
  if (event.source === parent && !holdersByToken.has(token)) holdersByToken.set(token, Number(node));
}

/**
 * @param {Window} outer
 * @param {Window | null} inner
 */
function placeAmongFrames(outer, inner) {
  for (let place = 0; place < outer.length; place++) if (outer[place] === inner) return place;
  return null;
}

/**
 * @param {Document | ShadowRoot} root
 * @returns {HTMLIFrameElement[]}
 */
function frameHoldersIn(root) {
  const shadows = [...root.querySelectorAll("*")].flatMap((it) => (MAY_HOST_SHADOW.test(it.localName) && shadowOf(it)) || []);
  const own = /** @type {NodeListOf<HTMLIFrameElement>} */ (root.querySelectorAll(FRAME_HOLDERS));
  return [...[...own].filter((holder) => holder.contentWindow), ...shadows.flatMap(frameHoldersIn)];
}

/** @type {Operations["frameHolders"]} */
export const frameHolders = ({ token }) =>
  frameHoldersIn(document).map((holder) => {
    const [node, place] = [idOf(holder), placeAmongFrames(window, holder.contentWindow)];
    const frame = /** @type {any} */ (chrome.runtime).getFrameId?.(holder) ?? null;
    if (frame === null && place === null) holder.contentWindow?.postMessage(`tabreins-frame ${token} ${node}`, "*");
    return { node, place, frame, url: holder.src ?? "" };
  });

/** @type {Operations["placeInParent"]} */
export const placeInParent = ({ token }) => ({ place: placeAmongFrames(parent, window), node: holdersByToken.get(token) ?? null });

/** The browser lists no frame of another extension, so the worker cannot name those. A debugger never meets one. */
export function extensionFrames() {
  return driverPorts.size ? frameHoldersIn(document).filter(({ src }) => /^[a-z]+-extension:/.test(src)).map(idOf) : [];
}
