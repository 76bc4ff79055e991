// `node tests/promises/record.mjs` writes what the released build offers and stores into `recorded/`.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { teardown } from "../support/teardown.mjs";
import { RELEASE, releasedBuild } from "./builds.mjs";
import { answersOf, declaredBy } from "./interface.mjs";
import { asSample, storedIn } from "./stored.mjs";
import { useEverything } from "./use.mjs";

/** JSON with one line for each member `depth` levels down. */
function lines(value, depth, indent = "") {
  if (depth === 0 || typeof value !== "object" || Array.isArray(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, inner]) => `${indent}  ${JSON.stringify(key)}: ${lines(inner, depth - 1, `${indent}  `)}`);
  return `{\n${members.join(",\n")}\n${indent}}`;
}

const write = (name, value, depth) => writeFileSync(join(import.meta.dirname, "recorded", name), `${lines(value, depth)}\n`);

const released = releasedBuild() ?? assert.fail(`the git history lacks ${RELEASE}`);
try {
  write("declared.json", await declaredBy(released), 3);
  const setUp = await useEverything(released);
  write("stored.json", asSample({ ...(await storedIn(setUp)), files: setUp.files }, setUp, released), 2);
  write("answers.json", await answersOf(released, setUp), 2);
} finally {
  await teardown();
}
