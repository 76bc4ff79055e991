import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { launched, pictureOf, recording, square } from "./support/index.mjs";

const { site, agent, person, open, closeTabs } = await launched({ chromiumFlags: ["--force-device-scale-factor=2"] });
afterEach(closeTabs);

const PAGE = `<meta name="viewport" content="width=device-width">${recording("click")}
  <div style="height: 3000px"></div>${square("red", 300, 330, 16)}`;

async function clickWhatIsRed() {
  await agent.ok("click", { at: (await pictureOf(agent)).find("red").centre });
}

for (const [setting, prepare] of Object.entries({
  "at a device pixel ratio of 2": async (page) => assert.equal(await page.read("devicePixelRatio"), 2),
  "when scrolled": (page) => page.read("scrollTo(0, 250)"),
  "in a downscaled picture": () => agent.ok("viewport", { width: 2560, height: 1440 }),
  "on an emulated phone": () => agent.ok("viewport", { device: "iphone-14" }),
})) {
  test(`at hits what the picture shows ${setting}`, async () => {
    const page = await open(PAGE);
    await prepare(page);
    await clickWhatIsRed();
    assert.deepEqual(await page.read("events"), ["red"]);
  });
}

test("at hits what the picture shows on a phone that shrinks a desktop page", async () => {
  const page = await open(recording("click") + square("red", 800, 900));
  await agent.ok("viewport", { device: "iphone-14" });
  await clickWhatIsRed();
  assert.deepEqual(await page.read("events"), ["red"]);
});

test("at 150% zoom, points, targets and pictures agree, and the zoom is left alone", async () => {
  const page = await open(PAGE, { host: "zoomed.localhost" });
  await person.onTab(page.url, "setZoom", 1.5);
  await page.read("scrollTo(0, 200)");
  await clickWhatIsRed();
  await agent.ok("click", { target: "css=#red" });
  assert.deepEqual(await page.read("events"), ["red", "red"]);
  assert.ok((await pictureOf(agent, { target: "css=#red", format: "png" })).find("red")?.share > 0.2);
  assert.equal(await person.onTab(page.url, "getZoom"), 1.5);
});

test("a picture of one part does not change what at means", async () => {
  const page = await open(PAGE);
  const at = (await pictureOf(agent)).find("red").centre;
  await pictureOf(agent, { region: [0, 0, 100, 100] });
  await agent.ok("click", { at });
  assert.deepEqual(await page.read("events"), ["red"]);
});

test("at reaches into a cross-site frame", async () => {
  const inner = site.page(`${square("red", 50, 50, 16)}<script>red.onclick = () => fetch("/hit")</script>`, {
    host: "ad.localhost",
  });
  await open(`<iframe src="${inner}" style="margin: 150px"></iframe>`);
  await clickWhatIsRed();
  assert.equal((await site.received("/hit")).host, "ad.localhost");
});

test("a point outside the picture is refused", async () => {
  const page = await open(PAGE);
  const { width } = await pictureOf(agent);
  await agent.fails("invalid_argument", "click", { at: [width + 50, 10] });
  assert.deepEqual(await page.read("events"), []);
});
