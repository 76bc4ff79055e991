// What the DOM driver asks of a document where the other driver asks the debugger.

/** @import { Operations } from "../operations.js" */
import { elementOf } from "../shared/nodes.js";
import { handToPage, tellPage } from "../shared/page-world.js";
import { LONGEST_FRAME_MS, pause } from "../shared/timing.js";

/**
 * A document without an address of its own belongs to whoever made it.
 * @type {Operations["readOrigin"]}
 */
export const readOrigin = () => origin;

/**
 * As the browser labels a tab: by its address where the page has no title, and with at most 4,096 characters.
 * @type {Operations["readTitle"]}
 */
export const readTitle = () => (document.title || location.href.replace(/^https?:\/\//, "")).slice(0, 4096);

/** @type {Operations["moveInHistory"]} */
export const moveInHistory = ({ steps }) => history.go(steps);

/** @type {Operations["stopLoading"]} */
export const stopLoading = () => stop();

/** @type {Operations["flushLog"]} */
export const flushLog = () => tellPage("flush-log");

/** @type {Operations["keepAnswer"]} */
export const keepAnswer = (kept) => tellPage("keep-answer", JSON.stringify(kept));

let scriptsRun = 0;

/**
 * Answers with a word for how the script ended, a space, and the rest.
 * @type {Operations["runScript"]}
 */
export const runScript = ({ source, node }) =>
  new Promise((resolve) => {
    if (node !== null) handToPage("script-element", elementOf(node));
    /** @param {any} event */
    const hear = ({ detail }) => resolve(String(detail));
    addEventListener(`tabreins-script-${++scriptsRun}`, hear, { once: true });
    tellPage("agent-script", `${scriptsRun} ${source}`);
  });

/**
 * A tab that has just come to the front has painted once its second frame begins.
 * @type {Operations["nextPaint"]}
 */
export const nextPaint = async () => {
  const painted = new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  await Promise.race([painted, pause(LONGEST_FRAME_MS)]);
};
