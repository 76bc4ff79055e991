import { EventEmitter, once } from "node:events";

/** A bare DevTools or WebDriver BiDi connection. It enables no domain, so it changes nothing by being there. */
export class DevTools extends EventEmitter {
  #socket;
  #pending = new Map();
  #nextId = 1;

  static async connect(url) {
    const socket = new WebSocket(url);
    await once(socket, "open");
    return new DevTools(socket);
  }

  constructor(socket) {
    super();
    this.#socket = socket;
    socket.addEventListener("message", ({ data }) => this.#receive(JSON.parse(data)));
    socket.addEventListener("close", () => this.#abandon(() => true, "the browser has gone"));
  }

  send(method, params = {}, sessionId = undefined) {
    return new Promise((resolve, reject) => {
      if (this.#socket.readyState !== WebSocket.OPEN) throw new Error("the browser has gone");
      const id = this.#nextId++;
      this.#pending.set(id, { method, sessionId, resolve, reject });
      this.#socket.send(JSON.stringify({ id, method, params, sessionId }));
    });
  }

  /** Attaches to a target and gives a `send` for it, with `send.detach()` and `send.sessionId`. */
  async attach(targetId) {
    const { sessionId } = await this.send("Target.attachToTarget", { targetId, flatten: true });
    const send = (method, params) => this.send(method, params, sessionId);
    // A target that has closed has detached already.
    const detach = () => this.send("Target.detachFromTarget", { sessionId }).catch(() => {});
    return Object.assign(send, { sessionId, detach });
  }

  close() {
    this.#socket.close();
  }

  #receive({ id, result, error, method, params, sessionId, message }) {
    if (method === "Target.detachedFromTarget") {
      this.#abandon((call) => call.sessionId === params.sessionId, "the target has gone");
    }
    if (method) return this.emit(method, params, sessionId);
    const call = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) call?.reject(new Error(`${call.method}: ${error.message ?? message}`));
    else call?.resolve(result);
  }

  #abandon(isLost, reason) {
    for (const [id, call] of this.#pending) {
      if (!isLost(call)) continue;
      this.#pending.delete(id);
      call.reject(Object.assign(new Error(`${call.method}: ${reason}`), { gone: true }));
    }
  }
}

/** Runs an expression, or a function with JSON arguments, through `send`, and gives its value. */
export async function evaluate(send, script, ...args) {
  const expression = typeof script === "function" ? `(${script})(...${JSON.stringify(args)})` : script;
  const { result, exceptionDetails } = await send("Runtime.evaluate", {
    expression,
    awaitPromise: true,
    returnByValue: true,
  });
  if (exceptionDetails) {
    throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
  }
  return result.value;
}
