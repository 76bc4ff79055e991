// Keeps the worker's copy of this document up to date: walks what may have changed and sends the facts that differ.

/** A page this small is walked whole every time, which catches every effect of CSS. */
const ALWAYS_WHOLE_ELEMENTS = 400;
/** A first look at a page larger than this covers only the viewport. */
const GLANCE_ELEMENTS = 3000;
/** A whole walk of such a page is not repeated for this many times its length, so that polling cannot choke the page. */
const REST_AFTER_WHOLE_WALK = 10;
/** As in the browser's own label for a tab. */
const MAX_TITLE_CHARS = 4096;

/**
 * What the worker holds for each element.
 * @type {WeakMap<Element, { json: string, flags: number, control: string }>}
 */
let sentFacts = new WeakMap();
/** Names the state of `sentFacts`. A worker that holds another state, or none, is sent everything again. */
let sentVersion = 0;
let elementsLastWalked = 0;
let wholeWalkHoldsUntil = 0;

/**
 * Which elements a walk visits: all of `whole` and what is under them, and `path` alone. Null means everything.
 * @typedef {{ path: Set<Element>, whole: Set<Element> } | null} Route
 */

/**
 * @param {{ version: number, reach: "glance" | "changes" | "whole", viewport: boolean, maxElements: number, onceSettled: boolean }} args
 */
methods.see = async ({ version, reach, viewport, maxElements, onceSettled }) => {
  if (onceSettled) await lastAction.settling;
  const root = document.documentElement;
  const known = version !== 0 && version === sentVersion;
  const size = pageSize();
  const tooLarge = size > maxElements;
  const glance = tooLarge || (reach === "glance" && !known && size > GLANCE_ELEMENTS);
  const mustBeWhole = reach === "whole" && (size <= GLANCE_ELEMENTS || performance.now() > wholeWalkHoldsUntil);
  const incremental = !glance && known && !mustBeWhole && size > ALWAYS_WHOLE_ELEMENTS;
  const view = root && (viewport || glance || incremental) ? lookAtViewport(viewport || glance) : null;

  /** @type {Fact[]} */
  let facts = [];
  if (view && glance) facts = glanceAt(view.elements);
  else if (root) {
    if (!known) sentFacts = new WeakMap();
    const changed = takeChanges();
    facts = changedFacts(view && incremental ? routeThrough(changed, view.elements) : null);
    sentVersion += 1;
  }
  const focused = focusedElement();
  return {
    version: glance ? 0 : sentVersion,
    fresh: glance || !known,
    tooLarge,
    root: root ? idOf(root) : 0,
    title: document.title.slice(0, MAX_TITLE_CHARS),
    facts,
    focused: focused && idOf(focused),
    viewport:
      view && viewport
        ? { ...view.beyond, elements: [...view.elements].map(idOf), outside: view.outside.map(idOf) }
        : null,
  };
};

/** @param {{ selector: string }} args */
methods.matching = ({ selector }) => {
  try {
    return queryEverywhere(selector).map(idOf);
  } catch (error) {
    if (error instanceof DOMException && error.name === "SyntaxError") return null;
    throw error;
  }
};

/** The browser's count leaves out shadow trees, and a walk's count may be out of date. */
function pageSize() {
  return Math.max(elementsLastWalked, document.getElementsByTagName("*").length);
}

/** @param {Route} route */
function changedFacts(route) {
  /** @type {Fact[]} */
  const facts = [];
  const start = performance.now();
  let walked = 0;
  walkPage(route, false, (element, fact) => {
    walked += 1;
    const json = JSON.stringify(fact);
    const sent = sentFacts.get(element);
    if (sent?.json === json) return false;
    sentFacts.set(element, { json, flags: fact.f, control: controlState(element) });
    facts.push(fact);
    // Flags stand for styles, and those are inherited.
    return sent?.flags !== fact.f;
  });
  if (!route) {
    elementsLastWalked = walked;
    wholeWalkHoldsUntil = performance.now() + (performance.now() - start) * REST_AFTER_WHOLE_WALK;
  }
  return facts;
}

/** @param {Set<Element>} inView */
function glanceAt(inView) {
  const route = { path: new Set(inView), whole: new Set() };
  for (const element of inView) {
    // A name needs all of its text, and its labels wherever they are.
    const named = fits(element, "a, button, label, select, svg, h1, h2, h3, h4, h5, h6, tr:not(:has(tr))");
    if (named) route.whole.add(element);
    for (const label of [...labelsOf(element), ...referredTo(element, "aria-labelledby")]) {
      route.whole.add(label);
      addWithAncestors(route.path, label);
    }
  }
  /** @type {Fact[]} */
  const facts = [];
  walkPage(route, true, (_, fact) => !facts.push(fact));
  return facts;
}

/**
 * Visits elements without recursion. `visit` returns whether everything under the element must be visited too.
 * @param {Route} route
 * @param {boolean} onlyRoute Otherwise an element that was never sent is visited wherever it is met.
 * @param {(element: Element, fact: Fact) => boolean} visit
 */
function walkPage(route, onlyRoute, visit) {
  /** @type {[Element, Setting, boolean][]} */
  const waiting = [[document.documentElement, pageSetting(pageSize() > GLANCE_ELEMENTS), route === null]];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [element, around, underWhole] = next;
    const children = childrenAsShown(element);
    const setting = settingOf(element, around, children);
    const differs = visit(element, factOf(element, setting, children));
    const whole = underWhole || differs || route?.whole.has(element) === true;
    for (const child of children) {
      if (typeof child === "string") continue;
      if (whole || route?.path.has(child) || !(onlyRoute || sentFacts.has(child)))
        waiting.push([child, setting, whole]);
    }
  }
}

const NEVER_SEEN = new Set(["head", "script", "style", "template", "noscript", "link", "meta", "tabreins-indicator"]);
const CHILDREN_NOT_SHOWN = new Set(["textarea", "iframe", "video", "audio", "canvas", "defs", "symbol", "desc"]);
const MAY_HOST_SHADOW = /^(div|span|p|h[1-6]|article|aside|blockquote|body|footer|header|main|nav|section)$|-/;

/**
 * The element's children in the flat tree, with neighbouring texts joined.
 * @param {Element} element
 * @returns {(Element | string)[]}
 */
function childrenAsShown(element) {
  const tag = element.localName;
  /** @type {(Element | string)[]} */
  const children = [];
  if (CHILDREN_NOT_SHOWN.has(tag)) return children;
  /** @param {Node} node */
  const add = (node) => {
    if (node.nodeType === Node.TEXT_NODE) {
      const before = typeof children.at(-1) === "string" ? children.pop() : "";
      children.push(before + /** @type {Text} */ (node).data);
    } else if (node.nodeType === Node.ELEMENT_NODE && !NEVER_SEEN.has(/** @type {Element} */ (node).localName)) {
      children.push(/** @type {Element} */ (node));
    }
  };
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  const shadow = MAY_HOST_SHADOW.test(tag) ? shadowOf(element) : null;
  if (shadow) watchShadow(shadow);
  if (assigned.length > 0) assigned.forEach(add);
  else for (let node = (shadow ?? element).firstChild; node; node = node.nextSibling) add(node);
  return children;
}

/**
 * The element's parent in the flat tree.
 * @param {Node} node
 * @returns {Element | null}
 */
function parentAsShown(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // `assignedSlot` hides the slots of closed roots.
  const slots = shadowsByHost.get(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * @param {Set<Element>} path
 * @param {Element} element
 */
function addWithAncestors(path, element) {
  for (let /** @type {Element | null} */ at = element; at && !path.has(at); at = parentAsShown(at)) path.add(at);
}

/**
 * A form with a field named "matches" has no such method.
 * @param {Element} element
 * @param {string} selector
 */
function fits(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

function focusedElement() {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = shadowOf(inner)?.activeElement ?? null) focused = inner;
  return focused === document.body ? null : focused;
}
