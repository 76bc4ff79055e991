// Measuring the page, and preparing it for a picture.

/** @import { Label, Operations } from "../operations.js" */
import { extensionFrames } from "../dom-driver/frames.js";
import { hideIndicator } from "../guard/indicator.js";
import { elementOf, nodesById } from "../shared/nodes.js";
import { BLANKED, overrideStyle } from "../shared/style-override.js";
import { outwards, pageScroller } from "../shared/tree.js";
import { leaveOutSecrets } from "./secrets.js";
import { undoAfterCapture } from "./undo.js";

/** @type {ReturnType<typeof setTimeout> | undefined} */
let restoreTimer;
/** @type {HTMLElement | undefined} */
let labelLayer;

/** @type {Operations["measure"]} */
export const measure = () => {
  const { scrollWidth, scrollHeight } = pageScroller();
  const { pageLeft = scrollX, pageTop = scrollY, scale = 1 } = visualViewport ?? {};
  return {
    view: { x: pageLeft, y: pageTop, width: innerWidth, height: innerHeight },
    page: { x: 0, y: 0, width: Math.max(scrollWidth, 1), height: Math.max(scrollHeight, innerHeight) },
    pixelRatio: devicePixelRatio * scale,
    pageScale: scale,
  };
};

/**
 * Scrolls the element into view until the capture ends.
 * @type {Operations["revealForPicture"]}
 */
export const revealForPicture = ({ node }) => {
  const element = elementOf(node);
  for (const outer of outwards(element)) {
    const { scrollLeft: left, scrollTop: top } = outer;
    undoAfterCapture.push(() => outer.scrollTo({ left, top, behavior: "instant" }));
  }
  const { top, bottom } = element.getBoundingClientRect();
  element.scrollIntoView({ block: top >= 0 && bottom <= innerHeight ? "nearest" : "center", behavior: "instant" });
};

/** @param {Label[]} labels */
function drawLabels(labels) {
  const layer = (labelLayer = document.createElement("tabreins-indicator"));
  layer.popover = "manual";
  layer.style.cssText = "all: initial; position: absolute; left: 0; top: 0; pointer-events: none";
  const root = layer.attachShadow({ mode: "closed" });
  for (const { node, text } of labels) {
    const box = /** @type {Element | undefined} */ (nodesById.get(node)?.deref())?.getBoundingClientRect();
    if (!box) continue;
    const outline = root.appendChild(document.createElement("div"));
    outline.style.cssText = `position: absolute; outline: 2px solid #d6006e; left: ${box.x + scrollX}px;
      top: ${box.y + scrollY}px; width: ${box.width}px; height: ${box.height}px`;
    const tag = outline.appendChild(document.createElement("span"));
    tag.style.cssText = `position: absolute; left: -2px; top: ${box.y < 14 ? 0 : -14}px; padding: 0 2px;
      font: bold 11px/13px sans-serif; color: #fff; background: #d6006e; white-space: nowrap`;
    tag.textContent = text;
  }
  document.documentElement.append(layer);
  layer.showPopover();
  undoAfterCapture.push(() => layer.remove());
}

/**
 * Answers how many elements that a person can see had a secret to leave out.
 * @type {Operations["prepareForPicture"]}
 */
export const prepareForPicture = ({ blank, secrets, labels, limitMs }) => {
  for (const node of [...blank, ...extensionFrames()]) {
    const blanking = overrideStyle(elementOf(node), BLANKED);
    undoAfterCapture.push(() => blanking.cancel());
  }
  labelLayer?.remove();
  if (labels.length && document.documentElement instanceof HTMLElement) drawLabels(labels);
  // In case the call is cut short.
  clearTimeout(restoreTimer);
  restoreTimer = setTimeout(restorePage, limitMs);
  return leaveOutSecrets(secrets);
};

/** @type {Operations["restorePage"]} */
export const restorePage = () => {
  clearTimeout(restoreTimer);
  for (const undo of undoAfterCapture.splice(0)) undo();
  hideIndicator({ on: false, displaces: false });
};
