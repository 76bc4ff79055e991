// What the worker holds for each element, so that only the facts that differ are sent again.

/** @import { Fact } from "../operations.js" */
import { controlState } from "./changes.js";

/** A property is several times quicker than a weak map, and only this world sees it. */
const SENT = Symbol("sent");
/** No page can know it, and so make two facts with one digest. */
const SEED = (Math.random() * 2 ** 32) | 0;

/**
 * A long list also has a `sample` of its children, and the digest of the fact that it would have with only those.
 * @typedef {{ era: number, digest: number, flags: number, control: string, sample: Sample | undefined }} Sent
 * @typedef {{ children: (Element | string)[], digest: number }} Sample
 */

let era = 0;
let [low, high] = [0, 0];

export function forgetAllSent() {
  era += 1;
}

/** @param {Element & { [SENT]?: Sent }} element */
export function sentFor(element) {
  const sent = element[SENT];
  return sent?.era === era ? sent : undefined;
}

/**
 * @param {Element & { [SENT]?: Sent }} element
 * @param {Fact} fact
 * @param {number} digest
 */
export function noteSent(element, { t: tag, f: flags }, digest) {
  const isControl = tag === "input" || tag === "select" || tag === "textarea";
  element[SENT] = { era, digest, flags, control: isControl ? controlState(element) : "", sample: undefined };
}

/**
 * 53 bits, which take far less memory than the fact does.
 * @param {Fact} fact
 */
export function digestOf({ f, c, a, v, l, b, d, o, m, e }) {
  low = high = SEED;
  mix(f);
  mixAll(c);
  mixAll(a);
  if (v ?? l ?? b ?? d ?? o ?? m ?? e) mixAll([v, l, b, d, o, m, e]);
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** @param {unknown} value */
function mixAll(value) {
  if (typeof value === "number") return mix(value);
  if (typeof value === "string") {
    mix(-2);
    const { length } = value;
    mix(length);
    for (let at = 0; at < length; at += 2) mix(value.charCodeAt(at) | (at + 1 < length ? value.charCodeAt(at + 1) << 16 : 0));
  } else if (Array.isArray(value)) {
    mix(-3);
    for (let at = 0; at < value.length; at += 1) mixAll(value[at]);
  }
  return mix(-1);
}

/** @param {number} value */
function mix(value) {
  low = Math.imul(low ^ value, 0x9e3779b1);
  low ^= low >>> 15;
  high = Math.imul(high ^ value, 0x85ebca6b) + low;
  high ^= high >>> 13;
}
