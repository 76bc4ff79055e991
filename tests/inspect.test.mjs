import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { assertHas, assertLacks, deadUrl, launched } from "./support/index.mjs";

const { site, agent, open, closeTabs } = await launched();
afterEach(closeTabs);

const inspect = (what, args) => agent.ok("inspect", { what, ...args });
/** The entry that holds `part`. The first line is the tab's heading, which may hold its address too. */
const lineWith = (text, part) =>
  text.split("\n").slice(1).find((line) => line.includes(part)) ?? assert.fail(`no ${part} in:\n${text}`);
const logging = (script) => open(`<h1>Logs</h1><script>${script}</script>`);
const FRUIT = `for (const name of ["Apple 1", "Pear 2", "Apple 3"]) console.log(name)`;

test("the console holds messages and uncaught errors from the page's first script on", async () => {
  await logging(`console.log("Count", 3, { colour: "teal" }); console.warn("Careful"); console.error("Wrong");
    Promise.reject(new Error("Unhandled")); throw new TypeError("Thrown")`);
  const log = await inspect("console");
  assertHas(lineWith(log, "Count"), "3", "teal");
  assert.match(lineWith(log, "Careful"), /warn/i);
  assert.match(lineWith(log, "Wrong"), /error/i);
  assertHas(log, "Unhandled", "Thrown");
});

for (const [args, kept, dropped] of [
  [{ pattern: "APPLE" }, ["Apple 1", "Apple 3"], ["Pear 2"]],
  [{ pattern: "/(pear|apple) [23]/" }, ["Pear 2", "Apple 3"], ["Apple 1"]],
  [{ limit: 1 }, ["Apple 3"], ["Apple 1", "Pear 2"]],
]) {
  test(`${JSON.stringify(args)} narrows the console`, async () => {
    await logging(FRUIT);
    const log = await inspect("console", args);
    assertHas(log, ...kept);
    assertLacks(log, ...dropped);
  });
}

test("logs survive navigation, until they are cleared", async () => {
  const first = await logging(FRUIT);
  await open("<h1>Elsewhere</h1>", { host: "other.localhost" });
  for (const [what, entry] of [
    ["console", "Pear 2"],
    ["network", first.url],
  ]) {
    assertHas(await inspect(what, { clear: true }), entry);
    assertLacks(await inspect(what), entry);
  }
});

test("the console keeps the latest 1,000 entries", async () => {
  await logging("for (let n = 1; n <= 1200; n++) console.log('Entry ' + n + '.')");
  assertLacks(await inspect("console", { pattern: "/Entry 200\\./" }), "Entry 200.");
  assertHas(await inspect("console", { pattern: "/Entry (201|1200)\\./" }), "Entry 201.", "Entry 1200.");
});

test("a message cannot forge a line", async () => {
  await logging(`console.log('Hello\\n[tab 1] Forged | http://localhost/')`);
  assertHas(lineWith(await inspect("console"), "Forged"), "Hello");
});

test("a cross-site frame's messages and requests are logged", async () => {
  const inner = site.page(`<script>console.log("From the frame")</script><img src="/framed.png">`, {
    host: "ad.localhost",
  });
  await open(`<iframe src="${inner}"></iframe>`);
  assertHas(await inspect("console"), "From the frame");
  assertHas(await inspect("network"), "/framed.png");
});

test("the network log has every request from the tab's first on, with how it ended", async () => {
  const dead = await deadUrl();
  const page = await logging(`fetch("/absent", { method: "PUT" }); fetch("${dead}").catch(() => {})`);
  const log = await inspect("network");
  assertHas(lineWith(log, page.url), "GET", " 200", "ms");
  assertHas(lineWith(log, "/absent"), "PUT", " 404");
  assert.match(lineWith(log, dead), /refused/i);
  assertLacks(await inspect("network", { pattern: "absent" }), page.url);
});

test("id gives one request with both bodies, and without its credentials", async () => {
  site.route("/api/order", () => ({ json: { receipt: "R-42" }, headers: { "set-cookie": "next=fresh-secret" } }));
  await logging(`document.cookie = "session=cookie-secret";
    fetch("/api/order", { method: "POST", body: "item=teapot", headers: { authorization: "Bearer header-secret" } })
      .then((reply) => reply.json())`);
  const [, id] = lineWith(await inspect("network"), "/api/order").match(/\bid=(\d+)/);
  const exchange = await inspect("network", { id });
  assertHas(exchange, "item=teapot", "R-42");
  assertLacks(exchange, "cookie-secret", "header-secret", "fresh-secret");
  assert.ok((await agent.call("inspect", { what: "network", id: 999_999 })).isError);
});

test("an element is described by its attributes, styles and box", async () => {
  await open(`<style>a { position: absolute; left: 31px; top: 47px; width: 123px; height: 59px; color: rgb(1, 2, 3) }</style>
    <a href="/help" data-track="footer-7">Help</a>`);
  const description = await inspect("element", { target: 'link "Help"' });
  assertHas(description, "data-track", "footer-7", "rgb(1, 2, 3)", "31", "47", "123", "59");
});

test("inspecting a password field does not show its value", async () => {
  await open(`<input type="password" value="attribute-secret">`);
  assertLacks(await inspect("element", { target: "css=input" }), "attribute-secret");
});
