import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { launched, pictureOf, recording, square } from "./support/index.mjs";

const { agent, person, ownUrl, open, closeTabs } = await launched({
  chromiumFlags: ["--blink-settings=preferredColorScheme=0"],
});
afterEach(closeTabs);

const PAGE = `<meta name="viewport" content="width=device-width"><button id="go">Go</button>`;
const SIZE = "[innerWidth, innerHeight]";
const DARK = "matchMedia('(prefers-color-scheme: dark)').matches";

test("each named device has its size", async () => {
  const page = await open(PAGE);
  for (const [device, size] of Object.entries({
    "iphone-se": [375, 667],
    "iphone-14": [390, 844],
    "iphone-14-pro-max": [430, 932],
    "pixel-7": [412, 915],
    "galaxy-s23": [360, 780],
    "ipad-mini": [768, 1024],
    "ipad-pro-11": [834, 1194],
    "ipad-pro-12": [1024, 1366],
    laptop: [1366, 768],
    desktop: [1920, 1080],
    "iPhone 14": [390, 844],
  })) {
    await agent.ok("viewport", { device });
    assert.deepEqual(await page.read(SIZE), size, device);
  }
});

test("a phone has a touch screen, and its buttons can still be clicked", async () => {
  const page = await open(PAGE + recording("click"));
  await agent.ok("viewport", { device: "pixel-7" });
  await agent.ok("click", { target: 'button "Go"' });
  assert.deepEqual(await page.read("[navigator.maxTouchPoints > 0, events]"), [true, ["go"]]);
});

test("a size lasts across navigation and screenshots, and in that tab only", async () => {
  const own = await person.page(ownUrl);
  const ownSize = await own.read(SIZE);
  await open(PAGE);
  await agent.ok("viewport", { width: 600, height: 400 });
  const page = await open(PAGE, { host: "other.localhost" });
  const { width, height } = await pictureOf(agent);
  await pictureOf(agent, { full_page: true });
  assert.deepEqual([await page.read(SIZE), width / height], [[600, 400], 1.5]);
  assert.deepEqual(await own.read(SIZE), ownSize);
});

test("a colour scheme is emulated beside a size, and reset undoes both", async () => {
  const page = await open(PAGE);
  const state = `[${SIZE}, ${DARK}]`;
  const before = await page.read(state);
  await agent.ok("viewport", { width: 500, height: 700 });
  await agent.ok("viewport", { color_scheme: "light" });
  assert.deepEqual(await page.read(state), [[500, 700], false]);
  await agent.ok("viewport", { device: "reset" });
  assert.deepEqual(await page.read(state), before);
});

test("the person's dark scheme and scroll position are left as they were", async () => {
  const page = await open(`<style>@media (prefers-color-scheme: dark) { #red { background: blue !important } }</style>
    <div style="height: 5000px"></div>${square("red", 50, 1100)}<button style="position: fixed; top: 0">Go</button>`);
  await page.read("scrollTo(0, 1000)");
  await agent.ok("snapshot", { scope: "page" });
  await agent.ok("find", { query: "go" });
  await agent.ok("click", { target: 'button "Go"' });
  assert.deepEqual((await pictureOf(agent)).colours(), ["blue"]);
  assert.deepEqual(await page.read(`[${DARK}, scrollY]`), [true, 1000]);
});

async function windowSize(url) {
  const { windowId } = await person.onTab(url, "get");
  const { width, height } = await (await person.worker()).read((id) => chrome.windows.get(id), windowId);
  return [width, height];
}

test("a window that holds the person's tabs is never resized", async () => {
  const before = await windowSize(ownUrl);
  await open(PAGE);
  // A launched browser may move the tab to a window of its own instead.
  await agent.call("viewport", { width: 640, height: 480, window: true });
  assert.deepEqual(await windowSize(ownUrl), before);
});

test("a window of the session's own is resized", async () => {
  const page = await open(
    `<button onclick="popup = window.open(location + '?own', '', 'width=500,height=400')">Go</button>`,
  );
  await agent.ok("click", { target: 'button "Go"' });
  const [, tab] = (await agent.ok("tabs")).match(/^\[tab (\d+)\].*\?own/m);
  await agent.ok("viewport", { tab, width: 720, height: 560, window: true });
  assert.deepEqual(await windowSize(`${page.url}?own`), [720, 560]);
});
