// Runs axe-core on this document alone. The worker visits each frame that may be read, and the first one joins the results.

/** @import { CheckedRule, Operations } from "../operations.js" */
/** @import { NodeResult, PartialResult, Result, RunOptions } from "axe-core" */
import { elementOf, idOf } from "../shared/nodes.js";
import { elementsThroughShadows, shadowOf } from "../shared/tree.js";
import { axe, found } from "./libraries.js";

/** @returns {RunOptions} */
const options = () => ({
  xpath: true,
  resultTypes: ["violations", "incomplete"],
  // Style sheets would be fetched again.
  preload: { assets: ["media"], timeout: 1000 },
  // The worker names the frames that were left out.
  rules: { "frame-tested": { enabled: false } },
});

/** @type {PartialResult | null} */
let ownResults = null;
/** axe-core refuses to start while it runs, as it may still do for a call that was cancelled. */
let running = Promise.resolve();

/** @type {Operations["checkAccessibility"]} */
export const checkAccessibility = (args) => {
  const checked = running.then(() => check(args));
  running = checked.then(() => {}, () => {});
  return checked;
};

/** @param {Parameters<Operations["checkAccessibility"]>[0]} args */
async function check({ node, context, document: number }) {
  const { frameMessenger, runPartial, utils } = axe();
  // Otherwise it would answer the messages of the page and its frames.
  frameMessenger({ open() {}, post: () => false });
  // Its types ask for a `mergeSpecs` too, for which it has a default.
  utils.nodeSerializer.update(/** @type {any} */ ({ toSpec: (/** @type {unknown} */ element) => describe(element, number) }));
  /** @type {any} */
  const scope = context ? JSON.parse(context) : { include: [node === null ? document : elementOf(node)] };
  scope.exclude = [...(scope.exclude ?? []), ["tabreins-indicator"]];
  const hosts = openShadowRoots();
  try {
    const frames = utils.getFrameContexts(scope, options()).map(({ frameSelector, frameContext }) => ({
      owner: idOf(utils.shadowSelect(frameSelector) ?? document.documentElement),
      context: JSON.stringify(frameContext),
    }));
    const results = await runPartial(scope, options());
    if (!context) ownResults = results;
    return { results: context && JSON.stringify(results), frames };
  } finally {
    for (const host of hosts) Reflect.deleteProperty(host, "shadowRoot");
  }
}

/** Shows closed shadow roots to this world only. Gives their hosts. */
function openShadowRoots() {
  const closed = [...elementsThroughShadows(document)].filter((it) => it.localName.includes("-") && !it.shadowRoot && shadowOf(it));
  for (const host of closed) Object.defineProperty(host, "shadowRoot", { value: shadowOf(host), configurable: true });
  return closed;
}

/**
 * In place of a unique selector and an XPath, which are slow to make for every element that passes. axe-core carries only
 * members that it knows through to its report, so `xpath` holds which element this is.
 * @param {any} checked
 * @param {number} document
 */
function describe({ element, ancestry, nodeIndexes }, document) {
  // What is inside may be hidden text, and frameworks copy a password into `value`.
  const attributes = [...(Reflect.get(Element.prototype, "attributes", element) ?? [])].filter(({ name }) => !name.includes("value"));
  const source = `<${element.localName}${attributes.map(({ name, value }) => ` ${name}=${JSON.stringify(value.slice(0, 2000))}`).join("")}>`;
  return { selector: ancestry, ancestry, nodeIndexes, source, xpath: [JSON.stringify({ document, element: found(element) })] };
}

/** @type {Operations["concludeAccessibility"]} */
export const concludeAccessibility = async ({ inner }) => {
  const parts = [ownResults, ...inner.map((results) => results && JSON.parse(results))];
  ownResults = null;
  const { violations, incomplete, passes, testEngine } = await axe().finishRun(parts, options());
  return { version: testEngine.version, violations: violations.map(ruleOf), incomplete: incomplete.map(ruleOf), passed: passes.length };
};

/**
 * @param {Result} result
 * @returns {CheckedRule}
 */
function ruleOf({ id, impact, help, helpUrl, tags, nodes }) {
  return { id, impact: impact ?? "minor", help, helpUrl, tags, nodes: nodes.map(nodeOf) };
}

/** @param {NodeResult} result */
function nodeOf({ xpath = [], target, html, any, all, none }) {
  const checks = [...any, ...all, ...none];
  return {
    ...JSON.parse(xpath.at(-1) ?? "{}"),
    target: target.flat(),
    html,
    messages: checks.map(({ message }) => message ?? ""),
    hasDetails: checks.length === 1 && Boolean(checks[0].data),
  };
}
