// The tools that a page offers through WebMCP, which `page-world/page-tools.js` reaches.

/** @import { Operations } from "../operations.js" */
import { pause } from "../shared/timing.js";
import { elementsThroughShadows } from "../shared/tree.js";

const MOST_TOOLS = 200;
const NAME_CHARS = 128;
const DESCRIPTION_CHARS = 10_000;
const SCHEMA_CHARS = 50_000;
const RESULT_CHARS = 1_000_000;
/** For a form that only fills itself to say that it cannot. */
const FILLING_MS = 300;

let asked = 0;

export const mayHaveTools = () => !dispatchEvent(new Event("tabreins-has-tools", { cancelable: true }));

/**
 * @param {{ name: string, args: string }} [called] Without it, the tools are listed.
 * @returns {Promise<{ value?: unknown, error?: unknown }>}
 */
async function askPage(called) {
  const number = ++asked;
  const answer = await new Promise((resolve) => {
    addEventListener(`tabreins-page-tools-${number}`, (/** @type {any} */ { detail }) => resolve(detail), { once: true });
    const asking = new CustomEvent("tabreins-page-tools", { detail: JSON.stringify({ number, called }), cancelable: true });
    if (dispatchEvent(asking)) resolve(`{"error": "The page's tools are out of reach."}`);
  });
  return JSON.parse(answer);
}

/**
 * @param {unknown} text
 * @param {number} most
 */
const cut = (text, most) => (typeof text === "string" ? text.slice(0, most) : "");

/** @type {Operations["listPageTools"]} */
export const listPageTools = async () => {
  const { value } = await askPage();
  return (Array.isArray(value) ? value : []).slice(0, MOST_TOOLS).map((tool) => ({
    name: cut(tool?.name, NAME_CHARS),
    description: cut(tool?.description, DESCRIPTION_CHARS),
    schema: cut(tool?.schema, SCHEMA_CHARS),
  }));
};

/** @type {Operations["callPageTool"]} */
export const callPageTool = async ({ name, args }) => {
  const form = [...elementsThroughShadows(document)].find((it) => it.localName === "form" && it.getAttribute("toolname") === name);
  const answer = askPage({ name, args }).then(({ value, error }) =>
    error === undefined ? { returned: cut(value, RESULT_CHARS) } : { threw: cut(error, RESULT_CHARS) },
  );
  if (!form || form.hasAttribute("toolautosubmit")) return answer;
  // Such a tool answers only once somebody has submitted its form.
  return Promise.race([answer, pause(FILLING_MS).then(() => /** @type {const} */ ("filledForm"))]);
};
