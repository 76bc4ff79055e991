// Runs in the page's own world under the DOM driver. A hidden tab tells no IntersectionObserver anything, so lazy
// content would never load. During a call the observers are told from here what has come into view or left it.
(() => {
  const MARK = Symbol.for("tabreins.sightings");
  if (MARK in window) return;
  Object.defineProperty(window, MARK, { value: true });

  const { apply, construct } = Reflect;
  const { DOMRectReadOnly, Proxy, WeakRef } = window;
  /** @type {WeakMap<IntersectionObserver, { callback: Function, seen: Map<Element, boolean | undefined> }>} */
  const watches = new WeakMap();
  /** @type {Set<WeakRef<IntersectionObserver>>} */
  const observers = new Set();

  window.IntersectionObserver = new Proxy(IntersectionObserver, {
    construct(original, [callback, ...rest], newTarget) {
      /** @type {Map<Element, boolean | undefined>} */
      const seen = new Map();
      /** @param {IntersectionObserverEntry[]} entries */
      const hear = (entries) => {
        for (const { target, isIntersecting } of entries) if (seen.has(target)) seen.set(target, isIntersecting);
        apply(callback, observer, [entries, observer]);
      };
      const observer = construct(original, [typeof callback === "function" ? hear : callback, ...rest], newTarget);
      watches.set(observer, { callback: hear, seen });
      observers.add(new WeakRef(observer));
      return observer;
    },
  });

  for (const name of /** @type {const} */ (["observe", "unobserve", "disconnect"])) {
    const methods = /** @type {any} */ (IntersectionObserver.prototype);
    methods[name] = new Proxy(methods[name], {
      apply(original, observer, args) {
        apply(original, observer, args);
        const seen = watches.get(observer)?.seen;
        if (name === "disconnect") seen?.clear();
        else if (name === "unobserve") seen?.delete(args[0]);
        else if (!seen?.has(args[0])) seen?.set(args[0], undefined);
      },
    });
  }

  /**
   * @param {IntersectionObserver} observer
   * @param {Element} target
   */
  function entryFor({ root, rootMargin }, target) {
    const frame = root instanceof Element ? root.getBoundingClientRect() : new DOMRectReadOnly(0, 0, innerWidth, innerHeight);
    const [above, after, below, before] = rootMargin.split(" ").map((margin, side) => {
      return parseFloat(margin) * (margin.endsWith("%") ? (side % 2 ? frame.width : frame.height) / 100 : 1);
    });
    const box = target.getBoundingClientRect();
    const [left, top] = [Math.max(box.left, frame.left - before), Math.max(box.top, frame.top - above)];
    const [width, height] = [Math.min(box.right, frame.right + after) - left, Math.min(box.bottom, frame.bottom + below) - top];
    const isIntersecting = width >= 0 && height >= 0 && target.getClientRects().length > 0;
    const intersectionRect = isIntersecting ? new DOMRectReadOnly(left, top, width, height) : new DOMRectReadOnly();
    const intersectionRatio = !isIntersecting ? 0 : box.width * box.height ? (width * height) / (box.width * box.height) : 1;
    const time = performance.now();
    return { target, time, isIntersecting, intersectionRatio, intersectionRect, boundingClientRect: box, rootBounds: frame };
  }

  addEventListener("tabreins-look", () => {
    for (const known of observers) {
      const observer = known.deref();
      const watch = observer && watches.get(observer);
      if (!watch) {
        observers.delete(known);
        continue;
      }
      const entries = [...watch.seen.keys()].map((target) => entryFor(observer, target));
      const changed = entries.filter(({ target, isIntersecting }) => watch.seen.get(target) !== isIntersecting);
      if (changed.length) queueMicrotask(() => watch.callback(changed));
    }
  });
})();
