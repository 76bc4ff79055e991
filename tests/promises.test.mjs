// Both promises to users of the release, on what was recorded from it: programs keep working, and stored data opens whole.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { current } from "./promises/builds.mjs";
import { breaks, declaredBy } from "./promises/interface.mjs";
import { testThatAllOpensWhole } from "./promises/opens-whole.mjs";
import { formatOf, fromSample, put, storedIn } from "./promises/stored.mjs";
import { startBrowser, surroundings } from "./promises/use.mjs";
import { ROOT } from "./support/index.mjs";

const read = (name) => JSON.parse(readFileSync(join(import.meta.dirname, "promises", name), "utf8"));
const [declared, answers, unrecorded] = ["recorded/declared.json", "recorded/answers.json", "unrecorded.json"].map(read);
const setUp = await surroundings(current);
const samples = fromSample(read("recorded/stored.json"), setUp, current);
const formats = new Set([samples.browser, samples.state, unrecorded].flatMap(Object.keys).map(formatOf));
const NEEDS_SAMPLE = "Give each new stored format a sample in tests/promises/unrecorded.json.";

// A loop ends after an hour.
for (const [path, record] of Object.entries(samples.state)) if (path.startsWith("loops/")) record.started_ms = Date.now();
await startBrowser(setUp, current);
await put(samples, setUp);
await setUp.browser.quit();
await startBrowser(setUp, current);

test("the release's tool schemas, commands, flags and error codes are all still there", async () => {
  assert.deepEqual(breaks(declared, await declaredBy(current)), []);
});

test("the comparison notices what would break a program, and allows what is only added", () => {
  const after = (change) => {
    const later = structuredClone(declared);
    change(later.tools.native, later);
    return breaks(declared, later).length;
  };
  const breaking = [
    (tools) => delete tools.find,
    (tools) => delete tools.click.properties.download,
    (tools) => tools.read.properties.format.enum.pop(),
    (tools) => (tools.read.required = ["format"]),
    (tools) => (tools.find.properties.query.maxLength = 10),
    (tools) => (tools.batch.properties.repeat.type = "boolean"),
    (_, { commands }) => commands["tabreins hub pair"].shift(),
    (_, { errors }) => errors.codes.pop(),
  ];
  assert.deepEqual(breaking.map(after), breaking.map(() => 1));
  const adding = [(tools) => (tools.find.properties.limit = { type: "integer" }), (tools) => delete tools.find.required];
  assert.deepEqual(adding.map(after), [0, 0]);
});

testThatAllOpensWhole(setUp, { ...samples, answers });

test("all that is now stored has a version and a sample", async () => {
  const { browser, state } = await storedIn(setUp);
  const records = Object.entries({ ...browser, ...state });
  assert.deepEqual(records.filter(([, record]) => ![record].flat().every((it) => Number.isInteger(it?.version))), []);
  assert.deepEqual(records.map(([name]) => formatOf(name)).filter((format) => !formats.has(format)), [], NEEDS_SAMPLE);
});

test("the source has no lasting record without a sample, and no new code that stores by itself", () => {
  const crates = join(ROOT, "crates");
  const sources = readdirSync(crates, { recursive: true })
    .filter((path) => /\/src\/.*\.rs$/.test(path) && !/\btests\b/.test(path))
    .map((path) => [path, readFileSync(join(crates, path), "utf8").split(/^#\[cfg\(test\)\]\nmod tests \{/m)[0]]);
  const all = sources.map(([, text]) => text).join("\n");
  const lasting = [...all.matchAll(/impl Record for [^]*?KEY: &'static str = (.*);[^]*?= Lifetime::(\w+)/g)]
    .filter(([, , lifetime]) => lifetime !== "Run")
    .map(([, key, lifetime]) => {
      const name = JSON.parse(key.startsWith('"') ? key : all.match(`const ${key}: &str = (.*);`)[1]);
      return `${lifetime === "Marker" ? "storage.local" : "tabreins"}/${name}`;
    });
  assert.ok(lasting.includes("tabreins/rules"));
  assert.deepEqual(lasting.filter((format) => !formats.has(format)), [], NEEDS_SAMPLE);

  const storing = sources.filter(([, text]) => /replace_private\(|private_file\(\)|KeyValues::open|"storage\.(local|sync)|local::set/.test(text));
  const known = read("storing-code.json");
  assert.deepEqual(storing.map(([path]) => path).filter((path) => !(path in known)), [], "Name what it stores in tests/promises/storing-code.json.");
  assert.deepEqual(Object.values(known).flat().filter((format) => !formats.has(format)), [], NEEDS_SAMPLE);
});
