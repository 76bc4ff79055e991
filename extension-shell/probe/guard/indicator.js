// What the person sees in an agent's tab: a glow, a bar with buttons, and a mark on the element acted on.
// The worker decides what to show and repeats it as a heartbeat.

/** @import { Operations } from "../operations.js" */
import { hasExtensionApis } from "../shared/environment.js";
import { pause } from "../shared/timing.js";
import { watchInputs } from "../teach/inputs.js";
import { barPress, openWayForAgent } from "./bar-presses.js";
import { cutFullscreenFrame, keepBarOnTop } from "./top-layer.js";

/**
 * @typedef {object} Indication
 * @property {boolean} glow
 * @property {boolean} records
 * @property {string} text
 * @property {string} request What the agent asks of the person, if it has handed the tab over.
 * @property {{ label: string, signal: unknown }[]} buttons
 * @property {number} lifeMs How long it stays without another heartbeat.
 */

const INDICATOR_STYLE = `
  :host { all: initial !important; position: fixed !important; inset: 0 !important; z-index: 2147483647 !important;
    pointer-events: none !important; interactivity: auto !important; }
  :host::backdrop, [hidden], .request:empty { display: none !important; }
  .layer { position: absolute; inset: 0; }
  .transparent { opacity: 0; }
  .displaced { pointer-events: auto; }
  .glow { position: absolute; inset: 0; box-shadow: inset 0 0 0 2px #ff5a36, inset 0 0 28px #ff5a3699; }
  .mark { position: absolute; border: 2px solid #ff5a36; border-radius: 6px; margin: -4px; padding: 2px; }
  .bar { position: absolute; inset: auto 0 16px; display: flex; align-items: center; gap: 6px; margin: auto;
    width: fit-content; max-width: min(90vw, 760px); min-height: 28px; padding: 6px; border: 1px solid #ffffff40;
    border-radius: 21px; background: #202124; color: #fff; font: 13px system-ui, sans-serif; }
  .words { min-width: 0; margin-inline: 10px 6px; overflow-wrap: anywhere; }
  .request { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 6; overflow: hidden;
    margin-top: 2px; font-weight: 600; }
  button { position: relative; flex: none; padding: 6px 14px; border: 0; border-radius: 14px; font: inherit;
    font-weight: 600; background: #ffffff26; color: #fff; }
  button:last-child:not([value='"chat"']) { background: #fff; color: #202124; }
  button[value*="done"] { background: #ff5a36; color: #111; }
  button[value='"reload"'] { order: -1; }
  .catcher { position: absolute; inset: -7px -3px; cursor: pointer; pointer-events: auto; }
  @media (prefers-reduced-motion: no-preference) { .glow { animation: pulse 1.2s ease-in-out infinite alternate; } }
  @media print { * { display: none !important; } }
  @keyframes pulse { to { opacity: 0.45; } }`;
const MARK_MS = 600;
/** A capture that never reports its end must not hide Stop for good. */
const LONGEST_HIDING_MS = 30_000;
/** No event tells of a dialog that opens in a shadow root. */
const TOP_CHECK_MS = 100;

/** @type {ReturnType<typeof buildIndicator> | undefined} */
export let indicator;
let indicatorExpiry = 0;
export let pictureHiding = { until: 0, displaces: false };

/**
 * @param {ParentNode} parent
 * @param {string} className
 */
export function appendPart(parent, className) {
  return parent.appendChild(Object.assign(document.createElement("div"), { className }));
}

function buildIndicator() {
  const host = document.createElement("tabreins-indicator");
  host.popover = "manual";
  const root = host.attachShadow({ mode: "closed" });
  // A constructed sheet passes any content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(INDICATOR_STYLE);
  root.adoptedStyleSheets = [sheet];

  const layer = appendPart(root, "layer");
  const glow = appendPart(layer, "glow");
  const bar = Object.assign(appendPart(layer, "bar"), { role: "status" });
  const words = appendPart(bar, "words");
  const [text, request] = [appendPart(words, "text"), appendPart(words, "request")];
  const topCheck = window.setInterval(keepBarOnTop, TOP_CHECK_MS);
  return { host, layer, glow, bar, text, request, topCheck, buttons: /** @type {HTMLButtonElement[]} */ ([]) };
}

/** @param {Indication["buttons"][number]} wanted */
function barButton({ label, signal }) {
  // It has no listener and never takes the focus, so no key and no script can press it.
  const button = Object.assign(document.createElement("button"), { tabIndex: -1, value: JSON.stringify(signal) });
  button.append(label);
  appendPart(button, "catcher");
  return button;
}

function removeIndicator() {
  if (!indicator) return;
  indicator.bar.hidden = indicator.glow.hidden = true;
  // The rest of the press that dismissed it must not fall on the page.
  if (barPress) return void (indicatorExpiry = window.setTimeout(removeIndicator, TOP_CHECK_MS));
  clearInterval(indicator.topCheck);
  indicator.host.remove();
  indicator = undefined;
  cutFullscreenFrame();
}

/**
 * A busy worker is late with its heartbeat, and Stop must not go just then. So the bar waits until the worker has
 * caught up or is known to be gone.
 * @param {number} lifeMs
 */
async function expireIndicator(lifeMs) {
  const overdue = indicatorExpiry;
  if (hasExtensionApis()) await chrome.runtime.sendMessage("ping").then(() => pause(lifeMs / 2), () => {});
  if (indicatorExpiry === overdue) removeIndicator();
}

/** @param {Indication | undefined} indication */
function indicate(indication) {
  clearTimeout(indicatorExpiry);
  if (!indication) return removeIndicator();
  indicatorExpiry = window.setTimeout(() => expireIndicator(indication.lifeMs), indication.lifeMs);
  if (indication.records) watchInputs();

  const { glow, bar, text, request, buttons } = (indicator ??= buildIndicator());
  [bar.hidden, glow.hidden] = [false, !indication.glow];
  if (text.textContent !== indication.text) text.textContent = indication.text;
  if (request.textContent !== indication.request) request.textContent = indication.request;
  const wanted = indication.buttons.map((it) => buttons.find(({ value }) => value === JSON.stringify(it.signal)) ?? barButton(it));
  if (wanted.map(({ value }) => value).join() !== buttons.map(({ value }) => value).join()) {
    buttons.forEach((button) => button.remove());
    bar.append(...(indicator.buttons = wanted));
  }
  drawHiding();
  keepBarOnTop();
  openWayForAgent();
}

export function listenForIndications() {
  // Only the extension can send these. They do not come through the debugger, which is not always attached.
  globalThis.chrome?.runtime?.onMessage.addListener(({ kind, indication }) => {
    if (kind === "indicate") indicate(indication);
  });
}

/** @param {Element} element */
export function markActedOn(element) {
  if (!indicator) return;
  const { x, y, width, height } = element.getBoundingClientRect();
  const mark = appendPart(indicator.layer, "mark");
  Object.assign(mark.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  setTimeout(() => mark.remove(), MARK_MS);
}

export function isHiddenForPicture() {
  return performance.now() < pictureHiding.until;
}

function drawHiding() {
  indicator?.layer.classList.toggle("transparent", isHiddenForPicture());
  indicator?.layer.classList.toggle("displaced", isHiddenForPicture() && pictureHiding.displaces);
  cutFullscreenFrame();
}

/** @type {Operations["showsBar"]} */
export const showsBar = () => !!indicator;

/**
 * Stops painting for the moment of a capture, but goes on taking presses. Answers whether a bar is shown.
 * `displaces` means that the capture lays the page out anew.
 * @type {Operations["hideIndicator"]}
 */
export const hideIndicator = ({ on, displaces }) => {
  pictureHiding = { until: on ? performance.now() + LONGEST_HIDING_MS : 0, displaces };
  drawHiding();
  return !!indicator;
};
