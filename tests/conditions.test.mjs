// The conditions of `viewport`, as the page and the server meet them.
import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { assertHas, launched } from "./support/index.mjs";

const { site, agent, person, open, closeTabs } = await launched();
afterEach(closeTabs);

const SURROUNDINGS = `[Intl.DateTimeFormat().resolvedOptions().timeZone, navigator.language, (1.5).toLocaleString(), navigator.userAgent]`;

test("timezone, locale and media reach the page and its frames, until a reset", async () => {
  const frame = site.page("<p>Frame", { host: "frame.localhost" });
  const page = await open(`<iframe src="${frame}"></iframe>`);
  const before = await page.read(SURROUNDINGS);
  await agent.ok("viewport", { timezone: "Asia/Tokyo", locale: "de_de", media: "print" });
  await agent.ok("navigate", { url: "reload" });
  assert.match(site.requests.at(-1).headers["accept-language"], /^de-DE/);
  // A second debugger that looks at the page puts its media back when it leaves.
  assertHas(await agent.ok("evaluate", { script: `matchMedia("print").matches` }), "true");
  for (const view of [page, await person.page(frame)]) assert.deepEqual((await view.read(SURROUNDINGS)).slice(0, 3), ["Asia/Tokyo", "de-DE", "1,5"]);
  await agent.ok("viewport", { device: "reset" });
  assert.deepEqual(await page.read(SURROUNDINGS), before);
  assertHas(await agent.fails("invalid_argument", "viewport", { timezone: "Mars/Olympus" }), "Asia/Tokyo");
});

test("a device sends its user agent and client hints", async () => {
  await open("<p>App");
  await agent.ok("viewport", { device: "pixel-7" });
  await agent.ok("navigate", { url: "reload" });
  const { headers } = site.requests.at(-1);
  assert.match(headers["user-agent"], /Android.*Mobile/);
  assert.deepEqual([headers["sec-ch-ua-mobile"], headers["sec-ch-ua-platform"]], ["?1", '"Android"']);
});

test("offline cuts this tab off, and a slow network holds its requests back", async () => {
  const page = await open("<p>App");
  const timed = "(async (start) => fetch(location).then(() => performance.now() - start, () => 'failed'))(performance.now())";
  await agent.ok("viewport", { network: "offline" });
  assert.deepEqual([await page.read("navigator.onLine"), await page.read(timed)], [false, "failed"]);
  await agent.ok("viewport", { network: "Slow 4G", cpu: "2" });
  assert.ok((await page.read(timed)) > 500);
});

test("the page is told the place that was set, also after a reload", async () => {
  const page = await open("<p>App");
  await agent.ok("viewport", { geolocation: [48.85, 2.35] });
  await agent.ok("navigate", { url: "reload" });
  const place = () => new Promise((tell, fail) => navigator.geolocation.getCurrentPosition(({ coords }) => tell([coords.latitude, coords.longitude]), fail));
  assert.deepEqual(await page.read(place), [48.85, 2.35]);
});
