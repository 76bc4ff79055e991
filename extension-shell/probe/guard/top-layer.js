// Keeping the indicator's bar above dialogs, popovers and fullscreen elements, and alive there.

import { IS_CONTENT_SCRIPT } from "../shared/environment.js";
import { overrideStyle } from "../shared/style-override.js";
import { elementAt, outwards, shadowOf } from "../shared/tree.js";
import { shapeWithHoles } from "./bar-presses.js";
import { indicator, isHiddenForPicture } from "./indicator.js";

const SHOWS_NO_CHILDREN = "iframe, frame, object, embed, video, audio, img, canvas, svg, input, textarea, select";

/** @type {Element | undefined} What still takes the bar's presses although the bar was raised over it. */
let barRaisedOver;
/** @type {{ frame: Element, shape: string, cuts: Animation[] } | undefined} */
let fullscreenCut;

/** What the browser would give a press on one of the bar's buttons to, if that is not the bar. */
function elementOverBar() {
  const { host, buttons = [] } = indicator ?? {};
  for (const button of buttons) {
    const { left, right, top, bottom } = button.getBoundingClientRect();
    // Two corners, in case one has a hole for the agent.
    const hits = [elementAt({ x: left, y: top }), elementAt({ x: right - 1, y: bottom - 1 })];
    if (!hits.some((hit) => hit && hit.getRootNode() === button.getRootNode())) return hits.find((hit) => hit !== host) ?? undefined;
  }
  return undefined;
}

/** @param {Element | undefined} cover All but the topmost modal is inert, so whatever can be hit or focused is in that one. */
function topmostModal(cover) {
  let focused = document.activeElement;
  while (focused && shadowOf(focused)?.activeElement) focused = shadowOf(focused)?.activeElement ?? null;
  const starts = [cover, elementAt({ x: innerWidth / 2, y: innerHeight / 2 }), focused];
  return starts.flatMap((start) => (start ? [...outwards(start)] : [])).find((it) => it.matches(":modal"));
}

export function keepBarOnTop() {
  if (!indicator || indicator.bar.hidden || !document.documentElement) return;
  const { host } = indicator;
  const isShown = host.matches(":popover-open") && host.checkVisibility();
  const cover = isShown ? elementOverBar() : undefined;
  if (!isShown || (cover && cover !== barRaisedOver)) {
    // A modal dialog or a fullscreen element makes everything outside it inert.
    const modal = topmostModal(cover);
    const parent = modal && !modal.matches(SHOWS_NO_CHILDREN) ? (shadowOf(modal) ?? modal) : document.documentElement;
    // This also closes the popover, and the one shown last is on top.
    parent.append(host);
    host.showPopover();
    barRaisedOver = elementOverBar();
  } else {
    barRaisedOver = cover;
  }
  cutFullscreenFrame();
}

/** The bar is inert over a fullscreen frame, so a press would go to the frame's document and not be heard in this one. */
export function cutFullscreenFrame() {
  let full = indicator && document.fullscreenElement;
  while (full && shadowOf(full)?.fullscreenElement) full = shadowOf(full)?.fullscreenElement;
  const frame = full?.matches("iframe, object, embed") ? full : undefined;
  const areas = frame ? [...(indicator?.layer.querySelectorAll("div.catcher") ?? [])] : [];
  const shape = frame && !isHiddenForPicture() ? shapeWithHoles(frame, areas.map((it) => it.getBoundingClientRect())) : "";
  if (fullscreenCut?.frame === frame && fullscreenCut?.shape === shape) return;
  fullscreenCut?.cuts.forEach((cut) => cut.cancel());
  fullscreenCut = undefined;
  if (!frame || !shape) return;
  // A press on the backdrop counts as one on the frame.
  const backdrop = frame.animate({ pointerEvents: ["none", "none"] }, { pseudoElement: "::backdrop", duration: 1e9 });
  fullscreenCut = { frame, shape, cuts: [overrideStyle(frame, { clipPath: shape }), backdrop] };
}

export function watchTopLayer() {
  // These come sooner than the next regular check.
  for (const type of IS_CONTENT_SCRIPT && window === window.top ? ["toggle", "focusin", "fullscreenchange"] : []) {
    addEventListener(type, ({ target }) => indicator && target !== indicator.host && setTimeout(keepBarOnTop), true);
  }
}
