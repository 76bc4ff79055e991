// Lets the person pick an element, or select text, for their message. The panel injects this and then opens a port.
// The first pick goes over that port, and closing it ends the picking in every frame.

(() => {
  const MARK = "data-tabreins-picked";
  const LABEL_CHARS = 200;
  const CONTROLS = "a[href], button, label, select, summary, svg, [role=button], [role=link]";
  const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "dragstart"];

  /** The gate judges the tab's own site, so nothing is picked from another. */
  function isOfTopSite() {
    try {
      return top?.origin === origin;
    } catch {
      return false;
    }
  }

  /** @param {Event} event */
  function elementOf(event) {
    const [hit] = event.composedPath();
    return hit instanceof Element ? (hit.closest(CONTROLS) ?? hit) : document.documentElement;
  }

  /** A selection inside a field is collapsed, so no field's value gets out this way. */
  function takeSelection() {
    const selection = getSelection();
    const text = selection && !selection.isCollapsed ? selection.toString().trim().toWellFormed() : "";
    if (!text) return undefined;
    selection?.removeAllRanges();
    return { part: { text }, label: text.slice(0, LABEL_CHARS).toWellFormed() };
  }

  /**
   * The mark names the element however the page moves it, in shadow roots and frames too.
   * @param {Element} element
   */
  function takeElement(element) {
    const mark = element.getAttribute(MARK)?.match(/^\d+$/)?.[0] ?? `${crypto.getRandomValues(new Uint32Array(1))[0]}`;
    element.setAttribute(MARK, mark);
    const shown = element instanceof HTMLElement && !element.isContentEditable ? element.innerText.trim() : "";
    const names = ["aria-label", "alt", "title", "placeholder"].map((name) => element.getAttribute(name));
    const label = (shown || names.find(Boolean) || "").slice(0, LABEL_CHARS).toWellFormed();
    return { part: { element: `[${MARK}="${mark}"]` }, label };
  }

  function drawOutline() {
    const outline = document.createElement("tabreins-picker");
    outline.popover = "manual";
    outline.style.cssText = `all: initial; position: fixed; box-sizing: border-box; pointer-events: none;
      outline: 2px solid #ff5a36; border-radius: 3px; background: #ff5a3622; display: none`;
    document.documentElement.append(outline);
    outline.showPopover();
    return outline;
  }

  /** @param {chrome.runtime.Port} port */
  function pick(port) {
    const selected = takeSelection();
    if (selected) return port.postMessage(selected);
    const [outline, picking] = [drawOutline(), new AbortController()];
    port.onDisconnect.addListener(() => (picking.abort(), outline.remove()));
    /** @type {(type: string, hear: (event: any) => void) => void} */
    const on = (type, hear) => {
      addEventListener(type, (event) => event.isTrusted && hear(event), { capture: true, signal: picking.signal });
    };
    on("pointermove", (event) => {
      const { x, y, width, height } = elementOf(event).getBoundingClientRect();
      const display = event.buttons ? "none" : "block";
      Object.assign(outline.style, { display, left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    });
    on("pointerout", () => (outline.style.display = "none"));
    on("pointerup", (event) => {
      const picked = takeSelection() ?? takeElement(elementOf(event));
      // The click that follows must still be kept from the page.
      setTimeout(() => port.postMessage(picked));
    });
    on("keydown", (event) => {
      if (event.key !== "Escape" && event.key !== "Enter") return;
      event.preventDefault();
      event.stopImmediatePropagation();
      port.postMessage(event.key === "Enter" ? (takeSelection() ?? takeElement(elementOf(event))) : null);
    });
    for (const type of PRESSES) {
      on(type, (event) => {
        event.stopImmediatePropagation();
        // Pressing is left to the browser, which selects text with it.
        if (!type.endsWith("down") || elementOf(event).matches("select")) event.preventDefault();
      });
    }
  }

  if (!isOfTopSite()) return;
  chrome.runtime.onConnect.addListener(function accept(port) {
    if (port.name !== "picker") return;
    chrome.runtime.onConnect.removeListener(accept);
    pick(port);
  });
})();
