// Runs in the page's own world, and refuses the usual ways to send a write while they are held. A page that gets round
// this meets the browser's own rules. See crates/worker/src/cdp/writes.rs.
(() => {
  const MARK = Symbol.for("tabreins.writes");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  const { apply } = Reflect;
  const { stringify } = JSON;
  const { getAttribute } = Element.prototype;
  const { open } = XMLHttpRequest.prototype;
  /** @param {object} message */
  const tell = (message) => /** @type {any} */ (window)[Symbol.for("tabreins.debugger")]?.tell(stringify(message));

  /** @type {{ method: string, address: string }[] | null} What may go on to the judge. Null while nothing is held. */
  let openWrites = null;
  addEventListener("tabreins-writes", (/** @type {any} */ { detail }) => (openWrites = detail));
  // A page in the back-forward cache would not hear that the hold has ended.
  addEventListener("pageshow", (event) => event.persisted && (openWrites = null), true);

  /**
   * @param {unknown} written The method.
   * @param {unknown} address
   * @param {boolean} [inNewTab] The judge will not see that request.
   */
  function refuses(written, address, inNewTab) {
    const [method, url] = [String(written).toUpperCase(), URL.parse(String(address), document.baseURI)];
    if (!openWrites || !url?.protocol.startsWith("http") || ["GET", "HEAD", "OPTIONS"].includes(method)) return false;
    const isOpen = openWrites.some((it) => it.method.toUpperCase() === method && it.address === url.origin + url.pathname);
    if (!isOpen) tell({ refused_write: [method, url.href] });
    else if (inNewTab) tell({ posted_to_new_tab: url.href });
    return !isOpen;
  }

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(original: Function, self: any, args: any[]) => unknown} call
   */
  function wrap(owner, name, call) {
    owner[name] = new Proxy(owner[name], { apply: call });
  }

  wrap(window, "fetch", (original, self, args) => {
    const request = args[0] instanceof Request ? args[0] : { method: "GET", url: args[0] };
    const isRefused = openWrites && refuses(args[1]?.method ?? request.method, request.url);
    return isRefused ? Promise.reject(new TypeError("Failed to fetch")) : apply(original, self, args);
  });
  wrap(Navigator.prototype, "sendBeacon", (original, self, args) => !refuses("POST", args[0]) && apply(original, self, args));

  /** @type {WeakMap<XMLHttpRequest, any[]>} */
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (original, self, args) => (apply(original, self, args), void opened.set(self, args)));
  wrap(XMLHttpRequest.prototype, "send", (original, self, args) => {
    const [method = "GET", address, ...rest] = opened.get(self) ?? [];
    // No blob has this address, so the request fails as it would on the network.
    if (refuses(method, address)) apply(open, self, [method, "blob:held", ...rest]);
    return apply(original, self, args);
  });

  window.navigation?.addEventListener("navigate", (event) => {
    if (event.formData && refuses("POST", event.destination.url)) event.preventDefault();
  });

  /**
   * Where the form posts, if that is to another tab. A field's name can hide any property of its form.
   * @param {HTMLFormElement} form
   * @param {HTMLElement | null} [button]
   */
  function newTabAddress(form, button) {
    /** @param {string} name */
    const attribute = (name) => button?.getAttribute(`form${name}`) ?? apply(getAttribute, form, [name]);
    const target = attribute("target") ?? document.querySelector("base[target]")?.getAttribute("target") ?? "";
    const stays = /^(_self|_top|_parent|)$/i.test(target) || target === window.name || document.querySelector(`iframe[name="${CSS.escape(target)}"]`);
    return !stays && attribute("method")?.toLowerCase() === "post" ? attribute("action") || location.href : undefined;
  }

  /** @type {WeakSet<Event>} */
  const judged = new WeakSet();
  /** @param {any} event */
  function judgeSubmit(event) {
    const address = openWrites && !judged.has(event) && event.target instanceof HTMLFormElement && newTabAddress(event.target, event.submitter);
    if (!address) return;
    judged.add(event);
    if (refuses("POST", address, true)) event.preventDefault();
  }

  /** @param {EventTarget} root It is heard before the page's listeners and after them, since they may set the target. */
  const watchForms = (root) => [true, false].forEach((capture) => root.addEventListener("submit", judgeSubmit, capture));
  watchForms(window);
  // A submit event does not leave its shadow root.
  for (const type of ["click", "keydown"]) {
    addEventListener(type, (event) => event.composedPath().filter((it) => it instanceof ShadowRoot).forEach(watchForms), true);
  }
  wrap(HTMLFormElement.prototype, "submit", (original, self, args) => {
    const address = newTabAddress(self);
    if (!address || !refuses("POST", address, true)) apply(original, self, args);
  });
})();
