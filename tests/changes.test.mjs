import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { assertHas, assertLacks, launched, refOf } from "./support/index.mjs";

const { site, agent, open } = await launched();

const pageWith = (onclick, rest = "") => `<button id="go" onclick="${onclick}">Go</button><p id="out"></p>${rest}
  <script>const load = async (url) => (out.textContent = await (await fetch(url)).text())</script>`;
const go = () => agent.ok("click", { target: 'button "Go"' });
const changesIn = (report) => report.split("\n").filter((line) => /^[-+~] /.test(line));

site.route("/slow", ({ query }) => sleep(400, `Late ${query.q}`));

test("added, removed and altered lines are reported, and the rest is not", async () => {
  const onclick = "out.innerHTML = '<a href=/next>Next</a>'; old.remove(); box.checked = true";
  const rest = `<h2 id="old">Old</h2><label><input id="box" type="checkbox">Agree</label><h2>Constant</h2>`;
  await open(pageWith(onclick, rest));
  const report = await go();
  assert.match(report, /^\+ +link "Next" \[ref_\d+\]/m);
  assert.match(report, /^- +heading "Old"/m);
  assert.match(report, /^~ +checkbox "Agree".*\(checked\)/m);
  assertLacks(report, "Constant");
});

test("a ref from a report can be used at once", async () => {
  const page = await open(pageWith("out.innerHTML = '<button onclick=done=true>Confirm</button>'"));
  await agent.ok("click", { target: refOf(await go(), 'button "Confirm"') });
  assert.equal(await page.read("done"), true);
});

test("an action that changes nothing says so, without title or URL", async () => {
  const page = await open(`<title>Quiet</title>${pageWith("")}`);
  const report = await go();
  assert.equal(report.split("\n")[0], `[tab ${page.tab}]`);
  assert.match(report, /nothing changed/i);
});

test("scrolling to the target is no change", async () => {
  const page = await open(`<h1>Top</h1><div style="height: 4000px"></div>${pageWith("", "<h2>Bottom</h2>")}`);
  assert.deepEqual(changesIn(await go()), []);
  assert.ok((await page.read("scrollY")) > 0);
});

test("a change far outside the viewport is reported", async () => {
  await open(pageWith("far.textContent = 'Saved below'", `<p id="far" style="margin-top: 5000px">Unsaved</p>`));
  assertHas(await go(), "Saved below");
});

test("a change in a cross-site frame is reported", async () => {
  const inner = site.page(pageWith("out.textContent = 'Paid inside'"), { host: "pay.localhost" });
  await open(`<iframe src="${inner}"></iframe>`);
  assertHas(await go(), "Paid inside");
});

test("what changed between calls is reported once", async () => {
  const page = await open(pageWith(""));
  await page.read("out.textContent = 'Meanwhile'");
  assertHas(await go(), "Meanwhile");
  assertLacks(await go(), "Meanwhile");
});

test("a flood of changes is cut to the budget", async () => {
  await open(pageWith("out.innerHTML = Array.from({ length: 2000 }, (_, n) => '<li>Result ' + n).join('')"));
  const report = await go();
  assertHas(report, "Result 0");
  assert.ok(countTokens(changesIn(report).join("\n")) <= 1000, report);
});

for (const [cause, onclick] of Object.entries({
  "a request that takes 400 ms": "load('/slow?q=data')",
  "a request that follows another": "fetch('/slow').then(() => load('/slow?q=data'))",
  "a short timer": "setTimeout(() => (out.textContent = 'Late data'), 200)",
  "the next animation frame": "requestAnimationFrame(() => (out.textContent = 'Late data'))",
})) {
  test(`data from ${cause} is in the click's result`, async () => {
    await open(pageWith(onclick));
    assertHas(await go(), "Late data");
  });
}

for (const [tool, args] of Object.entries({
  keyboard: { target: 'textbox "Search"', text: "mugs" },
  fill: { fields: [{ target: 'textbox "Search"', value: "mugs" }] },
})) {
  test(`data behind a 300 ms debounce is in the result of ${tool}`, async () => {
    const oninput = "clearTimeout(window.timer); timer = setTimeout(() => load('/slow?q=' + this.value), 300)";
    await open(pageWith("", `<input aria-label="Search" oninput="${oninput}">`));
    assertHas(await agent.ok(tool, args), "Late mugs");
  });
}

site.route("/stream", (_, response) => {
  response.writeHead(200, { "content-type": "text/event-stream" }).write("data: first\n\n");
});

for (const [what, script] of Object.entries({
  polls: "(function poll() { fetch('/slow').then(() => setTimeout(poll, 20)) })()",
  streams: "new EventSource('/stream'); fetch('/stream').then((reply) => reply.text())",
  animates: "(function draw(time) { clock.textContent = time; requestAnimationFrame(draw) })()",
})) {
  for (const [since, atLoad, atClick] of [
    ["it loaded", script, ""],
    ["the click", "", script],
  ]) {
    test(`a page that ${what} for ever since ${since} still answers`, async () => {
      await open(pageWith(`out.textContent = 'Pressed'; ${atClick}`, `<p id="clock"></p><script>${atLoad}</script>`));
      assertHas(await go(), "Pressed");
    });
  }
}

for (const [how, onclick] of Object.entries({
  "at once": "location = next.href",
  "after a request": "fetch('/slow').then(() => (location = next.href))",
})) {
  test(`a click that navigates ${how} shows the new page`, async () => {
    const url = site.page("<title>Receipt</title><h1>Thank you</h1>", { host: "bank.localhost" });
    const page = await open(pageWith(onclick, `<link id="next" href="${url}">`));
    assertHas(await go(), `[tab ${page.tab}] Receipt | ${url}`, 'heading "Thank you"');
  });
}

test("failed requests and console errors are reported, and plain logs are not", async () => {
  site.route("/api/save", () => ({ status: 500, body: "" }));
  await open(pageWith("fetch('/api/save'); console.log('Chatter'); console.error('Bad state'); undefinedFunction()"));
  const report = await go();
  assertHas(report, "/api/save", "500", "Bad state", "undefinedFunction");
  assertLacks(report, "Chatter");
});
