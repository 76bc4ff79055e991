// A mouse button that stays down: paths, holds, lists, and `down`, `move` and `up`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FULL, assertHas, launched, recording, square, startAgent } from "./support/index.mjs";

const { site, agent, open } = await launched();

const mouse = (action, args) => agent.ok("mouse", { action, ...args });
const SQUARES = square("red", 20, 20) + square("blue", 400, 300, 100);
const [RED, BLUE] = ["css=#red", "css=#blue"];
const TRACE = recording("pointerdown pointermove pointerup click", "[event.type, event.buttons, event.x, event.y].join()");
const whileDown = (events) => events.slice(events.findIndex((it) => it.startsWith("pointerdown")));

test("a path is followed point by point, with its button and modifiers", async () => {
  const page = await open(recording("pointerdown pointermove pointerup", "[event.buttons, event.shiftKey, event.x, event.y].join()"));
  const corners = [50, 50, 90, 50, 90, 90, 50, 90, 60, 60, 70, 60, 70, 70, 60, 70];
  await mouse("drag", { path: corners, button: "middle", modifiers: "shift" });
  const held = [...new Set(await page.read("events"))].filter((it) => it.startsWith("4,true,"));
  assert.deepEqual(held.flatMap((it) => it.split(",").slice(2).map(Number)), corners);
  assert.equal(await page.read("events.at(-1)"), "0,true,60,70");
});

test("a button stays down from call to call, is replayed by a flow, and keeps a click out meanwhile", async () => {
  const page = await open(`<body style="user-select: none">${TRACE}${SQUARES}`);
  await agent.ok("record", { action: "start", format: "flow" });
  await mouse("down", { target: RED, offset: [5, 6] });
  assertHas(await agent.fails("invalid_argument", "click", { target: BLUE }), "still down");
  await mouse("move", { at: [200, 100] });
  assert.equal(await page.read("events.at(-1)"), "pointermove,1,200,100");
  await mouse("up", { target: BLUE, offset: [10, 20] });
  const [down, ...rest] = whileDown(await page.read("events")).filter((it) => !it.startsWith("click"));
  assert.deepEqual([down, rest.pop()], ["pointerdown,1,25,26", "pointerup,0,410,320"]);
  assert.ok(rest.every((it) => it.startsWith("pointermove,1,")), rest.join(" "));
  assertHas(await agent.fails("invalid_argument", "mouse", { action: "up" }), "no mouse button is down");

  await agent.ok("record", { format: "flow", save: "held.json" });
  const { steps } = JSON.parse(readFileSync(join(agent.cwd, "held.json"), "utf8"));
  await page.read("events.length = 0");
  await agent.ok("batch", { steps });
  assert.deepEqual((await page.read("events")).filter((it) => /down|up/.test(it)), [down, "pointerup,0,410,320"]);
});

test("an HTML5 drag lasts from `down` to `up`, and finds a zone that shows only meanwhile", async () => {
  const page = await open(`${SQUARES}<p id="bin" hidden style="margin: 150px">Bin</p><script>
    red.draggable = true;
    red.ondragstart = ({ dataTransfer }) => (dataTransfer.setData("text/x-card", "7"), void setTimeout(() => (bin.hidden = false)));
    bin.ondragover = () => false;
    bin.ondrop = ({ dataTransfer }) => (window.dropped = dataTransfer.getData("text/x-card"))</script>`);
  await mouse("move", { target: RED });
  await mouse("down");
  assertHas(await mouse("move", { at: [100, 60] }), "Bin");
  await mouse("up", { target: "text=Bin" });
  assert.equal(await page.read("window.dropped"), "7");
});

test("an offset is measured from the corner of the target, or of a drag's end, wherever that is scrolled", async () => {
  const page = await open(`${recording("pointerup", "[event.target.id, event.offsetX, event.offsetY].join()")}
    ${square("red", 20, 20)}${square("blue", 100, 100, 3000)}`);
  await agent.ok("click", { target: BLUE, offset: [2500, 2000] });
  await mouse("drag", { target: RED, to: BLUE, offset: [30, 1500], hold_ms: 0 });
  assertHas(await agent.fails("invalid_argument", "click", { target: RED, offset: [41, 5] }), "40 by 40");
  assert.deepEqual(await page.read("events"), ["blue,2500,2000", "blue,30,1500"]);
});

/** The card can be moved only after the button has been still on it until `ready`, a script, says so. */
const needingHold = (ready) => `${SQUARES}<script>
  let down, isReady = () => false, isLifted;
  red.onpointerdown = (event) => { down = event; ${ready} };
  onpointermove = ({ x }) => { if (down && x !== down.x) isLifted ??= isReady() };
  blue.onpointerup = () => (window.moved = isLifted)</script>`;

for (const [what, ready, args, skip] of [
  ["a timer", "setTimeout(() => (isReady = () => true), 450)"],
  ["the clock", "isReady = () => performance.now() - down.timeStamp > 200", {}, !FULL],
  ["`hold_ms`", "isReady = () => performance.now() - down.timeStamp > 700", { hold_ms: 750 }],
]) {
  test(`a drag holds still first for as long as ${what} asks`, { skip }, async () => {
    const page = await open(needingHold(ready));
    await mouse("drag", { target: RED, to: BLUE, ...args });
    assert.equal(await page.read("window.moved"), true);
  });
}

test("a drag that goes nowhere is a long press", async () => {
  const page = await open(`${recording("pointerdown pointerup", "event.target === red && event.timeStamp")}${SQUARES}`);
  await mouse("drag", { target: RED, hold_ms: 200 });
  const [down, up] = await page.read("events");
  assert.ok(down && up - down >= 200, `${down} to ${up}`);
});

/** Its items change places once the pointer is beyond the middle of one. */
const sortable = (style, names = "Ash Birch Cedar Elm") => `<div id="list" style="display: flex; user-select: none; ${style}">
  ${names.split(" ").map((name) => `<div class="tree" style="padding: 0 50px 30px 0"><b>${name}</b></div>`).join("")}</div><script>
  let carried;
  list.onpointerdown = ({ target }) => (carried = target.closest(".tree"));
  onpointerup = () => (carried = undefined);
  list.onpointermove = ({ target, x, y }) => {
    const over = target.closest(".tree");
    if (!carried || !over || over === carried) return;
    const [box, isColumn] = [over.getBoundingClientRect(), list.style.flexDirection === "column"];
    const beyond = isColumn ? y - box.y - box.height / 2 : x - box.x - box.width / 2;
    const isLater = [...list.children].indexOf(over) > [...list.children].indexOf(carried);
    if (isLater ? beyond > 1 : beyond < -1) over[isLater ? "after" : "before"](carried);
  }</script>`;
const ORDER = "[...list.children].map((it) => it.textContent).join(' ')";

for (const [what, style, skip] of [
  ["a column", "flex-direction: column"],
  ["a row", "flex-direction: row", !FULL],
  ["a pane that must scroll", "flex-direction: column; height: 100px; overflow: auto", !FULL],
]) {
  test(`an item takes its target's place in ${what}, in both directions`, { skip }, async () => {
    const page = await open(sortable(style));
    await mouse("drag", { target: "text=Ash", to: "text=Elm", hold_ms: 0 });
    assert.equal(await page.read(ORDER), "Birch Cedar Elm Ash");
    await mouse("drag", { target: "text=Elm", to: "text=Birch", hold_ms: 0 });
    assert.equal(await page.read(ORDER), "Elm Birch Cedar Ash");
  });
}

test("a card that is dragged to a column's heading is let go in that column's list", async () => {
  const column = (name, cards) => `<section style="width: 150px"><h2>${name}</h2><ul id="${name}" style="min-height: 60px">${cards}</ul></section>`;
  const page = await open(`${recording("pointerup")}<main style="display: flex">
    ${column("Open", "<li>Mend the kiln")}${column("Begun", "")}${column("Done", "")}</main>`);
  await mouse("drag", { target: "text=Mend the kiln", to: 'heading "Done"', hold_ms: 0 });
  assert.deepEqual(await page.read("events"), ["Done"]);
});

test("a drag follows a zone that moves as it starts, and never starts for one that is covered", { skip: !FULL }, async () => {
  const page = await open(`${recording("pointerdown pointerup")}${SQUARES}${square("lime", 600, 20)}${square("tan", 590, 10, 60)}
    <script>onpointermove = ({ buttons, x }) => buttons && x > 200 && (blue.style.top = "100px")</script>`);
  await agent.fails("covered", "mouse", { action: "drag", target: RED, to: "css=#lime" });
  await mouse("drag", { target: RED, to: BLUE, hold_ms: 0 });
  assert.deepEqual(await page.read("events"), ["red", "blue"]);
});

test("a frame keeps the pointer that went down in it", { skip: !FULL }, async () => {
  const inner = site.page(`${square("red", 0, 0)}<script>onpointerup = ({ x, y }) => fetch("/let-go?at=" + [x, y])</script>`, { host: "pad.localhost" });
  await open(`<iframe src="${inner}" style="position: absolute; left: 100px; top: 100px; border: 0"></iframe>`);
  await mouse("drag", { path: [110, 110, 150, 150, 600, 400] });
  assert.equal((await site.received("/let-go")).query.at, "500,300");
});

test("a button that is down when its session ends comes up, with no click", async () => {
  const other = await startAgent({ home: agent.home });
  const url = site.page(`<button>Delete</button><script>
    for (const type of ["pointerup", "click"]) addEventListener(type, () => navigator.sendBeacon("/" + type))</script>`);
  await other.ok("navigate", { url });
  await other.ok("mouse", { action: "down", target: 'button "Delete"' });
  await other.close();
  await site.received("/pointerup");
  assert.deepEqual(site.requestsTo("/click"), []);
});
