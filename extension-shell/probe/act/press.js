// Whether a press, and the click that it should end in, really landed where they were aimed.

/** @import { Aimed, Landing, Operations, Point } from "../operations.js" */
import { PRESS_EVENTS } from "../guard/bar-presses.js";
import { elementOf } from "../shared/nodes.js";
import { elementAt, fits, outwards, shadowOf } from "../shared/tree.js";
import { PRESSABLE, drawnBoxes, isDisabled, pressReaches, tryOffset, tryPoints } from "./aim.js";
import { beginAction, noteActedOn } from "./settle.js";

/** `page-world/pending-work.js` hears a press before the page does, and sends each of its events on under this prefix. */
const RELAYED = "tabreins-press-";
const PRESS_GUARD_MS = 5000;
const CLICKS = ["click", "auxclick", "contextmenu"];

/**
 * @typedef {object} GuardedPress
 * @property {Element} element
 * @property {Element} control What stands for the element if the page replaces it: the button around an icon.
 * @property {Landing} verdict
 * @property {string[]} given The events that the page has had.
 * @property {Set<string>} repeats Those that a resumed press sends again, and the page must not have twice.
 * @property {boolean} maySlip
 * @property {boolean} isReleasedOnIt
 * @property {AbortController} watch
 */

/** @type {GuardedPress | undefined} */
let guardedPress;
/** @type {number | undefined} The node that is about to be pressed, if it can be reached. */
let nodeToPress;

/**
 * A press's action begins only once its element is reached, so a refused one leaves the last action's work counted.
 * @param {number} node
 * @param {Aimed} aimed
 */
function beginIfReached(node, aimed) {
  if (node === nodeToPress && !aimed.disabled && aimed.tried.some(({ cover }) => cover === null)) beginAction();
}

/** @type {Operations["aim"]} */
export const aim = (args) => {
  const aimed = tryPoints(args);
  beginIfReached(args.node, aimed);
  return aimed;
};

/** @type {Operations["aimAtOffset"]} */
export const aimAtOffset = (args) => {
  const found = tryOffset(args);
  beginIfReached(args.node, found.aimed);
  return found;
};

/** @param {GuardedPress} press */
function subjectOf({ element, control, verdict }) {
  return element.isConnected || verdict === "unseen" ? element : control;
}

/**
 * Whether it could still take a click, wherever it now is. One with no size may be waiting for its picture.
 * @param {Element} element
 */
function isStillThere(element) {
  if (!element.isConnected || isDisabled(element) || !element.checkVisibility({ visibilityProperty: true })) return false;
  const boxes = drawnBoxes(element);
  const hits = boxes.map(({ x, y, width, height }) => elementAt({ x: x + width / 2, y: y + height / 2 }));
  return boxes.length === 0 || hits.some((hit) => hit && pressReaches(hit, element));
}

/**
 * The browser itself takes the release on a scrollbar, and on a drop-down, whose list the system draws.
 * @param {Element} hit
 * @param {Point} point
 */
function makesNoClick(hit, { x, y }) {
  const { left, top } = hit.getBoundingClientRect();
  const scrolls = hit.scrollHeight > hit.clientHeight || hit.scrollWidth > hit.clientWidth;
  const isBesideContent = x < left + hit.clientLeft || x >= left + hit.clientLeft + hit.clientWidth || y >= top + hit.clientTop + hit.clientHeight;
  return (scrolls && isBesideContent && /auto|scroll/.test(getComputedStyle(hit).overflow)) || [...outwards(hit)].some((it) => fits(it, "select"));
}

/**
 * Judges one event of a press, and answers whether the page may have it.
 * @param {string} type
 * @param {EventTarget | null} target As the window sees it, which is the host of any shadow root.
 * @param {Point} point
 */
export function guardLetsThrough(type, target, point) {
  const press = guardedPress;
  if (!press || press.watch.signal.aborted || press.verdict === "hit") return true;
  if (press.repeats.delete(type)) return false;
  const [element, hit] = [subjectOf(press), elementAt(point)];
  const isOver = !!hit && element.isConnected && pressReaches(hit, element);
  // `instanceof` fails for an element that a script of another frame met first.
  const receiver = target && "localName" in target ? /** @type {Element} */ (target) : undefined;
  const hosts = !!receiver && !!shadowOf(receiver) && [...outwards(element)].includes(receiver);
  const isTarget = !!receiver && (hosts ? isOver : pressReaches(receiver, element));
  if (press.verdict === "unseen") {
    press.verdict = isOver && isTarget ? "pressed" : "missed";
    if (press.verdict === "pressed") noteActedOn(element);
    if (press.verdict === "pressed" && hit && makesNoClick(hit, point)) press.verdict = "hit";
  } else if (press.verdict === "pressed" && type === "pointerup") {
    press.isReleasedOnIt = isOver || isTarget;
    if (!press.isReleasedOnIt && press.maySlip && isStillThere(element)) press.verdict = "slipped";
    // The page has captured the pointer, and so chosen where a person's click there goes too.
    if (isOver && !isTarget && receiver?.contains(element)) press.control = press.element = receiver;
  } else if (press.verdict === "pressed" && CLICKS.includes(type) && isTarget) {
    press.verdict = "hit";
  }
  if (press.verdict === "missed" || press.verdict === "slipped") return false;
  press.given.push(type);
  return true;
}

/** @param {GuardedPress} press */
function watchPress(press) {
  guardedPress?.watch.abort();
  guardedPress = press;
  const { watch } = press;
  /** @type {string | undefined} The event that has been judged as relayed, and is yet to come itself. */
  let relayed;
  /** @param {Event} heard */
  const judge = (heard) => {
    const [event, isRelayed] = [/** @type {MouseEvent} */ (heard), heard.type.startsWith(RELAYED)];
    if (!isRelayed && (!event.isTrusted || event.type === relayed)) return;
    const type = event.type.replace(RELAYED, "");
    relayed = isRelayed ? type : undefined;
    if (guardLetsThrough(type, isRelayed ? event.relatedTarget : event.target, { x: event.clientX, y: event.clientY })) return;
    // A cancelled `pointerdown` would take the `mouseup` with it.
    if (event.type !== "pointerdown") event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS.flatMap((it) => [it, RELAYED + it])) addEventListener(type, judge, { capture: true, signal: watch.signal });
  setTimeout(() => watch.abort(), PRESS_GUARD_MS);
}

/**
 * The page can move between aiming and pressing. A press that would land elsewhere is kept from it.
 * @type {Operations["guardPress"]}
 */
export const guardPress = ({ node }) => {
  const element = elementOf(node);
  const control = [...outwards(element)].find((it) => fits(it, PRESSABLE)) ?? element;
  nodeToPress = node;
  const progress = { given: [], repeats: new Set(), maySlip: true, isReleasedOnIt: false };
  watchPress({ element, control, verdict: "unseen", ...progress, watch: new AbortController() });
};

/** @type {Operations["resumePress"]} */
export const resumePress = ({ isLast }) => {
  if (!guardedPress) return;
  const repeats = new Set(["pointerdown", "mousedown", ...guardedPress.given]);
  watchPress({ ...guardedPress, verdict: "pressed", repeats, maySlip: !isLast, watch: new AbortController() });
};

/** @type {Operations["withholdClick"]} */
export const withholdClick = () => {
  const watch = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([watch.signal, AbortSignal.timeout(PRESS_GUARD_MS)]) };
  /** @param {Event} event */
  const withhold = (event) => (event.preventDefault(), event.stopImmediatePropagation());
  for (const type of CLICKS.flatMap((it) => [it, RELAYED + it])) addEventListener(type, withhold, options);
  // The click comes in the same task as the release.
  for (const type of ["pointerup", `${RELAYED}pointerup`]) addEventListener(type, () => setTimeout(() => watch.abort()), options);
};

/** @type {Operations["landingSoFar"]} */
export const landingSoFar = () => guardedPress?.verdict ?? "unseen";

/** @type {Operations["endPress"]} */
export const endPress = () => {
  nodeToPress = undefined;
  if (!guardedPress) return "unseen";
  const { verdict, given, isReleasedOnIt, maySlip, watch } = guardedPress;
  watch.abort();
  // The browser makes no click when the node that took the press has been replaced or moved in the tree.
  const lacksClick = isReleasedOnIt && given.filter((type) => type === "pointerdown" || CLICKS.includes(type)).length === 1;
  return verdict === "pressed" && lacksClick && maySlip && isStillThere(subjectOf(guardedPress)) ? "slipped" : verdict;
};
