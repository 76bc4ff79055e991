// Recordings, read back by a decoder that shares no code with the encoder.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openShop } from "./demo/shop.mjs";
import { STEPS } from "./demo/task.mjs";
import { ROOT, assertHas, launched, square, startAgent } from "./support/index.mjs";
import { framesOf } from "./support/pictures.mjs";

const { site, agent, open } = await launched();
const finish = async (save, more) => {
  await agent.ok("record", { action: "stop", save, ...more });
  return framesOf(readFileSync(join(agent.cwd, save)));
};
const BUTTON = `<button style="position: absolute; left: 600px; top: 300px; width: 80px; height: 40px"
  onclick="red.style.background = 'blue'">Paint</button>`;
const assertNear = ([x, y], [wantedX, wantedY]) => assert.ok(Math.hypot(x - wantedX, y - wantedY) < 6, `${x},${y} is not ${wantedX},${wantedY}`);

test("a click is a marked frame before it and a frame after it, with a label and a progress bar", async () => {
  const page = await open(square("red", 100, 100, 200) + BUTTON);
  await agent.ok("record", { action: "start", format: "gif" });
  await agent.ok("snapshot");
  await agent.ok("click", { target: 'button "Paint"' });
  const frames = await finish("paint.gif");
  assert.deepEqual(frames.map((frame) => frame.colours()), [["red"], ["red"], ["blue"]]);

  const [{ width, height }, scale] = [frames[0], frames[0].width / (await page.read("innerWidth"))];
  const marks = frames.map((frame) => frame.find("accent", [0, 0, width, height - 10])?.centre);
  assert.deepEqual([marks[0], marks[2]], [undefined, undefined]);
  assertNear(marks[1], [640 * scale, 320 * scale]);
  const bars = frames.map((frame) => frame.find("accent", [0, height - 4, width, height]).centre[0]);
  bars.forEach((middle, index) => assertNear([middle, 0], [(width * (index + 1)) / 6, 0]));
  assert.deepEqual(frames.map((frame) => Boolean(frame.find("plate", [0, height - 60, 200, height - 10]))), [false, true, true]);
  assert.equal(frames[2].find("plate", [width - 200, 0, width, 60]), undefined);
});

test("a drag shows its path, a batch its steps, and a watermark is drawn when asked for", async () => {
  const page = await open(square("red", 100, 200) + square("blue", 700, 200));
  await agent.ok("record", { action: "start" });
  const steps = [{ tool: "mouse", args: { action: "drag", target: "css=#red", to: "css=#blue" } }, { tool: "keyboard", args: { keys: "a" } }];
  await agent.ok("batch", { steps });
  const frames = await finish("drag.GIF", { watermark: "Kiln & Co" });
  const [{ width }, scale] = [frames[0], frames[0].width / (await page.read("innerWidth"))];
  assert.equal(frames.length, 4);
  assertNear(frames[1].find("accent", [300 * scale, 0, 500 * scale, 400]).centre, [400 * scale, 220 * scale]);
  assert.ok(frames.every((frame) => frame.find("plate", [width - 200, 0, width, 60])));
});

test("a frame of a blocked site is blank in a recording", async () => {
  const framed = site.page(square("lime", 0, 0, 100), { host: "vault.localhost" });
  const narrowed = await startAgent({ home: agent.home, flags: ["--allow", "127.0.0.1"] });
  await narrowed.ok("record", { action: "start", format: "gif" });
  await narrowed.ok("navigate", { url: site.page(`${square("red", 400, 0)}<iframe src="${framed}"></iframe>`) });
  await narrowed.ok("record", { format: "gif", save: "framed.gif" });
  assert.deepEqual(framesOf(readFileSync(join(narrowed.cwd, "framed.gif"))).map((frame) => frame.colours()), [["red"]]);
});

test("a stop that cannot save loses nothing", async () => {
  await open(square("red", 100, 100));
  await agent.ok("record", { action: "start", format: "gif" });
  assertHas(await agent.fails("invalid_argument", "record", { action: "stop", format: "gif" }), "`save`");
  await agent.fails("file_error", "record", { action: "stop", save: "paint.gif" });
  assert.equal((await finish("kept.gif")).length, 1);

  const other = await startAgent({ home: agent.home });
  assertHas(await other.fails("invalid_argument", "record", { save: "none.gif" }), "no frames");
  assert.equal(existsSync(join(other.cwd, "none.gif")), false);
});

test("the demo task is a frame or more for each step", async () => {
  await agent.ok("navigate", { url: openShop(site).url });
  await agent.ok("record", { action: "start", format: "gif" });
  for (const [, tool, args] of STEPS) await agent.ok(tool, args);
  assert.ok((await finish("demo.gif")).length > STEPS.length);
  if (!process.env.TABREINS_SCREENS) return;
  mkdirSync(join(ROOT, "target/screens"), { recursive: true });
  copyFileSync(join(agent.cwd, "demo.gif"), join(ROOT, "target/screens/demo.gif"));
});
