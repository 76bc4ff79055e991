// Collects the document's timings. The browser keeps them from its start, so web-vitals can be loaded at any time.

/** @import { LongTask, Operations, Shift } from "../operations.js" */
/** @import { CLSMetricWithAttribution, INPMetricWithAttribution, LCPMetricWithAttribution } from "web-vitals/attribution" */
import { tellPage } from "../shared/page-world.js";
import { nextFrame, pause } from "../shared/timing.js";
import { found, webVitals } from "./libraries.js";

const LONG_TASK_MS = 50;
const MOST_FRAMES = 1000;
/** web-vitals waits this long at most for the page to be idle. */
const IDLE_MS = 1000;

/** @type {{ lcp?: LCPMetricWithAttribution, cls?: CLSMetricWithAttribution, inp?: INPMetricWithAttribution, fcp?: number }} */
const metrics = {};
/** @type {any[]} */
const longFrames = [];
let isWatching = false;
let changedAt = 0;

const navigation = () => /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);

function watch() {
  const { onCLS, onFCP, onINP, onLCP } = webVitals();
  const always = { reportAllChanges: true };
  /** @param {PerformanceEntry[]} entries */
  const changed = (entries) => (changedAt = Math.max(changedAt, entries.at(-1)?.startTime ?? 0));
  onLCP((metric) => changed((metrics.lcp = metric).entries), always);
  onCLS((metric) => changed((metrics.cls = metric).entries), always);
  onINP((metric) => (metrics.inp = metric), { ...always, durationThreshold: 16 });
  onFCP(({ value }) => (metrics.fcp = value));
  new PerformanceObserver((list) => {
    longFrames.push(...list.getEntries().slice(0, MOST_FRAMES - longFrames.length));
  }).observe({ type: "long-animation-frame", buffered: true });
}

/** @type {Operations["watchVitals"]} */
export const watchVitals = () => {
  if (!isWatching) watch();
  isWatching = true;
  const loadedAt = navigation()?.loadEventEnd || (document.readyState === "complete" ? 1 : 0);
  return { sinceLoadMs: loadedAt ? performance.now() - loadedAt : null, sinceChangeMs: performance.now() - changedAt };
};

/** @type {Operations["readVitals"]} */
export const readVitals = async () => {
  await nextFrame();
  await nextFrame();
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: IDLE_MS }));
  await pause(LONG_TASK_MS);
  const { lcp, cls, inp, fcp } = metrics;
  const resources = /** @type {any[]} */ (performance.getEntriesByType("resource"));
  return {
    url: navigation()?.name ?? location.href,
    startedAt: performance.timeOrigin,
    ageMs: performance.now(),
    hiddenAtMs: performance.getEntriesByType("visibility-state").find(({ name }) => name === "hidden")?.startTime ?? null,
    firstByteMs: navigation()?.responseStart ?? 0,
    firstPaintMs: fcp ?? null,
    largestPaint: lcp ? largestPaint(lcp) : null,
    layoutShift: cls?.value ?? null,
    shifts: cls?.entries.flatMap(shiftsOf) ?? [],
    interactions: /** @type {any} */ (performance).interactionCount ?? 0,
    interaction: inp ? interaction(inp) : null,
    longTasks: longTasks(),
    blockers: resources.filter((it) => it.renderBlockingStatus === "blocking").map(({ name, duration }) => ({ url: name, ms: duration })),
  };
};

/** @param {LCPMetricWithAttribution} metric */
function largestPaint({ value, attribution: it }) {
  return {
    ms: value,
    element: found(it.lcpEntry?.element, true),
    url: it.url ?? null,
    firstByteMs: it.timeToFirstByte,
    loadDelayMs: it.resourceLoadDelay,
    loadMs: it.resourceLoadDuration,
    renderDelayMs: it.elementRenderDelay,
  };
}

/** @param {INPMetricWithAttribution} metric */
function interaction({ value, entries, attribution: it }) {
  return {
    ms: value,
    atMs: it.interactionTime ?? 0,
    isKey: it.interactionType === "keyboard",
    element: found(entries.find(({ target }) => target)?.target, true),
    inputDelayMs: it.inputDelay,
    processingMs: it.processingDuration,
    presentationMs: it.presentationDelay,
  };
}

/**
 * @param {CLSMetricWithAttribution["entries"][number]} entry
 * @returns {Shift[]}
 */
function shiftsOf({ value, startTime, sources }) {
  return sources.map(({ node, previousRect: from, currentRect: to }) => ({
    element: found(node, true),
    score: value,
    atMs: startTime,
    // The rectangles are cut to the viewport, so one that is empty tells no distance.
    by: from.width * from.height && to.width * to.height ? { x: to.x - from.x, y: to.y - from.y } : null,
  }));
}

/** The page's scripts behind the wrappers of `page-world/pending-work.js`, by when they started. */
function origins() {
  /** @type {Map<number, { url: string, name: string }>} */
  const known = new Map();
  /** @param {any} event */
  const hear = ({ detail }) => {
    for (const { at, name, stack } of JSON.parse(detail)) {
      known.set(at, { url: `${stack}`.match(/\w+:\/\/\S+?:\d+(?=:\d+\)?$)/m)?.[0] ?? "", name: `${name ?? ""}` });
    }
  };
  addEventListener("tabreins-origins", hear);
  tellPage("list-origins");
  removeEventListener("tabreins-origins", hear);
  return known;
}

/**
 * The browser lists only the page's own scripts. A long frame that neither they nor drawing explain may be the probe's work.
 * @returns {LongTask[]}
 */
function longTasks() {
  const behindWrappers = origins();
  return longFrames.flatMap(({ startTime, duration, blockingDuration, styleAndLayoutStart, scripts }) => {
    if (!blockingDuration) return [];
    /** @type {LongTask[]} */
    const tasks = scripts.map((/** @type {any} */ script) => {
      const { url, name } = behindWrappers.get(script.startTime) ?? { url: script.sourceURL, name: script.sourceURL && script.sourceFunctionName };
      const invoker = script.invokerType.endsWith("-script") ? "" : script.invoker;
      return { atMs: script.startTime, ms: script.duration, script: { url, name, invoker } };
    });
    if (styleAndLayoutStart) tasks.push({ atMs: styleAndLayoutStart, ms: startTime + duration - styleAndLayoutStart, script: null });
    const long = tasks.filter(({ ms }) => ms >= LONG_TASK_MS);
    const together = tasks.reduce((sum, { ms }) => sum + ms, 0);
    if (long.length > 0 || together < LONG_TASK_MS) return long;
    // Several short ones made up one task, as the listeners of one event do.
    const longest = tasks.reduce((most, task) => (task.ms > most.ms ? task : most));
    return [{ ...longest, ms: Math.min(together, blockingDuration + LONG_TASK_MS) }];
  });
}
