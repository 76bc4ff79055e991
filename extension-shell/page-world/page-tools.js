// Runs in the page's own world, where a polyfill's WebMCP tools live. The browser's own have the same interface. All that
// it tells the probe is the page's word, so a page gains nothing by forging it.
(() => {
  const MARK = Symbol.for("tabreins.page-tools");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  const { CustomEvent } = window;
  const { parse, stringify } = JSON;
  const tell = window.dispatchEvent.bind(window);
  const [page, browser] = /** @type {any[]} */ ([document, navigator]);

  const native = page.modelContext;
  /** The browser takes a while to list even no tools, and most pages have none. */
  let mayHaveNativeTools = document.documentElement !== null;
  native?.addEventListener?.("toolchange", () => (mayHaveNativeTools = true));

  /** @returns {Promise<{ name: string, description: string, inputSchema?: unknown }[]>} */
  async function ownTools() {
    // Earlier drafts had only this way in.
    if (!page.modelContext?.getTools) return (await browser.modelContextTesting?.listTools()) ?? [];
    const tools = await page.modelContext.getTools();
    if (tools.length === 0) mayHaveNativeTools = false;
    // The browser also lists those of other frames, each of which the gate judges by itself.
    return tools.filter((/** @type {any} */ tool) => (tool.window ?? window) === window);
  }

  async function list() {
    return (await ownTools()).map(({ name, description, inputSchema }) => ({
      name,
      description,
      schema: typeof inputSchema === "string" ? inputSchema : stringify(inputSchema),
    }));
  }

  /** @param {{ name: string, args: string }} call */
  async function call({ name, args }) {
    const tool = (await ownTools()).find((tool) => tool.name === name);
    if (!tool) throw new Error("The page no longer offers this tool.");
    // The browser takes an object, and the polyfill and earlier browsers its JSON text.
    const input = Object.defineProperty(parse(args), Symbol.toPrimitive, { value: () => args });
    // `pending-work.js` then takes what the tool starts for the action's doing.
    tell(new CustomEvent("tabreins-tool-called"));
    const result = await (page.modelContext?.getTools
      ? page.modelContext.executeTool(tool, input)
      : browser.modelContextTesting.executeTool(name, args));
    return typeof result === "string" ? result : stringify(result ?? null);
  }

  addEventListener("tabreins-has-tools", (event) => {
    const context = page.modelContext ?? browser.modelContextTesting;
    if (context && (context !== native || mayHaveNativeTools || context.__isWebMCPPolyfill)) event.preventDefault();
  });

  addEventListener("tabreins-page-tools", (/** @type {any} */ event) => {
    const { number, called } = parse(event.detail);
    /** @param {object} answer */
    const end = (answer) => tell(new CustomEvent(`tabreins-page-tools-${number}`, { detail: stringify(answer) }));
    event.preventDefault();
    (called ? call(called) : list()).then(
      (value) => end({ value }),
      (error) => end({ error: `${error?.message ?? error}` }),
    );
  });
})();
