// `mock` answers one tab's requests, for as long as it is meant to.
import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { assertHas, launched, startAgent, tabOf, until } from "./support/index.mjs";

const { site, agent, person, open, closeTabs } = await launched({ flags: ["--block", "closed.localhost"] });
afterEach(closeTabs);
site.route("/api", () => ({ body: "real", headers: { "access-control-allow-origin": "*" } }));
const fetched = (page, url = "/api", init = {}) =>
  page.read((url, init) => fetch(url, init).then(async (reply) => `${reply.status} ${await reply.text()}`, () => "failed"), url, init);

test("a mock answers instead of the server, is marked in the log, and can be cleared", async () => {
  const page = await open("<p>App");
  await agent.ok("mock", { url: "/api", method: "post", status: 503, body: '{"down":true}', headers: { "x-reason": "test" } });
  site.requests.length = 0;
  assert.equal(await fetched(page, "/api", { method: "POST" }), '503 {"down":true}');
  assert.equal(await page.read("fetch('/api', { method: 'POST' }).then((reply) => reply.headers.get('x-reason'))"), "test");
  assert.deepEqual(site.requests, []);
  assert.equal(await fetched(page), "200 real");
  const log = await agent.ok("inspect", { what: "network" });
  assert.match(log, /POST.*503.*mocked/);
  assert.doesNotMatch(log, /GET.*mocked/);
  await agent.ok("mock", { clear: true });
  assert.equal(await fetched(page, "/api", { method: "POST" }), "200 real");
});

test("`times` runs out, `fail` fails, a pattern matches, and a mock outlasts a reload", async () => {
  const page = await open("<p>App");
  await agent.ok("mock", { url: "/\\/ap[i]$/", body: "lasting" });
  await agent.ok("mock", { url: "/api", fail: true, times: "2" });
  await agent.ok("navigate", { url: "reload" });
  assert.deepEqual([await fetched(page), await fetched(page), await fetched(page)], ["failed", "failed", "200 lasting"]);
});

test("a delayed answer leaves the page waiting", async () => {
  const page = await open("<p>App");
  await agent.ok("mock", { url: "/api", body: "late", delay_ms: 600 });
  assert.ok((await page.read("(async (start) => (await fetch('/api'), performance.now() - start))(performance.now())")) >= 550);
});

test("another origin's request and a frame's are answered, but not a blocked site's or another tab's", async () => {
  const frame = site.page("<p>Frame", { host: "frame.localhost" });
  const page = await open(`<iframe src="${frame}"></iframe>`);
  await agent.ok("mock", { url: "/api", body: "mock" });
  assert.equal(await fetched(page, site.url("/api", "api.localhost"), { method: "PUT", headers: { "x-key": "1" } }), "200 mock");
  assert.equal(await fetched(await person.page(frame)), "200 mock");
  assert.notEqual(await fetched(page, site.url("/api", "closed.localhost")), "200 mock");
  const url = site.page("<p>Other");
  await agent.ok("tabs", { action: "open", url });
  assert.equal(await fetched(await person.page(url)), "200 real");
});

test("a mock ends with its session, in a tab that stays", async () => {
  const [other, url] = [await startAgent({ home: agent.home }), site.page("<p>Kept")];
  const tab = tabOf(await other.ok("navigate", { url }));
  await other.ok("mock", { url: "/api", body: "mock" });
  const page = await person.page(url);
  assert.equal(await fetched(page), "200 mock");
  assertHas(await other.ok("tabs", { action: "release", tab }), String(tab));
  await other.close();
  await until("the real answer", async () => (await fetched(page)) === "200 real");
});
