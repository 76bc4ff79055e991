// The two doors for raw CDP: `tabreins relay`, and a gateway of our own for the extension to dial.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { openOptions, showing } from "./controls.mjs";
import { DevTools, evaluate } from "./devtools.mjs";
import { scratch } from "./scratch.mjs";
import { startCommand } from "./shell.mjs";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";

/** Starts `tabreins relay FLAGS` on a free port. Gives `{url, port, token, home, end}`. */
export async function startRelay({ flags = [], home = scratch(), env, binary } = {}) {
  const command = startCommand(["relay", "--port", "0", ...flags], { home, env, binary });
  async function end() {
    command.child.kill("SIGTERM");
    return command.finished;
  }
  onTeardown(end);
  const [url] = await until("the relay's address", () => command.stdout.match(/^.*(?=\n)/));
  const { port, searchParams } = new URL(url);
  return { url, port, token: searchParams.get("token"), home, end };
}

/** A bare client that keeps every event in `events`, as `{method, params, sessionId}`. */
export async function rawClient(url) {
  const client = await DevTools.connect(url);
  onTeardown(() => client.close());
  return recording(client);
}

function recording(client) {
  const [events, emit] = [[], client.emit.bind(client)];
  client.emit = (method, params, sessionId) => events.push({ method, params, sessionId }) && emit(method, params, sessionId);
  const heard = (method, fits = () => true) => {
    return until(method, () => events.find((event) => event.method === method && fits(event.params, event))?.params);
  };
  return Object.assign(client, { events, heard });
}

/** Opens `url` in a tab of the client's. Gives a `send` for it, with `send.read(script)` and `send.targetId`. */
export async function rawTab(client, url) {
  const { targetId } = await client.send("Target.createTarget", { url: "about:blank" });
  const send = await client.attach(targetId);
  await Promise.all(["Page.enable", "Runtime.enable"].map((method) => send(method)));
  const { errorText } = await send("Page.navigate", { url });
  if (errorText) throw new Error(errorText);
  const read = (script, ...args) => evaluate(send, script, ...args);
  await until(`${url} to load`, () => read("document.readyState === 'complete'"));
  return Object.assign(send, { read, targetId });
}

/** Listens as a gateway does. `send` and `attach` are a DevTools connection's, through `forwardCDPCommand`. */
class Gateway extends EventEmitter {
  /** `METHOD PATH` of each request, and each message that is no answer and no event. */
  requests = [];
  others = [];
  socket;
  #pending = new Map();
  #nextId = 1;
  #server = createServer((request, response) => {
    this.requests.push(`${request.method} ${request.url}`);
    response.end();
  });

  async listen(port = 0) {
    this.sockets ??= new WebSocketServer({ server: this.#server }).on("connection", (socket, request) => {
      this.requests.push(`SOCKET ${request.url}`);
      this.socket = socket.on("message", (text) => this.#receive(JSON.parse(text)));
    });
    await once(this.#server.listen(port, "127.0.0.1"), "listening");
    this.port = this.#server.address().port;
    return this;
  }

  send(method, params = {}, sessionId = undefined) {
    const id = this.#nextId++;
    this.socket.send(JSON.stringify({ id, method: "forwardCDPCommand", params: { method, params, sessionId } }));
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  async attach(targetId) {
    const { sessionId } = await this.heard("Target.attachedToTarget", ({ targetInfo }) => targetInfo.targetId === targetId);
    return Object.assign((method, params) => this.send(method, params, sessionId), { sessionId });
  }

  close() {
    this.socket?.terminate();
    this.#server.close();
    this.#server.closeAllConnections();
  }

  #receive(message) {
    const { id, result, error, method, params } = message;
    if (method === "forwardCDPEvent") this.emit(params.method, params.params, params.sessionId);
    else if (error) this.#pending.get(id)?.reject(new Error(error));
    else if (result) this.#pending.get(id).resolve(result);
    else this.others.push(message);
  }
}

export async function startGateway() {
  const gateway = recording(await new Gateway().listen());
  onTeardown(() => gateway.close());
  return gateway;
}

/** Fills in the options page's gateway section and saves it. Gives the page once it shows `expected`. */
export async function setGateway(person, { on, port }, expected) {
  const options = await openOptions(person);
  const fill = (on, port) => {
    const [box, field] = [document.getElementById("gateway-on"), document.getElementById("relayPort")];
    [box.checked, field.value] = [on, port];
    for (const type of ["input", "change"]) [box, field].forEach((input) => input.dispatchEvent(new Event(type)));
  };
  await options.read(fill, on, String(port));
  await options.click("Save and check");
  if (expected) await showing(options, expected);
  return options;
}
