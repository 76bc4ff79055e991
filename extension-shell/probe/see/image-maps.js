// The areas of an image map, which have no box of their own.

/** @import { Point } from "../operations.js" */
import { queryEverywhere } from "./changes.js";

/** Shares of an area's height, at which it is measured across. */
const LEVELS_TRIED = [0.5, 0.3, 0.7, 0.1, 0.9];

/**
 * The visible picture that the element is an area of.
 * @param {Element} element
 */
export function pictureOf(element) {
  const map = element.localName === "area" ? element.closest("map") : null;
  if (!map) return undefined;
  const names = [map.name, map.id].filter(Boolean).map((name) => `#${name}`);
  /** @param {Element} picture */
  const isShown = (picture) => picture.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && picture.clientWidth > 1;
  return queryEverywhere("img").find((picture) => names.includes(picture.getAttribute("usemap") ?? "") && isShown(picture));
}

/** @param {Element} area */
function shapeOf(area) {
  const numbers = area.getAttribute("coords")?.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const kind = area.getAttribute("shape")?.toLowerCase().slice(0, 4);
  const [x, y, third, fourth] = kind === "defa" ? [0, 0, Infinity, Infinity] : numbers;
  const corners = Array.from({ length: numbers.length >> 1 }, (_, place) => ({ x: numbers[2 * place], y: numbers[2 * place + 1] }));
  /**
   * Where a level line enters and leaves the shape, from left to right.
   * @param {number} level
   */
  const crossings = (level) => {
    if (kind === "circ") return [-1, 1].map((side) => x + side * Math.sqrt(third ** 2 - (level - y) ** 2));
    if (kind !== "poly") return level >= Math.min(y, fourth) && level <= Math.max(y, fourth) ? [Math.min(x, third), Math.max(x, third)] : [];
    const all = corners.flatMap((from, place) => {
      const to = corners[(place + 1) % corners.length];
      return from.y <= level === to.y <= level ? [] : from.x + ((level - from.y) / (to.y - from.y)) * (to.x - from.x);
    });
    return all.sort((a, b) => a - b);
  };
  const levels = kind === "circ" ? [y - third, y + third] : kind === "poly" ? corners.map((corner) => corner.y) : [y, fourth];
  return { kind, crossings, top: Math.min(...levels), bottom: Math.max(...levels) };
}

/**
 * Where the picture's own pixels start in the viewport, and how much they are scaled.
 * @param {Element} picture
 */
function placementOf(picture) {
  const { left, top, width } = picture.getBoundingClientRect();
  const scale = width / /** @type {HTMLElement} */ (picture).offsetWidth;
  return { left: left + picture.clientLeft * scale, top: top + picture.clientTop * scale, scale };
}

/**
 * @param {HTMLImageElement} picture
 * @param {Point} point
 */
export function areaAt(picture, point) {
  const { left, top, scale } = placementOf(picture);
  const [x, y] = [(point.x - left) / scale, (point.y - top) / scale];
  const map = queryEverywhere("map").find((it) => [it.getAttribute("name"), it.id].includes(picture.useMap.slice(1)));
  const holdsPoint = (/** @type {Element} */ area) => shapeOf(area).crossings(y).filter((edge) => edge <= x).length % 2 === 1;
  return [...(map?.querySelectorAll("area") ?? [])].find(holdsPoint);
}

/**
 * A rectangle of the viewport whose middle lies in the area. The middle of a polygon's bounds may lie outside it.
 * @param {Element} area
 */
export function boxInArea(area) {
  const picture = pictureOf(area);
  if (!picture) return undefined;
  const { kind, crossings, top, bottom } = shapeOf(area);
  if (kind === "defa") return picture.getBoundingClientRect();
  const spans = LEVELS_TRIED.flatMap((share) => {
    const level = top + share * (bottom - top);
    return crossings(level).flatMap((edge, place, all) => (place % 2 ? { level, from: all[place - 1], width: edge - all[place - 1] } : []));
  });
  const [widest] = spans.filter(({ width }) => width > 0).sort((a, b) => b.width - a.width);
  if (!widest) return undefined;
  const height = kind === "poly" ? 2 : bottom - top;
  const { left: x, top: y, scale } = placementOf(picture);
  return new DOMRect(x + widest.from * scale, y + (widest.level - height / 2) * scale, widest.width * scale, height * scale);
}
