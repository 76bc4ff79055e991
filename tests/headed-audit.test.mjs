// `audit performance` in a background tab of a browser with a real window.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openCafe } from "./demo/cafe.mjs";
import { answered } from "./support/controls.mjs";
import { startDesktop } from "./support/headed.mjs";
import { assertHas, everyday } from "./support/index.mjs";

const desktop = await startDesktop();
const { site, agent, person, ownUrl } = await everyday({ chromium: desktop.chromium });
openCafe(site);
const url = site.url("/cafe");

test("a paint that came while the tab rested is given as a range", async () => {
  await answered(person, "Allow this session", agent.ok("navigate", { url }));
  await (await person.page(url)).until("hero.complete && performance.now() > 8000");
  const text = await agent.ok("audit", { what: "performance" });
  const [, least, most = least] = text.match(/LCP (\d+)(?: to (\d+))? ms.*"Our counter"/) ?? assert.fail(text);
  assert.ok(least >= 4200 && Number(most) >= least, text);
});

test("a reload is measured whole, and the person keeps the screen", async () => {
  const own = await person.page(ownUrl);
  await own.read("document.onvisibilitychange = () => (window.wasHidden = true)");
  const text = await agent.ok("audit", { what: "performance", reload: true });
  assert.match(text, /LCP \d+ ms \(poor\): \w+ "Our counter"/);
  assertHas(text, "300 px down", "rankDishes", "theme.css");
  assert.equal(await own.read("window.wasHidden ?? false"), false);
  assert.deepEqual(await person.frontTabs(), [ownUrl]);
});
