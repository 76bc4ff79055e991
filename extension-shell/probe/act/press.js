// Whether a press really landed where it was aimed.

/** @import { Landing, Operations } from "../operations.js" */
import { PRESS_EVENTS } from "../guard/bar-presses.js";
import { elementOf } from "../shared/nodes.js";
import { elementAt } from "../shared/tree.js";
import { pressReaches, tryPoints } from "./aim.js";
import { beginAction, noteActedOn } from "./settle.js";

/** From `page-world/pending-work.js`, which hears a press before the page does. */
export const RELAYED_PRESS = "tabreins-press";
const PRESS_GUARD_MS = 5000;

/** @type {{ verdict: Landing, watch: AbortController } | undefined} */
let guardedPress;
/** @type {number | undefined} The node that is about to be pressed, if it can be reached. */
let nodeToPress;

/**
 * A press's action begins only once its element is reached, so a refused one leaves the last action's work counted.
 * @type {Operations["aim"]}
 */
export const aim = (args) => {
  const aimed = tryPoints(args);
  if (args.node === nodeToPress && !aimed.disabled && aimed.tried.some(({ cover }) => cover === null)) beginAction();
  return aimed;
};

/**
 * The page can move between aiming and pressing. A press that would land elsewhere is kept from it.
 * @type {Operations["guardPress"]}
 */
export const guardPress = ({ node }) => {
  const element = elementOf(node);
  nodeToPress = node;
  guardedPress?.watch.abort();
  const press = (guardedPress = { verdict: /** @type {Landing} */ ("unseen"), watch: new AbortController() });
  /** @param {Event} event */
  const judge = (event) => {
    if (!event.isTrusted && event.type !== RELAYED_PRESS) return;
    if (press.verdict === "unseen") {
      const hit = elementAt(/** @type {MouseEvent} */ (event));
      press.verdict = hit && element.isConnected && pressReaches(hit, element) ? "hit" : "missed";
      if (press.verdict === "hit") noteActedOn(element);
    }
    if (press.verdict === "hit") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of [...PRESS_EVENTS, RELAYED_PRESS]) addEventListener(type, judge, { capture: true, signal: press.watch.signal });
  setTimeout(() => press.watch.abort(), PRESS_GUARD_MS);
};

/** @type {Operations["endPress"]} */
export const endPress = () => {
  nodeToPress = undefined;
  guardedPress?.watch.abort();
  return guardedPress?.verdict ?? "unseen";
};
