// Keeps the worker's copy of this document up to date: walks what may have changed and sends the facts that differ.

/** @import { Fact, FactUpdate, Operations } from "../operations.js" */
/** @import { Changes } from "./changes.js" */
/** @import { Setting } from "./layout.js" */
import { mayHaveTools } from "../act/page-tools.js";
import { lastAction } from "../act/settle.js";
import { WrittenList } from "../shared/json.js";
import { idOf } from "../shared/nodes.js";
import { fits, focusedElement } from "../shared/tree.js";
import { countElements } from "./census.js";
import { controlState, noteListener, queryAsUsual, takeChanges } from "./changes.js";
import { shownFor } from "./editors.js";
import { FLAG, factOf, labelsOf, referredTo } from "./facts.js";
import { addWithAncestors, childrenAsShown } from "./flat-tree.js";
import { pageSetting, settingOf } from "./layout.js";
import { noteIfOutOfFlow, sampleIfLong, unchangedList } from "./long-lists.js";
import { noteScrollPane, takeObservations } from "./observations.js";
import { digestOf, forgetAllSent, noteSent, sentFor } from "./sent.js";
import { lookAtViewport } from "./viewport.js";

/** A page this small is walked whole every time, which catches every effect of CSS. */
const ALWAYS_WHOLE_ELEMENTS = 400;
/** A first look at a page larger than this covers only the viewport. */
const GLANCE_ELEMENTS = 3000;
/** A whole walk of such a page is not repeated for this many times its length, so that polling cannot choke the page. */
const REST_AFTER_WHOLE_WALK = 10;
/** As in the browser's own label for a tab. */
const MAX_TITLE_CHARS = 4096;

/** Names what has been sent. A worker that holds another state, or none, is sent everything again. */
let sentVersion = 0;
let elementsLastWalked = 0;
let wholeWalkHoldsUntil = 0;

/**
 * Which elements a walk visits: all of `whole` and what is under them, and `path` alone. Null means everything.
 * With `refilled`, no other element has other children than before.
 * @typedef {{ path: Set<Element>, whole: Set<Element>, refilled?: Set<Element> } | null} WalkPlan
 */

/** @type {Operations["see"]} */
export const see = async ({ version, reach, viewport, maxElements, onceSettled }) => {
  if (onceSettled) await lastAction.settling;
  const root = document.documentElement;
  const known = version !== 0 && version === sentVersion;
  const size = pageSize();
  const tooLarge = size > maxElements;
  const glance = tooLarge || (reach === "glance" && !known && size > GLANCE_ELEMENTS);
  const mustBeWhole = reach === "whole" && (size <= GLANCE_ELEMENTS || performance.now() > wholeWalkHoldsUntil);
  const incremental = !glance && known && !mustBeWhole && size > ALWAYS_WHOLE_ELEMENTS;
  const view = root && (viewport || glance || incremental) ? lookAtViewport(viewport || glance) : null;

  /** @type {Fact[] | WrittenList<Fact>} */
  let facts = [];
  if (view && glance) facts = glanceAt(view.elements);
  else if (root) {
    if (!known) forgetAllSent();
    const changed = takeChanges();
    facts = changedFacts(view && incremental ? planWalk(changed, view.elements) : null);
    sentVersion += 1;
  }
  const focused = focusedElement();
  return {
    version: glance ? 0 : sentVersion,
    fresh: glance || !known,
    tooLarge,
    root: root ? idOf(root) : 0,
    title: document.title.slice(0, MAX_TITLE_CHARS),
    facts: /** @type {Fact[]} */ (facts),
    observations: takeObservations(),
    mayHaveTools: mayHaveTools(),
    focused: focused && idOf(shownFor(focused)),
    viewport:
      view && viewport
        ? { ...view.beyond, elements: [...view.elements].map(idOf), outside: view.outside.map(idOf) }
        : null,
  };
};

/**
 * The whole document at this very moment, whatever the worker has been sent so far.
 * @returns {FactUpdate}
 */
export function factsNow() {
  /** @type {Fact[]} */
  const facts = [];
  walkPage(null, true, (_, fact) => !facts.push(fact));
  const root = idOf(document.documentElement);
  return { version: 0, fresh: true, tooLarge: false, root, title: "", facts, observations: [], mayHaveTools: false, focused: null, viewport: null };
}

/** The browser's count leaves out shadow trees, and a walk's count may be out of date. */
function pageSize() {
  return Math.max(elementsLastWalked, countElements());
}

/** @param {WalkPlan} plan */
function changedFacts(plan) {
  /** @type {WrittenList<Fact>} */
  const facts = new WrittenList();
  const start = performance.now();
  let walked = 0;
  walkPage(plan, false, (element, fact) => {
    walked += 1;
    if (fact.f & FLAG.scrolls) noteScrollPane(element);
    const sent = sentFor(element);
    const digest = digestOf(fact);
    if (sent?.digest === digest) return false;
    noteSent(element, fact, digest);
    facts.push(fact);
    // Flags stand for styles, and those are inherited.
    return sent?.flags !== fact.f;
  });
  if (!plan) {
    elementsLastWalked = walked;
    wholeWalkHoldsUntil = performance.now() + (performance.now() - start) * REST_AFTER_WHOLE_WALK;
  }
  return facts;
}

/** @param {Set<Element>} inView */
function glanceAt(inView) {
  const plan = { path: new Set(inView), whole: new Set() };
  for (const element of inView) {
    // A name needs all of its text, and its labels wherever they are.
    const named = fits(element, "a, button, label, select, svg, h1, h2, h3, h4, h5, h6, tr:not(:has(tr))");
    if (named) plan.whole.add(element);
    for (const label of [...labelsOf(element), ...referredTo(element, "aria-labelledby")]) {
      plan.whole.add(label);
      addWithAncestors(plan.path, label);
    }
  }
  /** @type {Fact[]} */
  const facts = [];
  walkPage(plan, true, (_, fact) => !facts.push(fact));
  return facts;
}

/**
 * Visits elements without recursion. `visit` returns whether everything under the element must be visited too.
 * @param {WalkPlan} plan
 * @param {boolean} onlyPlanned Otherwise an element that was never sent is visited wherever it is met.
 * @param {(element: Element, fact: Fact) => boolean} visit
 */
function walkPage(plan, onlyPlanned, visit) {
  const page = pageSetting(pageSize() > GLANCE_ELEMENTS);
  /** @type {{ element: Element, around: Setting, isUnderWhole: boolean }[]} */
  const waiting = [{ element: document.documentElement, around: page, isUnderWhole: plan === null }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { element, around, isUnderWhole } = next;
    const isWhole = isUnderWhole || plan?.whole.has(element) === true;
    const unchanged = plan?.refilled?.has(element) === false && !isWhole && unchangedList(element, around);
    if (unchanged) {
      for (const child of plan.path) if (child.parentNode === element) waiting.push({ element: child, around: unchanged, isUnderWhole });
      continue;
    }
    const children = childrenAsShown(element);
    const setting = settingOf(element, around, children);
    const whole = visit(element, factOf(element, setting, children)) || isWhole;
    if (!onlyPlanned) sampleIfLong(element, around, setting, children);
    noteIfOutOfFlow(setting);
    for (const child of children) {
      if (typeof child === "string") continue;
      if (whole || plan?.path.has(child) || !(onlyPlanned || sentFor(child))) waiting.push({ element: child, around: setting, isUnderWhole: whole });
    }
  }
}

/**
 * The plan that covers the noted changes, changed controls, and the viewport, where `:hover` and `:focus` show.
 * @param {Changes} changes
 * @param {Set<Element>} inView
 * @returns {WalkPlan}
 */
function planWalk({ restyled, refilled, everything }, inView) {
  if (everything) return null;
  const whole = new Set(restyled);
  for (const control of ["input", "select", "textarea"].flatMap(queryAsUsual)) {
    const sent = sentFor(control);
    // Its siblings are within reach of `:checked ~ .panel`.
    if (sent && sent.control !== controlState(control)) whole.add(control.parentElement ?? control);
  }
  for (const element of restyled) if (element.nextElementSibling) whole.add(element.nextElementSibling);
  const path = new Set(inView);
  for (const element of [...whole, ...refilled]) if (element.isConnected) addWithAncestors(path, element);
  return { path, whole, refilled };
}

/** @type {Operations["isLarge"]} */
export const isLarge = () => pageSize() > GLANCE_ELEMENTS;

/**
 * Hears from `page-world/listeners.js`. Answers whether that has seen every listener of this document.
 * @type {Operations["listListeners"]}
 */
export const listListeners = ({ onlyIfLarge }) => {
  if (onlyIfLarge && pageSize() <= GLANCE_ELEMENTS) return false;
  /** @param {any} event */
  const hear = (event) => noteListener(event.submitter ?? event.composedPath()[0]);
  addEventListener("tabreins-listening", hear, true);
  const hasSeenAll = !dispatchEvent(new Event("tabreins-list-listeners", { cancelable: true }));
  removeEventListener("tabreins-listening", hear, true);
  return hasSeenAll;
};
