// `--dialect claude`: each tool, judged by the page.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { showing } from "./support/controls.mjs";
import { speaking } from "./support/dialects.mjs";
import { assertHas, assertLacks, recording, refOf, square, startAgent, tabOf, until } from "./support/index.mjs";
import { enter, inSettings, openPanel } from "./support/panel.mjs";
import { framesOf, pictureIn } from "./support/pictures.mjs";

const { site, person, native, agent, testThatEveryToolWasTested } = await speaking("claude");
const context = async (args) => JSON.parse(await agent.ok("tabs_context_mcp", args));
const [{ tabId }] = (await context({ createIfEmpty: true })).availableTabs;
const ok = (tool, args) => agent.ok(tool, { tabId, ...args });
const computer = (action, args) => ok("computer", { action, ...args });

async function open(html) {
  const url = site.page(html);
  const tree = await ok("navigate", { url });
  return Object.assign(await person.page(url), { url, ref: (label) => refOf(tree, label) });
}

test("tabs are created, listed with their group, and closed", async () => {
  const second = tabOf(await agent.ok("tabs_create_mcp"));
  const url = site.page("<title>Second</title>");
  await agent.ok("navigate", { url, tabId: second });
  const { availableTabs, tabGroupId } = await context({ createIfEmpty: true });
  assert.deepEqual(availableTabs.slice(1), [{ tabId: second, title: "Second", url }]);
  assert.equal((await person.onTab(url, "get")).groupId, tabGroupId);
  await agent.ok("tabs_close_mcp", { tabId: second });
  assert.deepEqual(await person.pages(url), []);
});

test("navigate goes back and forward", async () => {
  const [first, second] = [await open("<h1>One</h1>"), await open("<h1>Two</h1>")];
  await ok("navigate", { url: "back" });
  assert.equal(await second.read("location.href"), first.url);
  await ok("navigate", { url: "forward" });
  assert.equal(await second.read("location.href"), second.url);
});

test("computer clicks and hovers by ref and by a screenshot's coordinates", async () => {
  const describe = "`${event.type} ${event.target.id} ${event.detail}${event.shiftKey ? ' shift' : ''}`";
  const page = await open(`<button id="go">Go</button>${square("red", 300, 200)}${square("blue", 500, 200)}
    ${recording("click contextmenu mouseover", describe)}`);
  const picture = pictureIn(await agent.call("computer", { action: "screenshot", tabId }));
  const coordinate = picture.find("red").centre;
  await computer("left_click", { ref: page.ref("Go"), modifiers: "shift" });
  await computer("double_click", { coordinate });
  await computer("triple_click", { ref: page.ref("Go") });
  await computer("hover", { coordinate: picture.find("blue").centre });
  await computer("right_click", { coordinate });
  const seen = (await page.read("events")).join("\n");
  assertHas(seen, "click go 1 shift", "click red 2", "click go 3", "mouseover blue", "contextmenu red");

  const region = [-10, -10, 10, 10].map((offset, at) => coordinate[at % 2] + offset);
  assert.ok(pictureIn(await agent.call("computer", { action: "zoom", region, tabId })).find("red").share > 0.9);
});

test("computer types, presses keys, drags, scrolls and waits", async () => {
  const page = await open(`<input aria-label="Name"><p style="height: 4000px"></p><button>End</button>
    ${recording("mousedown mouseup", "[event.clientX, event.clientY]")}`);
  await computer("left_click", { ref: page.ref("Name") });
  await computer("type", { text: "Adaxx" });
  await computer("key", { text: "BackSpace", repeat: 2 });
  assert.equal(await page.read("document.querySelector('input').value"), "Ada");
  await computer("left_click_drag", { start_coordinate: [300, 100], coordinate: [400, 200] });
  assert.deepEqual((await page.read("events")).slice(-2).flat(), [300, 100, 400, 200]);
  await computer("scroll", { coordinate: [300, 300], scroll_direction: "down" });
  assert.equal(await page.read("scrollY"), 300);
  await computer("scroll_to", { ref: refOf(await ok("find", { query: "end button" }), "End") });
  assert.ok(await page.read("document.querySelector('button').getBoundingClientRect().bottom <= innerHeight"));
  const before = await page.read("performance.now()");
  await computer("wait", { duration: "0.2" });
  assert.ok((await page.read("performance.now()")) - before >= 200);
});

test("Enter and Escape answer a dialog", async () => {
  const page = await open(`<script>var answers = []</script><button onclick="answers.push(confirm('Sure?'))">Ask</button>`);
  for (const text of ["Return", "Escape"]) {
    assertHas(await computer("left_click", { ref: page.ref("Ask") }), "Sure?", "Escape to dismiss");
    await computer("key", { text });
  }
  assert.deepEqual(await page.read("answers"), [true, false]);
});

test("read_page keeps to the viewport, a ref, a filter and max_chars; get_page_text reads on", async () => {
  await open(`<main><h1>Top</h1>${"<button>Near</button>".repeat(30)}<p style="margin-top: 3000px">Far below
    <select aria-label="Size"><option>Huge</select></main>`);
  const tree = await ok("read_page");
  assertHas(tree, 'heading "Top"');
  assertLacks(tree, "Far below");
  assertLacks(await ok("read_page", { filter: "interactive" }), 'heading "Top"', "Size");
  assertHas(await ok("read_page", { ref_id: refOf(await ok("find", { query: "size" }), "combobox") }), "Huge");
  const cut = await ok("read_page", { max_chars: 200 });
  assertHas(cut, "Raise max_chars");
  assert.ok(cut.split("\n").slice(1, -1).join("\n").length <= 200, cut);
  assertHas(await ok("get_page_text"), "Top", "Far below");
});

test("form_input sets fields of each kind, and javascript_tool runs in the page", async () => {
  const page = await open(`<form><input name="n" type="number" aria-label="Count"><input name="c" type="checkbox"
    aria-label="Agree"><select name="s" aria-label="Plan"><option>Free<option>Team</select></form>`);
  for (const [label, value] of [["Count", 7], ["Agree", true], ["Plan", "Team"]]) {
    await ok("form_input", { ref: page.ref(label), value });
  }
  assert.deepEqual(await page.read("Object.fromEntries(new FormData(document.forms[0]))"), { n: "7", c: "on", s: "Team" });
  assertHas(await ok("javascript_tool", { action: "javascript_exec", text: "window.ran = 6; ran * 7" }), "42");
  assert.equal(await page.read("window.ran"), 6);
});

test("the logs are filtered before they are limited, and can be cleared", async () => {
  await ok("read_console_messages", { clear: true });
  await open(`<script>console.error("disk full"); for (let n = 0; n < 400; n++) console.log("tick " + n + "!".repeat(200));
    fetch("/api/cart"); fetch("/other")</script>`);
  const errors = await ok("read_console_messages", { onlyErrors: true });
  assertHas(errors, "disk full");
  assertLacks(errors, "tick");
  const matching = await ok("read_console_messages", { pattern: "^tick (7|8|9)!|nothing", limit: 2, clear: true });
  assert.deepEqual(matching.match(/tick \d+/g), ["tick 8", "tick 9"]);
  assertHas(await ok("read_console_messages"), "No entries");
  const requests = await ok("read_network_requests", { urlPattern: "/API/", clear: true });
  assertHas(requests, "/api/cart");
  assertLacks(requests, "/other");
  assertLacks(await ok("read_network_requests"), "/api/cart");
});

test("files and earlier screenshots are uploaded, by ref and by coordinate", async () => {
  const send = "for (const file of (event.dataTransfer ?? this).files) fetch('/got/' + file.name, {method: 'POST', body: file})";
  const page = await open(`<input type="file" aria-label="File" onchange="${send}">
    <div style="position: absolute; inset: 200px" ondragover="event.preventDefault()"
      ondrop="event.preventDefault(); ${send}">Drop here</div>`);
  writeFileSync(join(agent.cwd, "note.txt"), "hello");
  await ok("file_upload", { ref: page.ref("File"), paths: ["note.txt"] });
  assert.equal((await site.received("/got/note.txt")).text, "hello");

  const { text, images } = await agent.call("computer", { action: "screenshot", tabId });
  const [, imageId] = text.match(/imageId: (\S+)/);
  await ok("upload_image", { imageId, ref: page.ref("File") });
  await ok("upload_image", { imageId, coordinate: [400, 300], filename: "dropped.jpg" });
  for (const name of ["screenshot.jpeg", "dropped.jpg"]) {
    assert.equal((await site.received(`/got/${name}`)).body.toString("base64"), images[0].data);
  }
  await agent.fails("not_found", "upload_image", { imageId: "note.txt", ref: page.ref("File") });
});

test("gif_creator records until it is stopped, and exports with the overlays asked for, to a file or the page", async () => {
  const page = await open(`${square("red", 500, 100)}<button>Go</button>
    <body style="height: 90vh" ondragover="return false" ondrop="fetch('/gif', { method: 'POST', body: event.dataTransfer.files[0] }); return false">`);
  const gif = (action, args) => ok("gif_creator", { action, ...args });
  await gif("start_recording");
  await computer("left_click", { ref: page.ref("Go") });
  await gif("stop_recording");
  await computer("left_click", { ref: page.ref("Go") });
  await gif("export", { filename: "bare.gif", download: true, options: { showClickIndicators: false, showProgressBar: false } });
  const bare = framesOf(readFileSync(join(agent.cwd, "bare.gif")));
  assert.deepEqual(bare.map((frame) => [frame.colours(), frame.find("accent", [0, 0, 400, 9999])]), Array(3).fill([["red"], undefined]));

  await gif("export", { coordinate: [300, 400] });
  assert.ok(framesOf((await site.received("/gif")).body)[1].find("accent", [0, 0, 200, 100]));
  await gif("clear");
  await agent.fails("invalid_argument", "gif_creator", { action: "export" });
});

test("a prompt that the person saves in the panel is a shortcut", async () => {
  const panel = await openPanel(person);
  await inSettings(panel, async () => {
    await enter(panel, "Name", "Tidy", "Saved prompts");
    await enter(panel, "Prompt", "Close old tickets.");
    await panel.click("Save prompt");
    await showing(panel, "/tidy");
  });
  await panel.close();
  assert.deepEqual(JSON.parse(await agent.ok("shortcuts_list")).shortcuts.map(({ command }) => command), ["tidy"]);
  assertHas(await agent.ok("shortcuts_execute", { command: "/Tidy" }), "Close old tickets.");
  assertHas(await agent.fails("not_found", "shortcuts_execute", { command: "mess" }), "tidy");
});

test("browser_batch runs in order, stops at the first error, and runs nothing if an action is malformed", async () => {
  const page = await open(`<script>var presses = 0</script><button onclick="presses++">Add</button>`);
  const press = { name: "computer", input: { action: "left_click", ref: page.ref("Add"), tabId } };
  const shot = { name: "computer", input: { action: "screenshot", tabId } };
  assert.equal((await agent.call("browser_batch", { actions: [press, shot, press] })).images.length, 1);
  const failing = { name: "javascript_tool", input: { text: "throw 1", tabId } };
  assertHas(await agent.fails("script_error", "browser_batch", { actions: [press, failing, press] }), "action 2");
  for (const bad of [{ name: "find", input: {} }, { name: "browser_batch", input: { actions: [press] } }]) {
    await agent.fails("invalid_argument", "browser_batch", { actions: [press, bad] });
  }
  assert.equal(await page.read("presses"), 3);
});

test("update_plan is judged by the gate, and resize_window resizes the session's own window", async () => {
  await agent.ok("update_plan", { domains: ["shop.localhost"], approach: ["Buy a mug"] });
  const narrow = await startAgent({ home: agent.home, flags: ["--dialect", "claude", "--block", "shop.localhost"] });
  await narrow.fails("blocked", "update_plan", { domains: ["shop.localhost"] });
  const page = await open("<h1>Sized</h1>");
  await ok("resize_window", { width: 700, height: 600 });
  await until("the page to narrow", async () => (await page.read("innerWidth")) === 700);
});

test("bad arguments are refused by the dialect's own names, and unlisted tools have no door", async () => {
  assertHas(await agent.fails("invalid_argument", "computer", { action: "left_click", tabId }), "`coordinate` or `ref`");
  assertHas(await agent.fails("invalid_argument", "computer", { action: "wait", duration: 31 }), "30 seconds");
  assertHas(await agent.fails("invalid_argument", "read_page", { tab: tabId }), "`tabId`");
  assertHas(await agent.fails("invalid_argument", "read_pages"), "`read_page`");
  for (const caller of [agent, native]) await caller.fails("invalid_argument", "outline", { limit: 5 });
  await native.fails("invalid_argument", "batch", { steps: [{ tool: "pool" }] });
});

testThatEveryToolWasTested();
