// Roles and names against outside references. The data is in ../shared/data; without it these tests say so and pass.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { FULL, launched, ROOT } from "./support/index.mjs";
import { serveRustDocs } from "./support/rust-docs.mjs";

const { site, agent, visit } = await launched();

const HEADERS = { "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'" };
const serve = (file, body) => site.route(`/${file}`, () => ({ body, headers: HEADERS }));
const NODE = /^ *(\w+)(?: ("(?:[^"\\]|\\.)*"))?/;
const roleAndName = (line) => [line.match(NODE)[1], JSON.parse(line.match(NODE)[2] ?? '""')];

function* sharedFiles(context, set, ending) {
  const folder = join(ROOT, "../shared/data", set);
  if (!existsSync(folder)) return context.diagnostic(`not run: ${folder} is missing`);
  for (const file of readdirSync(folder).filter((name) => name.endsWith(ending)))
    yield [file, readFileSync(join(folder, file))];
}

/** The accname cases that fail, each with the reason. A fix fails this test too, so that the list stays true. */
const KNOWN_FAILURES = {};

test("the accessible-name cases of web-platform-tests pass", async (context) => {
  const failures = {};
  let count = 0;
  for (const [file, body] of sharedFiles(context, "accname", ".html")) {
    const page = await visit(serve(file, body));
    const cases = await page.read(() =>
      [...document.querySelectorAll(".ex")].map((element, number) => ({
        ...Object.assign(element.dataset, { number }),
      })),
    );
    for (const { number, testname, expectedlabel } of cases) {
      const description = await agent.ok("inspect", { what: "element", target: `css=[data-number="${number}"]` });
      const [, name] = roleAndName(description.split("\n")[1]);
      if (name !== expectedlabel.replace(/[ \t\n\r\f]+/g, " ").replace(/^ | $/g, "")) failures[testname] = name;
      count += 1;
    }
  }
  if (count === 0) return;
  context.diagnostic(`${count - Object.keys(failures).length} of ${count} pass`);
  assert.equal(count, 372);
  assert.deepEqual(Object.keys(failures), Object.keys(KNOWN_FAILURES), JSON.stringify(failures, null, 1));
});

const INTERACTIVE =
  /^(button|checkbox|combobox|link|listbox|menuitem\w*|radio|searchbox|slider|spinbutton|switch|tab|textbox|treeitem)$/;
/** Snapshots cut a name here, and leave out the glyphs of icon fonts and characters of no width. */
const comparable = (role, name) =>
  `${role} ${[
    ...name
      .replace(/[\u00ad\u200b\ufeff\ue000-\uf8ff]/g, "")
      .replace(/\s+/g, " ")
      .trim(),
  ]
    .slice(0, 149)
    .join("")}`;

/** Chrome's interactive nodes that the snapshot has no line for with the same role and name. */
async function disagreements(url) {
  const page = await visit(url);
  const snapshot = await agent.ok("snapshot", { filter: "interactive", max_tokens: 1_000_000 });
  const lines = snapshot.split("\n").filter((line) => NODE.test(line));
  const ours = Map.groupBy(lines, (line) => comparable(...roleAndName(line)));
  const { nodes } = await page.session((send) => send("Accessibility.getFullAXTree"));
  const theirs = nodes.filter((node) => !node.ignored && INTERACTIVE.test(node.role?.value));
  const labels = theirs.map(({ role, name }) => comparable(role.value, name?.value ?? ""));
  return { count: labels.length, missing: labels.filter((label) => !ours.get(label)?.pop()) };
}

async function assertAgreement(context, urls) {
  let [count, missing] = [0, []];
  for (const url of urls) {
    const result = await disagreements(url);
    count += result.count;
    missing = missing.concat(result.missing.map((label) => `${url}: ${label}`));
  }
  if (urls.length === 0) return;
  context.diagnostic(`${count - missing.length} of ${count} interactive nodes agree, on ${urls.length} pages`);
  if (process.env.SHOW) console.log(missing.join("\n"));
  assert.ok(count > 100 && missing.length <= count * 0.02, missing.join("\n"));
}

test("98% of Chrome's interactive nodes on real articles have the same role and name", async (context) => {
  const articles = [...sharedFiles(context, "articles", ".html.gz")].filter((_, number) => FULL || number % 9 === 0);
  await assertAgreement(
    context,
    articles.map(([file, body]) => serve(file.replace(".gz", ""), gunzipSync(body))),
  );
});

test("98% of Chrome's interactive nodes in the Rust documentation have the same role and name", async (context) => {
  const paths = [
    "/book/ch04-01-what-is-ownership.html",
    "/std/index.html",
    ...(FULL ? ["/std/vec/struct.Vec.html"] : []),
  ];
  await assertAgreement(context, serveRustDocs(site) ? paths.map((path) => site.url(path)) : []);
});
