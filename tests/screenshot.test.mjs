import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, launched, pictureOf, square } from "./support/index.mjs";

const { site, agent, person, ownUrl, open } = await launched();

const SQUARES = square("red", 100, 100) + square("lime", 300, 200) + square("blue", 200, 2500, 100);

test("the viewport of a background tab is captured as JPEG, and stays in the background", async () => {
  await open(SQUARES);
  const picture = await pictureOf(agent);
  assert.deepEqual([picture.mimeType, picture.colours()], ["image/jpeg", ["red", "lime"]]);
  assert.deepEqual(await person.frontTabs(), [ownUrl]);
});

test("a picture shows the page as it is now, where it is scrolled to", async () => {
  const page = await open(SQUARES);
  await pictureOf(agent);
  await page.read("scrollTo(0, 2400); blue.style.background = 'lime'");
  const picture = await pictureOf(agent, { format: "png" });
  assert.deepEqual([picture.mimeType, picture.colours()], ["image/png", ["lime"]]);
});

test("a target below the fold is captured alone", async () => {
  await open(SQUARES);
  assert.ok((await pictureOf(agent, { target: "css=#blue" })).find("blue")?.share > 0.6);
});

test("a target in a cross-site frame is captured alone", async () => {
  const inner = site.page(square("red", 120, 30, 100), { host: "ad.localhost" });
  await open(`<iframe src="${inner}" style="margin: 200px"></iframe>`);
  assert.ok((await pictureOf(agent, { target: "css=#red" })).find("red")?.share > 0.6);
});

test("a region is cut from what the last picture showed, also when scrolled", async () => {
  const page = await open(SQUARES);
  await page.read("scrollTo(0, 2400)");
  const [x, y] = (await pictureOf(agent)).find("blue").centre;
  const picture = await pictureOf(agent, { region: [x - 40, y - 20, x + 40, y + 20] });
  assert.ok(picture.find("blue")?.share > 0.95);
  assert.equal(Math.round(picture.width / picture.height), 2);
});

test("the full page is captured, and its size and scroll position are left alone", async () => {
  const page = await open(SQUARES);
  const state = "[scrollY, innerWidth, innerHeight]";
  await page.read("scrollTo(0, 600)");
  const before = await page.read(state);
  assert.deepEqual((await pictureOf(agent, { full_page: true })).colours(), ["red", "lime", "blue"]);
  assert.deepEqual(await page.read(state), before);
});

test("a very long page still fits the limits", async () => {
  await open(square("red", 0, 0, 600) + square("blue", 0, 30_000, 600));
  assert.ok((await pictureOf(agent, { full_page: true })).find("red"));
});

test("a long, thin element is captured", async () => {
  await open(`<hr style="height: 2px; border: 0; background: red">`);
  assert.ok((await pictureOf(agent, { target: "css=hr", format: "png" })).find("red"));
});

test("a page of noise still fits the limits", async () => {
  await open(`<canvas id="noise" width="1600" height="1200"></canvas><script>
    const image = new ImageData(1600, 1200);
    let seed = 1;
    image.data.forEach((_, at) => (image.data[at] = at % 4 === 3 ? 255 : ((seed = (seed * 48271) % 2147483647) & 1) * 255));
    noise.getContext("2d").putImageData(image, 0, 0);
  </script>`);
  assert.equal((await pictureOf(agent)).mimeType, "image/jpeg");
});

test("annotate draws refs on the picture and leaves none on the page", async () => {
  const page = await open(`<button style="margin: 80px">Save</button>`);
  const pixels = async (args) => (await pictureOf(agent, { format: "png", ...args })).pixels;
  const html = await page.read("document.documentElement.outerHTML");
  const plain = await pixels();
  assert.ok(!plain.equals(await pixels({ annotate: true })), "annotating drew nothing");
  assert.ok(plain.equals(await pixels()), "the drawing stayed");
  assert.equal(await page.read("document.documentElement.outerHTML"), html);
});

for (const [args, signature] of [
  [{ save: "shot.jpg" }, "\xff\xd8\xff"],
  [{ save: "shot.png", format: "png" }, "\x89PNG"],
  [{ save: "by-its-name.png" }, "\x89PNG"],
  [{ save: "page.pdf", format: "pdf" }, "%PDF-"],
]) {
  test(`${JSON.stringify(args)} writes the file and names it with its size`, async () => {
    await open(SQUARES);
    const { text, images } = await agent.call("screenshot", args);
    const file = readFileSync(join(agent.cwd, args.save), "latin1");
    assert.equal(file.slice(0, signature.length), signature);
    assertHas(text, args.save, `${file.length}`);
    assert.deepEqual(images, []);
  });
}
