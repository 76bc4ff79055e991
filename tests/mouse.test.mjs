import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, launched, recording, square } from "./support/index.mjs";

const { site, agent, open } = await launched();

const scroll = (args) => agent.ok("mouse", { action: "scroll", ...args });
const drag = (args) => agent.ok("mouse", { action: "drag", ...args });
const HUGE = `<div style="width: 5000px; height: 5000px">Start</div>`;
const pane = (style, attributes = "") => `<div id="pane" style="overflow: auto; ${style}" ${attributes}>${HUGE}</div>`;
const SQUARES = square("red", 20, 20) + square("blue", 400, 300, 100);

test("hovering opens a CSS menu, reports it, and leaves it open for a click", async () => {
  const page = await open(`${recording("click")}<style>nav:not(:hover) ul { display: none }</style>
    <nav><button>Account</button><ul><li><button id="out">Sign out</button></ul></nav>`);
  assertHas(await agent.ok("mouse", { action: "hover", target: 'button "Account"' }), 'button "Sign out"');
  await agent.ok("click", { target: 'button "Sign out"' });
  assert.deepEqual(await page.read("events"), ["out"]);
});

test("hovering at a point presses nothing", async () => {
  const page = await open(recording("pointerdown") + SQUARES);
  await agent.ok("mouse", { action: "hover", at: [450, 350] });
  assert.deepEqual(await page.read("[blue.matches(':hover'), events]"), [true, []]);
});

test("a disabled button can be hovered for its tooltip", async () => {
  await open(
    `<style>button:not(:hover) + p { display: none }</style><button disabled>Pay</button><p>Add a card first</p>`,
  );
  assertHas(await agent.ok("mouse", { action: "hover", target: 'button "Pay"' }), "Add a card first");
});

test("the page scrolls by the amount in each direction", async () => {
  const page = await open(HUGE);
  for (const [direction, amount, expected] of [
    ["down", 700, [0, 700]],
    ["right", 300, [300, 700]],
    ["up", 200, [300, 500]],
    ["left", 100, [200, 500]],
  ]) {
    await scroll({ direction, amount });
    assert.deepEqual(await page.read("[scrollX, scrollY]"), expected);
  }
});

test("scrolling shows what came into view", async () => {
  await open(`<h1>Top</h1><h2 style="margin: 110vh 0 200vh">Further down</h2>`);
  assertHas(await scroll({ direction: "down" }), "Further down");
});

for (const [what, html, args] of [
  ["the pane of a page that does not scroll itself", pane("position: fixed; inset: 0 0 0 200px"), {}],
  ["the pane that is the target", pane("height: 200px; width: 300px") + HUGE, { target: "css=#pane" }],
  ["the pane at a point", pane("height: 200px; width: 300px") + HUGE, { at: [100, 100] }],
  ["a pane that swallows the wheel", pane("height: 200px", 'onwheel="return false"'), { target: "css=#pane" }],
]) {
  test(`${what} is what scrolls`, async () => {
    const page = await open(html);
    await scroll({ direction: "down", amount: 250, ...args });
    assert.deepEqual(await page.read("[pane.scrollTop, scrollY]"), [250, 0]);
  });
}

const BACKDROP = `<div style="position: fixed; inset: 0; background: #0006">`;

for (const [what, html] of Object.entries({
  "in the middle": BACKDROP + pane("margin: 25vh auto; width: 30vw; height: 40vh"),
  "at an edge": `${BACKDROP}</div>${pane("position: fixed; inset: 0 0 0 auto; width: 150px")}`,
})) {
  test(`a modal's pane ${what} scrolls, and the page behind stays even once the pane is at its end`, async () => {
    const page = await open(HUGE + html);
    await scroll({ direction: "down", amount: 250 });
    assert.deepEqual(await page.read("[pane.scrollTop, scrollY]"), [250, 0]);
    await page.read("pane.scrollTop = 1e6");
    assertHas(await scroll({ direction: "down" }), "at the end");
    assert.equal(await page.read("scrollY"), 0);
  });
}

for (const [what, html, said] of [
  ["a map that takes the wheel", `<canvas onwheel="return false"></canvas>`, "took it"],
  ["a pane that keeps its scrolling to itself", pane("height: 200px; overscroll-behavior: contain") + "<script>pane.scrollTop = 1e6</script>", "at the end"],
]) {
  test(`the page does not scroll under ${what}`, async () => {
    const page = await open(html + HUGE);
    assertHas(await scroll({ direction: "down", at: [50, 50] }), said);
    assert.equal(await page.read("scrollY"), 0);
  });
}

test("the wheel and the pointer carry their modifiers", async () => {
  const page = await open(`${recording("pointerover wheel", "event.altKey")}${SQUARES}`);
  await agent.ok("mouse", { action: "hover", target: "css=#red", modifiers: "alt" });
  await scroll({ target: "css=#red", direction: "up", modifiers: "alt" });
  assert.deepEqual((await page.read("events")).slice(-2), [true, true]);
});

test("a canvas that listens to the wheel gets a real one", async () => {
  const page = await open(`${recording("wheel", "event.isTrusted && event.deltaY")}<canvas></canvas>`);
  await scroll({ target: "css=canvas", direction: "up", amount: 120 });
  assert.deepEqual(await page.read("events"), [-120]);
});

test("a target with no direction is scrolled into view", async () => {
  const page = await open(`${HUGE}<h2 id="end">Reviews</h2>${HUGE}`);
  await scroll({ target: 'heading "Reviews"' });
  assert.ok(await page.read("(({ top, bottom }) => top >= 0 && bottom <= innerHeight)(end.getBoundingClientRect())"));
});

test("scrolling to the end of a feed reports what it loads", async () => {
  site.route("/more", () => "Second helping");
  await open(`<div style="height: 120vh">First helping</div><p id="more">Loading</p><script>
    new IntersectionObserver(async ([{ isIntersecting }]) => {
      if (isIntersecting) more.textContent = await (await fetch("/more")).text();
    }).observe(more)</script>`);
  assertHas(await scroll({ direction: "down", amount: 2000 }), "Second helping");
});

test("a pointer drag presses, moves in steps with the button held, and lets go on the target", async () => {
  const describe = "[event.type, event.buttons, event.target.id].join()";
  const page = await open(recording("pointerdown pointermove pointerup", describe) + SQUARES);
  await drag({ target: "css=#red", to: "css=#blue" });
  const events = await page.read("events");
  const held = events.slice(events.indexOf("pointerdown,1,red"));
  assert.deepEqual([held[0], held.at(-1)], ["pointerdown,1,red", "pointerup,0,blue"]);
  assert.ok(held.filter((event) => event.startsWith("pointermove,1,")).length >= 2, held.join(" "));
});

test("a drag goes from one point to another", async () => {
  const page = await open(recording("pointerdown pointerup", "[event.x, event.y]") + SQUARES);
  await drag({ at: [30, 40], to_at: [410, 320] });
  assert.deepEqual(await page.read("events"), [
    [30, 40],
    [410, 320],
  ]);
});

for (const [where, top] of [
  ["beside it", 300],
  ["far below the fold", 3000],
]) {
  test(`HTML5 drag and drop carries its data to a target ${where}`, async () => {
    const page = await open(`${square("red", 20, 20)}${square("blue", 400, top, 100)}<script>
      red.draggable = true;
      red.ondragstart = (event) => event.dataTransfer.setData("text/x-card", "card 7");
      red.ondragend = () => (window.ended = true);
      blue.ondragover = () => false;
      blue.ondrop = (event) => (window.dropped = event.dataTransfer.getData("text/x-card"));
    </script>`);
    await drag({ target: "css=#red", to: "css=#blue" });
    assert.deepEqual(await page.read("[window.dropped, window.ended]"), ["card 7", true]);
  });
}

test("a drag to nowhere leaves no button held", async () => {
  const page = await open(recording("pointerdown pointerup") + SQUARES);
  await agent.fails("not_found", "mouse", { action: "drag", target: "css=#red", to: "css=#nowhere" });
  assert.equal((await page.read("events")).length % 2, 0);
});
