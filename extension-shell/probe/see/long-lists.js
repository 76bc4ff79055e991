// An element with hundreds of children is on the way to many changes. These spare it the work for all its other children.

/** @import { Setting } from "./layout.js" */
/** @import { Area } from "./viewport.js" */
import { shadowOf } from "../shared/tree.js";
import { FLAG, factOf } from "./facts.js";
import { settingOf } from "./layout.js";
import { digestOf, sentFor } from "./sent.js";

const LONG_LIST = 300;
const SAMPLED_CHILDREN = 4;
const CHECKED_FOR_ORDER = 16;
/** Columns of uneven cards are only roughly in order, so the search goes on for this many that are out of view. */
const MARGIN = 30;

/** @type {WeakMap<Element, Set<Element>>} The children of each long list that are placed apart from their neighbours. */
const outOfFlow = new WeakMap();

/** @param {Setting} setting */
export function noteIfOutOfFlow({ element, around, style }) {
  const list = (style?.position === "absolute" || style?.position === "sticky") && around?.element;
  if (element && list && sentFor(list)?.sample) outOfFlow.set(list, (outOfFlow.get(list) ?? new Set()).add(element));
}

/**
 * Notes how a long list reads with only its first children, if its own reading does not depend on the others.
 * @param {Element} element
 * @param {Setting} around
 * @param {Setting} setting
 * @param {(Element | string)[]} children
 */
export function sampleIfLong(element, around, { style, tag, flags }, children) {
  const sent = children.length >= LONG_LIST ? sentFor(element) : undefined;
  if (!sent) return;
  const hasWords = children.some((child) => typeof child === "string" && /\S/.test(child));
  const isPlain = !hasWords && !/flex|grid/.test(style?.display ?? "") && !(flags & FLAG.editable) && tag !== "slot";
  const first = children.slice(0, SAMPLED_CHILDREN);
  sent.sample = isPlain ? { children: first, digest: digestOf(factOf(element, settingOf(element, around, first), first)) } : undefined;
}

/**
 * The setting of a long list whose children are the same, if its fact is still the same too.
 * @param {Element} element
 * @param {Setting} around
 */
export function unchangedList(element, around) {
  const sample = sentFor(element)?.sample;
  if (!sample || shadowOf(element)) return undefined;
  const setting = settingOf(element, around, sample.children);
  const isSame = !/flex|grid/.test(setting.style?.display ?? "") && digestOf(factOf(element, setting, sample.children)) === sample.digest;
  return isSame ? setting : undefined;
}

/**
 * The children in and near an area, found by halving. Nothing unless they are many and stand one below the other.
 * @param {Element} element
 * @param {Area} area
 */
export function childrenNear(element, area) {
  const children = sentFor(element)?.sample && element.localName !== "form" && !shadowOf(element) ? element.children : undefined;
  const count = children?.length ?? 0;
  if (!children || count < LONG_LIST / 2) return undefined;
  const boxAt = (/** @type {number} */ place) => children[place].getBoundingClientRect();
  const spread = Array.from({ length: CHECKED_FOR_ORDER }, (_, step) => boxAt(Math.floor((count * (step + 0.5)) / CHECKED_FOR_ORDER)));
  if (spread.some((box, step) => box.height === 0 || box.top < spread[step - 1]?.top)) return undefined;
  let [first, last] = [0, count - 1];
  while (first < last) {
    const middle = (first + last) >> 1;
    const { height, bottom } = boxAt(middle);
    if (height === 0) return undefined;
    [first, last] = bottom <= area.top ? [middle + 1, last] : [first, middle];
  }
  // Bars, dialogs and messages are put at either end.
  const near = new Set([0, count - MARGIN].flatMap((start) => Array.from({ length: MARGIN }, (_, place) => children[start + place])));
  for (const child of outOfFlow.get(element) ?? []) {
    if (child.parentNode === element) near.add(child);
    else outOfFlow.get(element)?.delete(child);
  }
  for (const step of [-1, 1]) {
    for (let place = first, missed = 0; missed < MARGIN && children[place]; place += step) {
      const { top, bottom, height } = boxAt(place);
      if (height > 0) missed = bottom > area.top && top < area.bottom ? 0 : missed + 1;
      near.add(children[place]);
    }
  }
  return [...near].filter((child) => sentFor(child));
}
