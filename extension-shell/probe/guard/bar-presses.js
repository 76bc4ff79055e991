// Whose a press on the indicator's bar is. The person's works the bar and is kept from the page. The agent's passes
// through to the page, and never works the bar.

/** @import { Point } from "../operations.js" */
import { IS_CONTENT_SCRIPT } from "../shared/environment.js";
import { appendPart, indicator, isHiddenForPicture, pictureHiding } from "./indicator.js";

export const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
/** The worker gives this `tangentialPressure` to the debugger's mouse events. No real mouse has any. */
const AGENTS_MOUSE_MARK = 2 ** -20;
const STOP_SIGNAL = '"stop"';
/** A press this soon after one in the same place is the second half of a double click. */
const DOUBLE_CLICK_MS = 700;
/** In case the release is never heard. */
const LONGEST_PRESS_MS = 10_000;
/** A drag aims at both of its ends, and each aim tries several points. */
const AGENT_POINTS_KEPT = 100;

/**
 * The person's latest press. `catcher` stays where the button was, whatever the bar has become since.
 * @type {{ signal: string, catcher: HTMLElement, isDown: boolean, isRepeat: boolean, expiry: number } | undefined}
 */
export let barPress;
/** Whether the latest pointer event was the bar's, and so the mouse events that follow from it are too. */
let isBarsTurn = false;
/** @type {Event | undefined} */
let lastPressEvent;
/** @type {Point[]} */
let agentPoints = [];

/**
 * @param {Element} element
 * @param {Point} point
 */
function holdsPoint(element, { x, y }) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return x >= left && x < right && y >= top && y < bottom;
}

/** @param {HTMLButtonElement} button The area in which it takes presses. */
function catcherOf(button) {
  return /** @type {HTMLElement} */ (button.lastElementChild);
}

/**
 * Lets the agent's pointer through the bar at this point. The bar never moves, for the person may be reaching for it.
 * @param {number} x
 * @param {number} y
 */
export function makeWayAt(x, y) {
  agentPoints = [...agentPoints.filter((it) => it.x !== x || it.y !== y), { x, y }].slice(-AGENT_POINTS_KEPT);
  openWayForAgent();
}

export function openWayForAgent() {
  for (const catcher of indicator?.layer.querySelectorAll("div.catcher") ?? []) {
    const { x, y, width, height } = catcher.getBoundingClientRect();
    const holes = agentPoints.map((point) => new DOMRect(point.x - 2, point.y - 2, 4, 4));
    const near = holes.filter((it) => it.right > x && it.x < x + width && it.bottom > y && it.y < y + height);
    /** @type {HTMLElement} */ (catcher).style.clipPath = near.length ? shapeWithHoles(catcher, near) : "";
  }
}

/**
 * A `clip-path` that leaves out these parts of the viewport. It is made of strips, so that holes may overlap.
 * @param {Element} element
 * @param {DOMRect[]} holes
 */
export function shapeWithHoles(element, holes) {
  const [box, zoom] = [element.getBoundingClientRect(), element.currentCSSZoom];
  const edges = [box.left, box.right, ...holes.flatMap(({ left, right }) => [left, right])].sort((a, b) => a - b);
  let path = "";
  edges.slice(1).forEach((right, index) => {
    const left = edges[index];
    const gaps = holes.filter((it) => it.left <= left && it.right >= right).sort((a, b) => a.top - b.top);
    let from = box.top;
    for (const { top, bottom } of [...gaps, { top: box.bottom, bottom: box.bottom }]) {
      const [x0, x1, y0, y1] = [left - box.x, right - box.x, from - box.y, top - box.y].map((it) => it / zoom);
      if (top > from) path += `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;
      from = Math.max(from, bottom);
    }
  });
  return `path("${path}")`;
}

/**
 * Judged by its place, since the browser gives a press to the page where the bar is inert or has a hole.
 * @param {Point} point
 */
function barButtonAt(point) {
  // Nothing is where the person saw it, so Stop is the safe reading of any press.
  if (isHiddenForPicture() && pictureHiding.displaces) return indicator?.buttons.find(({ value }) => value === STOP_SIGNAL);
  return indicator?.buttons.find((button) => holdsPoint(catcherOf(button), point));
}

/** @param {Point} point */
export const isPressOnBar = (point) => Boolean(barButtonAt(point));

/** @param {string} signal */
function sendSignal(signal) {
  void chrome.runtime.sendMessage(JSON.parse(signal));
}

/** @param {number} ms */
function forgetPressIn(ms) {
  if (!barPress) return;
  clearTimeout(barPress.expiry);
  barPress.expiry = window.setTimeout(forgetPress, ms);
}

function forgetPress() {
  clearTimeout(barPress?.expiry);
  barPress?.catcher.remove();
  [barPress, isBarsTurn] = [undefined, false];
}

/**
 * Answers whether the press is the bar's.
 * @param {PointerEvent} event
 */
function beginBarPress(event) {
  if (!indicator) return false;
  const button = barButtonAt(event);
  const repeated = barPress && holdsPoint(barPress.catcher, event) ? barPress : undefined;
  if (repeated) {
    Object.assign(repeated, { isDown: true, isRepeat: true });
  } else if (button) {
    forgetPress();
    const { x, y, width, height } = catcherOf(button).getBoundingClientRect();
    const catcher = appendPart(indicator.layer, "catcher");
    const [left, top, wide, high] = [x, y, width, height].map((it) => `${it / catcher.currentCSSZoom}px`);
    Object.assign(catcher.style, { left, top, width: wide, height: high });
    barPress = { signal: button.value, catcher, isDown: true, isRepeat: event.button !== 0, expiry: 0 };
    openWayForAgent();
  } else {
    if (barPress) barPress.isDown = false;
    if (indicator.request.textContent) sendSignal('"pressed_page"');
    return false;
  }
  forgetPressIn(LONGEST_PRESS_MS);
  // At once, for the agent may act again before the button is up.
  if (barPress?.signal === STOP_SIGNAL) sendSignal(STOP_SIGNAL);
  return true;
}

/**
 * Answers whether the release is the bar's.
 * @param {PointerEvent} event
 */
function endBarPress(event) {
  if (!barPress?.isDown) return false;
  const { signal, catcher, isRepeat } = barPress;
  barPress.isDown = false;
  forgetPressIn(DOUBLE_CLICK_MS);
  if (signal !== STOP_SIGNAL && !isRepeat && holdsPoint(catcher, event)) sendSignal(signal);
  return true;
}

/** @param {Event | undefined} heard */
function hearPress(heard) {
  if (!indicator || !heard?.isTrusted || heard === lastPressEvent || !PRESS_EVENTS.includes(heard.type)) return;
  const event = /** @type {PointerEvent} */ (lastPressEvent = heard);
  if (event.type.startsWith("pointer")) {
    const isPersons = event.tangentialPressure !== AGENTS_MOUSE_MARK;
    isBarsTurn = isPersons && (event.type === "pointerdown" ? beginBarPress(event) : endBarPress(event));
  }
  const isByKey = event.type === "click" && event.detail === 0;
  if (!isBarsTurn || isByKey) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function watchBarPresses() {
  for (const type of IS_CONTENT_SCRIPT && window === window.top ? PRESS_EVENTS : []) {
    addEventListener(type, hearPress, true);
    // `page-world/pending-work.js` says this ahead of the page's own listeners. A page could say it too, so only the browser's
    // own event is read, which is the current one again when that listener returns.
    addEventListener(`tabreins-${type}`, () => queueMicrotask(() => hearPress(window.event)));
  }
}
