// Measuring the page and its elements, and dressing it for a picture.

const INSPECTED_STYLES = `display visibility opacity position z-index overflow color background-color font-family font-size
  font-weight line-height text-align margin padding border width height transform cursor pointer-events`.split(/\s+/);

/** @type {(() => void)[]} */
const undoAfterCapture = [];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let undressTimer;
/** @type {HTMLElement | undefined} */
let labelLayer;

/** Two properties, in case one is `!important`. */
const BLANKED = { opacity: "0", clipPath: "inset(50%)" };

/**
 * An animation changes no attribute, so the page sees nothing of it.
 * @param {Element} element
 * @param {Keyframe} style
 */
function overrideStyle(element, style) {
  return element.animate([style, style], { iterations: Infinity, duration: 1e9 });
}

methods.measure = () => {
  const { scrollWidth, scrollHeight } = pageScroller();
  const { pageLeft = scrollX, pageTop = scrollY, scale = 1 } = visualViewport ?? {};
  return {
    view: { x: pageLeft, y: pageTop, width: innerWidth, height: innerHeight },
    page: { x: 0, y: 0, width: Math.max(scrollWidth, 1), height: Math.max(scrollHeight, innerHeight) },
    pixelRatio: devicePixelRatio * scale,
    pageScale: scale,
  };
};

/** @param {{ node: number }} args */
methods.inspectElement = ({ node }) => {
  const element = elementOf(node);
  const style = getComputedStyle(element);
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    tag: element.localName,
    attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
    styles: Object.fromEntries(INSPECTED_STYLES.map((name) => [name, style.getPropertyValue(name)])),
    box: { x, y, width, height },
  };
};

/** @param {{ node: number }} args Scrolls the element into view until the capture ends. */
methods.revealForPicture = ({ node }) => {
  const element = elementOf(node);
  for (const outer of outwards(element)) {
    const { scrollLeft: left, scrollTop: top } = outer;
    undoAfterCapture.push(() => outer.scrollTo({ left, top, behavior: "instant" }));
  }
  const { top, bottom } = element.getBoundingClientRect();
  element.scrollIntoView({ block: top >= 0 && bottom <= innerHeight ? "nearest" : "center", behavior: "instant" });
};

/** @param {{ node: number, text: string }[]} labels */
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
 * @param {{ blank: number[], secrets: number[], labels: { node: number, text: string }[], limitMs: number }} args
 */
methods.prepareForPicture = ({ blank, secrets, labels, limitMs }) => {
  for (const node of [...blank, ...extensionFrames()]) {
    const veil = overrideStyle(elementOf(node), BLANKED);
    undoAfterCapture.push(() => veil.cancel());
  }
  labelLayer?.remove();
  if (labels.length && document.documentElement instanceof HTMLElement) drawLabels(labels);
  // In case the call is cut short.
  clearTimeout(undressTimer);
  undressTimer = setTimeout(methods.restorePage, limitMs);
  return leaveOutSecrets(secrets);
};

methods.restorePage = () => {
  clearTimeout(undressTimer);
  for (const undo of undoAfterCapture.splice(0)) undo();
  methods.veil({ on: false });
};
