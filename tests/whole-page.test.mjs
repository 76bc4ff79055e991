// `screenshot full_page` on pages that scroll in a pane, load lazily, pin bars or never end; and `screenshot ocr`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { bandsIn } from "./support/bands.mjs";
import { assertHas, assertLacks, launched, pictureOf, scratch, shell, until } from "./support/index.mjs";

const { site, agent, person, ownUrl, open } = await launched({ flags: ["--block", "closed.localhost"] });

const band = (colour, height, style = "") => `<div style="height: ${height}px; background: ${colour}; ${style}"></div>`;
const inPane = (content, overflow = "auto") => `<body style="margin: 0; overflow: hidden">
  <div id="pane" style="position: absolute; inset: 50px 0 50px 200px; overflow: ${overflow}">${content}</div>`;
const STRIPES = band("red", 900) + band("lime", 900) + band("blue", 200);
const FEED = `<div id="items">${band("red", 1000)}</div><script>
  const grow = () => items.getBoundingClientRect().bottom < 2 * innerHeight && items.append(items.firstChild.cloneNode());
  addEventListener("scroll", grow, true);</script>`;

let saved = 0;
/** The full page at its own resolution, as bands of colour from top to bottom, and the result's text. */
async function wholePage() {
  const save = `whole-${++saved}.png`;
  const text = await agent.ok("screenshot", { full_page: true, save });
  return { text, bands: bandsIn(readFileSync(join(agent.cwd, save))) };
}

for (const [kind, overflow] of [["a pane", "auto"], ["a pane that only scripts scroll", "hidden"]]) {
  test(`${kind} is captured whole, with no row lost or repeated, and is scrolled back`, async () => {
    const page = await open(inPane(STRIPES, overflow));
    await page.read("pane.scrollTop = 333");
    assert.deepEqual((await wholePage()).bands, [["red", 900], ["lime", 900], ["blue", 200]]);
    assert.equal(await page.read("pane.scrollTop"), 333);
    await until("the person's tab", async () => (await person.frontTabs()).includes(ownUrl));
  });
}

test("a joined picture fits a model's limits", async () => {
  await open(inPane(STRIPES));
  assert.deepEqual((await pictureOf(agent, { full_page: true })).colours(), ["red", "lime", "blue"]);
});

test("sticky and fixed bars show once, and the page is left as it was", async () => {
  const floating = band("blue", 30, "position: fixed; bottom: 50px; width: 100%");
  const page = await open(inPane(band("red", 40, "position: sticky; top: 0") + band("lime", 1800)) + floating);
  const state = "[document.documentElement.outerHTML, document.getAnimations().length]";
  const before = await page.read(state);
  assert.deepEqual((await wholePage()).bands, [["red", 40], ["lime", 1770], ["blue", 30]]);
  assert.deepEqual(await page.read(state), before);
});

for (const [where, frame] of [["a pane", inPane], ["the window", (content) => content]]) {
  test(`what ${where} fetches only when scrolled to is in the picture`, async () => {
    site.route("/colour", () => sleep(150).then(() => "blue"));
    await open(frame(`${band("red", 1600)}<div id="lazy" style="height: 100px"></div><script>
      new IntersectionObserver(async ([{ isIntersecting }]) => {
        if (isIntersecting) lazy.style.background = await (await fetch("/colour")).text();
      }).observe(lazy);</script>`));
    assert.deepEqual((await wholePage()).bands, [["red", 1600], ["blue", 100]]);
  });
}

test("an endless feed ends, and the result says that there is more", async () => {
  const page = await open(FEED);
  const { text, bands } = await wholePage();
  assertHas(text, "keeps growing");
  assert.ok(bands[0][1] > 2000, `only ${bands[0][1]} px were captured`);
  assert.equal(await page.read("scrollY"), 0);
});

test("a capture that is cancelled scrolls the page back", async () => {
  const page = await open(inPane(band("red", 30_000)));
  await page.read("pane.scrollTop = 77");
  const stop = new AbortController();
  await assert.rejects(agent.call("screenshot", { full_page: true }, { signal: stop.signal, onprogress: () => stop.abort() }));
  // Calls on a tab take turns, so this one sees the page after the capture has ended.
  assertHas(await agent.ok("evaluate", { script: "`at ${pane.scrollTop}`" }), "at 77");
});

test("a blocked site's frame that arrives with a later screen is blank", async () => {
  const blocked = site.page(`<body style="background: blue">`, { host: "closed.localhost" });
  await open(inPane(`${band("red", 1200)}<iframe loading="lazy" src="${blocked}" style="width: 100%"></iframe>`));
  assert.deepEqual((await wholePage()).bands, [["red", 1200]]);
});

const DRAWN = `<canvas id="sign" width="600" height="80"></canvas><script>
  Object.assign(sign.getContext("2d"), { font: "16px sans-serif" }).fillText("Invoice 4821 is overdue", 10, 40);</script>`;

test("ocr reads text that is only drawn, and saves it if asked", async () => {
  await open(DRAWN);
  const { text, images } = await agent.call("screenshot", { ocr: true });
  assertHas(text, '"Invoice 4821 is overdue"');
  assert.deepEqual(images, []);
  await agent.ok("screenshot", { ocr: true, target: "css=#sign", save: "sign.txt" });
  assert.equal(readFileSync(join(agent.cwd, "sign.txt"), "utf8").trim(), "Invoice 4821 is overdue");
  await agent.fails("invalid_argument", "screenshot", { ocr: true, format: "pdf", save: "sign.pdf" });
});

test("ocr reads neither a secret that the page echoes nor a card number", async () => {
  const stored = await shell(["secret", "set", "WORD", "--site", "127.0.0.1"], { home: agent.home, input: "marmalade\n" });
  assert.equal(stored.status, 0);
  const page = await open(`<body style="font: 24px sans-serif"><h1>Checkout</h1><p id="echo"></p>
    <input id="word" oninput="echo.textContent = value"><input style="font: inherit" value="4242 4242 4242 4242">`);
  await agent.ok("fill", { fields: [{ target: "css=#word", value: "{{secret:WORD}}" }] });
  assert.equal(await page.read("echo.textContent"), "marmalade");
  const text = await agent.ok("screenshot", { ocr: true });
  assertHas(text, "Checkout", "left blank");
  assertLacks(text, "marmalade", "4242 4242");
});

test("without Tesseract, ocr says how to install it", async () => {
  const run = (...args) => shell(args, { home: agent.home, env: { PATH: scratch(), TABREINS_SESSION: "no-ocr" } });
  const { stdout, stderr } = await run("batch", JSON.stringify([
    { tool: "navigate", args: { url: site.page(DRAWN) } },
    { tool: "screenshot", args: { ocr: true } },
  ]));
  assertHas(stdout + stderr, "unsupported:", "apt-get install tesseract-ocr");
  await run("end");
});
