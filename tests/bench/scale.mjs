// Time and memory against the size of a page and of an upload: `node tests/bench/scale.mjs [--quick]` after a release build.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launched } from "../support/launched.mjs";
import { family } from "../support/processes.mjs";
import { startSite } from "../support/site.mjs";
import { teardown } from "../support/teardown.mjs";
import { rawCdp } from "./contestants/raw-cdp.mjs";
import { Runner, proportionalKb } from "./runner.mjs";
import { Scoreboard } from "./scoreboard.mjs";

const SIZES = ["15,000 elements", "150,000 elements"];
const ELEMENTS_IN_A_ROW = 6;
const CLICKS = 7;
const UPLOAD_BYTES = 100_000_000;
const SAMPLE_EVERY_MS = 200;
const PATIENT = { timeout_ms: 120_000 };

function page(elements) {
  const row = (_, n) => `<div><a href="/orders/${n}">Order ${n}</a> <span>Customer <b>${n % 97}</b></span>
    <span>$${n % 400}.50</span> <button>Refund</button></div>`;
  return `<button style="width: 90px; height: 40px" onclick="count.textContent++">Press</button><p id="count">0</p>
    ${Array.from({ length: elements / ELEMENTS_IN_A_ROW }, row).join("")}`;
}

const megabytesOf = (agent) => family(agent.pid).reduce((sum, row) => sum + proportionalKb(row), 0) / 1024;

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Each round has a browser of its own, so that no memory is left from an earlier page. */
async function readAndClick(elements, add) {
  const { site, agent, person } = await launched();
  const time = (tool, args) => timed(() => agent.ok(tool, { ...args, ...PATIENT }));
  await time("navigate", { url: site.page(page(60)) });
  const [url, empty] = [site.page(page(elements)), megabytesOf(agent)];
  await time("navigate", { url });
  const loaded = megabytesOf(agent);
  add({ "Viewport snapshot, ms": await time("snapshot") });
  add({ "First whole snapshot, ms": await time("snapshot", { scope: "page" }) });
  add({ "Find, ms": await time("find", { query: "refund order 1234" }) });
  for (let click = 0; click < CLICKS; click++) add({ "Click, ms": await time("click", { target: 'button "Press"' }) });
  add({ "Memory of the page itself, MB": loaded - empty, "Memory added by reading it, MB": megabytesOf(agent) - loaded });
  assert.equal(await (await person.page(url)).read("count.textContent"), `${CLICKS}`);
}

/** What the browser alone takes to find the button, run its script and lay the page out again. */
async function clickByRawCdp(elements, add) {
  const [site, runner] = [await startSite(), await Runner.start(rawCdp)];
  await runner.do("open", site.page(page(elements)));
  for (let click = 1; click <= CLICKS; click++) {
    const clickAndSee = async () => {
      await runner.do("click", rawCdp.ref());
      assert.equal((await runner.do("evaluate", "count.innerText")).text, `${click}`);
    };
    add({ "Click by raw CDP, and reading one text, ms": await timed(clickAndSee) });
  }
}

/** What all processes together hold over what they held before: the `most` at any moment, and what is `kept`. */
async function memoryOfUpload() {
  const { agent, person, open } = await launched();
  const content = randomBytes(UPLOAD_BYTES);
  writeFileSync(join(agent.cwd, "film.bin"), content);
  const form = await open(`<input id="file" type="file" aria-label="Film">`);
  const samples = [megabytesOf(agent)];
  const sampling = setInterval(() => samples.push(megabytesOf(agent)), SAMPLE_EVERY_MS);
  await agent.ok("upload", { target: "css=#file", paths: ["film.bin"], ...PATIENT }).finally(() => clearInterval(sampling));
  samples.push(megabytesOf(agent));
  const lastBytes = "file.files[0].slice(-32).bytes().then((bytes) => `${file.files[0].size} ${bytes.toHex()}`)";
  assert.equal(await form.read(lastBytes), `${UPLOAD_BYTES} ${content.subarray(-32).toString("hex")}`);
  // With memory to spare, the browser lets hundreds of megabytes of garbage lie.
  for (const view of [form, await person.worker()]) await view.session((send) => send("HeapProfiler.collectGarbage"));
  return { most: Math.max(...samples) - samples[0], kept: megabytesOf(agent) - samples[0] };
}

/** Prints its table, and gives `{sizes, uploadMb}`. */
export async function measureScale({ quick }) {
  console.error("Measuring large pages and a large upload");
  const sizes = new Scoreboard(SIZES);
  for (let round = 0; round < (quick ? 1 : 3); round++) {
    for (const size of SIZES) {
      for (const measure of round === 0 ? [readAndClick, clickByRawCdp] : [readAndClick]) {
        await measure(Number(size.replace(/\D/g, "")), (figures) => sizes.add(size, figures));
        await teardown();
      }
    }
  }
  const { most, kept } = await memoryOfUpload();
  await teardown();
  console.log(`\n${sizes.markdown()}\n\nAn upload of 100 MB adds at most ${Math.round(most)} MB, and ${Math.round(kept)} MB after collecting garbage.`);
  return { sizes, uploadMb: most };
}

if (process.argv[1] === import.meta.filename) {
  try {
    await measureScale({ quick: process.argv.includes("--quick") });
  } finally {
    await teardown();
  }
}
