// The café's ten faults: one call finds each, and after its fix one more confirms that it is gone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { FAULTS, openCafe } from "./demo/cafe.mjs";
import { launched } from "./support/index.mjs";

const { site, agent, visit } = await launched();
const fixed = openCafe(site);
await visit(site.url("/cafe"));

const RELOAD = ["navigate", { url: "reload" }];
const PERFORMANCE = ["audit", { what: "performance", reload: true }];
const ACCESSIBILITY = ["audit", { what: "accessibility", reload: true }];
const steps = [RELOAD, ["click", { target: "button" }], ["audit", { what: "performance" }]];
const CLICKING = ["batch", { steps: steps.map(([tool, args]) => ({ tool, args })) }];

/** The call, what it says with the fault, and what it says without. */
const CHECKS = {
  hero: [PERFORMANCE, /LCP \d+ ms \(poor\): \w+ "Our counter" \[ref_\d+\].*"\/cafe\/hero.svg"\n.* load 4\d{3} ms/, /LCP \d+ ms \((good|needs work)\)/],
  styles: [PERFORMANCE, /render-blocking request\n \d{4} ms: "\/cafe\/theme.css"/, /\n \d{1,3} ms: "\/cafe\/theme.css"/],
  task: [PERFORMANCE, /\n [7-9]\d\d ms: "\/cafe\/app.js:\d+" function "rankDishes"/, /No long tasks|long tasks?, blocking/],
  shift: [PERFORMANCE, /CLS 0\.[1-9]\d+ \(.*\n main \[ref_\d+\].* moved 300 px down/, /CLS 0\.0\d+ \(good\)/],
  click: [CLICKING, /INP \d+ ms \(poor\): click on button "Add a coffee".*\n.*function "addCoffee"/, /INP .* \((good|needs work)\)/],
  api: [RELOAD, /Failed request .*\/cafe\/menu 500/, /Espresso/],
  exception: [RELOAD, /Console error .*reading 'trim'/, /heading "Corner Café"/],
  label: [ACCESSIBILITY, /critical label: .*\n textbox \[ref_\d+\] css="input#table"/, /2 violations/],
  contrast: [ACCESSIBILITY, /serious color-contrast: .*\n .*css="p#hours" .*#bbbbbb/, /1 violation /],
  alt: [ACCESSIBILITY, /critical image-alt: .*\n .*css="img#logo"/, /No violations/],
};

test("every fault has its check", () => assert.deepEqual(Object.keys(CHECKS).sort(), FAULTS.toSorted()));

for (const [fault, [call, broken, sound]] of Object.entries(CHECKS)) {
  test(`one call finds the fault "${fault}", and one more confirms its fix`, async () => {
    const before = await agent.ok(...call);
    fixed.add(fault);
    assert.match(before, broken);
    const after = await agent.ok(...call);
    assert.doesNotMatch(after, broken);
    assert.match(after, sound);
  });
}
