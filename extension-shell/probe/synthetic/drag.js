// The synthetic mouse with a button that stays down, whether the page follows the pointer itself or starts an HTML5 drag.

/** @import { Operations, Point } from "../operations.js" */
import {
  mouse, mouseEvent, mouseFacts, moveMouse, pressButton, releaseButton, sendInput, underMouse,
} from "./pointer.js";

/** The button that is down, as `MouseEvent.button` numbers it. */
let heldButton = 0;
/** @type {HTMLElement[]} What was pressed, innermost first, until the pointer moves. It may become draggable during a hold. */
let pressed = [];
/** @type {{ source: Element, dataTransfer: DataTransfer, over: Element | null, accepted: boolean } | undefined} */
let htmlDrag;

/**
 * Answers whether the page left the event uncancelled.
 * @param {Element} target
 * @param {string} type
 * @param {DataTransfer} dataTransfer
 */
function sendDragEvent(target, type, dataTransfer) {
  return sendInput(target, new DragEvent(type, { ...mouseFacts(type), dataTransfer }));
}

/** @param {HTMLElement} source */
function startHtmlDrag(source) {
  const dataTransfer = new DataTransfer();
  if (source instanceof HTMLAnchorElement) dataTransfer.setData("text/uri-list", source.href);
  if (!sendDragEvent(source, "dragstart", dataTransfer)) return;
  htmlDrag = { source, dataTransfer, over: null, accepted: false };
  sendInput(source, mouseEvent("pointercancel"));
  Object.assign(mouse, { pressed: null, captureTarget: null });
}

/** @param {Point} point */
function dragTo(point) {
  if (!htmlDrag) {
    moveMouse(point);
    if (mouse.by.x === 0 && mouse.by.y === 0) return;
    const draggable = pressed.splice(0).find((element) => element.draggable);
    if (draggable) startHtmlDrag(draggable);
    return;
  }
  mouse.at = point;
  const [{ source, dataTransfer, over }, target] = [htmlDrag, underMouse()];
  sendDragEvent(source, "drag", dataTransfer);
  if (target !== over) sendDragEvent(target, "dragenter", dataTransfer);
  if (target !== over && over) sendDragEvent(over, "dragleave", dataTransfer);
  Object.assign(htmlDrag, { over: target, accepted: !sendDragEvent(target, "dragover", dataTransfer) });
}

/** @param {boolean} drops Otherwise nothing is dropped or clicked. */
function endDrag(drops) {
  const drag = htmlDrag;
  [htmlDrag, pressed] = [undefined, []];
  releaseButton({ button: heldButton, count: drops ? 1 : 0 });
  if (drag?.over) sendDragEvent(drag.over, drops && drag.accepted ? "drop" : "dragleave", drag.dataTransfer);
  if (drag) sendDragEvent(drag.source, "dragend", drag.dataTransfer);
}

/** @type {Point | undefined} */
let pressedAt;

/** @type {Operations["sendDrag"]} */
export const sendDrag = ({ at, held, step }) => {
  mouse.held = held;
  if (step.kind === "move") return dragTo(at);
  if (step.kind !== "down") return endDrag(true);
  moveMouse(at);
  [heldButton, pressedAt] = [step.button, at];
  const around = /** @type {HTMLElement[]} */ (mouse.over);
  pressed = pressButton(step) && step.button === 0 ? [...around] : [];
};

/** @type {Operations["cancelDrag"]} */
export const cancelDrag = () => {
  if (!mouse.buttons) return;
  // A page that follows the pointer itself would drop wherever the button comes up.
  if (pressedAt) dragTo(pressedAt);
  endDrag(false);
};
