// How an element is painted: opacity, the colour of its text against what lies behind, and generated content.

/** @import { Setting } from "./layout.js" */
/** @import { Style } from "./styles.js" */
/** @import { Area } from "./viewport.js" */
import { IN_FIREFOX } from "../shared/environment.js";
import { fits } from "../shared/tree.js";
import { elementsFitting } from "./census.js";
import { MIN_VISIBLE_PX, isRoomy } from "./layout.js";
import { sharedArea } from "./viewport.js";

const MIN_VISIBLE_ALPHA = 0.05;
/** Colours closer than this in every channel look the same. */
const MIN_CHANNEL_GAP = 10;
const NEIGHBOURS_CHECKED = 12;
const WHITE = [255, 255, 255, 1];

/**
 * The plain colour behind an element and the element that paints it; null when it is a picture or unknown.
 * @typedef {{ color: number[], painter: Setting | null } | null} Background
 */

/**
 * @param {Element} element
 * @param {Style} style
 */
export function isTransparent(element, style) {
  if (style.filter !== "none" && /opacity\(0(\.0[0-4]\d*)?\)/.test(style.filter)) return true;
  if (style.opacity === "1" || Number(style.opacity) >= MIN_VISIBLE_ALPHA) return false;
  // The first frame of a fade-in is transparent too.
  return !element.getAnimations().some(({ playState, effect }) => {
    const opacities = /** @type {KeyframeEffect} */ (effect).getKeyframes().map(({ opacity }) => opacity);
    const ends = effect?.getComputedTiming().endTime ?? 0;
    return playState === "running" && Number(ends) <= 2000 && Number(opacities.at(-1)) >= MIN_VISIBLE_ALPHA;
  });
}

/** @type {Map<string, number[]>} */
const channelsByColor = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null} */
let swatch = null;

/**
 * Red, green, blue and alpha of a computed colour in any colour space.
 * @param {string} color
 */
export function channelsOf(color) {
  let channels = channelsByColor.get(color);
  if (channels) return channels;
  if (color.startsWith("rgb")) {
    const [red, green, blue, alpha = 1] = color.match(/[\d.]+/g)?.map(Number) ?? [];
    channels = [red, green, blue, alpha];
  } else {
    swatch ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
    );
    swatch.clearRect(0, 0, 1, 1);
    swatch.fillStyle = color;
    swatch.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = swatch.getImageData(0, 0, 1, 1).data;
    channels = [red, green, blue, alpha / 255];
  }
  if (channelsByColor.size > 1000) channelsByColor.clear();
  channelsByColor.set(color, channels);
  return channels;
}

/**
 * @param {Setting} setting
 * @returns {Background}
 */
function backgroundOf(setting) {
  const outer = setting.around?.background;
  if (outer !== undefined && setting.style) return (setting.background = backgroundOver(outer, setting.style, setting));
  /** @type {Setting[]} */
  const unknown = [];
  let /** @type {Setting | null} */ at = setting;
  for (; at && at.background === undefined; at = at.around) unknown.push(at);
  let background = at?.background ?? null;
  for (const inner of unknown.reverse()) {
    background = inner.style ? backgroundOver(background, inner.style, inner) : canvasBackground();
    inner.background = background;
  }
  return background;
}

/**
 * A box paints nothing behind text that is placed outside it, as a value is above a slider's thumb.
 * @param {Area} drawn
 * @param {Setting} setting
 * @returns {Background}
 */
function backgroundBehind(drawn, setting) {
  const background = backgroundOf(setting);
  const painter = background?.painter;
  const isNear = painter && painter.depth > setting.depth - NEIGHBOURS_CHECKED;
  const isOutside = isNear && painter.box && !painter.isPageRoot && !painter.clips && !isRoomy(sharedArea(painter.box, drawn));
  return isOutside && painter.around ? backgroundBehind(drawn, painter.around) : background;
}

/** @returns {Background} */
function canvasBackground() {
  const scheme =
    getComputedStyle(document.documentElement).colorScheme +
    elementsFitting("meta[name=color-scheme]")[0]?.getAttribute("content");
  // A frame lets the page behind it show through.
  return window !== top || scheme.includes("dark") ? null : { color: WHITE, painter: null };
}

/**
 * @param {Background} under
 * @param {Style} style
 * @param {Setting} painter
 * @returns {Background}
 */
function backgroundOver(under, style, painter) {
  if (style.backgroundImage !== "none") return null;
  const color = channelsOf(style.backgroundColor);
  const alpha = color[3];
  if (alpha === 0) return under;
  if (alpha === 1) return { color, painter };
  return under && { ...under, color: under.color.map((below, index) => below + (color[index] - below) * alpha) };
}

/**
 * Whether the element's text cannot be told from its background.
 * @param {Style} style
 * @param {Setting} setting
 * @param {Area} drawn
 */
export function isCamouflaged(style, setting, drawn) {
  const ink = channelsOf(style.webkitTextFillColor);
  const background = backgroundBehind(drawn, setting);
  const clear = ink[3] < MIN_VISIBLE_ALPHA;
  const behind = background?.color;
  const gap = behind ? Math.max(Math.abs(behind[0] - ink[0]), Math.abs(behind[1] - ink[1]), Math.abs(behind[2] - ink[2])) : NaN;
  const blends = gap * ink[3] < MIN_CHANNEL_GAP;
  if ((!clear && !blends) || setting.element instanceof SVGElement) return false;
  if (style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px" || style.mixBlendMode !== "normal")
    return false;
  return clear ? !isCutFromBackground(setting) : !mayLieOnSomething(setting, background?.painter?.element ?? null, drawn);
}

/** @param {Setting} setting */
function isCutFromBackground(setting) {
  return nearestSettings(setting).some(({ style }) => style?.backgroundClip.includes("text"));
}

/** @param {Setting} setting */
function nearestSettings(setting) {
  const nearest = [];
  for (let /** @type {Setting | null} */ at = setting; at && nearest.length < NEIGHBOURS_CHECKED; at = at.around)
    nearest.push(at);
  return nearest;
}

/**
 * Whether something other than an ancestor's background may be painted behind the text, as a photo is behind a headline.
 * @param {Setting} setting
 * @param {Element | null} painter
 * @param {Area} drawn
 */
function mayLieOnSomething(setting, painter, drawn) {
  for (const { element, style } of nearestSettings(setting)) {
    if (!element || !style) continue;
    const layers = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo));
    if (layers.some((layer) => layer.content !== "none" && layer.position === "absolute")) return true;
    if (style.boxShadow.includes("inset") || style.borderImageSource !== "none") return true;
    if (element === painter) return false;
    for (const side of /** @type {const} */ (["previousElementSibling", "nextElementSibling"])) {
      let sibling = element[side];
      for (let checked = 0; sibling && checked < NEIGHBOURS_CHECKED; checked += 1, sibling = sibling[side]) {
        if (liesUnder(sibling, drawn)) return true;
      }
    }
  }
  return false;
}

/**
 * @param {Element} sibling
 * @param {Area} drawn
 */
function liesUnder(sibling, drawn) {
  const shared = sharedArea(sibling.getBoundingClientRect(), drawn);
  if (shared.bottom - shared.top < (drawn.bottom - drawn.top) / 2 || !isRoomy(shared)) return false;
  const { backgroundImage, backgroundColor } = getComputedStyle(sibling);
  const paints = backgroundImage !== "none" || channelsOf(backgroundColor)[3] > 0;
  return paints || fits(sibling, "img, video, canvas, svg, iframe, :has(img, video, canvas, svg, iframe, div)");
}

/**
 * The text of `::before` or `::after` as drawn, and as its alternative gives it.
 * @param {Element} element
 * @param {string} pseudo
 * @returns {[string, string] | undefined}
 */
export function generatedContent(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  let { content } = style;
  // Firefox leaves `attr()` unresolved.
  if (IN_FIREFOX) content = content.replace(/attr\(([\w-]+)\)/g, (_, name) => JSON.stringify(element.getAttribute(name) ?? ""));
  if (!content.includes('"') || content === '""' || style.display === "none" || style.visibility !== "visible") return;
  const texts = [""];
  for (const [token, string] of content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    if (token === "/") texts.push("");
    else texts[texts.length - 1] += string?.replace(/\\(?:([\da-f]{1,6}) ?|(.))/gi, unescapeCss) ?? "";
  }
  const gap = style.display === "inline" ? "" : " ";
  const drawn =
    Number(style.opacity) < MIN_VISIBLE_ALPHA || parseFloat(style.fontSize) < MIN_VISIBLE_PX ? "" : texts[0];
  const inName = texts.length > 1 ? ` ${texts[1]} ` : gap + texts[0] + gap;
  return [(gap + drawn + gap).toWellFormed(), inName.toWellFormed()];
}

/**
 * @param {string} _
 * @param {string | undefined} hex
 * @param {string} literal
 */
function unescapeCss(_, hex, literal) {
  return hex ? String.fromCodePoint(parseInt(hex, 16)) : literal;
}
