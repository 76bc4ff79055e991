// Runs in the page's own world, and notes which elements listen for the pointer. A debugger can list them too, but at
// a round trip for each, which a large page cannot afford.
(() => {
  const MARK = Symbol.for("tabreins.listeners");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  const POINTER_EVENTS = new Set(["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"]);
  const CONTROLS_ANYWAY = "a[href], button, input, option, select, summary, textarea";
  /** The page may live on long after the agent has left. */
  const MOST_UNASKED = 50_000;
  const { apply } = Reflect;
  const { matches } = Element.prototype;

  /** @type {WeakRef<Element>[]} */
  const unasked = [];
  const noted = new WeakSet();
  let hasSeenAll = document.documentElement === null;

  /** @param {Element} element */
  function note(element) {
    if (noted.has(element) || apply(matches, element, [CONTROLS_ANYWAY])) return;
    noted.add(element);
    if (unasked.length < MOST_UNASKED) unasked.push(new WeakRef(element));
    else hasSeenAll = false;
  }

  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(original, target, args) {
      if (POINTER_EVENTS.has(args[0]) && target instanceof Element) note(target);
      return apply(original, target, args);
    },
  });

  /** @param {ParentNode} root */
  function noteHandlers(root) {
    for (const element of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(`:not([onclick], ${CONTROLS_ANYWAY})`))) {
      if (element.onclick ?? element.onmousedown ?? element.onpointerdown) note(element);
      if (element.shadowRoot) noteHandlers(element.shadowRoot);
    }
  }

  addEventListener("tabreins-list-listeners", (event) => {
    noteHandlers(document);
    for (const element of unasked.splice(0).map((known) => known.deref())) {
      // A submitter is the one element that an event carries to another world unchanged, from any tree.
      if (element instanceof HTMLElement) dispatchEvent(new SubmitEvent("tabreins-listening", { submitter: element }));
      else element?.dispatchEvent(new Event("tabreins-listening", { composed: true }));
    }
    if (hasSeenAll) event.preventDefault();
  });
})();
