// Where a dragged thing is to be let go, and the lists that it leaves and enters.

/** @import { FoundItems, Operations, Point } from "../operations.js" */
import { elementOf, idOf } from "../shared/nodes.js";
import { nextFrame } from "../shared/timing.js";
import { fits, outwards } from "../shared/tree.js";
import { drawnBoxes, tryPoints } from "./aim.js";
import { scrollPointIntoView, scrolledAround } from "./scroll.js";

const ITEM = "[draggable=true]:not(a, img), [aria-roledescription], li, tr, [role=listitem], [role=row], [role=option]";
/** Boxes whose edges differ by less than this are in line. */
const IN_LINE_PX = 2;
/** Drag libraries scroll by themselves while the pointer is within this share of a scroller's edge. */
const SELF_SCROLLING_EDGE = 0.22;

/** @type {{ item: Element, list: Element, point: Point, scrolled: Point } | undefined} */
let lastDrop;

/** @param {Element} element */
function rectOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/**
 * Items of one list may differ in their other classes, which say such things as "odd" or "chosen".
 * @param {Element} one
 * @param {Element} other
 */
function areAlike(one, other) {
  const sharesClass = !one.classList.length || !other.classList.length || [...one.classList].some((it) => other.classList.contains(it));
  return one.localName === other.localName && one.role === other.role && sharesClass;
}

/**
 * From an item to the next one in its list, if it has a neighbour of its kind in line with it.
 * @param {Element} item
 */
function stepInList(item) {
  const [box, siblings] = [rectOf(item), [...(item.parentNode?.children ?? [])]];
  const place = siblings.indexOf(item);
  /** @param {Element} it */
  const isItem = (it) => areAlike(it, item) && it.getClientRects().length > 0;
  const neighbours = [siblings.slice(place + 1).find(isItem), siblings.slice(0, place).findLast(isItem)];
  const steps = neighbours.flatMap((neighbour, isEarlier) => {
    if (!neighbour) return [];
    const [other, way] = [rectOf(neighbour), isEarlier ? -1 : 1];
    return [{ x: (other.x - box.x) * way, y: (other.y - box.y) * way }];
  });
  return steps.find(({ x, y }) => Math.abs(x) < IN_LINE_PX !== Math.abs(y) < IN_LINE_PX);
}

/**
 * @param {Element} item
 * @param {Element} goal
 * @param {Element} source The dragged element's item.
 * @param {Point} step
 * @returns {FoundItems}
 */
function describeItems(item, goal, source, step) {
  const isLater = item.compareDocumentPosition(source) & Node.DOCUMENT_POSITION_FOLLOWING;
  const draggedIs = source.parentNode !== item.parentNode ? "elsewhere" : isLater ? "later" : "earlier";
  const boxes = { item: rectOf(item), goal: rectOf(goal), dragged: rectOf(source) };
  return { node: idOf(item), ...boxes, step, draggedIs, inFlow: !/absolute|fixed/.test(getComputedStyle(item).position) };
}

/**
 * The list in `column` that lies where the dragged card's own does in its column.
 * @param {Element} column
 * @param {Element[]} aroundCard From the card's list outwards, short of its column.
 */
function matchingList(column, aroundCard) {
  /** @type {(outer: Element | undefined, model: Element) => Element | undefined} */
  const descend = (outer, model) => {
    const alike = [...(outer?.children ?? [])].filter((it) => areAlike(it, model));
    const place = [...(model.parentNode?.children ?? [])].indexOf(model);
    return alike.find((it) => it.className && it.className === model.className) ?? alike.find((it) => it === outer?.children[place]) ?? alike.at(-1);
  };
  return aroundCard.reduceRight(descend, /** @type {Element | undefined} */ (column));
}

/** @type {Operations["listItems"]} */
export const listItems = (nodes) => {
  const [dragged, goal] = [elementOf(nodes.dragged), elementOf(nodes.goal)];
  const [aroundDragged, aroundGoal] = [[...outwards(dragged)], [...outwards(goal)]];
  const held = aroundDragged.filter((it) => !aroundGoal.includes(it));
  const candidates = aroundGoal.filter((it) => !aroundDragged.includes(it) && !("ownerSVGElement" in it) && getComputedStyle(it).display !== "inline");
  const marked = held.find((it) => fits(it, ITEM));
  // The lines of two cards are alike as well, so what is marked as an item comes first.
  for (const item of [...candidates.filter((it) => marked && areAlike(it, marked) && mayBeItem(it)), ...candidates]) {
    const source = held.find((it) => it.parentNode === item.parentNode && areAlike(it, item)) ?? held.find((it) => areAlike(it, item));
    const step = source && stepInList(item);
    if (!step) continue;
    // A card that is dragged to another column, or to its heading, belongs in that column's list.
    const inside = held.slice(0, held.indexOf(source));
    const card = fits(source, ITEM) && marked === source ? undefined : inside.find((it) => it === marked || (!marked && runsAcross(it, step)));
    if (!card) return describeItems(item, goal, source, step);
    const list = matchingList(item, inside.slice(inside.indexOf(card) + 1));
    const leadsToList = list && goal.compareDocumentPosition(list) & Node.DOCUMENT_POSITION_FOLLOWING && drawnBoxes(list).length > 0;
    return leadsToList ? describeItems(list, list, card, stepInList(card) ?? { x: 0, y: 1 }) : null;
  }
  return null;
};

/** @param {Element} element Some libraries mark only the item that is being pressed. */
function mayBeItem(element) {
  return fits(element, ITEM) || element.classList.length > 0;
}

/**
 * Whether it is one of a column of boxes, in a row of such columns.
 * @param {Element} element
 * @param {Point} outerStep
 */
function runsAcross(element, outerStep) {
  const step = stepInList(element);
  return !!step && Math.abs(outerStep.x) >= IN_LINE_PX && Math.abs(step.y) >= IN_LINE_PX;
}

/** @type {Operations["dropPoint"]} */
export const dropPoint = async ({ node, offset, scroll, keep }) => {
  if (keep && lastDrop) {
    const { item, list, point, scrolled } = lastDrop;
    const follow = () => {
      const now = list.isConnected ? scrolledAround(list) : scrolled;
      return { x: point.x + scrolled.x - now.x, y: point.y + scrolled.y - now.y };
    };
    if (item.isConnected) scrollPointIntoView(item, follow, 0);
    return follow();
  }
  const element = elementOf(node);
  const measure = () => {
    const box = offset ? element.getBoundingClientRect() : (drawnBoxes(element)[0] ?? element.getBoundingClientRect());
    const within = offset ?? { x: box.width / 2, y: box.height / 2 };
    const clear = offset ? undefined : tryPoints({ node, scroll: null }).tried.find(({ cover }) => cover === null);
    return clear?.point ?? { x: box.x + within.x, y: box.y + within.y };
  };
  if (scroll && scrollPointIntoView(element, measure, SELF_SCROLLING_EDGE)) await nextFrame().then(nextFrame);
  const list = element.parentElement ?? element;
  lastDrop = { item: element, list, point: measure(), scrolled: scrolledAround(list) };
  return lastDrop.point;
};
