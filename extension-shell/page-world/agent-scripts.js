// Runs an agent's scripts in the page's own world under the DOM driver. Chrome's store allows that only through the
// debugger, so its package gets the file of this name in only/chrome-store instead.
(() => {
  const MARK = Symbol.for("tabreins.agent-scripts");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  const { CustomEvent, eval: evaluate } = window;
  const tell = window.dispatchEvent.bind(window);
  /** @type {(type: string, hear: (event: any) => void) => void} */
  const on = (type, hear) => addEventListener(`tabreins-${type}`, hear, true);

  /** @type {unknown} */
  let scriptsElement;
  on("script-element", (event) => (scriptsElement = event.submitter ?? event.composedPath()[0]));
  on("agent-script", ({ detail }) => {
    const [element, run] = [scriptsElement, detail.slice(0, detail.indexOf(" "))];
    /** @param {string} outcome */
    const end = (outcome) => tell(new CustomEvent(`tabreins-script-${run}`, { detail: outcome }));
    scriptsElement = undefined;
    let isForbidden = true;
    try {
      // This is the page's own `eval`, so its content security policy decides.
      isForbidden = evaluate("false");
      evaluate(detail.slice(run.length))(element).then((/** @type {string} */ text) => end(`ran ${text}`));
    } catch (error) {
      end(`${isForbidden ? "forbidden" : "unparsed"} ${error}`);
    }
  });
})();
