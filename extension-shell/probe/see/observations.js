// What happened in the document that its facts do not tell: moves, selections, scrolling, and input to a canvas.

/** @import { Observation, Observed } from "../operations.js" */
import { idOf } from "../shared/nodes.js";
import { fits, focusedElement, outwards, pageScroller } from "../shared/tree.js";
import { forgetMutations, hasNewAttributes, noteMutations, takeMutations } from "./mutations.js";

/** An action that never settles, as one that fails, is over after this. */
const LONGEST_ACTION_MS = 10_000;
/** How far around the pressed element a thing that is dragged may reach. */
const DRAGGED_LEVELS = 6;
const LEAST_MOVE_PX = 3;
const HAS_ITS_OWN_FACE = "a, button, img, input, select, svg, svg *, textarea";

let actingUntil = 0;
let hasActed = false;
/** @type {Element | undefined} */
let touched;
/** @type {Map<Element, { x: number, y: number }>} The pressed element and those around it, each with its place. */
let pressed = new Map();
let pressedAt = { x: 0, y: 0 };
/** @type {Set<Element>} */
const scrollPanes = new Set();
/** @type {Map<Element, string>} */
let scrollPositions = new Map();
/** @type {Observation[]} */
let playback = [];
/** @type {ReturnType<typeof currentSelection> | undefined} */
let lastSelection;

/** @type {(element: Element, what: Observed) => Observation} */
const observation = (element, what) => ({ node: idOf(element), what });

/** @param {MutationRecord[]} records */
export function observeMutations(records) {
  noteMutations(records, performance.now() < actingUntil);
}

/** @param {Element} pane */
export function noteScrollPane(pane) {
  scrollPanes.add(pane);
}

export function beginObserving() {
  if (!hasActed) {
    forgetMutations();
    lastSelection = currentSelection();
  }
  [hasActed, actingUntil] = [true, performance.now() + LONGEST_ACTION_MS];
  // Whatever was scrolled so far was scrolled in order to aim.
  for (const pane of scrollPanes) if (!pane.isConnected) scrollPanes.delete(pane);
  scrollPositions = new Map([pageScroller(), ...scrollPanes].map((pane) => [pane, scrollPosition(pane)]));
  for (const type of ["pointerdown", "pointerup", "keydown", "beforeinput", "wheel"]) {
    addEventListener(type, noteInput, { capture: true, passive: true });
  }
  for (const type of ["play", "pause"]) addEventListener(type, notePlayback, true);
}

export function noteSettled() {
  actingUntil = 0;
}

/** @param {Event} event */
function noteInput(event) {
  const [target] = event.composedPath();
  if (!(target instanceof Element) || performance.now() > actingUntil) return;
  hasActed = true;
  // What was dragged matters more than what it was dropped on.
  if (event.type !== "pointerup" || !touched) touched = target;
  const { clientX: x, clientY: y } = /** @type {PointerEvent} */ (event);
  // What a mere click shifts was not carried anywhere.
  if (event.type === "pointerup" && Math.hypot(x - pressedAt.x, y - pressedAt.y) < LEAST_MOVE_PX) pressed.clear();
  if (event.type !== "pointerdown") return;
  [pressed, pressedAt] = [new Map(), { x, y }];
  for (const element of outwards(target)) if (pressed.set(element, placeOf(element)).size === DRAGGED_LEVELS) break;
}

/** @param {Event} event */
function notePlayback({ target }) {
  if (target instanceof HTMLMediaElement) playback = [observation(target, { playing: !target.paused })];
}

/** @returns {Observation[]} */
export function takeObservations() {
  const canvas = touched && canvasFor(touched);
  const observations = [
    ...(touched ? [observation(touched, "touched")] : []),
    ...(canvas ? [observation(canvas, "canvas")] : []),
    ...takeMove(),
    ...takeSelection(),
    ...playback,
    ...takeMutations(touched),
  ];
  for (const [pane, position] of scrollPositions) {
    if (pane.isConnected && scrollPosition(pane) !== position) observations.push(observation(pane, "scrolled"));
    scrollPositions.set(pane, scrollPosition(pane));
  }
  if (performance.now() > actingUntil) [scrollPositions, hasActed] = [new Map(), false];
  [touched, playback] = [undefined, []];
  return observations;
}

/** @param {Element} pane */
function scrollPosition(pane) {
  return `${pane.scrollLeft} ${pane.scrollTop}`;
}

/**
 * The canvas that input to this element is meant for. Many take theirs through a bare layer or an unseen field.
 * @param {Element} element
 */
function canvasFor(element) {
  const around = element.closest("canvas");
  if (around || element.textContent?.trim()) return around;
  if (fits(element, HAS_ITS_OWN_FACE) && getComputedStyle(element).opacity !== "0") return null;
  const area = (/** @type {Element} */ it) => it.clientWidth * it.clientHeight;
  for (const holder of [element, element.parentElement, element.parentElement?.parentElement]) {
    const canvas = holder?.querySelector("canvas");
    if (holder && canvas && 2 * area(canvas) > area(holder)) return canvas;
  }
  return null;
}

/**
 * Within the parent, so that neither scrolling nor a move of something around it counts. A group in a drawing has no
 * box but that of its members, so there the drawing stands in.
 * @param {Element} element
 */
function placeOf(element) {
  const parent = (element instanceof SVGElement && element.ownerSVGElement) || element.parentElement || element;
  const [own, outer] = [element.getBoundingClientRect(), parent.getBoundingClientRect()];
  const scroll = parent === pageScroller() ? { scrollLeft: 0, scrollTop: 0 } : parent;
  return { x: own.x - outer.x + scroll.scrollLeft, y: own.y - outer.y + scroll.scrollTop };
}

/** @returns {Observation[]} */
function takeMove() {
  /** @type {Observation[]} */
  let outermost = [];
  for (const [element, before] of pressed) {
    if (!element.isConnected) pressed.delete(element);
    if (!element.isConnected || !hasNewAttributes(element)) continue;
    const now = placeOf(element);
    const [x, y] = [Math.round(now.x - before.x), Math.round(now.y - before.y)];
    pressed.set(element, now);
    if (Math.hypot(x, y) < LEAST_MOVE_PX || !isPlacedFreely(element)) continue;
    const box = element.getBoundingClientRect();
    const stack = document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    const under = stack.find((other) => !element.contains(other) && !other.contains(element));
    outermost = [observation(element, { moved: { x, y, onto: under ? idOf(under) : null } })];
  }
  return outermost;
}

/**
 * Anything else is only pushed about by what is around it.
 * @param {Element} element
 */
function isPlacedFreely(element) {
  const { position, transform, translate } = getComputedStyle(element);
  const { left, top } = /** @type {HTMLElement} */ (element).style ?? {};
  const isOffset = /absolute|fixed/.test(position) || Boolean(left || top);
  return element.getClientRects().length > 0 && (element instanceof SVGElement || isOffset || `${transform}${translate}` !== "nonenone");
}

function currentSelection() {
  const focused = focusedElement();
  if ((focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement) && focused.selectionStart !== null) {
    const { selectionStart, selectionEnd } = focused;
    return { focused, holder: focused, isRange: selectionStart !== selectionEnd, ends: [selectionStart, selectionEnd] };
  }
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  if (!range) return { focused, holder: null, isRange: false, ends: [] };
  // A selected paragraph ends only where the next one starts, so its start tells the place.
  const start = range.startContainer;
  const holder = start instanceof Element ? start : start.parentElement;
  const ends = [range.startContainer, range.startOffset, range.endContainer, range.endOffset];
  return { focused, holder, isRange: !range.collapsed, ends };
}

/** @returns {Observation[]} */
function takeSelection() {
  const [before, now] = [lastSelection, (lastSelection = currentSelection())];
  const isSame = before?.holder === now.holder && now.ends.every((end, place) => end === before.ends[place]);
  if (!before || isSame) return [];
  if (now.isRange && now.holder) return [observation(now.holder, "selected")];
  if (before.isRange && before.holder) return [observation(before.holder, "unselected")];
  const { focused } = now;
  const takesText = focused instanceof HTMLElement && (focused === now.holder || focused.isContentEditable);
  return takesText && focused === before.focused ? [observation(focused, "caret")] : [];
}
