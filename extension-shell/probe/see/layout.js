// How an element is laid out: its kind of box, and whether anything of it is left after clipping.

/** @import { Background } from "./paint.js" */
/** @import { Style, StyleGroup } from "./styles.js" */
/** @import { Area } from "./viewport.js" */
import { fits } from "../shared/tree.js";
import { queryAsUsual, shadowsByHost } from "./changes.js";
import { drawnEditorOf, editContextOf, isDecoy, isMonospace } from "./editors.js";
import { FLAG, drawsDots } from "./facts.js";
import { pictureOf } from "./image-maps.js";
import { channelsOf, generatedContent, isCamouflaged, isTransparent } from "./paint.js";
import { isDeepWrapper, newStyleGroup, noteViewportHeight, readStyle, shareStyle, styleGroupOf } from "./styles.js";
import { isPageRoot, knownPinned, sharedArea, viewportArea } from "./viewport.js";

/** Screen-reader-only boxes are one pixel wide. */
export const MIN_VISIBLE_PX = 2;
/** An absolute box this far to the right was put there to be out of sight. */
const FAR_RIGHT_PX = 5000;
/** Text that is moved this little is only being lined up. */
const NUDGE_PX = 2;
/** @type {Area} */
const NO_AREA = { left: 0, top: 0, right: 0, bottom: 0 };
/** @type {[string, string][]} */
const NO_ATTRIBUTES = [];
/** @type {(child: Element | string) => boolean} */
const isWords = (child) => typeof child === "string" && /\S/.test(child);
/** @type {(child: Element | string) => boolean} */
const isFigure = (child) => typeof child === "string" && child.length < 40 && /\d/.test(child);

/**
 * What a walk knows about an element and hands down to its children. `reach` is the area that a person can bring into
 * view, and `reachOfAbsolute` is the same for absolute descendants, which escape the clipping of static boxes.
 * @typedef {object} Setting
 * @property {Element | null} element
 * @property {string} tag
 * @property {[string, string][]} attributes
 * @property {boolean} isPageRoot
 * @property {Setting | null} around
 * @property {Style | null} style
 * @property {number} flags
 * @property {Area} reach
 * @property {Area} reachOfAbsolute
 * @property {number} depth
 * @property {string} cursor
 * @property {boolean} inEditor
 * @property {boolean} dialogOpen
 * @property {StyleGroup | null} styleGroup Null on a page that is small enough to read every style.
 * @property {Area | null} [box]
 * @property {boolean} [skipsContent]
 * @property {boolean} [clips]
 * @property {boolean} [isEditorInput]
 * @property {boolean} [keepsOnlyBreaks]
 * @property {number} [nearDisabledClass] For how many levels, this one included, such a class may still apply.
 * @property {"fallback" | "table"} [inCanvas]
 * @property {string} [textCase]
 * @property {Background} [background]
 * @property {[string, string]} [before]
 * @property {[string, string]} [after]
 */

/**
 * @param {boolean} isLarge
 * @returns {Setting}
 */
export function pageSetting(isLarge) {
  noteViewportHeight();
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
  const dialogOpen = DIALOGS.some((kind) => queryAsUsual(kind).some((dialog) => dialog.checkVisibility()));
  const around = { depth: -1, reach, reachOfAbsolute: reach, cursor: "", inEditor: false, dialogOpen };
  return newSetting(null, /** @type {Setting} */ ({ ...around, styleGroup: isLarge ? newStyleGroup() : null }));
}

/**
 * Every setting has every property from the start, since objects of one shape are much quicker to work with.
 * @param {Element | null} element
 * @param {Setting} around
 * @returns {Setting}
 */
function newSetting(element, around) {
  return {
    element,
    tag: element?.localName ?? "",
    attributes: element?.hasAttributes() ? attributesOf(element) : NO_ATTRIBUTES,
    around: element && around,
    depth: around.depth + 1,
    isPageRoot: element !== null && around.depth < 2 && isPageRoot(element),
    style: null,
    flags: 0,
    reach: around.reach,
    reachOfAbsolute: around.reachOfAbsolute,
    cursor: around.cursor,
    inEditor: around.inEditor,
    dialogOpen: around.dialogOpen,
    styleGroup: around.styleGroup,
    box: undefined,
    skipsContent: false,
    clips: false,
    isEditorInput: false,
    keepsOnlyBreaks: false,
    nearDisabledClass: 0,
    inCanvas: undefined,
    textCase: undefined,
    background: undefined,
    before: undefined,
    after: undefined,
  };
}

/**
 * @param {Element} element
 * @returns {[string, string][]}
 */
function attributesOf(element) {
  return element.getAttributeNames().map((name) => [name, element.getAttribute(name) ?? ""]);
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
export function settingOf(element, around, children) {
  const setting = newSetting(element, around);
  const { tag, attributes, depth, cursor, inEditor, dialogOpen } = setting;
  if (isDeepWrapper(element, depth))
    return { ...around, element, depth, flags: around.flags & ~(FLAG.pointer | FLAG.grabbable | FLAG.editable) };
  const undisplayed = FLAG.undisplayed | FLAG.block;
  if (around.flags & FLAG.undisplayed) return Object.assign(setting, { flags: undisplayed });
  // The browser draws the options of a select, so they have no box.
  if (tag === "option" || tag === "optgroup") {
    return Object.assign(setting, { flags: getComputedStyle(element).display === "none" ? undisplayed : FLAG.block });
  }
  if (around.inCanvas || around.tag === "canvas") return inCanvas(element, setting, around);
  if (tag === "area") return Object.assign(setting, { flags: pictureOf(element) ? FLAG.block : undisplayed });
  const editor = drawnEditorOf(element);
  if (editor?.input === element || (inEditor && isDecoy(element))) return Object.assign(setting, { flags: undisplayed, isEditorInput: true });
  let [saysDisabled, mayBeEditable] = [false, depth <= 2];
  for (const [name, value] of attributes) {
    saysDisabled ||= name === "class" && value.includes("isabled") && !(element instanceof SVGElement);
    mayBeEditable ||= name === "contenteditable";
  }
  setting.nearDisabledClass = saysDisabled ? 3 : Math.max(0, (around.nearDisabledClass ?? 0) - 1);
  const hasText = children.some(isWords);
  setting.styleGroup &&= styleGroupOf(element, setting, setting.styleGroup);
  const { style, box: measured, shared } = readStyle(element, setting, hasText);
  const { display } = style;
  if (display === "none" || (around.skipsContent && !element.checkVisibility()))
    return Object.assign(setting, { flags: undisplayed });

  setting.style = style;
  if (tag === "br" || !/^(inline|contents|ruby|math)/.test(display)) setting.flags |= FLAG.block;
  else if (display.startsWith("inline-")) setting.flags |= FLAG.inlineBox;
  if (style.visibility !== "visible") setting.flags |= FLAG.invisible;
  if (isTransparent(element, style)) setting.flags |= FLAG.transparent;
  // A sheet may mark one column by its place, which a shared reading knows nothing of.
  setting.flags |= markFlags(element, tag, shared && children.some(isFigure) ? getComputedStyle(element) : style, display, around);
  setting.cursor = style.cursor;
  if (setting.cursor !== cursor && setting.cursor === "pointer") setting.flags |= FLAG.pointer;
  if (setting.cursor !== cursor && /^(grab|move)$/.test(setting.cursor)) setting.flags |= FLAG.grabbable;
  const isEditable = (mayBeEditable && /** @type {HTMLElement} */ (element).isContentEditable) || editContextOf(element);
  if (editor || (!inEditor && isEditable && element !== document.documentElement)) {
    setting.inEditor = true;
    setting.flags |= FLAG.editable;
  }
  if (setting.inEditor && (around.flags & FLAG.masked || drawsDots(style))) setting.flags |= FLAG.masked;
  if (!shared || !setting.styleGroup?.plain) {
    setting.before = generatedContent(element, "::before");
    setting.after = generatedContent(element, "::after");
  }
  if (setting.flags & (FLAG.block | FLAG.inlineBox) && children.length > 0) {
    setting.skipsContent = tag === "details" || style.contentVisibility === "hidden";
  }

  if (children.length > 1 && /flex|grid/.test(display) && !/^(a|button|label)$/.test(tag)) {
    putInVisualOrder(children, style);
  }
  const box = display === "contents" ? null : placeBox(element, style, setting, measured);
  setting.box = box;
  if (hasText) describeSpacing(style, setting, children);
  if (hasText) describeText(element, style, setting, box);
  else if (setting.flags & FLAG.boxClipped) setting.flags |= FLAG.textClipped;
  if (!hasText && around.flags & FLAG.preformatted) setting.flags |= around.flags & (FLAG.preformatted | FLAG.code);
  else if (!hasText && mayShowSpaces(setting, children)) describeSpacing(style, setting, children);
  if (dialogOpen) setting.flags |= layerFlags(element, style, box);
  if (!shared) shareStyle(setting);
  return setting;
}

/**
 * Nothing inside a canvas is laid out. A table there says what the canvas draws; the rest is for old browsers.
 * @param {Element} element
 * @param {Setting} setting
 * @param {Setting} around
 * @returns {Setting}
 */
function inCanvas(element, setting, around) {
  const isTable = around.inCanvas === "table" || fits(element, "table, [role=table], [role=grid], [role=treegrid]");
  const { display } = getComputedStyle(element);
  const flags = display === "none" ? FLAG.undisplayed | FLAG.block : display === "inline" ? 0 : FLAG.block;
  return { ...setting, inCanvas: isTable ? "table" : "fallback", flags: flags | (isTable ? 0 : FLAG.boxClipped | FLAG.textClipped | FLAG.camouflaged) };
}

/**
 * Whether white space matters in an element that has no words of its own, as indentation before coloured words does.
 * @param {Setting} setting
 * @param {(Element | string)[]} children
 */
function mayShowSpaces({ tag, flags }, children) {
  const isIndentation = (/** @type {Element | string} */ child) => typeof child === "string" && /^[ \t\u00a0]+$/.test(child);
  return flags & FLAG.editable || /^(pre|code|textarea)$/.test(tag) || (children.length > 0 && isIndentation(children[0]));
}

/**
 * @param {Style} style
 * @param {Setting} setting
 * @param {(Element | string)[]} children
 */
function describeSpacing(style, setting, [first]) {
  const { whiteSpaceCollapse } = style;
  setting.keepsOnlyBreaks = whiteSpaceCollapse === "preserve-breaks";
  if (whiteSpaceCollapse !== "collapse") setting.flags |= FLAG.preformatted;
  const isIndented = typeof first === "string" && first.startsWith("\u00a0\u00a0");
  if ((setting.flags & FLAG.preformatted || isIndented) && isMonospace(style)) setting.flags |= FLAG.preformatted | FLAG.code;
}

/**
 * Whether the element's text is struck out, and whether it stands above or below the line.
 * @param {Element} element
 * @param {string} tag
 * @param {Style} style
 * @param {string} display
 * @param {Setting} around
 */
function markFlags(element, tag, style, display, around) {
  let isStruck = tag === "s" || tag === "del" || tag === "strike" || style.textDecorationLine.includes("line-through");
  if (!isStruck && around.flags & FLAG.struck) {
    // The line is not drawn through a box that stands apart.
    const isApart = display.startsWith("inline-") || /absolute|fixed/.test(style.position) || style.float !== "none";
    isStruck = !isApart || Element.prototype.closest.call(element, "s, del, strike") !== null;
  }
  const struck = isStruck ? FLAG.struck : 0;
  if (tag === "sup" || tag === "sub") return struck | (tag === "sup" ? FLAG.raised : FLAG.lowered);
  if (!/^(inline|contents)/.test(display)) return struck;
  return struck | (shiftFlag(element, style, display, around) || around.flags & (FLAG.raised | FLAG.lowered));
}

/**
 * @param {Element} element
 * @param {Style} style
 * @param {string} display
 * @param {Setting} around
 */
function shiftFlag(element, style, display, around) {
  const { verticalAlign } = style;
  const named = verticalAlign === "baseline" ? style.fontVariantPosition : verticalAlign;
  if (named === "super" || named === "sub") return named === "super" ? FLAG.raised : FLAG.lowered;
  if (display !== "inline" || (verticalAlign === "baseline" && style.position !== "relative")) return 0;
  const offset = style.position === "relative" ? parseFloat(style.top) || 0 : 0;
  const lift = (/top$/.test(verticalAlign) ? Infinity : parseFloat(verticalAlign) || 0) - offset;
  if (Math.abs(lift) <= NUDGE_PX) return 0;
  const beside = [around.style, element.previousElementSibling && getComputedStyle(element.previousElementSibling)];
  const isSmaller = beside.some((other) => other && parseFloat(style.fontSize) < parseFloat(other.fontSize));
  return isSmaller ? (lift > 0 ? FLAG.raised : FLAG.lowered) : 0;
}

/**
 * Sorts the children of a flex or grid container as it lays them out.
 * @param {(Element | string)[]} children
 * @param {Style} style
 */
function putInVisualOrder(children, style) {
  const orders = new Map(
    children.map((child) => [child, typeof child === "string" ? 0 : Number(getComputedStyle(child).order)]),
  );
  children.sort((a, b) => (orders.get(a) ?? 0) - (orders.get(b) ?? 0));
  if (style.display.endsWith("flex") && style.flexDirection.endsWith("reverse")) children.reverse();
}

/**
 * Narrows or widens the setting's reach by this element's own clipping and scrolling.
 * @param {Element} element
 * @param {Style} style
 * @param {Setting} setting
 * @param {Area} box
 */
function placeBox(element, style, setting, box) {
  if (setting.isPageRoot && !bodyScrollsByItself(element, style)) return box;
  const { position } = style;
  if (position === "absolute")
    setting.reach = box.left + scrollX > FAR_RIGHT_PX && !inScroller(setting) ? NO_AREA : setting.reachOfAbsolute;
  // Under a transform a fixed box scrolls with the page, and then it has an offset parent.
  if (position === "fixed" && !(/** @type {HTMLElement} */ (element).offsetParent)) setting.reach = viewportArea();
  if (clipsAllAway(style, position)) setting.reach = setting.reachOfAbsolute = NO_AREA;

  const shown = sharedArea(box, setting.reach);
  if (!isRoomy(shown)) setting.flags |= FLAG.boxClipped;
  setting.clips = (setting.flags & (FLAG.block | FLAG.inlineBox)) !== 0 && style.overflow !== "visible";
  if (position === "fixed") knownPinned.add(element);
  if (setting.clips) setting.reach = reachInside(element, style, setting, box, shown);
  if (position !== "static") setting.reachOfAbsolute = setting.reach;
  return box;
}

/**
 * @param {Element} element
 * @param {Style} style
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
 * @param {Style} style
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
  if (!/auto|scroll/.test(overflowX + overflowY)) return reach;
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
export function isRoomy({ left, top, right, bottom }) {
  return right - left >= MIN_VISIBLE_PX && bottom - top >= MIN_VISIBLE_PX;
}

/**
 * @param {Style} style
 * @param {string} position
 */
function clipsAllAway(style, position) {
  if (style.clipPath !== "none" && /^(inset\((0(px|%) )*([5-9]\d|100)%|(circle|ellipse)\(0(px|%)|polygon\((0(px|%),? ?)+\))/.test(style.clipPath))
    return true;
  if (position !== "absolute" && position !== "fixed") return false;
  const edges = style.clip.match(/-?[\d.]+/g)?.map(Number);
  return edges?.length === 4 && !isRoomy({ top: edges[0], right: edges[1], bottom: edges[2], left: edges[3] });
}

/**
 * @param {Element} element
 * @param {Style} style
 * @param {Setting} setting
 * @param {Area | null} box
 */
function describeText(element, style, setting, box) {
  setting.textCase = style.textTransform;
  // Text nearly always lies in its element's box, which is already measured.
  const isIndented = setting.flags & (FLAG.block | FLAG.inlineBox) && style.textIndent !== "0px";
  const mayStray = !box || setting.flags & FLAG.boxClipped || setting.clips || isIndented;
  const drawn = mayStray ? areaOfContents(element) : box;
  if (parseFloat(style.fontSize) < MIN_VISIBLE_PX) setting.flags |= FLAG.camouflaged;
  else if ((setting.skipsContent && setting.tag !== "details") || !isRoomy(sharedArea(drawn, setting.reach)))
    setting.flags |= FLAG.textClipped;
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

/** Asked for one at a time, as the browser has fast paths for simple selectors. */
const DIALOGS = ["dialog", "[role=dialog]", "[role=alertdialog]"];

/**
 * Where the element stands among the layers of a page that shows a dialog.
 * @param {Element} element
 * @param {Style} style
 * @param {Area | null} box
 */
function layerFlags(element, { position }, box) {
  let flags = 0;
  if (fits(element, DIALOGS.join())) {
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
      const floats = style.position === "fixed" || (declared && style.position === "absolute");
      return fills && floats && (declared || (alpha > 0 && alpha < 1));
    });
}
