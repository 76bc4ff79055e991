// A plain drag in the lists of real libraries, judged by the order that each then shows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { servePage } from "./gallery/serve.mjs";
import { FULL, launched } from "./support/index.mjs";

const { site, agent, visit } = FULL ? await launched() : {};

/** Each goes on from the one before. The last needs a second list. */
const MOVES = [
  ["Wedge", "Throw", "Throw Wedge Trim Glaze Fire"],
  ["Throw", "Fire", "Wedge Trim Glaze Fire Throw"],
  ["Fire", "Glaze", "Wedge Trim Fire Glaze Throw"],
  ["Throw", "Wedge", "Throw Wedge Trim Fire Glaze"],
  ["Wedge", "Trim", "Throw Trim Wedge Fire Glaze"],
  ["Trim", "Fire", "Throw Wedge Fire Trim Glaze"],
  ["Trim", "Wedge", "Throw Trim Wedge Fire Glaze"],
  ["Fire", "Label", "Throw Trim Wedge Glaze", "Pack Fire Label Ship"],
];

for (const [library, options] of [
  ["sortablejs", {}],
  ["sortablejs", { animation: 150, delay: 200 }],
  ["sortablejs", { forceFallback: true, animation: 150 }],
  ["jquery-ui", {}],
  ["jquery-ui", { tolerance: "pointer", delay: 150 }],
  ["dnd-kit", { distance: 8 }],
  ["dnd-kit", { delay: 500, tolerance: 5 }],
]) {
  test(`an item takes its target's place in ${library} with ${JSON.stringify(options)}`, { skip: !FULL }, async () => {
    const page = await visit(`${await servePage(site, `lists/${library}`)}?${encodeURIComponent(JSON.stringify(options))}`);
    for (const [name, goal, ...expected] of MOVES.slice(0, library === "dnd-kit" ? -1 : undefined)) {
      await agent.ok("mouse", { action: "drag", target: `text=${name}`, to: `text=${goal}` });
      assert.deepEqual((await page.read("order()")).slice(0, expected.length), expected, `${name} to ${goal}`);
    }
  });
}
