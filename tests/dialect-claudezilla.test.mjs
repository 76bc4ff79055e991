// `--dialect claudezilla`: each tool, judged by the page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openOptions } from "./support/controls.mjs";
import { speaking } from "./support/dialects.mjs";
import { assertHas, assertLacks, recording, shell, square, until } from "./support/index.mjs";
import { pictureIn } from "./support/pictures.mjs";

const { site, person, agent, join, testThatEveryToolWasTested } = await speaking("claudezilla");
const callOf = (caller) => async (tool, args) => JSON.parse(await caller.ok(`firefox_${tool}`, args));
const call = callOf(agent);
const { tabId } = await call("create_window");
const on = (tool, args) => call(tool, { tabId, ...args });

async function open(html) {
  const url = site.page(html);
  assert.equal((await on("navigate", { url })).url, url);
  return person.page(url);
}

test("click, type and press_key reach the page, and report what changed", async () => {
  const page = await open(`<input id="name" value="old"><button id="go" onclick="this.after('Saved')">Go</button>
    <a class="twin" href="#a">A</a><a class="twin" href="#b">B</a>
    ${recording("keydown", "[event.key, event.ctrlKey, event.shiftKey, event.altKey].join()")}`);
  assertHas((await on("click", { selector: "#go" })).changes.join(), "Saved");
  assertHas(await page.read("document.body.innerText"), "Saved");
  await on("type", { selector: "#name", text: "Ada" });
  await on("type", { selector: "#name", text: " L", clear: false });
  assert.equal(await page.read("document.querySelector('input').value"), "Ada L");
  await on("press_key", { key: "ArrowDown", ctrlKey: true, shiftKey: true });
  await on("press_key", { key: " ", selector: "#name" });
  assertHas((await page.read("events")).join("\n"), "ArrowDown,true,true,false", " ,false,false,false");

  const choices = await agent.fails("ambiguous", "firefox_click", { selector: ".twin", tabId });
  await on("click", { selector: choices.match(/"B" \[(ref_\d+)/)[1] });
  assert.equal(await page.read("location.hash"), "#b");
});

test("scroll goes to a position or an element, and wait_for waits for each kind of thing", async () => {
  const page = await open(`<div style="width: 4000px; height: 4000px"></div><p id="end">End</p>`);
  await on("scroll", { y: 900 });
  assert.deepEqual((await on("scroll", { x: 50, y: 200 })).position, { x: 50, y: 200 });
  assert.deepEqual(await page.read("[scrollX, scrollY]"), [50, 200]);
  await on("scroll", { selector: "#end" });
  assert.ok((await page.read("scrollY")) > 3000);

  await agent.fails("timeout", "firefox_wait_for", { selector: "#late", timeout: 300, tabId });
  const waits = [{ selector: "#late" }, { text: "arrived" }, { url: "*/done?n=*" }].map((args) => on("wait_for", args));
  await page.read("document.body.innerHTML = '<p id=late>Arrived'; history.pushState(null, '', '/done?n=1')");
  assert.ok((await Promise.all(waits)).every(({ found }) => found));
});

test("content, an element and a script's value come back as data", async () => {
  const page = await open(`<title>Shop</title><nav>Menu</nav><p id="p" class="big" style="color: red">Blue <b>mug</b></p>`);
  const whole = await on("get_content");
  assert.deepEqual([whole.title, whole.truncated, whole.html], ["Shop", false, undefined]);
  assertHas(whole.text, "Menu", "Blue mug");
  const part = await on("get_content", { selector: "#p", includeHtml: true, maxLength: 200 });
  assertHas(part.html, "<p>Blue <strong>mug</strong></p>");
  assertLacks(part.text, "Menu");
  const cut = await on("get_content", { selector: "#p", maxLength: 4 });
  assert.deepEqual([cut.text, cut.truncated], ["Blue", true]);

  const { attributes, styles, box } = await on("get_element", { selector: "#p" });
  const width = await page.read("p.getBoundingClientRect().width");
  assert.deepEqual([attributes.class, styles.color, box.width], ["big", "rgb(255, 0, 0)", width]);
  assert.deepEqual((await on("evaluate", { expression: "window.made = {list: [1, null]}" })).result, { list: [1, null] });
  assert.deepEqual(await page.read("made.list"), [1, null]);
});

test("page state lists each kind within its maximum, hides passwords, and is diffed", async () => {
  const links = Array.from({ length: 60 }, (_, n) => `<a href="/l/${n}">Link ${n}</a>`).join(" ");
  const page = await open(`<h2>Cart</h2>${links}<img alt="Mug" width="9" height="9" src="/mug.png">
    <input aria-label="Note"><input type="password" aria-label="Password" value="hunter2">
    <button onclick="this.outerHTML = '<h1>Paid</h1>'">Pay</button>`);
  const state = await on("get_page_state", { maxLinks: 2 });
  assert.deepEqual(state.links.map(({ href }) => href), ["/l/0", "/l/1"]);
  assert.deepEqual(state.counts.links, { shown: 2, total: 60 });
  assert.deepEqual([state.headings[0].level, state.images[0].alt, state.inputs[1].value], [2, "Mug", "(hidden)"]);

  assert.equal((await on("diff_page_state")).differences, 0);
  await on("click", { selector: state.buttons[0].selector });
  await on("type", { selector: state.inputs[0].selector, text: "Gift" });
  assert.equal(await page.read("document.querySelector('h1').textContent"), "Paid");
  const { differences, headings, buttons, inputs } = await on("diff_page_state");
  assert.deepEqual([differences, headings.added[0].text, buttons.removed[0].text, inputs.changed[0].value], [3, "Paid", "Pay", "Gift"]);
});

test("the accessibility snapshot nests, and keeps to its depth and size", async () => {
  await open(`<main><form aria-label="Join"><input type="checkbox" aria-label="Agree" checked></form></main><h1>After</h1>`);
  const { tree, truncated } = await on("get_accessibility_snapshot");
  const [box] = tree.children[0].children[0].children;
  assert.deepEqual([box.role, box.name, box.checked, tree.children[1].name, truncated], ["checkbox", "Agree", true, "After", false]);
  for (const bound of [{ maxDepth: 1 }, { maxNodes: 2 }]) {
    const bounded = await on("get_accessibility_snapshot", bound);
    assert.deepEqual([bounded.nodeCount, bounded.truncated], [2, true]);
  }
});

test("a screenshot has its scale and quality, and waits for the page to be quiet", async () => {
  const held = Promise.withResolvers();
  site.route("/slow", () => held.promise);
  const page = await open(square("red", 400, 200));
  const shoot = (args) => agent.call("firefox_screenshot", { tabId, ...args });
  const [half, full] = [pictureIn(await shoot()), pictureIn(await shoot({ scale: 1, format: "png" }))];
  assert.deepEqual([half.width * 2, full.mimeType], [await page.read("innerWidth"), "image/png"]);
  assert.ok(Math.abs(half.find("red").centre[0] - 210) <= 1);
  const sizeAt = async (quality) => (await shoot({ quality, skipReadiness: true })).images[0].data.length;
  assert.ok((await sizeAt(10)) < (await sizeAt(100)));

  await page.read("void fetch('/slow').then(() => (red.style.background = 'blue'))");
  await site.received("/slow");
  assert.equal(JSON.parse((await shoot({ maxWait: 200 })).text).readiness.timedOut, true);
  const waiting = shoot({ maxWait: 15_000 });
  held.resolve("done");
  assert.deepEqual(pictureIn(await waiting).colours(), ["blue"]);
  assert.equal(JSON.parse((await waiting).text).readiness.timedOut, false);
});

test("the console and the network are filtered, with headers on request", async () => {
  await Promise.all(["get_console", "get_network"].map((tool) => on(tool, { clear: true })));
  site.route("/api", () => ({ json: {}, headers: { "x-answer": "42" } }));
  const page = await open(`<script>console.warn("low"); console.log("fine");
    var done = Promise.all(["/api", "/gone"].map((path) => fetch(path, {headers: {authorization: "hunter2"}}).then((r) => r.text())))</script>`);
  await page.read("done");
  assert.deepEqual((await on("get_console", { level: "warn" })).logs.map(({ message }) => message), ["low"]);
  const paths = async (args) => (await on("get_network", args)).requests.map(({ url }) => new URL(url).pathname).sort();
  assert.deepEqual([await paths({ type: "xmlhttprequest" }), await paths({ status: 404 })], [["/api", "/gone"], ["/gone"]]);
  const [api] = (await on("get_network", { type: "fetch", status: "200", includeHeaders: true, clear: true })).requests;
  assert.deepEqual([api.responseHeaders["x-answer"], api.requestHeaders.authorization], ["42", "(hidden)"]);
  assert.deepEqual(await paths(), []);
});

test("the viewport takes a device, and the window a size", async () => {
  const page = await open(`<meta name="viewport" content="width=device-width">`);
  await on("set_viewport", { device: "iphone-se" });
  assert.deepEqual(await page.read("[innerWidth, innerHeight]"), [375, 667]);
  await on("resize_window", { width: 800, height: 600 });
  await until("the page to widen", async () => (await page.read("innerWidth")) === 800);
});

test("the loop's tools start, show and stop what the hook enforces", async () => {
  const input = JSON.stringify({ session_id: "a", cwd: agent.cwd });
  const hook = async () => (await shell(["loop", "hook"], { home: agent.home, input })).stdout;
  await call("start_loop", { prompt: "Fix the tests", maxIterations: 5 });
  assert.equal(JSON.parse(await hook()).reason, "Fix the tests");
  assert.equal((await call("loop_status")).iteration, 1);
  await call("stop_loop");
  assert.deepEqual([await hook(), await call("loop_status")], ["", { active: false }]);
});

test("diagnose gives the doctor's findings", async () => {
  const { ok, findings } = await call("diagnose");
  assert.ok(ok);
  assertHas(findings.find(({ check }) => check === "connection").seen, "launched browser");
});

test("agents see who holds the pool, queue when it is full, and give way", async () => {
  const options = await openOptions(person);
  await options.read(() => {
    const limit = Object.assign(document.querySelector("input[type=number]"), { value: 3 });
    for (const type of ["input", "change"]) limit.dispatchEvent(new Event(type, { bubbles: true }));
    limit.form?.requestSubmit();
  });
  await until("the limit to hold", async () => (await call("get_tabs")).maxTabs === 3);
  const [other, urls] = [await join("Second"), [1, 2, 3].map((n) => site.page(`<title>Private ${n}</title>`))];
  const asOther = callOf(other);
  assert.equal((await asOther("request_tab_space")).queued, false);
  const [second] = [await call("create_window", { url: urls[0] }), await call("create_window", { url: urls[1] })];
  assert.equal((await call("grant_tab_space")).granted, false);

  const seen = await asOther("get_tabs");
  assert.deepEqual([seen.tabs, seen.pool.map(({ ownerId }) => ownerId)], [[], ["First", "First", "First"]]);
  assertLacks(JSON.stringify(seen), "Private", "127.0.0.1");
  assert.equal((await asOther("request_tab_space")).position, 1);
  assert.deepEqual((await call("get_slot_requests")).pendingRequests, [{ agentId: "Second" }]);
  assert.equal((await call("grant_tab_space")).closedTabId, tabId);
  assert.equal((await call("request_tab_space")).position, 2);
  await asOther("create_window", { url: urls[2] });

  const stillOpen = async () => (await Promise.all(urls.map((url) => person.pages(url)))).map((found) => found.length);
  await call("close_tab", { tabId: second.tabId });
  assert.deepEqual(await stillOpen(), [0, 1, 1]);
  await call("close_window");
  assert.deepEqual(await stillOpen(), [0, 0, 1]);
});

testThatEveryToolWasTested();
