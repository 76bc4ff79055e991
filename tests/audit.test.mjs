// `audit`, held against what the page itself measures and what axe-core finds when the page runs it.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { PICTURE } from "./demo/cafe.mjs";
import { DIST, ROOT, assertHas, assertLacks, launched, refOf, startAgent } from "./support/index.mjs";
import { WITHOUT_DEBUGGER } from "./support/product.mjs";

const { site, agent, person, open } = await launched();
const ACCESSIBILITY = { what: "accessibility" };
const saved = (name) => JSON.parse(readFileSync(join(agent.cwd, name), "utf8"));
const sound = (content) => `<html lang="en"><title>Page</title><main><h1>Page</h1>${content}</main>`;

test("the libraries come with their licences", () => {
  for (const name of ["axe-core", "web-vitals"]) assert.ok(existsSync(join(DIST, "chrome/libraries", `${name}.LICENSE`)));
});

test("the violations are those that axe-core finds in the page, worst first, and each has a ref that works", async () => {
  const page = await open(`<meta name="viewport" content="user-scalable=no"><h3>Late</h3><p style="color: #ccc">Faint</p>
    <input id="name"><button onclick="this.id = 'pressed'"></button><ul><div>Stray</div></ul><svg role="img"><path/></svg>
    <script>window.axe = "the page's own"</script>`);
  const text = await agent.ok("audit", { ...ACCESSIBILITY, save: "report.json" });
  assert.equal(await page.read("axe"), "the page's own");
  const { violations } = saved("report.json");
  for (const { ref } of violations.flatMap(({ nodes }) => nodes)) await agent.ok("inspect", { what: "element", target: ref });
  const impacts = [...text.matchAll(/^(critical|serious|moderate|minor) /gm)].map(([, it]) => ["critical", "serious", "moderate", "minor"].indexOf(it));
  assert.deepEqual(impacts, impacts.toSorted());

  await page.read(`${readFileSync(join(ROOT, "node_modules/axe-core/axe.min.js"), "utf8")};0`);
  const own = await page.read(`axe.run({exclude: [["tabreins-indicator"]]}).then((it) => it.violations.map(({ id, nodes }) => id + nodes.length))`);
  assert.ok(own.length >= 8);
  assert.deepEqual(violations.map(({ id, nodes }) => id + nodes.length).sort(), own.sort());
  await agent.ok("click", { target: violations.find(({ id }) => id === "button-name").nodes[0].ref });
  assert.ok(await page.read("Boolean(window.pressed)"));
});

test("frames of any site and closed shadow roots are checked under a strict policy, and a target narrows that", async () => {
  const headers = { "content-security-policy": "default-src 'none'; frame-src *; script-src 'nonce-a'; require-trusted-types-for 'script'" };
  const inner = site.page(`<input id="deepest">`, { host: "third.localhost", headers });
  const outer = site.page(`<input id="framed"><iframe title="Inner" src="${inner}"></iframe>`, { host: "other.localhost", headers });
  const shadow = `<x-box><template shadowrootmode="closed"><input id="shadowed"></template></x-box>`;
  await open(sound(`<form aria-label="Own"><input id="own"></form>${shadow}<iframe title="Outer" src="${outer}"></iframe>`), { headers });
  await agent.ok("wait", { target: "css=#deepest" });
  const text = await agent.ok("audit", ACCESSIBILITY);
  assertHas(text, "4 violations of 1 rule", "#own", "#shadowed", "#framed");
  await agent.ok("fill", { fields: [{ target: refOf(text.replace(/ css="input#deepest"/, "").replace(/.*css=.*/g, ""), "textbox"), value: "Ada" }] });
  assert.equal(await (await person.page(inner)).read("deepest.value"), "Ada");
  assertHas(await agent.ok("audit", { ...ACCESSIBILITY, target: 'form "Own"' }), "1 violation ", "#own");
  assertHas(await agent.ok("audit", { ...ACCESSIBILITY, target: "css=#deepest" }), "1 violation ", "#deepest");
  assertLacks(await agent.ok("audit", { ...ACCESSIBILITY, target: "css=[title=Outer]" }), "#own");
});

test("a frame that may not be read is named as left out, and no secret is in the report", async () => {
  const narrow = await startAgent({ home: agent.home, flags: ["--allow", "open.localhost"] });
  const frame = site.page(`<input id="jewels">`, { host: "vault.localhost" });
  const fields = `<input type="password" id="pw" oninput="this.setAttribute('value', value); this.dataset.last = value">
    <input type="password" value="typed-by-person"><a href="/reset?token=abc123def456"></a>`;
  await narrow.ok("navigate", { url: site.page(sound(`${fields}<iframe title="Vault" src="${frame}"></iframe>`), { host: "open.localhost" }) });
  await narrow.ok("fill", { fields: [{ target: "css=#pw", value: "hunter2-hunter2" }] });
  const text = await narrow.ok("audit", { ...ACCESSIBILITY, save: "report.json" });
  assertHas(text, "#pw", "Not checked: 1 frame", "link-name");
  assertLacks(text + readFileSync(join(narrow.cwd, "report.json"), "utf8"), "jewels", "hunter2", "typed-by-person", "abc123def456");
  await narrow.close();
});

test("many findings are counted, and the file has them all", async () => {
  await open(sound("<input>".repeat(150)));
  const text = await agent.ok("audit", { ...ACCESSIBILITY, save: "many.json" });
  assertHas(text, "150 violations", "(130 more");
  assert.equal(new Set(saved("many.json").violations[0].nodes.map(({ ref }) => ref)).size, 150);
});

test("arguments that do not go together are refused", async () => {
  await agent.fails("invalid_argument", "audit", { what: "performance", target: "css=h1" });
  await agent.fails("file_error", "audit", { what: "performance", save: "trace.png" });
});

test("the timings are those that the page measures, with what caused them, in under 600 tokens", async () => {
  site.route("/hero.svg", () => ({ body: PICTURE, headers: { "content-type": "image/svg+xml" } }));
  site.route("/theme.css", () => ({ body: "", headers: { "content-type": "text/css" } }));
  site.route("/late.js", () => ({
    headers: { "content-type": "text/javascript" },
    body: `function work() { for (const end = performance.now() + 300; performance.now() < end; ); }
      setTimeout(function crunch() { work(); gap.style.height = "200px"; }, 900);`,
  }));
  const page = await open(`<link rel="stylesheet" href="/theme.css"><div id="gap"></div><main><button onclick="work()">Sort</button>
    <img src="/hero.svg" alt="Hero" width="800" height="300"></main><script src="/late.js"></script>`);
  if (WITHOUT_DEBUGGER) return void (await agent.fails("unsupported", "audit", { what: "performance" }));
  const text = await agent.ok("audit", { what: "performance", reload: true });
  const kept = (type) => new Promise((resolve) => {
    new PerformanceObserver((list) => resolve(list.getEntries().map((it) => it.toJSON()))).observe({ type, buffered: true });
  });
  const [paints, shifts] = [await page.read(kept, "largest-contentful-paint"), await page.read(kept, "layout-shift")];
  assertHas(text, `LCP ${Math.round(paints.at(-1).startTime)} ms`, '"Hero"', `CLS ${shifts[0].value.toFixed(3)}`, "200 px down");
  assertHas(text, '"/late.js:2" function "crunch"', '"/theme.css"', "INP not measured");
  assertHas(await agent.ok("inspect", { what: "element", target: refOf(text, '"Hero"') }), "hero.svg");

  await agent.ok("click", { target: "button" });
  const later = await agent.ok("audit", { what: "performance" });
  assert.ok(Number(later.match(/INP (\d+) ms .*click on button "Sort"/)?.[1]) >= 296, later);
  assert.ok(encode(later).length < 600);
});
