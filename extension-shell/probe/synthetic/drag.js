// Dragging with the synthetic mouse, whether the page follows the pointer itself or starts an HTML5 drag.

/** @import { Operations, Point } from "../operations.js" */
import { pause } from "../shared/timing.js";
import {
  mouse, mouseEvent, mouseFacts, moveMouse, pressButton, releaseButton, sendInput, underMouse,
} from "./pointer.js";

const LEFT_PRESS = { button: 0, count: 1 };
/** Drag libraries follow the pointer once a frame. */
const DRAG_PACE_MS = 16;
/** Some look at what lies under the pointer on a 50 ms timer. */
const DWELL_BEFORE_DROP_MS = 80;

/** @type {HTMLElement | undefined} What would be dragged once the pressed pointer moves. */
let draggable;
/** @type {{ source: Element, dataTransfer: DataTransfer, over: Element | null, accepted: boolean } | undefined} */
let htmlDrag;

/**
 * Answers whether the page left the event uncancelled.
 * @param {Element} target
 * @param {string} type
 * @param {DataTransfer} dataTransfer
 */
function sendDrag(target, type, dataTransfer) {
  return sendInput(target, new DragEvent(type, { ...mouseFacts(type), dataTransfer }));
}

/** @param {HTMLElement} source */
function startHtmlDrag(source) {
  const dataTransfer = new DataTransfer();
  if (source instanceof HTMLAnchorElement) dataTransfer.setData("text/uri-list", source.href);
  if (!sendDrag(source, "dragstart", dataTransfer)) return;
  htmlDrag = { source, dataTransfer, over: null, accepted: false };
  sendInput(source, mouseEvent("pointercancel"));
  Object.assign(mouse, { pressed: null, captureTarget: null });
}

/** @param {Point} point */
function dragTo(point) {
  if (!htmlDrag) {
    moveMouse(point);
    if (draggable) startHtmlDrag(draggable);
    draggable = undefined;
    return;
  }
  mouse.at = point;
  const [{ source, dataTransfer, over }, target] = [htmlDrag, underMouse()];
  sendDrag(source, "drag", dataTransfer);
  if (target !== over) sendDrag(target, "dragenter", dataTransfer);
  if (target !== over && over) sendDrag(over, "dragleave", dataTransfer);
  Object.assign(htmlDrag, { over: target, accepted: !sendDrag(target, "dragover", dataTransfer) });
}

/**
 * With `press`, the button goes down at the first point.
 * @type {Operations["dragAlong"]}
 */
export const dragAlong = async ({ path, press }) => {
  if (press) {
    mouse.held = {};
    moveMouse(path[0]);
    const around = /** @type {HTMLElement[]} */ (mouse.over);
    draggable = pressButton(LEFT_PRESS) ? around.find((element) => element.draggable) : undefined;
  }
  for (const point of path.slice(press ? 1 : 0)) {
    await pause(DRAG_PACE_MS);
    dragTo(point);
  }
};

/** @type {Operations["endDrag"]} */
export const endDrag = async ({ drop }) => {
  if (drop) await pause(DWELL_BEFORE_DROP_MS);
  const drag = htmlDrag;
  [htmlDrag, draggable] = [undefined, undefined];
  releaseButton(LEFT_PRESS);
  if (drag?.over) sendDrag(drag.over, drop && drag.accepted ? "drop" : "dragleave", drag.dataTransfer);
  if (drag) sendDrag(drag.source, "dragend", drag.dataTransfer);
};
