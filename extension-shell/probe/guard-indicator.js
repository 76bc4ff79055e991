// What the person sees in an agent's tab: a glow, a bar with buttons, and a mark on the element acted on.
// The worker decides what to show and repeats it as a heartbeat.

/**
 * @typedef {object} Indication
 * @property {boolean} glow
 * @property {string} text
 * @property {{ label: string, signal: string }} [button]
 * @property {string} chat The label of the button that opens the side panel.
 * @property {number} lifeMs How long it stays without another heartbeat.
 */

const INDICATOR_STYLE = `
  :host { all: initial !important; position: fixed !important; inset: 0 !important; z-index: 2147483647 !important;
    pointer-events: none !important; }
  :host::backdrop, [hidden] { display: none !important; }
  .glow { position: absolute; inset: 0; box-shadow: inset 0 0 0 2px #ff5a36, inset 0 0 28px #ff5a3699; }
  .mark { position: absolute; border: 2px solid #ff5a36; border-radius: 6px; margin: -4px; padding: 2px; }
  .bar { position: absolute; inset: auto 0 16px; display: flex; align-items: center; gap: 12px; margin: auto;
    width: fit-content; max-width: 80vw; min-height: 28px; padding: 6px 16px; border: 1px solid #ffffff40;
    border-radius: 21px; background: #202124; color: #fff; font: 13px system-ui, sans-serif; }
  .bar.top { inset: 16px 0 auto; }
  button { flex: none; margin-inline-end: -10px; padding: 6px 14px; border: 0; border-radius: 14px; font: inherit;
    font-weight: 600; background: #fff; color: #202124; cursor: pointer; pointer-events: auto; }
  button[value="chat"] { margin-inline-end: -6px; background: #ffffff26; color: #fff; }
  button:not([value="chat"]) { order: 1; }
  @media (prefers-reduced-motion: no-preference) { .glow { animation: pulse 1.2s ease-in-out infinite alternate; } }
  @media print { * { display: none !important; } }
  @keyframes pulse { to { opacity: 0.45; } }`;
const MARK_MS = 600;
/** A capture that never reports its end must not hide Stop for good. */
const LONGEST_VEIL_MS = 30_000;

/** @type {ReturnType<typeof buildIndicator> | undefined} */
let indicator;
let indicatorExpiry = 0;
let veiledUntil = 0;
let agentPointer = { x: -1, y: -1 };

function buildIndicator() {
  const host = document.createElement("tabreins-indicator");
  host.popover = "manual";
  const root = host.attachShadow({ mode: "closed" });
  // A constructed sheet passes any content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(INDICATOR_STYLE);
  root.adoptedStyleSheets = [sheet];

  const layer = root.appendChild(document.createElement("div"));
  const glow = layer.appendChild(Object.assign(document.createElement("div"), { className: "glow" }));
  const bar = layer.appendChild(Object.assign(document.createElement("div"), { className: "bar", role: "status" }));
  const text = bar.appendChild(document.createElement("span"));
  const [button, chat] = [bar.appendChild(signalButton("")), bar.appendChild(signalButton("chat"))];
  return { host, layer, glow, bar, text, button, chat };
}

/** @param {string} value What it tells the worker. */
function signalButton(value) {
  // Out of the tab order and never focused, or the agent's own keys would reach it.
  const button = Object.assign(document.createElement("button"), { tabIndex: -1, value });
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", (event) => {
    event.stopPropagation();
    if (event.isTrusted) void chrome.runtime.sendMessage(button.value);
  });
  return button;
}

function removeIndicator() {
  indicator?.host.remove();
  indicator = undefined;
}

/** @param {Indication | undefined} indication */
function indicate(indication) {
  clearTimeout(indicatorExpiry);
  if (!indication) return removeIndicator();
  indicatorExpiry = window.setTimeout(removeIndicator, indication.lifeMs);

  const { host, layer, glow, text, button, chat } = (indicator ??= buildIndicator());
  layer.hidden = performance.now() < veiledUntil;
  glow.hidden = !indication.glow;
  if (text.textContent !== indication.text) text.textContent = indication.text;
  if (chat.textContent !== indication.chat) chat.textContent = indication.chat;
  button.hidden = !indication.button;
  if (indication.button && button.value !== indication.button.signal) {
    button.textContent = indication.button.label;
    button.value = indication.button.signal;
  }
  // A modal dialog makes everything outside it inert, Stop included.
  const parent = document.querySelector("dialog:modal") ?? document.documentElement;
  if (host.parentNode !== parent) parent.append(host);
  if (!host.matches(":popover-open")) host.showPopover();
  makeWayAt(agentPointer.x, agentPointer.y);
}

// Only the extension can send these. They do not come through the debugger, which is not always attached.
globalThis.chrome?.runtime?.onMessage.addListener(({ kind, indication }) => {
  if (kind === "indicate") indicate(indication);
});

/**
 * Moves the bar to the other edge if a button lies where the agent is about to point.
 * @param {number} x
 * @param {number} y
 */
function makeWayAt(x, y) {
  agentPointer = { x, y };
  const isInTheWay = (/** @type {Element} */ button) => {
    const { left, right, top, bottom } = button.getBoundingClientRect();
    return button.checkVisibility() && x >= left - 1 && x <= right + 1 && y >= top - 1 && y <= bottom + 1;
  };
  if (indicator && [indicator.button, indicator.chat].some(isInTheWay)) indicator.bar.classList.toggle("top");
}

/** @param {{ x: number, y: number }} point */
methods.makeWay = ({ x, y }) => makeWayAt(x, y);

/** @param {Element} element */
function markActedOn(element) {
  if (!indicator) return;
  const { x, y, width, height } = element.getBoundingClientRect();
  const mark = Object.assign(document.createElement("div"), { className: "mark" });
  Object.assign(mark.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  indicator.layer.append(mark);
  setTimeout(() => mark.remove(), MARK_MS);
}

/** @param {{ on: boolean }} args */
methods.veil = ({ on }) => {
  veiledUntil = on ? performance.now() + LONGEST_VEIL_MS : 0;
  if (indicator) indicator.layer.hidden = on;
};
