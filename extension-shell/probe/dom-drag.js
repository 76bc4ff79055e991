// Dragging with the synthetic mouse, whether the page follows the pointer itself or starts an HTML5 drag.

const LEFT_PRESS = { button: 0, count: 1 };
/** Drag libraries follow the pointer once a frame. */
const DRAG_PACE_MS = 16;
/** Some look at what lies under the pointer on a 50 ms timer. */
const DWELL_BEFORE_DROP_MS = 80;

/** @type {HTMLElement | undefined} What would be dragged once the pressed pointer moves. */
let draggable;
/** @type {{ source: Element, dataTransfer: DataTransfer, over: Element | null, welcome: boolean } | undefined} */
let carried;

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
  carried = { source, dataTransfer, over: null, welcome: false };
  sendInput(source, mouseEvent("pointercancel"));
  Object.assign(mouse, { pressed: null, captor: null });
}

/** @param {AimPoint} point */
function dragTo(point) {
  if (!carried) {
    moveMouse(point);
    if (draggable) startHtmlDrag(draggable);
    draggable = undefined;
    return;
  }
  mouse.at = point;
  const [{ source, dataTransfer, over }, target] = [carried, underMouse()];
  sendDrag(source, "drag", dataTransfer);
  if (target !== over) sendDrag(target, "dragenter", dataTransfer);
  if (target !== over && over) sendDrag(over, "dragleave", dataTransfer);
  Object.assign(carried, { over: target, welcome: !sendDrag(target, "dragover", dataTransfer) });
}

/** @param {{ path: AimPoint[], press: boolean }} args With `press`, the button goes down at the first point. */
methods.dragAlong = async ({ path, press }) => {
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

/** @param {{ drop: boolean }} args */
methods.endDrag = async ({ drop }) => {
  if (drop) await pause(DWELL_BEFORE_DROP_MS);
  const drag = carried;
  [carried, draggable] = [undefined, undefined];
  releaseButton(LEFT_PRESS);
  if (drag?.over) sendDrag(drag.over, drop && drag.welcome ? "drop" : "dragleave", drag.dataTransfer);
  if (drag) sendDrag(drag.source, "dragend", drag.dataTransfer);
};
