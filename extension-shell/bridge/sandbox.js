// Runs one script of a web app. This page has no origin, no extension API and a policy that allows no request. The
// script gets a thread inside it, because a thread cannot navigate, and ends with the page even if it loops.

/** The thread's whole program. It is copied there as text, so it can use nothing from around it. */
function scriptThread() {
  /** Each call's arguments after its selector. */
  const CALLS = {
    query: [], queryAll: [], exists: [], getText: [], getAttr: ["name"], getValue: [],
    click: [], type: ["text"], setValue: ["value"], scrollIntoView: [], waitFor: ["timeout"],
  };
  const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
  const { stringify, parse } = JSON;
  /** @type {Map<number, PromiseWithResolvers<unknown>>} */
  const asked = new Map();
  /** @type {MessagePort} */
  let channel;
  let lastId = 0;

  /** @param {[string, string[]]} declared */
  function domCall([method, names]) {
    /** @param {unknown[]} args */
    const call = async (...args) => {
      const named = Object.fromEntries(["selector", ...names].map((name, place) => [name, args[place]]));
      const answer = Promise.withResolvers();
      asked.set(++lastId, answer);
      channel.postMessage(stringify({ call: { id: lastId, call: { method, ...named } } }));
      return answer.promise;
    };
    return [method, call];
  }

  /** @param {string} code One expression, or the body of an async function. */
  function compiled(code) {
    try {
      return new AsyncFunction(`return (${code.trim().replace(/;$/, "")}\n)`);
    } catch {
      return new AsyncFunction(code);
    }
  }

  /** @param {{ code: string, action: string | null }} script */
  async function outcomeOf({ code, action }) {
    const value = await compiled(code)();
    if (action === null) return { returned: value };
    const handlers = Reflect.get(self, "__scriptHandlers") ?? {};
    const known = Object.keys(handlers).filter((name) => typeof handlers[name] === "function");
    return known.includes(action) ? { returned: await handlers[action]() } : { noSuchAction: known };
  }

  /** @param {{ code: string, action: string | null }} script */
  async function run(script) {
    try {
      const json = stringify(await outcomeOf(script));
      // JSON leaves out `undefined` and functions.
      channel.postMessage(json === "{}" ? '{"returned":null}' : json);
    } catch (error) {
      channel.postMessage(stringify({ threw: String(error instanceof Error ? error : (stringify(error) ?? error)) }));
    }
  }

  const aiAssistant = { dom: Object.fromEntries(Object.entries(CALLS).map(domCall)) };
  Object.assign(self, { window: self, aiAssistant, __scriptHandlers: {} });
  self.onmessage = ({ ports }) => {
    [channel] = ports;
    channel.onmessage = ({ data }) => {
      const { id, value, error, ...script } = parse(data);
      if (id === undefined) void run(script);
      else if (error) asked.get(id)?.reject(Object.assign(new Error(error.message), { code: error.code }));
      else asked.get(id)?.resolve(value);
      asked.delete(id);
    };
  };
}

addEventListener("message", ({ source, ports }) => {
  if (source !== parent) return;
  const program = new Blob([`(${scriptThread})()`], { type: "text/javascript" });
  new Worker(URL.createObjectURL(program)).postMessage(null, [...ports]);
});
