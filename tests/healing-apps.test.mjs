// `run --heal` on seeded redesigns of pages saved from real applications. TABREINS_SEED gives other redesigns.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { application as django } from "./apps/django/app.mjs";
import { application as gitea } from "./apps/gitea/app.mjs";
import { KINDS, redesign } from "./apps/redesign.mjs";
import { seeded } from "./support/faults.mjs";
import { launched, shell } from "./support/index.mjs";

const SEED = Number(process.env.TABREINS_SEED ?? 1);
const CONTROLS_PER_PAGE = 4;

/** The addresses of the pages, in applications that the browser is signed in to. */
async function realPages(agent) {
  const [admin, forge] = await Promise.all([django.start(), gitea.start()]);
  for (const app of [admin, forge]) await app.signIn(agent);
  const repository = await forge.newRepository();
  for (const title of ["Fix the basket", "Add search", "Write the manual"]) await forge.api("POST", `repos/${repository}/issues`, { title });
  const paths = { [admin.url]: ["", "library/book/", "library/book/3/change/"], [forge.url + repository]: ["", "/issues", "/settings"] };
  return Object.entries(paths).flatMap(([url, paths]) => paths.map((path) => url + path));
}

// Runs in the page.
function savedPage() {
  const styles = [...document.styleSheets].filter((sheet) => !sheet.media.length).flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText));
  const copy = document.documentElement.cloneNode(true);
  for (const element of copy.querySelectorAll("script, link, meta, tabreins-indicator")) element.remove();
  return `${copy.outerHTML}<meta charset="utf-8"><style>${styles.join("\n")}</style>`;
}

test("nine in ten steps that can be healed are, and none lands on a wrong element", { skip: django.source.missing() || gitea.source.missing() }, async (t) => {
  const { site, agent, visit } = await launched();
  const [random, cases] = [seeded(SEED * 104_729), []];
  const pressed = (id) => site.requestsTo("/pressed").filter(({ query }) => query.case === String(id)).map(({ query }) => Number(query.place));
  for (const real of await realPages(agent)) {
    const url = site.page(`${await (await visit(real)).read(savedPage)}<script>(${redesign})()</script>`);
    await agent.ok("navigate", { url });
    const lines = (await agent.ok("snapshot", { max_tokens: 20_000 })).match(/^ *(link|button|textbox|searchbox|checkbox) ".*/gm);
    const chosen = lines.map((line) => [random(), line]).sort(([a], [b]) => a - b);
    let count = 0;
    for (const [, line] of chosen) {
      const before = pressed(null).length;
      await agent.ok("record", { action: "start" });
      if ((await agent.call("click", { target: line.match(/\[(ref_\d+)\]/)[1] })).isError) continue;
      const save = `step-${cases.length}.json`;
      await agent.ok("record", { action: "stop", save });
      const [flow, place] = [JSON.parse(readFileSync(join(agent.cwd, save), "utf8")), pressed(null)[before]];
      // The recording has said that a step with a ref will not replay.
      if (!(place >= 0) || flow.steps[0].args.target.startsWith("ref_")) continue;
      for (const kind of KINDS) {
        const id = SEED * 1000 + cases.length;
        const steps = [{ tool: "navigate", args: { url: `${url}?case=${id}&kind=${kind}&place=${place}` } }, ...flow.steps];
        writeFileSync(join(agent.cwd, `${id}.json`), JSON.stringify({ ...flow, steps }));
        cases.push({ id, kind, place, target: flow.steps[0].args.target, wasRisky: JSON.stringify(flow.vars).includes('risky\\":true') });
      }
      if (++count === CONTROLS_PER_PAGE) break;
    }
  }
  const { stdout } = await shell(["run", "--heal", "--jobs", "6", ...cases.map(({ id }) => `${id}.json`)], { home: agent.home, cwd: agent.cwd });
  const verdictOf = ({ id, kind, place, wasRisky }, said) => {
    if (pressed(id).some((other) => other !== place)) return "wrong";
    if (pressed(id).length > 0) return said.includes("healed:") ? "healed" : "still found";
    if (kind === "removed") return "rightly refused";
    return wasRisky ? "risky" : said.includes("not_found") || said.includes("ambiguous") ? "missed" : "not clickable";
  };
  const results = cases.map((it) => {
    const said = stdout.split(/^(?=ok|FAIL)/m).find((report) => report.includes(` ${it.id}.json (`));
    return { ...it, said, verdict: verdictOf(it, said) };
  });
  const { wrong = [], healed = [], missed = [], ...rest } = Object.groupBy(results, ({ verdict }) => verdict);
  t.diagnostic(`${cases.length} redesigns: ${Object.entries({ healed, missed, wrong, ...rest }).map(([name, all]) => `${all.length} ${name}`).join(", ")}`);
  const listed = (all) => all.map(({ kind, target, said }) => `${kind} ${target}: ${said}`).join("");
  if (process.env.TABREINS_TRACE) console.error(listed([...missed, ...(rest.risky ?? []), ...(rest["not clickable"] ?? [])]));
  assert.ok(cases.length >= 100);
  assert.equal(listed(wrong), "");
  assert.ok(healed.length >= 9 * missed.length, listed(missed));
});
