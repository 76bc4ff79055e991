// Measuring the page, and preparing it for a picture.

/** @import { Operations } from "../operations.js" */
import { extensionFrames } from "../dom-driver/frames.js";
import { hideIndicator } from "../guard/indicator.js";
import { elementOf } from "../shared/nodes.js";
import { BLANKED, overrideStyle } from "../shared/style-override.js";
import { outwards, pageScroller } from "../shared/tree.js";
import { drawLabels } from "./labels.js";
import { leaveOutSecrets } from "./secrets.js";
import { undoAfterCapture } from "./undo.js";

/** @type {ReturnType<typeof setTimeout> | undefined} */
let restoreTimer;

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

/**
 * Answers how many elements that a person can see had a secret to leave out.
 * @type {Operations["prepareForPicture"]}
 */
export const prepareForPicture = ({ blank, secrets, labels, limitMs }) => {
  for (const node of [...blank, ...extensionFrames()]) {
    const blanking = overrideStyle(elementOf(node), BLANKED);
    undoAfterCapture.push(() => blanking.cancel());
  }
  drawLabels(labels);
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
