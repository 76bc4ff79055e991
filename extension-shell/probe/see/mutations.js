// What the document's mutations came to since the last capture, and which of them the page makes by itself.

/** @import { Observation, Observed } from "../operations.js" */
import { idOf, knownIdOf } from "../shared/nodes.js";
import { Rhythm } from "../shared/rhythm.js";

/** A report names a few, so more are not worth keeping. */
const MOST_ELEMENTS = 200;
const MOST_NODES = 50;
const MOST_NAMES = 3;
const LONGEST_NAME = 60;
/** A smaller picture is an icon. */
const DRAWING_PX = 64;
/** Any press brings the pointer and the focus along, so marks of those tell nothing about its effect. */
const FOLLOWS_THE_POINTER = /hover|focus/i;
/** In place of an attribute's name. */
const CHILDREN = "";

/** @typedef {{ before: Map<string, string | null>, added: Set<Element>, removed: Set<Element> }} Mutated */

/** @type {Map<Element, Mutated>} */
let mutated = new Map();
/** @type {Map<Element, "repeats" | "unprompted" | "prompted">} */
let ticks = new Map();
/** @type {WeakMap<Element, Map<string, Rhythm>>} */
const rhythms = new WeakMap();

/**
 * What `page-world/pending-work.js` knows about the running task.
 * @returns {"action" | "page" | "unknown"}
 */
function askOrigin() {
  let origin = "unknown";
  /** @param {Event} event */
  const hear = (event) => (origin = /** @type {CustomEvent} */ (event).detail);
  addEventListener("tabreins-origin", hear);
  dispatchEvent(new Event("tabreins-ask-origin"));
  removeEventListener("tabreins-origin", hear);
  return origin === "action" || origin === "page" ? origin : "unknown";
}

/**
 * @param {MutationRecord[]} records
 * @param {boolean} isActing
 */
export function noteMutations(records, isActing) {
  if (records.length === 0) return;
  const origin = askOrigin();
  /** @type {Set<Rhythm>} */
  const beating = new Set();
  for (const record of records.slice(0, MOST_ELEMENTS * MOST_NAMES)) {
    const container = record.type === "characterData" ? record.target.parentNode : record.target;
    const element = container instanceof ShadowRoot ? container.host : container;
    if (!(element instanceof Element)) continue;
    const aspect = record.attributeName ?? CHILDREN;
    const repeats = origin !== "action" && rhythms.get(element)?.get(aspect)?.goesOn === true;
    const isOwn = repeats || origin === "page";
    if (isOwn || (origin === "unknown" && !isActing)) {
      beating.add(rhythmOf(element, aspect));
      if (isOwn || aspect === CHILDREN) noteTick(element, repeats ? "repeats" : "unprompted");
    } else if (aspect === CHILDREN && rhythms.has(element)) noteTick(element, "prompted");
    if (!isOwn) keep(element, record);
  }
  for (const rhythm of beating) rhythm.beat();
}

/**
 * @param {Element} element
 * @param {string} aspect
 */
function rhythmOf(element, aspect) {
  const all = rhythms.get(element) ?? new Map();
  rhythms.set(element, all);
  if (!all.has(aspect)) all.set(aspect, new Rhythm());
  return /** @type {Rhythm} */ (all.get(aspect));
}

/**
 * @param {Element} element
 * @param {"repeats" | "unprompted" | "prompted"} tick
 */
function noteTick(element, tick) {
  const known = ticks.get(element);
  if (known ? known !== "prompted" && tick !== "unprompted" : ticks.size < MOST_ELEMENTS) ticks.set(element, tick);
}

/**
 * @param {Element} element
 * @param {MutationRecord} record
 */
function keep(element, { attributeName, oldValue, addedNodes, removedNodes }) {
  if (!mutated.has(element) && mutated.size >= MOST_ELEMENTS) return;
  const entry = mutated.get(element) ?? { before: new Map(), added: new Set(), removed: new Set() };
  mutated.set(element, entry);
  const { before, added, removed } = entry;
  if (attributeName && !before.has(attributeName)) before.set(attributeName, oldValue);
  for (const node of removedNodes) {
    if (node instanceof Element && !added.delete(node) && removed.size < MOST_NODES) removed.add(node);
  }
  for (const node of addedNodes) if (node instanceof Element && added.size < MOST_NODES) added.add(node);
}

/** For when an action begins, whose effects these are not. */
export function forgetMutations() {
  mutated = new Map();
}

/** @param {Element} element */
export function hasNewAttributes(element) {
  return (mutated.get(element)?.before.size ?? 0) > 0;
}

/**
 * @param {Element | undefined} touched Where the last input went.
 * @returns {Observation[]}
 */
export function takeMutations(touched) {
  /** @type {Observation[]} */
  const observations = [...ticks].map(([element, what]) => ({ node: idOf(element), what }));
  /** @type {Map<Element, { added: number, removed: number, isTouched: boolean }>} */
  const drawings = new Map();
  for (const [element, entry] of mutated) {
    const found = element.isConnected ? netChanges(element, entry) : [];
    const drawing = found.length > 0 && drawingAround(element);
    if (!drawing) {
      observations.push(...found);
      continue;
    }
    const isTouched = touched !== undefined && drawing.contains(touched);
    const counts = drawings.get(drawing) ?? { added: 0, removed: 0, isTouched };
    counts.added += found.filter(({ what }) => what === "added").length;
    counts.removed += found.filter(({ what }) => what === "removed").length;
    observations.push(...found.filter(({ what }) => typeof what === "object" && "class" in what));
    if (found.some(({ what }) => typeof what === "string" || !("class" in what))) drawings.set(drawing, counts);
  }
  for (const [drawing, counts] of drawings) observations.push({ node: idOf(drawing), what: { drawing: counts } });
  [mutated, ticks] = [new Map(), new Map()];
  return observations;
}

/** @param {Element} element */
function drawingAround(element) {
  const drawing = element instanceof SVGElement ? (element.ownerSVGElement ?? element) : null;
  const box = drawing?.getBoundingClientRect();
  return box && Math.max(box.width, box.height) >= DRAWING_PX ? drawing : null;
}

/**
 * What was put back as it was, or drawn again the same, is no change.
 * @param {Element} element
 * @param {Mutated} entry
 * @returns {Observation[]}
 */
function netChanges(element, { before, added, removed }) {
  const attributes = [...before].flatMap(([name, old]) => attributeChange(name, old, element.getAttribute(name)) ?? []);
  const [come, gone] = [[...added], [...removed]];
  const isRedrawn = come.length === gone.length && come.every((node, place) => node.isEqualNode(gone[place]));
  const known = gone.filter((node) => knownIdOf(node) !== undefined);
  /** @type {(what: Observed) => (node: Element) => Observation} */
  const as = (what) => (node) => ({ node: idOf(node), what });
  const children = isRedrawn ? [] : [...come.map(as("added")), ...known.map(as("removed"))];
  return [...attributes.map((what) => as(what)(element)), ...children];
}

/**
 * Values stay in the page, since any of them could be a secret.
 * @param {string} name
 * @param {string | null} old
 * @param {string | null} now
 * @returns {Observed | undefined}
 */
function attributeChange(name, old, now) {
  if (old === now || FOLLOWS_THE_POINTER.test(name)) return undefined;
  if (name !== "class" && name !== "style") return { attribute: name.slice(0, LONGEST_NAME).toWellFormed() };
  const [earlier, later] = [old, now].map((value) => new Set(value?.split(name === "class" ? /\s+/ : /\s*;\s*/)));
  /** @type {(some: Set<string>, others: Set<string>) => string[]} */
  const onlyIn = (some, others) => [...some].filter((entry) => entry.trim() && !others.has(entry));
  const [added, removed] = [onlyIn(later, earlier), onlyIn(earlier, later)];
  if (name === "style") {
    const properties = [...added, ...removed].flatMap((entry) => entry.match(/^\s*([\w-]+)\s*:/)?.[1] ?? []);
    return properties.length > 0 ? { style: brief(properties) } : undefined;
  }
  const [gained, lost] = [added, removed].map((names) => names.filter((it) => !FOLLOWS_THE_POINTER.test(it)));
  return gained.length + lost.length > 0 ? { class: { added: brief(gained), removed: brief(lost) } } : undefined;
}

/** @param {string[]} names */
function brief(names) {
  return [...new Set(names)].slice(0, MOST_NAMES).map((name) => (name.length > LONGEST_NAME ? "…" : name.toWellFormed()));
}
