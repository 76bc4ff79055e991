// A mouse made of synthetic events, with the default actions that the browser keeps for a real one.

/** @import { HeldKeys, Operations, Point } from "../operations.js" */
import { announceEdit } from "../act/fields.js";
import { holdChooser } from "../act/files.js";
import { guardLetsThrough } from "../act/press.js";
import { scrollersUnderWheel } from "../act/scroll.js";
import { tellWorker } from "../shared/driver-ports.js";
import { IN_FIREFOX } from "../shared/environment.js";
import { handToPage } from "../shared/page-world.js";
import { yieldToPage } from "../shared/timing.js";
import { elementAt, fits, outwards } from "../shared/tree.js";
import { announceFocus, focusAround } from "./focus.js";
import { showHover } from "./hover.js";

/** `MouseEvent.buttons` for each `MouseEvent.button`. */
const BUTTON_BITS = [1, 4, 2];
const MOUSE_POINTER_ID = IN_FIREFOX ? 0 : 1;
const OPENS_PICKER = `select:not([multiple], [size]), input:is([type=color], [type=date], [type=time], [type=month],
  [type=week], [type=datetime-local])`;

export const mouse = {
  at: { x: 0, y: 0 },
  /** How far it last moved. */
  by: { x: 0, y: 0 },
  /** @type {Partial<HeldKeys>} */
  held: {},
  buttons: 0,
  /** @type {Element[]} What it is over, innermost first. */
  over: [],
  /** @type {Element | null} */
  pressed: null,
  /** @type {Element | null} */
  captureTarget: null,
  /** A cancelled `pointerdown` stops the mouse events that follow it. */
  pointerOnly: false,
  /** The page did not get the press. */
  isKeptFromPage: false,
};

/** @param {Element} element */
export function capturePointer(element) {
  if (mouse.buttons) mouse.captureTarget = element;
}

/** @param {string} type */
export function mouseFacts(type) {
  const travels = !/(enter|leave)$/.test(type) || type.startsWith("drag");
  const { at, buttons, held } = mouse;
  const place = { clientX: at.x, clientY: at.y, screenX: screenX + at.x, screenY: screenY + at.y };
  return { ...held, ...place, buttons, view: window, bubbles: travels, cancelable: travels, composed: travels };
}

/**
 * @param {string} type
 * @param {PointerEventInit} [more]
 */
export function mouseEvent(type, more) {
  if (/^(mouse|dblclick)/.test(type)) return new MouseEvent(type, { ...mouseFacts(type), ...more });
  const pointer = { pointerId: MOUSE_POINTER_ID, pointerType: "mouse", isPrimary: true, pressure: mouse.buttons ? 0.5 : 0 };
  return new PointerEvent(type, { ...mouseFacts(type), ...pointer, ...more });
}

/**
 * Answers whether the default action should follow.
 * @param {EventTarget} target
 * @param {Event} event
 */
export function sendInput(target, event) {
  const proceeds = target.dispatchEvent(event);
  announceFocus();
  return proceeds;
}

export function underMouse() {
  return mouse.captureTarget?.isConnected ? mouse.captureTarget : (elementAt(mouse.at) ?? document.documentElement);
}

/** @param {Point} point */
export function moveMouse(point) {
  mouse.by = { x: point.x - mouse.at.x, y: point.y - mouse.at.y };
  mouse.at = point;
  const [before, now] = [mouse.over.filter((it) => it.isConnected), [...outwards(underMouse())]];
  mouse.over = now;
  if (before[0] !== now[0]) showHover(now);
  for (const family of before[0] === now[0] ? [] : ["pointer", "mouse"]) {
    /** @type {(elements: Element[], type: string, relatedTarget: Element | undefined) => void} */
    const send = (elements, type, relatedTarget) => {
      for (const element of elements) sendInput(element, mouseEvent(family + type, { relatedTarget }));
    };
    send(before.slice(0, 1), "out", now[0]);
    send(before.filter((it) => !now.includes(it)), "leave", now[0]);
    send(now.slice(0, 1), "over", before[0]);
    send(now.filter((it) => !before.includes(it)).reverse(), "enter", before[0]);
  }
  const movement = { movementX: mouse.by.x, movementY: mouse.by.y };
  sendInput(now[0], mouseEvent("pointermove", { button: -1, ...movement }));
  if (!mouse.pointerOnly) sendInput(now[0], mouseEvent("mousemove", movement));
}

/**
 * Sends an event of a press, unless `guardPress` keeps it from the page.
 * @param {Element} target
 * @param {Event} event
 */
function sendPress(target, event) {
  if (guardLetsThrough(event.type, target, mouse.at)) sendInput(target, event);
}

/**
 * Answers whether the page left the press to the browser.
 * @param {{ button: number, count: number }} step
 */
export function pressButton({ button, count }) {
  const target = (mouse.pressed = underMouse());
  mouse.buttons = BUTTON_BITS[button];
  mouse.isKeptFromPage = !guardLetsThrough("pointerdown", target, mouse.at);
  if (mouse.isKeptFromPage) return false;
  mouse.pointerOnly = !sendInput(target, mouseEvent("pointerdown", { button }));
  const proceeds = mouse.pointerOnly || sendInput(target, mouseEvent("mousedown", { button, detail: count }));
  if (proceeds) focusAround(target);
  if (proceeds && button === 0) placeCaret(target, count);
  if (proceeds && button === 0 && fits(target, OPENS_PICKER)) tellWorker({ lacks: "picker" });
  if (button === 2) sendPress(target, mouseEvent("contextmenu", { button }));
  return proceeds;
}

/** @param {{ button: number, count: number }} step With no count, the release is no click. */
export function releaseButton({ button, count }) {
  const [pressed, target, { pointerOnly }] = [mouse.pressed, underMouse(), mouse];
  const works = button === 0 && count > 0 && !mouse.isKeptFromPage;
  if (pressed instanceof HTMLInputElement && pressed.type === "range" && works) slideToMouse(pressed);
  if (pressed instanceof HTMLOptionElement && works) pickInList(pressed);
  Object.assign(mouse, { buttons: 0, pressed: null, captureTarget: null, pointerOnly: false });
  if (!pressed) return;
  sendPress(target, mouseEvent("pointerup", { button }));
  if (!pointerOnly) sendPress(target, mouseEvent("mouseup", { button, detail: count }));
  const around = [...outwards(target)];
  const clicked = pressed.isConnected ? [...outwards(pressed)].find((it) => around.includes(it)) : null;
  const type = button === 0 ? "click" : "auxclick";
  if (!clicked || count === 0 || !guardLetsThrough(type, clicked, mouse.at)) return;
  sendClick(clicked, mouseEvent(type, { button, detail: count }));
  if (button === 0 && count === 2) sendInput(clicked, mouseEvent("dblclick", { button, detail: count }));
}

/**
 * A synthetic click activates its element, except where that takes a gesture of the person's.
 * @param {Element} target
 * @param {MouseEvent} event
 */
export function sendClick(target, event) {
  const path = [...outwards(target)];
  const control = path.find((it) => fits(it, "a[href], area[href], button, input, label"));
  const field = control instanceof HTMLLabelElement ? control.control : control;
  /** @type {(() => void) | undefined} */
  let instead;
  if (control instanceof HTMLAnchorElement || control instanceof HTMLAreaElement) {
    instead = event.button === 2 ? undefined : wayToFollow(control, event);
  } else if (field instanceof HTMLInputElement && field.type === "file" && event.button === 0) {
    instead = () => chooserOpened(field);
  } else if (field instanceof HTMLButtonElement && field.type === "submit" && field.form) {
    if ((field.formTarget || field.form.getAttribute("target")) === "_blank") tellWorker({ lacks: "form_popup" });
  }
  // The last listener on the event's way sees whether the page has cancelled it.
  const listening = new AbortController();
  /** @param {Event} heard */
  const takeOver = (heard) => {
    if (heard !== event || event.defaultPrevented || !(event.cancelBubble || event.currentTarget === window)) return;
    event.preventDefault();
    instead?.();
  };
  for (const stop of instead ? [...path, document, window] : []) stop.addEventListener(event.type, takeOver, { signal: listening.signal });
  const proceeds = sendInput(target, event);
  listening.abort();
  if (proceeds && control instanceof HTMLLabelElement && field) focusAround(field);
}

/**
 * @param {HTMLAnchorElement | HTMLAreaElement} link
 * @param {MouseEvent} event
 */
function wayToFollow(link, { button, ctrlKey, metaKey, shiftKey }) {
  if (link.protocol === "javascript:") return () => handToPage("click", Object.assign(document.createElement("a"), { href: link.href }));
  // `page-world/outside-dialogs.js` deals with an address for another program.
  if (!/^(https?|blob|data|about):$/.test(link.protocol)) return undefined;
  const name = link.target || document.querySelector("base[target]")?.getAttribute("target");
  const inNewTab = name?.toLowerCase() === "_blank" || button === 1 || ctrlKey || metaKey || shiftKey;
  return inNewTab && !link.hasAttribute("download") ? () => tellWorker({ opens: link.href }) : undefined;
}

/** @param {HTMLInputElement} input */
export function chooserOpened(input) {
  holdChooser(input);
  tellWorker("\"chooser\"");
}

/** @param {HTMLInputElement} slider */
function slideToMouse(slider) {
  const { left, width } = slider.getBoundingClientRect();
  const [before, least, most] = [slider.value, Number(slider.min || 0), Number(slider.max || 100)];
  const share = (mouse.at.x - left) / width;
  slider.valueAsNumber = least + (most - least) * (getComputedStyle(slider).direction === "rtl" ? 1 - share : share);
  if (slider.value !== before) announceEdit(slider, "input", "change");
}

/** @param {HTMLOptionElement} option */
function pickInList(option) {
  const list = option.closest("select");
  if (!list) return;
  if (list.multiple && (mouse.held.ctrlKey || mouse.held.metaKey)) option.selected = !option.selected;
  else list.selectedIndex = option.index;
  announceEdit(list, "input", "change");
}

/**
 * One click sets the caret, two select a word, and three a paragraph.
 * @param {Element} target
 * @param {number} count
 */
function placeCaret(target, count) {
  const caret = document.caretPositionFromPoint(mouse.at.x, mouse.at.y);
  const selection = getSelection();
  if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) {
    const offset = caret?.offsetNode === target ? caret.offset : target.value.length;
    const word = count === 2 && new Intl.Segmenter([], { granularity: "word" }).segment(target.value).containing(offset);
    if (count > 2) target.select();
    else if (target.selectionStart === null) return;
    else if (word) target.setSelectionRange(word.index, word.index + word.segment.length);
    else target.setSelectionRange(offset, offset);
  } else if (caret && selection && target.contains(caret.offsetNode) && !target.closest("button, select")) {
    if (mouse.held.shiftKey && selection.rangeCount) return selection.extend(caret.offsetNode, caret.offset);
    selection.collapse(caret.offsetNode, caret.offset);
    const block = [...outwards(target)].find((it) => !getComputedStyle(it).display.startsWith("inline"));
    if (count > 2) selection.selectAllChildren(block ?? target);
    if (count !== 2) return;
    selection.modify("move", "forward", "word");
    selection.modify("extend", "backward", "word");
  }
}

/**
 * Scrolls the nearest box that can go that way.
 * @param {Element} start
 * @param {boolean} vertical
 * @param {(scroller: Element) => number} distance
 */
export function scrollAround(start, vertical, distance) {
  const offset = vertical ? "scrollTop" : "scrollLeft";
  for (const scroller of scrollersUnderWheel(start, vertical)) {
    const before = scroller[offset];
    scroller.scrollBy({ [vertical ? "top" : "left"]: distance(scroller), behavior: "instant" });
    if (scroller[offset] !== before) return;
  }
}

/** @param {{ right: number, down: number }} step */
function turnWheel({ right, down }) {
  const target = underMouse();
  const turn = new WheelEvent("wheel", { ...mouseFacts("wheel"), deltaX: right, deltaY: down });
  if (sendInput(target, turn)) scrollAround(target, down !== 0, () => down || right);
}

/** @type {Operations["sendMouse"]} */
export const sendMouse = async ({ at, held, steps }) => {
  mouse.held = held;
  for (const step of steps) {
    if (step.kind === "move") moveMouse(at);
    else if (step.kind === "down") pressButton(step);
    else if (step.kind === "up") releaseButton(step);
    else turnWheel(step);
    await yieldToPage();
  }
};
