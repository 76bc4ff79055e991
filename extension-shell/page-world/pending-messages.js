// Runs in the page's own world, after `pending-work.js`. An answer by socket, event stream or worker is not tied to its
// question as a response is, so it is known by its effect: a message out of the line's usual chatter changes the page.
(() => {
  const causes = /** @type {any} */ (window)[Symbol.for("tabreins.causes")];
  if (!causes || causes.afterRequest) return;

  /** For the answer to a message. */
  const ANSWER_MS = 1500;
  /** For one that may follow a request, by a line that was open already. */
  const PUSH_MS = 1000;
  /** For either, while a page loads or once the last few came to nothing. */
  const DOUBTFUL_MS = 250;
  const FRUITLESS_IN_A_ROW = 2;
  /** An answer in several messages has no longer pause. */
  const PAUSE_MS = 250;
  /** No call waits longer, so what still comes then has become chatter. */
  const LONGEST_ANSWER_MS = 3500;
  /** A framework has drawn what arrived by then. */
  const RENDER_MS = 100;
  const LONGEST_BEAT_MS = 10_000;
  const SHAPE_CHARS = 48;
  const MOST_SHAPES = 100;
  /** A page with less text is waiting for its content. */
  const BLANK_CHARS = 40;

  const { apply, construct } = Reflect;
  const { Map, MutationObserver, Proxy, Set, WeakMap } = window;
  const { setTimeout, clearTimeout, start, enter, enterOwnWork, wrap } = causes;
  const { addEventListener: listen } = EventTarget.prototype;
  const now = performance.now.bind(performance);

  /**
   * @typedef {object} Line A socket, an event stream, a worker or a body that is read in pieces.
   * @property {Map<string, { beats: number, last: number, gap: number }>} chatter By the shape of what came unasked.
   * @property {Map<string, "silence" | "no change">} outcomes By the shape of a question that changed nothing.
   * @property {number} fruitless
   * @property {Wait} [wait]
   *
   * @typedef {object} Wait
   * @property {{ cause: { action: number }, end: () => void }} work
   * @property {string} shape
   * @property {boolean} isBrief The first message ends it.
   * @property {Set<string>} heard
   * @property {number} since
   * @property {number} heardAt
   * @property {boolean} hasChanged
   * @property {number} [timer]
   */

  /** @returns {Line} */
  const newLine = () => ({ chatter: new Map(), outcomes: new Map(), fruitless: 0 });
  /** @type {WeakMap<object, Line>} */
  const lines = new WeakMap();
  /** @type {Set<Line>} */
  const waiting = new Set();
  /** @type {Set<unknown>} The sockets and event streams by which a server can push. */
  const open = new Set();
  /** Stands for all of those together. */
  const pushes = newLine();

  let hasContent = false;

  const observer = new MutationObserver((records) => {
    // Such a text says that the answer is still to come.
    const drawn = records.flatMap(({ type, target, addedNodes }) => (type === "childList" ? [...addedNodes] : [target]));
    if (drawn.length === 1 && /(…|\.\.\.)\s*$/.test(drawn[0].textContent ?? "")) return;
    for (const line of waiting) {
      const wait = /** @type {Wait} */ (line.wait);
      if (wait.hasChanged || now() - wait.heardAt > RENDER_MS || causes.isOwnWork()) continue;
      wait.hasChanged = true;
      endIn(line, wait.heard.size > 0 ? PAUSE_MS : 0);
    }
  });

  /**
   * What is the same in all messages of one kind: no numbers and no ids.
   * @param {any} data
   */
  function shapeOf(data) {
    const size = data?.byteLength ?? (data instanceof Blob ? data.size : undefined);
    if (typeof size === "number") return `${Math.round(2 * Math.log2(size + 1))}`;
    /** @param {[string, PropertyDescriptor]} field */
    const named = ([key, { value }]) => (typeof value === "string" ? key + value.slice(0, SHAPE_CHARS) : key);
    const isRecord = typeof data === "object" && data !== null && Object.getPrototypeOf(data) === Object.prototype;
    const fields = isRecord ? Object.entries(Object.getOwnPropertyDescriptors(data)).slice(0, 4).map(named).join() : typeof data;
    const text = typeof data === "string" ? data.slice(0, 4 * SHAPE_CHARS) : fields;
    return text.replace(/[\w-]*\d[\w.-]*/g, "").slice(0, SHAPE_CHARS);
  }

  /**
   * @template T
   * @param {Map<string, T>} map
   * @param {string} shape
   * @param {T} value
   */
  function remember(map, shape, value) {
    if (map.size >= MOST_SHAPES) map.clear();
    map.set(shape, value);
  }

  /**
   * @param {Line} line
   * @param {string} shape
   * @param {number} limitMs
   * @param {number} loadingMs The limit while a page loads that already shows something.
   */
  function expect(line, shape, limitMs, loadingMs) {
    const outcome = line.outcomes.get(shape);
    if (outcome === "silence") return;
    const work = start("request");
    if (!work.cause) return;
    const isLoad = work.cause.action === 0 && (hasContent ||= (document.body?.innerText.trim().length ?? 0) > BLANK_CHARS);
    const isDoubtful = line.fruitless >= FRUITLESS_IN_A_ROW && !outcome;
    const earlier = line.wait;
    const isBrief = isLoad || outcome === "no change";
    line.wait = { work, shape, isBrief, since: now(), heard: new Set(), heardAt: -Infinity, hasChanged: false };
    if (waiting.add(line).size === 1) observer.observe(document, { subtree: true, childList: true, characterData: true });
    endIn(line, isLoad ? loadingMs : isDoubtful ? DOUBTFUL_MS : limitMs);
    clearTimeout(earlier?.timer);
    earlier?.work.end();
    return line.wait;
  }

  /**
   * @param {Line} line
   * @param {number} ms
   */
  function endIn(line, ms) {
    const { wait } = line;
    if (!wait) return;
    clearTimeout(wait.timer);
    wait.timer = setTimeout(() => {
      const isFruitless = !wait.hasChanged && wait.work.cause.action > 0 && ms > 0;
      if (isFruitless) remember(line.outcomes, wait.shape, wait.heard.size > 0 ? "no change" : "silence");
      else line.outcomes.delete(wait.shape);
      line.fruitless = isFruitless ? line.fruitless + 1 : wait.heard.size > 0 ? 0 : line.fruitless;
      line.wait = undefined;
      waiting.delete(line);
      if (waiting.size === 0) observer.disconnect();
      wait.work.end();
    }, ms);
  }

  /**
   * @param {Line} line
   * @param {unknown} data
   * @param {boolean} isPushed
   * @param {Event} [event]
   */
  function hear(line, data, isPushed, event) {
    const [shape, time] = [shapeOf(data), now()];
    const { beats = 0, last = -Infinity, gap = 0 } = line.chatter.get(shape) ?? {};
    const isChatter = beats >= 2 && time - last <= 2 * gap + PAUSE_MS;
    const asked = (isChatter ? [] : [line, ...(isPushed ? [pushes] : [])]).filter(({ wait }) => wait);
    if (asked.every(({ wait }) => !wait?.work.cause.action || time - wait.since > LONGEST_ANSWER_MS)) {
      remember(line.chatter, shape, { beats: time - last > LONGEST_BEAT_MS ? 1 : beats + 1, last: time, gap: time - last });
    }
    if (isChatter) return enterOwnWork(event);
    for (const it of asked) {
      const wait = /** @type {Wait} */ (it.wait);
      enter(wait.work.cause);
      wait.heard.add(shape);
      wait.heardAt = time;
      if (wait.isBrief || wait.hasChanged) endIn(it, wait.isBrief && !wait.work.cause.action ? RENDER_MS : PAUSE_MS);
    }
  }

  /**
   * This listener comes ahead of the page's own, unless the line is older than this script.
   * @param {any} source
   * @param {boolean} isPushed
   */
  function lineOf(source, isPushed) {
    const known = lines.get(source);
    if (known) return known;
    const line = newLine();
    lines.set(source, line);
    hearEvents(source, "message", line, isPushed);
    if (isPushed) open.add(source);
    for (const type of ["close", "error"]) apply(listen, source, [type, () => endIn(line, 0)]);
    return line;
  }

  /** @type {(source: unknown, type: string, line: Line, isPushed: boolean) => void} */
  function hearEvents(source, type, line, isPushed) {
    /** @param {MessageEvent} event */
    const heard = (event) => hear(line, type === "message" ? event.data : type + event.data, isPushed, event);
    apply(listen, source, [type, heard]);
  }

  /**
   * @param {string} name
   * @param {(made: any) => void} made
   */
  function wrapConstructor(name, made) {
    const scope = /** @type {any} */ (window);
    if (!scope[name]) return;
    scope[name] = scope[name].prototype.constructor = new Proxy(scope[name], {
      construct(original, args, target) {
        const object = construct(original, args, target);
        made(object);
        return object;
      },
    });
  }

  for (const name of ["WebSocket", "EventSource"]) {
    wrapConstructor(name, (source) => expect(lineOf(source, true), "opening", ANSWER_MS, DOUBTFUL_MS));
  }
  wrapConstructor("Worker", (worker) => expect(lineOf(worker, false), "opening", ANSWER_MS, 0));
  wrapConstructor("SharedWorker", ({ port }) => lineOf(port, false));

  wrap(WebSocket.prototype, "send", (/** @type {Function} */ original, /** @type {object} */ socket, /** @type {any[]} */ args) => {
    apply(original, socket, args);
    expect(lineOf(socket, true), shapeOf(args[0]), ANSWER_MS, DOUBTFUL_MS);
  });
  for (const { prototype } of [Worker, MessagePort]) {
    wrap(prototype, "postMessage", (/** @type {Function} */ original, /** @type {object} */ target, /** @type {any[]} */ args) => {
      apply(original, target, args);
      // Other ports than a shared worker's mostly serve a page's own scheduler.
      const line = prototype === Worker.prototype ? lineOf(target, false) : lines.get(target);
      if (line) expect(line, shapeOf(args[0]), ANSWER_MS, 0);
    });
  }
  wrap(Worker.prototype, "terminate", (/** @type {Function} */ original, /** @type {object} */ worker, /** @type {any[]} */ args) => {
    apply(original, worker, args);
    endIn(lineOf(worker, false), 0);
  });

  /** @type {WeakMap<object, Set<string>>} An event stream names its own events. */
  const eventTypes = new WeakMap();
  Object.defineProperty(EventSource.prototype, "addEventListener", {
    configurable: true,
    writable: true,
    value: new Proxy(listen, {
      apply(_, source, args) {
        const types = eventTypes.get(source) ?? new Set(["message", "open", "error"]);
        if (!types.has(args[0])) hearEvents(source, String(args[0]), lineOf(source, true), true);
        eventTypes.set(source, types.add(args[0]));
        return apply(EventTarget.prototype.addEventListener, source, args);
      },
    }),
  });

  wrap(ReadableStreamDefaultReader.prototype, "read", (/** @type {Function} */ original, /** @type {object} */ reader, /** @type {any[]} */ args) => {
    const reading = apply(original, reader, args);
    const line = lines.get(reader) ?? newLine();
    if (!lines.has(reader)) expect(line, "opening", ANSWER_MS, DOUBTFUL_MS);
    lines.set(reader, line);
    return reading.then((/** @type {ReadableStreamReadResult<unknown>} */ piece) => {
      hear(line, piece.value, false);
      if (piece.done) endIn(line, 0);
      return piece;
    });
  });

  /**
   * A response that only accepts the work, or changes nothing, may be followed by a push.
   * @param {string} url
   * @param {number} status
   */
  causes.afterRequest = (url, status) => {
    for (const source of /** @type {Set<WebSocket | EventSource>} */ (open)) {
      if (source.readyState === source.CLOSED) open.delete(source);
    }
    if (open.size === 0 || status < 200 || status >= 300 || causes.isLoading()) return;
    const wait = expect(pushes, shapeOf(url.split("?")[0].slice(-SHAPE_CHARS)), PUSH_MS, 0);
    if (wait && status !== 202) wait.heardAt = now();
  };
})();
