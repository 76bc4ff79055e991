// Source maps in the console, and messages in the network log.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { transform } from "esbuild";
import { WebSocketServer } from "ws";
import { assertHas, assertLacks, launched, onTeardown } from "./support/index.mjs";

const { site, agent, open } = await launched();
const SOURCE = `type Cart = { items?: number[] };\n\nfunction total(cart: Cart) {\n  return cart.items!.length;\n}\ndocument.onclick = () => console.log(total({}));`;

for (const sourcemap of ["external", "inline"]) {
  test(`an error in a bundle points to its source, by an ${sourcemap} map`, async () => {
    const { code, map } = await transform(SOURCE, { loader: "ts", minify: true, sourcemap, sourcefile: "src/cart.ts" });
    const link = map ? `//# sourceMappingURL=${sourcemap}.js.map` : "";
    site.route(`/${sourcemap}.js`, () => ({ body: code + link, headers: { "content-type": "text/javascript" } }));
    site.route(`/${sourcemap}.js.map`, () => ({ body: map }));
    await open(`<button>Total</button><script src="/${sourcemap}.js"></script>`);
    await agent.ok("click", { target: "button" });
    assertHas(await agent.ok("inspect", { what: "console" }), "src/cart.ts:4", "src/cart.ts:6");
  });
}

test("WebSocket and event-stream messages are in the network log, without their credentials", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", (socket) => socket.on("message", () => socket.send("pong")));
  onTeardown(() => (server.clients.forEach((socket) => socket.terminate()), server.close()));
  await once(server, "listening");
  site.route("/events", (request, response) => void response.writeHead(200, { "content-type": "text/event-stream" }).write("data: price 12\n\n"));
  const page = await open(`<script>heard = 0; const socket = new WebSocket("ws://127.0.0.1:${server.address().port}/chat");
    socket.onopen = () => socket.send('{"say":"ping","token":"hush-hush-1234"}');
    socket.onmessage = new EventSource("/events").onmessage = () => heard++</script>`);
  await page.until("heard === 2");
  const log = await agent.ok("inspect", { what: "network" });
  assertHas(log, "/chat", "ping", "pong", "price 12");
  assertLacks(log, "hush");
  assert.doesNotMatch(log, /pending/);
});

test("a page is not asked for again because its inline script failed", async () => {
  await open(`<script>null.x</script>`, { path: "/confirm" });
  assertHas(await agent.ok("inspect", { what: "console" }), "TypeError");
  assert.equal(site.requestsTo("/confirm").length, 1);
});
