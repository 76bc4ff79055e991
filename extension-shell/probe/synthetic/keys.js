// A keyboard made of synthetic events. The worker says what each key is for, and that is done here to whatever has
// the focus, unless the page cancels the key.

/** @import { KeyEffect, KeyEvent, KeyOutcome, Operations } from "../operations.js" */
/** @import { CaretMove } from "./text.js" */
import { announceEdit } from "../act/fields.js";
import { queryEverywhere } from "../see/changes.js";
import { editContextOf } from "../see/editors.js";
import { yieldToPage } from "../shared/timing.js";
import { fits, focusedElement, typingTarget } from "../shared/tree.js";
import { announceFocus, closeEdit, moveAlongTabOrder, radioGroup } from "./focus.js";
import { mouse, scrollAround, sendClick, sendInput } from "./pointer.js";
import { editText, eraseText, moveCaret, selectEverything } from "./text.js";

const TEXT_FIELD = `textarea, input:not([type=button], [type=submit], [type=reset], [type=image], [type=file], [type=color],
  [type=checkbox], [type=radio], [type=range])`;
const SEGMENTED_FIELD = "input:is([type=date], [type=time], [type=month], [type=week], [type=datetime-local])";
const PUSH_BUTTON = "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])";
const TOGGLE = "input:is([type=checkbox], [type=radio])";
const ARROW_SCROLL_PX = 40;
const PAGE_SCROLL_SHARE = 0.875;

/** @type {Element | null} A button that Space is holding down. */
let heldBySpace = null;
/** @type {Map<string, KeyEvent>} By code. */
const keysDown = new Map();
let typedAhead = { text: "", at: 0 };

function keyTarget() {
  return /** @type {HTMLElement} */ (typingTarget() ?? document.body ?? document.documentElement);
}

/** @param {HTMLElement} element */
function takesText(element) {
  return element.isContentEditable || fits(element, TEXT_FIELD) || Boolean(editContextOf(element));
}

/**
 * @param {string} type
 * @param {KeyEvent} step
 * @param {number} [charCode]
 */
function sendKey(type, { key, code, keyCode, held }, charCode = 0) {
  const codes = { keyCode: charCode || keyCode, which: charCode || keyCode, charCode };
  const location = Number(code === `${key}Left`);
  const way = { bubbles: true, cancelable: true, composed: true, view: window };
  return sendInput(keyTarget(), new KeyboardEvent(type, { key, code, location, ...codes, ...held, ...way }));
}

/** @param {Element} element */
function clickByKey(element) {
  sendClick(element, new PointerEvent("click", { bubbles: true, cancelable: true, composed: true, view: window }));
}

/** @param {HTMLInputElement} field Enter in a field presses its form's first submit button. */
function submitImplicitly({ form }) {
  closeEdit();
  if (!form) return;
  const controls = /** @type {Element[]} */ ([...Reflect.get(HTMLFormElement.prototype, "elements", form)]);
  const button = controls.find((it) => "type" in it && it.type === "submit") ?? form.querySelector("input[type=image]");
  if (button && !fits(button, ":disabled")) clickByKey(button);
  if (button || controls.filter((it) => fits(it, TEXT_FIELD) && it.localName === "input").length > 1) return;
  HTMLFormElement.prototype.requestSubmit.call(form);
}

/**
 * @param {HTMLSelectElement} list
 * @param {(options: HTMLOptionElement[], current: number) => HTMLOptionElement | undefined} choose
 */
function chooseByKey(list, choose) {
  const options = [...list.options].filter((option) => !option.matches(":disabled"));
  const chosen = choose(options, options.findIndex((option) => option.selected));
  if (!chosen || chosen.index === list.selectedIndex) return;
  list.selectedIndex = chosen.index;
  announceEdit(list, "input", "change");
}

/**
 * @param {HTMLElement} target
 * @param {string} text
 */
function typeByKey(target, text) {
  if (takesText(target)) editText(target, "insertText", text);
  else if (text === " " && fits(target, `${PUSH_BUTTON}, ${TOGGLE}`)) heldBySpace = target;
  else if (target instanceof HTMLSelectElement) {
    typedAhead = { text: (Date.now() - typedAhead.at < 1000 ? typedAhead.text : "") + text.toLowerCase(), at: Date.now() };
    chooseByKey(target, (options) => options.find(({ label }) => label.toLowerCase().startsWith(typedAhead.text)));
  } else if (text === " ") moveByKey(target, { forward: true, by: "page" }, false);
}

/**
 * @param {HTMLElement} target
 * @param {CaretMove} move
 * @param {boolean} extend
 */
function moveByKey(target, { forward, by }, extend) {
  const [way, isArrow] = [forward ? 1 : -1, by === "character" || by === "line"];
  const input = target instanceof HTMLInputElement ? target : null;
  if (input?.type === "range" || (input?.type === "number" && by === "line" && !input.readOnly)) {
    const before = input.value;
    if (by.endsWith("boundary")) input.value = forward ? input.max || "100" : input.min || "0";
    else if (input.step === "any") input.valueAsNumber = (input.valueAsNumber || 0) + (by === "character" ? way : -way);
    else input.stepUp(by === "character" ? way : by === "page" ? -10 * way : -way);
    if (input.value !== before) announceEdit(input, "input", "change");
  } else if (input?.type === "radio" && isArrow) {
    const group = radioGroup(input);
    const next = group[(group.indexOf(input) + way + group.length) % group.length];
    next.focus();
    clickByKey(next);
  } else if (target instanceof HTMLSelectElement) {
    chooseByKey(target, (options, current) => (isArrow ? options[current + way] : options.at(forward ? -1 : 0)));
  } else if (takesText(target) && by !== "page") {
    moveCaret(target, { forward, by }, extend);
  } else {
    /** @param {Element} scroller */
    const reach = (scroller) => (by === "page" ? Math.min(innerHeight, scroller.clientHeight) * PAGE_SCROLL_SHARE : scroller.scrollHeight);
    const start = target === document.body ? (mouse.over[0]?.isConnected && mouse.over[0]) || target : target;
    scrollAround(start, by !== "character", (scroller) => way * (isArrow ? ARROW_SCROLL_PX : reach(scroller)));
  }
}

function closeTopLayer() {
  const popover = /** @type {HTMLElement | undefined} */ (queryEverywhere(":popover-open:not([popover=manual])").at(-1));
  const dialog = /** @type {HTMLDialogElement | undefined} */ (queryEverywhere("dialog:modal:not([closedby=none])").at(-1));
  if (popover) popover.hidePopover();
  else dialog?.requestClose();
}

/**
 * Answers with what the worker must finish or refuse, if anything.
 * @param {KeyEffect} effect
 * @param {KeyEvent} step
 * @returns {KeyOutcome | null}
 */
function applyKeyEffect(effect, step) {
  const charCode = effect.kind === "enter" ? 13 : effect.kind === "type" ? effect.text.codePointAt(0) : 0;
  if (charCode && !sendKey("keypress", step, charCode)) return null;
  const target = keyTarget();
  if (fits(target, SEGMENTED_FIELD) && ["type", "erase", "move"].includes(effect.kind)) return "segments";
  switch (effect.kind) {
    case "tab":
      return moveAlongTabOrder(focusedElement(), effect.backwards);
    case "clipboard":
      return "clipboard";
    case "type":
      typeByKey(target, effect.text);
      break;
    case "enter":
      if (fits(target, `${PUSH_BUTTON}, a[href], area[href]`)) clickByKey(target);
      else if (target instanceof HTMLInputElement) submitImplicitly(target);
      else if (takesText(target)) editText(target, effect.soft || !target.isContentEditable ? "insertLineBreak" : "insertParagraph");
      break;
    case "escape":
      closeTopLayer();
      break;
    case "move":
      moveByKey(target, effect, effect.extend);
      break;
    case "erase":
      if (takesText(target)) eraseText(target, effect);
      break;
    case "selectAll":
      selectEverything(target);
      break;
    case "undo":
    case "redo":
      if (takesText(target)) editText(target, effect.kind === "undo" ? "historyUndo" : "historyRedo");
  }
  return null;
}

/** For when a call was cut short while it held keys down. */
export function letKeysUp() {
  const held = { ctrlKey: false, altKey: false, shiftKey: false, metaKey: false };
  for (const step of [...keysDown.values()].reverse()) sendKey("keyup", { ...step, held });
  keysDown.clear();
}

/**
 * Stops after a step that the worker must finish or refuse. Answers with how many were taken, and that step's outcome.
 * @type {Operations["sendKeys"]}
 */
export const sendKeys = async ({ steps }) => {
  for (const [number, step] of steps.entries()) {
    /** @type {KeyOutcome | null} */
    let outcome = null;
    if ("insert" in step) {
      if (takesText(keyTarget())) editText(keyTarget(), "insertText", step.insert);
    } else if (sendKey(step.down ? "keydown" : "keyup", step)) {
      if (step.effect) outcome = applyKeyEffect(step.effect, step);
      else if (!step.down && step.key === " " && heldBySpace === keyTarget()) clickByKey(keyTarget());
    }
    if ("down" in step && step.down) keysDown.set(step.code, step);
    if ("down" in step && !step.down) {
      keysDown.delete(step.code);
      heldBySpace = null;
    }
    announceFocus();
    await yieldToPage();
    if (outcome) return { taken: number + 1, outcome };
  }
  return { taken: steps.length, outcome: null };
};
