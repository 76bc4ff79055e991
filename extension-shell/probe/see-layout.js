// How an element is laid out: its kind of box, and whether anything of it is left after clipping.

/** Screen-reader-only boxes are one pixel wide. */
const MIN_VISIBLE_PX = 2;
/** An absolute box this far to the right was put there to be out of sight. */
const FAR_RIGHT_PX = 5000;
/** @type {Area} */
const NO_AREA = { left: 0, top: 0, right: 0, bottom: 0 };

/**
 * What a walk knows about an element and hands down to its children. `reach` is the area that a person can bring into
 * view, and `reachOfAbsolute` is the same for absolute descendants, which escape the clipping of static boxes.
 * @typedef {object} Setting
 * @property {Element | null} element
 * @property {Setting | null} around
 * @property {CSSStyleDeclaration | null} style
 * @property {number} flags
 * @property {Area} reach
 * @property {Area} reachOfAbsolute
 * @property {string} cursor
 * @property {boolean} inEditor
 * @property {boolean} dialogOpen
 * @property {Paper} [paper]
 * @property {string[]} [before]
 * @property {string[]} [after]
 */

/** @returns {Setting} */
function pageSetting() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const roots = [document.documentElement, document.body ?? document.documentElement].map((root) =>
    getComputedStyle(root),
  );
  const width = roots.some(({ overflowX }) => /hidden|clip/.test(overflowX))
    ? innerWidth
    : Math.max(scrollWidth, innerWidth);
  const left = -scrollX - (roots[1].direction === "rtl" ? width - innerWidth : 0);
  // A page that locks scrolling under a dialog is as tall as ever.
  const reach = {
    left,
    right: left + width,
    top: -scrollY - (scrollHeight <= innerHeight ? lockedOffset() : 0),
    bottom: Infinity,
  };
  const dialogOpen = queryEverywhere(DIALOGS).some((dialog) => dialog.checkVisibility());
  const style = null;
  return {
    element: null,
    around: null,
    style,
    flags: 0,
    reach,
    reachOfAbsolute: reach,
    cursor: "",
    inEditor: false,
    dialogOpen,
  };
}

/** How far a page has shifted its body up to hold it still. */
function lockedOffset() {
  return Math.max(0, -(document.body?.getBoundingClientRect().top ?? 0));
}

/**
 * @param {Element} element
 * @param {Setting} around
 * @param {(Element | string)[]} children
 * @returns {Setting}
 */
function settingOf(element, around, children) {
  const { reach, reachOfAbsolute, cursor, inEditor, dialogOpen } = around;
  /** @type {Setting} */
  const setting = { element, around, style: null, flags: 0, reach, reachOfAbsolute, cursor, inEditor, dialogOpen };
  const undisplayed = FLAG.undisplayed | FLAG.block;
  if (around.flags & FLAG.undisplayed) return Object.assign(setting, { flags: undisplayed });
  const style = getComputedStyle(element);
  const { display } = style;
  if (display === "none") return Object.assign(setting, { flags: undisplayed });
  // The browser draws the options of a select, so they have no box.
  if (/^opt(ion|group)$/.test(element.localName)) return Object.assign(setting, { flags: FLAG.block });
  if (display !== "contents" && !element.checkVisibility()) return Object.assign(setting, { flags: undisplayed });

  setting.style = style;
  if (element.localName === "br" || !/^(inline|contents|ruby|math)/.test(display)) setting.flags |= FLAG.block;
  else if (display.startsWith("inline-")) setting.flags |= FLAG.inlineBox;
  if (style.visibility !== "visible") setting.flags |= FLAG.invisible;
  if (isTransparent(element, style)) setting.flags |= FLAG.transparent;
  setting.cursor = style.cursor;
  if (setting.cursor !== cursor && setting.cursor === "pointer") setting.flags |= FLAG.pointer;
  if (setting.cursor !== cursor && /^(grab|move)$/.test(setting.cursor)) setting.flags |= FLAG.grabbable;
  if (!inEditor && /** @type {HTMLElement} */ (element).isContentEditable && element !== document.documentElement) {
    setting.inEditor = true;
    setting.flags |= FLAG.editable;
  }
  if (setting.inEditor && (around.flags & FLAG.masked || drawsDots(style))) setting.flags |= FLAG.masked;
  setting.before = generatedContent(element, "::before");
  setting.after = generatedContent(element, "::after");

  const hasText = children.some((child) => typeof child === "string" && /\S/.test(child));
  const box = display === "contents" ? null : placeBox(element, style, setting);
  if (hasText) describeText(element, style, setting, box);
  else if (setting.flags & FLAG.boxClipped) setting.flags |= FLAG.textClipped;
  if (!hasText && around.flags & FLAG.preformatted) setting.flags |= FLAG.preformatted;
  else if (!hasText && element.localName === "pre") setting.flags |= FLAG.preformatted;
  if (dialogOpen) setting.flags |= layerFlags(element, style, box);
  return setting;
}

/**
 * Narrows or widens the setting's reach by this element's own clipping and scrolling.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Setting} setting
 */
function placeBox(element, style, setting) {
  const box = element.getBoundingClientRect();
  if (isPageRoot(element) && !bodyScrollsByItself(element, style)) return box;
  const { position } = style;
  if (position === "absolute")
    setting.reach = box.left + scrollX > FAR_RIGHT_PX && !inScroller(setting) ? NO_AREA : setting.reachOfAbsolute;
  // Under a transform a fixed box scrolls with the page, and then it has an offset parent.
  if (position === "fixed" && !(/** @type {HTMLElement} */ (element).offsetParent)) setting.reach = viewportArea();
  if (clipsAllAway(style, position)) setting.reach = setting.reachOfAbsolute = NO_AREA;

  const shown = sharedArea(box, setting.reach);
  if (!isRoomy(shown)) setting.flags |= FLAG.boxClipped;
  if (style.overflow !== "visible" && style.display !== "inline")
    setting.reach = reachInside(element, style, setting, box, shown);
  if (position !== "static") setting.reachOfAbsolute = setting.reach;
  return box;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function bodyScrollsByItself(element, style) {
  return (
    element === document.body &&
    /auto|scroll/.test(style.overflowY) &&
    getComputedStyle(document.documentElement).overflow !== "visible"
  );
}

/** @param {Setting} setting */
function inScroller({ reachOfAbsolute }) {
  return reachOfAbsolute.bottom !== Infinity;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Setting} setting
 * @param {Area} box
 * @param {Area} shown
 * @returns {Area}
 */
function reachInside(element, { overflowX, overflowY }, setting, box, shown) {
  const reach = { ...setting.reach };
  if (overflowX !== "visible") [reach.left, reach.right] = [shown.left, shown.right];
  if (overflowY !== "visible") [reach.top, reach.bottom] = [shown.top, shown.bottom];
  if (!isRoomy(shown)) return reach;
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = element;
  if (/auto|scroll/.test(overflowX) && scrollWidth > clientWidth) {
    [reach.left, reach.right] = [box.right - scrollWidth, box.left + scrollWidth];
  }
  if (/auto|scroll/.test(overflowY) && scrollHeight > clientHeight) {
    [reach.top, reach.bottom] = [box.bottom - scrollHeight, box.top + scrollHeight];
    if (scrollHeight > clientHeight * 1.1) setting.flags |= FLAG.scrolls;
  }
  return reach;
}

/** @param {Area} area */
function isRoomy({ left, top, right, bottom }) {
  return right - left >= MIN_VISIBLE_PX && bottom - top >= MIN_VISIBLE_PX;
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {string} position
 */
function clipsAllAway(style, position) {
  if (/^(inset\((0(px|%) )*([5-9]\d|100)%|(circle|ellipse)\(0(px|%)|polygon\((0(px|%),? ?)+\))/.test(style.clipPath))
    return true;
  if (position !== "absolute" && position !== "fixed") return false;
  const edges = style
    .getPropertyValue("clip")
    .match(/-?[\d.]+/g)
    ?.map(Number);
  return edges?.length === 4 && !isRoomy({ top: edges[0], right: edges[1], bottom: edges[2], left: edges[3] });
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Setting} setting
 * @param {Area | null} box
 */
function describeText(element, style, setting, box) {
  if (style.whiteSpaceCollapse !== "collapse") setting.flags |= FLAG.preformatted;
  // Text nearly always lies in its element's box, which is already measured.
  const mayStray =
    !box || setting.flags & FLAG.boxClipped || style.textIndent !== "0px" || style.overflow !== "visible";
  const drawn = mayStray ? areaOfContents(element) : box;
  const tiny = parseFloat(style.fontSize) < MIN_VISIBLE_PX;
  if (tiny || !isRoomy(sharedArea(drawn, setting.reach))) setting.flags |= FLAG.textClipped;
  else if (isCamouflaged(style, setting, drawn)) setting.flags |= FLAG.camouflaged;
}

/** @param {Element} element */
function areaOfContents(element) {
  const holder =
    element instanceof HTMLSlotElement ? element.assignedNodes()[0]?.parentNode : shadowsByHost.get(element);
  measuringRange.selectNodeContents(holder ?? element);
  return measuringRange.getBoundingClientRect();
}

/** One for all: every live range slows every later change to the document. */
const measuringRange = new Range();

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";

/**
 * Where the element stands among the layers of a page that shows a dialog.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Area | null} box
 */
function layerFlags(element, { position }, box) {
  let flags = 0;
  if (fits(element, DIALOGS)) {
    if (element.matches(":modal")) flags |= FLAG.modal;
    if (isPageShutOff(element)) flags |= FLAG.backdrop;
  }
  const shown = box && (position === "fixed" || position === "absolute") ? sharedArea(box, viewportArea()) : NO_AREA;
  if (isRoomy(shown)) {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const hit = root.elementFromPoint((shown.left + shown.right) / 2, (shown.top + shown.bottom) / 2);
    if (element.contains(hit)) flags |= FLAG.onTop;
  }
  return flags;
}

/**
 * Whether the page takes no pointer input outside this dialog.
 * @param {Element} dialog
 */
function isPageShutOff(dialog) {
  if (document.body && getComputedStyle(document.body).pointerEvents === "none") return true;
  const root = /** @type {Document | ShadowRoot} */ (dialog.getRootNode());
  const { clientWidth, clientHeight } = document.documentElement;
  const declared = dialog.getAttribute("aria-modal") === "true";
  return root
    .elementsFromPoint(clientWidth / 2, 1)
    .slice(0, 4)
    .some((layer) => {
      const { width, height } = layer.getBoundingClientRect();
      const style = getComputedStyle(layer);
      const fills = width >= clientWidth * 0.95 && height >= Math.min(clientHeight, innerHeight) * 0.95;
      const alpha = channelsOf(style.backgroundColor)?.[3] ?? 1;
      return fills && style.position === "fixed" && (declared || (alpha > 0 && alpha < 1));
    });
}
