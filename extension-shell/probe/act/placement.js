// How points of a frame's document lie in the document around it, however its element is scaled, turned or skewed.

/** @import { Point } from "../operations.js" */
import { outwards } from "../shared/tree.js";

/**
 * What an element's own style does to directions and lengths in it.
 * @param {Element} element
 */
function distortionOf(element) {
  const { rotate, scale, transform, display } = getComputedStyle(element);
  if (display === "contents" || (display === "inline" && !element.matches("iframe, frame, object, embed"))) return new DOMMatrix();
  const [turn, stretch] = [rotate.split(" ").reverse(), scale.split(" ").slice(0, 2)];
  const axis = turn.length === 4 ? turn.slice(1).reverse().join() : { x: "1,0,0", y: "0,1,0" }[turn[1]];
  const parts = [rotate !== "none" && `rotate3d(${axis ?? "0,0,1"},${turn[0]})`, scale !== "none" && `scale(${stretch})`, transform !== "none" && transform];
  const { a, b, c, d } = new DOMMatrix(parts.filter(Boolean).join(" "));
  return new DOMMatrix([a, b, c, d, 0, 0]);
}

/**
 * From the frame's viewport to this document's. The element's box on the screen gives the shift and the zoom.
 * @param {HTMLElement} owner
 */
function frameMatrix(owner) {
  const turned = [...outwards(owner)].reduce((inner, element) => distortionOf(element).multiply(inner), new DOMMatrix());
  const [box, style, { offsetWidth, offsetHeight }] = [owner.getBoundingClientRect(), getComputedStyle(owner), owner];
  const spanned = DOMQuad.fromRect({ width: offsetWidth, height: offsetHeight });
  const { p1, p2, p3, p4 } = spanned;
  const bounds = new DOMQuad(...[p1, p2, p3, p4].map((corner) => turned.transformPoint(corner))).getBounds();
  return new DOMMatrix()
    .translate(box.x, box.y)
    .scale(box.width / bounds.width || 1, box.height / bounds.height || 1)
    .translate(-bounds.x, -bounds.y)
    .multiply(turned)
    .translate(owner.clientLeft + parseFloat(style.paddingLeft), owner.clientTop + parseFloat(style.paddingTop));
}

/**
 * @param {HTMLElement} owner
 * @param {Point} point
 */
export function outOfFrame(owner, point) {
  const { x, y } = frameMatrix(owner).transformPoint(point);
  return { x, y };
}

/**
 * @param {HTMLElement} owner
 * @param {Point} point
 */
export function intoFrame(owner, point) {
  const { x, y } = frameMatrix(owner).inverse().transformPoint(point);
  return { x: x || 0, y: y || 0 };
}
