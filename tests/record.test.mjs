// A flow recorded by an agent replays with no model.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openShop } from "./demo/shop.mjs";
import { CUSTOMER, SIGN_UP_FIELDS, assertSignedUp } from "./demo/task.mjs";
import { assertHas, assertLacks, launched, refOf, refsOf, shell } from "./support/index.mjs";

const { site, agent, person, open } = await launched();

test("a flow recorded by refs replays after the site's ids, classes and layout change", async () => {
  const shop = openShop(site);
  const home = await agent.ok("navigate", { url: shop.url });
  await agent.ok("click", { target: refOf(home, 'link "Sign up"') });
  const form = await agent.ok("snapshot");
  const fields = SIGN_UP_FIELDS.map(({ target, value }) => ({ target: refOf(form, target), value }));
  await agent.ok("fill", { fields, submit: true });
  const [add] = refsOf(await agent.ok("snapshot", { target: 'listitem "Blue mug"' }), 'button "Add to cart"');
  await agent.ok("click", { target: add });
  assertHas(await agent.ok("record", { action: "stop", format: "flow", save: "buy.json" }), "--var password=");
  assertLacks(readFileSync(join(agent.cwd, "buy.json"), "utf8"), "ref_", CUSTOMER.password);

  shop.redesigned = true;
  await person.devtools.send("Storage.clearCookies");
  const replay = await shell(["run", "buy.json", "--var", `password=${CUSTOMER.password}`], {
    home: agent.home,
    cwd: agent.cwd,
  });
  assert.equal(replay.status, 0, replay.stdout + replay.stderr);
  assertSignedUp(shop.customers[1]);
  assert.deepEqual(
    shop.customers[1].cart.map(({ name }) => name),
    ["Blue mug"],
  );
});

test("start forgets what came before, and failures and looks are no steps", async () => {
  await open("<button>Go</button>");
  await agent.ok("record", { action: "start", format: "flow" });
  await agent.fails("invalid_argument", "record", { action: "stop" });
  await agent.fails("not_found", "click", { target: 'button "Stop"' });
  await agent.ok("batch", { steps: [{ tool: "snapshot" }, { tool: "click", args: { target: 'button "Go"' } }] });
  const flow = JSON.parse(await agent.ok("record", { action: "stop" }));
  assert.deepEqual(flow, { version: 1, steps: [{ tool: "click", args: { target: 'button "Go"' } }] });
});

test("what went into a hidden field is a variable, however short or however typed", async () => {
  await open(`<input aria-label="Code" autocomplete="cc-csc"><input aria-label="Pass" type="password">`);
  await agent.ok("record", { action: "start" });
  await agent.ok("fill", { fields: [{ target: 'textbox "Code"', value: "737" }] });
  await agent.ok("keyboard", { target: 'textbox "Pass"', text: "open sesame" });
  const flow = await agent.ok("record", { action: "stop" });
  assertHas(flow, "{{var:password}}", "{{var:password2}}");
  assertLacks(flow, "737", "sesame");
});
