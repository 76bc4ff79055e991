import assert from "node:assert/strict";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { openShop } from "./demo/shop.mjs";
import { CUSTOMER, SIGN_UP_FIELDS, STEPS, assertSignedUp, assertTaskDone } from "./demo/task.mjs";
import { assertHas, assertLacks, launched, startSite } from "./support/index.mjs";

const { agent, person, ownUrl, visit } = await launched();
const { tools } = await agent.client.listTools();

test("the client is offered the contract's tools", () => {
  const expected = `batch click dialog evaluate fill find inspect keyboard mouse navigate record
    screenshot snapshot tabs upload viewport wait`.split(/\s+/);
  const names = tools.map(({ name }) => name);
  assert.deepEqual(
    expected.filter((name) => !names.includes(name)),
    [],
  );
  assert.deepEqual(
    tools.filter(({ description }) => !description),
    [],
  );
});

test("schemas use no keyword that model APIs refuse", () => {
  const check = (schema) => {
    const refused = ["oneOf", "anyOf", "allOf", "$ref", "$schema", "format"];
    assert.deepEqual(
      refused.filter((keyword) => keyword in schema),
      [],
    );
    assert.equal(typeof schema.type, "string");
    Object.values(schema.properties ?? {}).forEach(check);
    if (schema.type === "array") check(schema.items);
  };
  for (const { inputSchema } of tools) check(inputSchema);
});

test("the tool list costs at most 2,400 tokens, its titles and annotations aside", () => {
  const tokens = countTokens(JSON.stringify(tools.map((tool) => ({ ...tool, title: undefined, annotations: undefined }))));
  assert.ok(tokens <= 2400, `it costs ${tokens}`);
  assert.ok(tools.every(({ title, annotations }) => title && "destructiveHint" in annotations));
  assert.deepEqual(tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name), ["snapshot", "find"]);
});

test("a form filled by the refs of its snapshot reaches the server", async () => {
  const site = await startSite();
  const shop = openShop(site);
  const page = await visit(site.url("/join"));
  assert.match(page.snapshot, /^\[tab \d+\] Create your account · Kiln & Co \| http:/);
  const fields = SIGN_UP_FIELDS.map(({ target, value }) => ({ target: page.ref(target), value }));
  assertLacks(await agent.ok("fill", { fields }), CUSTOMER.password);
  assert.deepEqual(shop.customers, []);
  assertHas(await agent.ok("click", { target: page.ref('button "Create account"') }), "Welcome, Ada");
  assertSignedUp(shop.customers[0]);
});

test("a task of several pages is done while the person's tab stays in front", async () => {
  const site = await startSite();
  const shop = openShop(site);
  await visit(shop.url);
  for (const [, tool, args] of STEPS) {
    await agent.ok(tool, args);
    assert.deepEqual(await person.frontTabs(), [ownUrl]);
  }
  assertTaskDone(site, shop);
});
