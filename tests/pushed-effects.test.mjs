// Effects that arrive by socket, event stream or worker are waited for, and a line that only chatters is not.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { WebSocketServer } from "ws";
import { FULL, assertHas, assertLacks, launched, onTeardown } from "./support/index.mjs";

const { site, agent, open } = await launched();
const go = () => agent.ok("click", { target: 'button "Go"' });
const DELAY_MS = 350;

const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
await once(server, "listening");
onTeardown(() => (server.clients.forEach((client) => client.terminate()), server.close()));
server.on("connection", (socket, { url }) => {
  let beats = 0;
  const chatter = url === "/chatter" ? setInterval(() => socket.send(`Beat ${++beats}`), 20) : undefined;
  socket.on("close", () => clearInterval(chatter));
  socket.on("message", (question) => {
    if (String(question) === "note") return;
    socket.send("ack");
    socket.send("Working…");
    setTimeout(() => socket.send("Late answer"), DELAY_MS);
  });
});
const socket = (path = "") => `var line = new WebSocket("ws://127.0.0.1:${server.address().port}/${path}");
  line.onopen = () => (window.ready = true);
  line.onmessage = ({ data }) => data !== "ack" && ((data.startsWith("Beat") ? beat : out).textContent = data)`;

const startStream = (response) => (response.writeHead(200, { "content-type": "text/event-stream" }).write(": open\n\n"), response);
const answerLater = (stream) => void setTimeout(() => stream.write("event: done\ndata: Late answer\n\n"), DELAY_MS);
let events;
site.route("/events", (_, response) => void (events = startStream(response)));
site.route("/job", () => (answerLater(events), { status: 202, body: "" }));
site.route("/answer", (_, response) => answerLater(startStream(response)));
const listen = (path) => `Object.assign(new EventSource('${path}'), { onopen: () => (window.ready = true) })
  .addEventListener('done', ({ data }) => (out.textContent = data))`;
const script = (path, body) => site.route(path, (_, response) => void response.writeHead(200, { "content-type": "text/javascript" }).end(body));
script("/worker.js", `onmessage = () => setTimeout(() => postMessage("Late answer"), ${DELAY_MS})`);
script("/shared.js", `onconnect = ({ ports: [port] }) => (port.onmessage = () => setTimeout(() => port.postMessage("Late answer"), ${DELAY_MS}))`);
const SHOW = "line.onmessage = ({ data }) => (out.textContent = data); ready = true";

async function openWith(setUp, onclick) {
  const page = await open(`<h1>A page that has its content from the start, and is not blank</h1>
    <button onclick="${onclick}">Go</button><p id="out"></p><p id="beat"></p><script>${setUp}</script>`);
  await page.until("window.ready");
  return page;
}

for (const [route, setUp, onclick, skip] of [
  ["a socket, after an acknowledgement and a word of patience", socket(), "line.send('ask')"],
  ["an event stream, after a request", listen("/events"), "fetch('/job', { method: 'POST' })"],
  ["a worker", `var line = new Worker("/worker.js"); ${SHOW}`, "line.postMessage({ ask: 1 })"],
  ["a new event stream", "ready = true", listen("/answer"), !FULL],
  ["a shared worker", `var line = new SharedWorker("/shared.js").port; ${SHOW}`, "line.postMessage('ask')", !FULL],
  ["a body that is read in pieces", "ready = true", `fetch('/answer').then(async ({ body }) => {
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    for (let piece; (piece = (await reader.read()).value); ) if (piece.includes('data')) out.append(piece) })`, !FULL],
]) {
  test(`an answer by ${route} is in the click's result`, { skip }, async () => {
    await openWith(setUp, onclick);
    assertHas(await go(), "Late answer");
  });
}

test("chatter on a socket is neither taken for the answer nor waited for", async () => {
  const page = await openWith(socket("chatter"), "if (window.asks) line.send('ask')");
  // The probe waits as long as this count is above zero.
  await page.read(`void addEventListener("tabreins-pending", ({ detail }) => (window.waited ||= detail > 0))`);
  await page.until("beat.textContent.slice(5) > 5");
  assertLacks(await go(), "still running");
  assert.equal(await page.read("window.waited"), false);
  await page.read("window.asks = true");
  const report = await go();
  assertHas(report, "Late answer");
  assertLacks(report, "still running");
});

test("a kind of message that is never answered is waited for only once", { skip: !FULL }, async () => {
  const page = await openWith(socket(), "line.send('note')");
  await go();
  await page.read(`void addEventListener("tabreins-pending", ({ detail }) => (window.waited ||= detail > 0))`);
  await go();
  assert.equal(await page.read("window.waited"), false);
});
