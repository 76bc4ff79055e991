// The areas of an image map, which have no box of their own.

import { queryEverywhere } from "./changes.js";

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

/**
 * A rectangle of the viewport whose middle lies in the area.
 * @param {Element} area
 */
export function boxInArea(area) {
  const picture = pictureOf(area);
  if (!picture) return undefined;
  const whole = picture.getBoundingClientRect();
  const numbers = area.getAttribute("coords")?.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const shape = area.getAttribute("shape")?.toLowerCase() ?? "rect";
  if (shape === "default") return whole;
  const [x, y, radius] = numbers;
  const reach = radius / Math.SQRT2;
  const edges = shape.startsWith("circ") ? [x - reach, y - reach, x + reach, y + reach] : shape.startsWith("poly") ? widestSpan(numbers) : numbers;
  if (edges.length < 4 || edges.some(Number.isNaN)) return undefined;
  const scale = whole.width / /** @type {HTMLElement} */ (picture).offsetWidth;
  const [left, top, right, bottom] = edges.map((edge, place) => (place % 2 ? whole.top + picture.clientTop : whole.left + picture.clientLeft) + edge * scale);
  return new DOMRect(Math.min(left, right), Math.min(top, bottom), Math.abs(right - left), Math.abs(bottom - top));
}

/**
 * The longest level stretch inside a polygon, as a thin rectangle. The middle of its bounds may lie outside it.
 * @param {number[]} numbers
 */
function widestSpan(numbers) {
  const corners = Array.from({ length: numbers.length >> 1 }, (_, place) => ({ x: numbers[2 * place], y: numbers[2 * place + 1] }));
  const [top, bottom] = [Math.min(...corners.map(({ y }) => y)), Math.max(...corners.map(({ y }) => y))];
  let widest = [NaN, NaN, NaN, NaN];
  for (const level of [0.5, 0.3, 0.7, 0.1, 0.9].map((share) => top + share * (bottom - top))) {
    const crossings = corners.flatMap((from, place) => {
      const to = corners[(place + 1) % corners.length];
      return from.y <= level === to.y <= level ? [] : from.x + ((level - from.y) / (to.y - from.y)) * (to.x - from.x);
    });
    crossings.sort((a, b) => a - b);
    for (let at = 0; at + 1 < crossings.length; at += 2) {
      if (!(crossings[at + 1] - crossings[at] <= widest[2] - widest[0])) widest = [crossings[at], level - 1, crossings[at + 1], level + 1];
    }
  }
  return widest;
}
