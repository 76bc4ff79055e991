import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";

/**
 * A web server on loopback that records what it receives. It answers to any host name, and to a
 * browser `127.0.0.1`, `localhost` and each `NAME.localhost` are distinct sites.
 */
class Site {
  /** `{method, host, path, query, headers, body, text, fields}` for each request, in order. */
  requests = [];
  #routes = new Map();
  #server = createServer((incoming, response) => {
    this.#serve(incoming, response).catch((error) => response.destroy(error));
  });

  async listen(port = 0) {
    await once(this.#server.listen(port, "127.0.0.1"), "listening");
    this.port = this.#server.address().port;
    return this;
  }

  url(path = "/", host = "127.0.0.1") {
    return `http://${host}:${this.port}${path}`;
  }

  /** Serves `html` at a path of its own and returns the URL. */
  page(html, { path = `/page-${this.#routes.size}.html`, host, headers } = {}) {
    return this.route(path, () => ({ body: `<!doctype html>${html}`, headers }), { host });
  }

  /**
   * Serves `path` (`*` for every other) and returns the URL. `answer(request, response)` gives
   * HTML, or `{status, headers, body, json}`, or nothing when it uses the raw response itself.
   */
  route(path, answer, { host } = {}) {
    this.#routes.set(path, answer);
    return this.url(path, host);
  }

  requestsTo(path) {
    return this.requests.filter((request) => request.path === path);
  }

  /** Waits for a request to `path` and returns the latest. */
  received(path) {
    return until(`a request to ${path}`, () => this.requestsTo(path).at(-1));
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(incoming, response) {
    const url = new URL(incoming.url, `http://${incoming.headers.host}`);
    if (url.pathname === "/favicon.ico") return send(response, { status: 204 });
    const request = describe(incoming, url, await buffer(incoming));
    this.requests.push(request);
    const answer = this.#routes.get(request.path) ?? this.#routes.get("*") ?? notFound;
    const reply = await answer(request, response);
    if (reply !== undefined) send(response, typeof reply === "string" ? { body: reply } : reply);
  }
}

function notFound() {
  return { status: 404, body: "<!doctype html><title>Not found</title><h1>Not found</h1>" };
}

function describe({ method, headers }, url, body) {
  const text = body.toString();
  const isForm = headers["content-type"]?.startsWith("application/x-www-form-urlencoded");
  return {
    method,
    host: url.hostname,
    path: url.pathname,
    query: Object.fromEntries(url.searchParams),
    headers,
    body,
    text,
    fields: isForm ? Object.fromEntries(new URLSearchParams(text)) : {},
  };
}

function send(response, { status = 200, headers, body, json }) {
  response.setHeader("content-type", json ? "application/json" : "text/html; charset=utf-8");
  response.setHeader("cache-control", "no-store");
  response.writeHead(status, headers).end(json ? JSON.stringify(json) : body);
}

export async function startSite(port) {
  const site = await new Site().listen(port);
  onTeardown(() => site.close());
  return site;
}

/** The address of a server of our own that has just stopped. */
export async function deadUrl() {
  const site = await new Site().listen();
  site.close();
  return site.url();
}
