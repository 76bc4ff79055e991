import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertHas, assertLacks, launched, recording, refsOf } from "./support/index.mjs";

const { site, agent, open } = await launched();

const CLICKS = recording("click");
const PAY = `<button id="pay">Pay</button>`;
const PAY_TARGET = { target: 'button "Pay"' };
const BANNER = `<div id="banner" role="dialog" aria-label="Cookies"
  style="position: fixed; inset: 0; background: white">We use cookies</div>`;
const gap = (pixels) => `<div style="height: ${pixels}px"></div>`;

test("a click is trusted, and comes as a real mouse sends it", async () => {
  const types = "pointerdown mousedown focusin pointerup mouseup click";
  const page = await open(recording(types, "event.isTrusted && event.type") + PAY);
  await agent.ok("click", { target: page.ref('button "Pay"') });
  assert.deepEqual(await page.read("events"), types.split(" "));
});

for (const [args, type, expected] of [
  [{ button: "right" }, "contextmenu", "event.button === 2"],
  [{ button: "middle" }, "auxclick", "event.button === 1"],
  [{ count: 2 }, "dblclick", "event.detail === 2"],
  [{ modifiers: "shift" }, "click", "event.shiftKey && !event.ctrlKey"],
  [{ modifiers: "ctrl+alt" }, "click", "event.ctrlKey && event.altKey && !event.shiftKey"],
]) {
  test(`${JSON.stringify(args)} gives one ${type}`, async () => {
    const page = await open(recording(type, expected) + PAY);
    await agent.ok("click", { ...PAY_TARGET, ...args });
    assert.deepEqual(await page.read("events"), [true]);
  });
}

test("three clicks select a paragraph", async () => {
  const page = await open("<p>All of these words</p>");
  await agent.ok("click", { target: "text=All of these words", count: 3 });
  assert.equal(await page.read("getSelection().toString().trim()"), "All of these words");
});

test("every form of target reaches its element", async () => {
  const row = (name, id) => `<tr><td>${name}</td><td><button id="${id}">Delete</button></td></tr>`;
  const page = await open(`${CLICKS}${PAY} <span id="forgot">Forgot password</span>
    <table>${row("Red mug", "red")}${row("Blue mug", "blue")}</table>`);
  const targets = ['button "  PAY "', "text=Forgot password", "css=table #red", 'row "Blue mug" >> button "Delete"'];
  for (const target of targets) await agent.ok("click", { target });
  assert.deepEqual(await page.read("events"), ["pay", "forgot", "red", "blue"]);
});

for (const [where, html] of Object.entries({
  "far below the fold": gap(5000) + PAY,
  "on a page that scrolls smoothly": `<style>html { scroll-behavior: smooth }</style>${gap(5000)}${PAY}`,
  "under a sticky header": `<header id="header" style="position: sticky; top: 0; height: 150px; background: grey"></header>
    ${gap(1000)}${PAY}${gap(3000)}<script>scrollTo(0, pay.offsetTop - 50)</script>`,
  "under a header that covers the middle of the window": `${gap(2000)}${PAY}${gap(3000)}
    <header id="header" style="position: fixed; inset: 0 0 35% 0; background: grey"></header>`,
  "in a scrolled pane inside another": `<div style="height: 200px; overflow: auto">${gap(900)}
    <div style="width: 200px; overflow: auto"><div style="margin-left: 900px">${PAY}</div></div></div>`,
  "that is still moving": `${PAY}<script>pay.animate({ translate: ["0", "600px 300px"] }, { duration: 500, fill: "both" })</script>`,
  "wrapped over two lines": `<p style="width: 20ch; font: 16px/3 monospace">Fifteen letters
    <a id="pay" role="button" aria-label="Pay" tabindex="0">ab cdefg</a> and more</p>`,
  "that is rotated and scaled": `<div style="margin: 200px; width: 60px; transform: rotate(50deg) scale(2)">${PAY}</div>`,
  "whose middle alone is covered": `<button id="pay" style="position: absolute; inset: 0; width: 300px; height: 90px">Pay</button>
    <div id="badge" style="position: absolute; left: 130px; top: 30px; width: 40px; height: 30px; background: red"></div>`,
  "under a layer that lets clicks through": `${PAY}<div style="position: fixed; inset: 0; pointer-events: none"></div>`,
  "taller than the window": `<button id="pay" style="height: 4000px">Pay</button>`,
})) {
  test(`a button ${where} is clicked`, async () => {
    const page = await open(CLICKS + html);
    await agent.ok("click", PAY_TARGET);
    assert.deepEqual(await page.read("events"), ["pay"]);
  });
}

for (const [frame, host, style] of [
  ["a scaled frame", "127.0.0.1", "transform: scale(0.5); border: 20px solid; padding: 15px"],
  ["a scaled cross-site frame", "pay.localhost", "transform: scale(0.5); border: 20px solid; padding: 15px"],
  ["a rotated frame", "127.0.0.1", "margin: 100px; transform: rotate(100deg) skewX(10deg); border: 20px solid"],
  ["a rotated cross-site frame", "pay.localhost", "margin: 100px; rotate: -35deg; scale: -0.8 0.7; padding: 15px"],
  ["a cross-site frame far below the fold", "pay.localhost", "margin-top: 4000px"],
]) {
  test(`a button in ${frame} is clicked`, async () => {
    const path = `/paid-${site.requests.length}`;
    const inner = site.page(`${gap(900)}<button style="margin-left: 300px" onclick="fetch('${path}')">Pay</button>`, {
      host,
    });
    await open(`<iframe src="${inner}" width="600" height="400" style="${style}"></iframe>`);
    await agent.ok("click", PAY_TARGET);
    await site.received(path);
    assert.equal(site.requestsTo(path).length, 1);
  });
}

test("a canvas is clicked through the empty layer that takes its widget's input", async () => {
  const page = await open(`${CLICKS}<div style="position: relative; width: 300px"><canvas style="display: block"></canvas>
    <div id="layer" style="position: absolute; inset: 0"></div></div>`);
  assertHas(await agent.ok("click", { target: "css=canvas", offset: [10, 10] }), "Clicked");
  assert.deepEqual(await page.read("events"), ["layer"]);
});

test("a button in a closed shadow root is clicked", async () => {
  const page = await open(`<div><template shadowrootmode="closed">
    <button onclick="window.pressed = true">Pay</button></template></div>`);
  await agent.ok("click", PAY_TARGET);
  assert.equal(await page.read("pressed"), true);
});

test("a transparent checkbox under its styled label is toggled once", async () => {
  const page = await open(`<input id="box" type="checkbox" style="position: absolute; opacity: 0">
    <label for="box" style="position: relative; padding: 8px; background: tan">I agree</label>`);
  await agent.ok("click", { target: 'checkbox "I agree"' });
  assert.equal(await page.read("box.checked"), true);
});

for (const [code, what, html, target = 'button "Pay"'] of [
  ["covered", "a button under a banner", PAY + BANNER],
  ["covered", "a button under a transparent layer", `${PAY}<div id="layer" style="position: fixed; inset: 0"></div>`],
  ["disabled", "a disabled button", `<button id="pay" disabled>Pay</button>`],
  ["disabled", "a button in a disabled fieldset", `<fieldset disabled>${PAY}</fieldset>`],
  ["disabled", "a button that is aria-disabled", `<button id="pay" aria-disabled="true">Pay</button>`],
  ["not_visible", "a hidden button", `<div hidden>${PAY}</div>`, "css=#pay"],
]) {
  test(`${what} is ${code}, and nothing is pressed`, async () => {
    const page = await open(recording("pointerdown click") + html);
    await agent.fails(code, "click", { target });
    assert.deepEqual(await page.read("events"), []);
  });
}

test("a cover is named, also when it lies over the button's frame", async () => {
  const inner = site.page(`<button onclick="fetch('/covered')">Pay</button>`, { host: "pay.localhost" });
  const page = await open(`${CLICKS}<iframe src="${inner}"></iframe>${BANNER}`);
  assertHas(await agent.fails("covered", "click", PAY_TARGET), 'button "Pay"', 'dialog "Cookies"');
  assert.deepEqual([await page.read("events"), site.requestsTo("/covered")], [[], []]);
});

test("a cover that appears as the mouse arrives is never clicked in the button's place", async () => {
  const page = await open(`${CLICKS}${PAY}<template id="late">${BANNER}</template>
    <script>pay.onpointerover = () => document.body.append(late.content)</script>`);
  const { code } = await agent.call("click", PAY_TARGET);
  assert.deepEqual([code, await page.read("events")], ["covered", []]);
});

const picture = (name, colour) => site.route(`/${name}.svg`, () => {
  const body = `<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24"><circle r="24" fill="${colour}"/></svg>`;
  return { headers: { "content-type": "image/svg+xml" }, body };
});
const ICON = `<span id="pay" role="button" aria-label="Pay"></span><style>#pay { content: url(${picture("idle", "grey")}) }</style>`;

for (const [what, html] of Object.entries({
  "changes its picture on hover": `<p>${ICON}<style>#pay:hover { content: url(${picture("hover", "gold")}) }</style>`,
  "changes its picture as it is pressed": `<p>${ICON}<script>pay.onmousedown = () => (pay.style.content = "url(${picture("down", "red")})")</script>`,
  "is pushed away by the press": `<p id="warning" hidden style="height: 90px">Required</p>${PAY}<script>pay.onmousedown = () => (warning.hidden = false)</script>`,
  "draws its content anew as it is pressed": `<button id="pay" onmousedown="this.innerHTML += ''"><b>Pay</b></button>`,
  "is put in front as it is pressed": `<button id="pay" onmousedown="document.body.append(this)">Pay</button>`,
})) {
  test(`a button that ${what} gets one press, one release and one click`, async () => {
    const page = await open(recording("mousedown mouseup click", "[event.type, event.target.closest('#pay')?.id].join()") + html);
    assertHas(await agent.ok("click", PAY_TARGET), "Clicked");
    const [down, up, ...clicks] = await page.read("events");
    assert.deepEqual([down, up, clicks], ["mousedown,pay", "mouseup,pay", ["click,pay"]]);
  });
}

test("a button that goes as it is pressed is said to have got no click, and what takes its place gets none", async () => {
  const page = await open(`${CLICKS}<button id="pay" onmousedown="this.remove()">Pay</button><button id="next">Cancel</button>`);
  const text = await agent.ok("click", PAY_TARGET);
  assertHas(text, "got no click");
  assertLacks(text, "Clicked");
  assert.deepEqual((await page.read("events")).filter(Boolean), []);
});

for (const [what, html, change] of [
  ["a cover that goes away", PAY + BANNER, "banner.remove()"],
  ["a button that becomes enabled", `<button id="pay" disabled>Pay</button>`, "pay.disabled = false"],
  ["a button that is not there yet", `<template id="late">${PAY}</template>`, "document.body.append(late.content)"],
]) {
  test(`${what} is waited for`, async () => {
    const page = await open(`${CLICKS}<p>Checkout</p>${html}`);
    const clicked = agent.ok("click", PAY_TARGET);
    await sleep(250);
    await page.read(change);
    await clicked;
    assert.deepEqual(await page.read("events"), ["pay"]);
  });
}

test("part of a name presses nothing, and the near match is listed", async () => {
  const page = await open(`${CLICKS}<button id="all">Delete account</button>`);
  assertHas(await agent.fails("not_found", "click", { target: 'button "Delete"' }), "Delete account");
  assert.deepEqual(await page.read("events"), []);
});

const LIST = `${CLICKS}<ul id="list"><li><span id="first">Invoice 1</span> <button id="one">Delete</button></li>
  <li>Invoice 2 <button id="two">Delete</button></li></ul>`;

test("several matches press nothing, and each is listed with a ref that works", async () => {
  const page = await open(LIST);
  const refusal = await agent.fails("ambiguous", "click", { target: 'button "Delete"' });
  assertHas(refusal, "Invoice 1", "Invoice 2");
  await agent.ok("click", { target: refsOf(refusal, 'button "Delete"').at(-1) });
  assert.deepEqual(await page.read("events"), ["two"]);
});

for (const [what, change] of Object.entries({
  "its list is rendered again": "list.innerHTML += ''",
  "its row is recycled for other data": "first.textContent = 'Invoice 77'",
})) {
  test(`a ref is stale once ${what}`, async () => {
    const page = await open(LIST);
    await page.read(change);
    await agent.fails("stale_ref", "click", { target: refsOf(page.snapshot, 'button "Delete"')[0] });
    assert.deepEqual(await page.read("events"), []);
  });
}

test("a ref from before a reload is stale", async () => {
  const page = await open(CLICKS + PAY);
  await agent.ok("navigate", { url: "reload" });
  await agent.fails("stale_ref", "click", { target: page.ref('button "Pay"') });
  assert.deepEqual(await page.read("events"), []);
});

test("an option of a drop-down is chosen", async () => {
  const page = await open(`<select id="size" onchange="window.changed = true"><option>S<option>M</select>`);
  await agent.ok("click", { target: 'option "M"' });
  assert.deepEqual(await page.read("[size.value, window.changed]"), ["M", true]);
});

test("a click that is refused leaves the page to the person's own mouse", async () => {
  const page = await open(`<button disabled>Pay</button><button onclick="window.helped = true">Help</button>`);
  await agent.fails("disabled", "click", { target: 'button "Pay"' });
  await page.click("Help");
  assert.equal(await page.read("window.helped"), true);
});
