import assert from "node:assert/strict";
import { test } from "node:test";
import { IN_FIREFOX, assertHas, assertLacks, launched, tabOf, until } from "./support/index.mjs";
import { WITHOUT_DEBUGGER } from "./support/product.mjs";

const { site, agent, open, visit, closeTabs } = await launched();

test("a page's first snapshot comes under its tab, title and URL", async () => {
  const page = await open("<title>Hello</title><h1>Greetings</h1><button>Wave</button>");
  assert.equal(page.snapshot.split("\n")[0], `[tab ${page.tab}] Hello | ${page.url}`);
  assertHas(page.snapshot, 'heading "Greetings" level=1', 'button "Wave" [ref_');
});

test("a page without a title goes by its address, and one that gets a title is told at once", async () => {
  const page = await open(`<button onclick="document.title = 'Named'">Name</button>`);
  assert.equal(page.snapshot.split("\n")[0], `[tab ${page.tab}] ${page.url.replace("http://", "")} | ${page.url}`);
  const report = await agent.ok("click", { target: 'button "Name"' });
  assert.equal(report.split("\n")[0], `[tab ${page.tab}] Named | ${page.url}`);
});

test("a second navigation uses the same tab", async () => {
  assert.equal((await open("<h1>One</h1>")).tab, (await open("<h1>Two</h1>", { host: "localhost" })).tab);
});

for (const host of ["127.0.0.1", "localhost", "shop.localhost"]) {
  test(`the scheme may be left out before ${host}`, async () => {
    site.page("<h1>No scheme</h1>", { path: "/bare" });
    assertHas(await agent.ok("navigate", { url: ` ${host}:${site.port}/bare ` }), "No scheme");
    assert.equal((await site.received("/bare")).host, host);
  });
}

test("spaces and other scripts in a URL reach the server intact", async () => {
  await agent.ok("navigate", { url: `${site.page("<h1>Found</h1>", { path: "/find" })}?q=青い mug` });
  assert.deepEqual((await site.received("/find")).query, { q: "青い mug" });
});

test("back and forward move through the history", async () => {
  const first = await open("<h1>First</h1>");
  const second = await open("<h1>Second</h1>");
  assertHas(await agent.ok("navigate", { url: "back" }), 'heading "First"');
  assert.equal(await first.read("location.href"), first.url);
  assertHas(await agent.ok("navigate", { url: "forward" }), 'heading "Second"');
  assert.equal(await first.read("location.href"), second.url);
  await agent.fails("navigation_failed", "navigate", { url: "forward" });
});

test("a page that comes back from the history can be acted on", async () => {
  const page = await open(`<button onclick="pressed = true">Go</button>`);
  await open("<h1>Away</h1>", { host: "away.localhost" });
  await agent.ok("navigate", { url: "back" });
  await agent.ok("click", { target: 'button "Go"' });
  assert.equal(await page.read("pressed"), true);
});

test("back undoes a step that the page itself pushed", async () => {
  const page = await open(`<button onclick="history.pushState(0, '', '/pushed')">Next</button>`);
  assertHas(await agent.ok("click", { target: 'button "Next"' }), "/pushed");
  await agent.ok("navigate", { url: "back" });
  assert.equal(await page.read("location.href"), page.url);
});

test("reload keeps the cache, and hard_reload passes it by", async () => {
  const headers = { "cache-control": "max-age=3600", "content-type": "text/javascript" };
  site.route("/cached.js", () => ({ headers, body: "" }));
  await open(`<script src="/cached.js"></script><h1>Cached</h1>`, { path: "/cached" });
  const loads = () => ["/cached", "/cached.js"].map((path) => site.requestsTo(path).length);
  await agent.ok("navigate", { url: "reload" });
  assert.deepEqual(loads(), [2, 1]);
  await agent.ok("navigate", { url: "hard_reload" });
  assert.deepEqual(loads(), [3, 2]);
});

test("a fragment scrolls without loading again", async () => {
  const page = await open(`<div style="height: 4000px"></div><h2 id="end">The end</h2>`, { path: "/long" });
  assertHas(await agent.ok("navigate", { url: `${page.url}#end` }), "The end");
  assert.ok((await page.read("scrollY")) > 3000);
  assert.equal(site.requestsTo("/long").length, 1);
});

test("redirects by the server and by a script are followed to their end", async () => {
  const last = site.page("<h1>Arrived</h1>", { host: "far.localhost" });
  const middle = site.page(`<h1>On the way</h1><script>location.replace("${last}")</script>`);
  const url = site.route("/moved", () => ({ status: 302, headers: { location: middle } }));
  const result = await agent.ok("navigate", { url });
  assertHas(result, last, "Arrived");
  assertLacks(result, "On the way");
});

test("an error page is shown with its status", async () => {
  const url = site.route("/broken", () => ({ status: 503, body: "<h1>Come back later</h1>" }));
  assertHas((await agent.call("navigate", { url })).text, "503", "Come back later");
});

test("content that a page fetches as it loads is in the first snapshot", async () => {
  site.route("/greeting", () => "Fetched words");
  const page = await open(`<p id="out">Loading</p>
    <script>fetch("/greeting").then((reply) => reply.text()).then((text) => (out.textContent = text))</script>`);
  assertHas(page.snapshot, "Fetched words");
});

test("an image that never arrives does not hold the page back", async () => {
  site.route("/endless.png", () => {});
  assertHas((await open(`<h1>Usable</h1><img src="/endless.png" alt="">`)).snapshot, "Usable");
});

test("a server that never answers is a timeout, and the tab goes on", async () => {
  await agent.fails("timeout", "navigate", { url: site.route("/silent", () => {}), timeout_ms: 1000 });
  assertHas((await visit(site.page("<h1>Fine</h1>"))).snapshot, "Fine");
});

for (const ending of ["cancelled", "timed out"]) {
  for (const way of ["an address", "reload"]) {
    test(`a ${ending} load of ${way} that hangs leaves the page usable as it was`, async () => {
      const path = `/hangs-${site.requests.length}`;
      const html = `<button onclick="fetch('${path}-pressed')">Press</button>`;
      await open(html, way === "reload" ? { path } : {});
      let [isWaiting, isGivenUp] = [false, false];
      const hanging = site.route(path, (_, response) => void ((isWaiting = true), response.on("close", () => (isGivenUp = true))));
      const url = way === "reload" ? way : hanging;
      if (ending === "cancelled") {
        const cancel = new AbortController();
        const call = assert.rejects(agent.call("navigate", { url }, { signal: cancel.signal }));
        await until("the request", () => isWaiting);
        cancel.abort();
        await call;
      } else {
        await agent.fails("timeout", "navigate", { url, timeout_ms: 2000 });
      }
      // Without a debugger, Chromium lets nothing stop a load that an extension began.
      if (!WITHOUT_DEBUGGER || IN_FIREFOX) await until("the browser to hang up", () => isGivenUp);
      await agent.ok("click", { target: 'button "Press"' });
      await site.received(`${path}-pressed`);
    });
  }
}

test("tab picks which tab moves", async (t) => {
  t.after(closeTabs);
  const first = await open("<h1>First tab</h1>");
  const second = tabOf(await agent.ok("tabs", { action: "open", url: site.page("<h1>Second tab</h1>") }));
  const url = site.page("<h1>Moved</h1>");
  await agent.ok("navigate", { url, tab: first.tab });
  assert.equal(await first.read("location.href"), url);
  assertHas(await agent.ok("snapshot", { tab: second }), "Second tab");
});

test("a navigation carries the cookies that keep the person signed in", async () => {
  const host = "account.localhost";
  await open("<p>Signed in", { host, headers: { "set-cookie": "session=7; SameSite=Strict; HttpOnly" } });
  await open("<p>Elsewhere");
  await open("<p>Inbox", { host, path: "/inbox" });
  assert.equal((await site.received("/inbox")).headers.cookie, "session=7");
});

/** Each way is an address, with the start of a control that asks for it. */
async function assertWithheld(ways) {
  const controls = Object.entries(ways).map(([url, start], at) => `<p>${start(url)}Way ${at}</a></button></p>`);
  const page = await open(`${controls.join("")}<a href="mailto:own@example.test" onclick="window.copied = true; return false">Copy</a>`);
  const tabs = await agent.ok("tabs");
  for (const [at, url] of Object.keys(ways).entries()) {
    assertHas(await agent.ok("click", { target: `text=Way ${at}` }), "Clicked", `"${url}", which only another program opens`);
  }
  assertLacks(await agent.ok("click", { target: 'link "Copy"' }), "another program");
  assert.deepEqual([await page.read("window.copied"), await agent.ok("tabs")], [true, tabs]);
}

test("a link, window or frame for another program is named and not opened, and the tab keeps its input", () =>
  assertWithheld({
    "mailto:link@example.test": (url) => `<a href="${url}">`,
    "tel:5550100": (url) => `<a href="${url}" target="_blank" onclick="event.stopPropagation()">`,
    "kiln://opened": (url) => `<button onclick="window.open('${url}')">`,
    "kiln://framed": (url) => `<button onclick="document.body.append(Object.assign(document.createElement('iframe'), { src: '${url}' }))">`,
  }));

test("a script that sends its page to another program is stopped", () =>
  assertWithheld({ "kiln://assigned": (url) => `<button onclick="location.href = '${url}'">` }));
