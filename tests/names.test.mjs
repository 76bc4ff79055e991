// Roles and names against outside references. The data is in ../shared/data; without it these tests are skipped.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { FULL, launched, ROOT } from "./support/index.mjs";
import { findRustDocs, serveRustDocs } from "./support/rust-docs.mjs";

const { site, agent, visit } = await launched();

const HEADERS = { "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'" };
const serve = (file, body) => site.route(`/${file}`, () => ({ body, headers: HEADERS }));
const NODE = /^ *(\w+)(?: ("(?:[^"\\]|\\.)*"))?/;
const roleAndName = (line) => [line.match(NODE)[1], JSON.parse(line.match(NODE)[2] ?? '""')];

const folderOf = (set) => join(ROOT, "../shared/data", set);
const needs = (set) => ({ skip: !existsSync(folderOf(set)) && `needs ${folderOf(set)}` });

function* sharedFiles(set, ending) {
  const folder = folderOf(set);
  for (const file of readdirSync(folder).filter((name) => name.endsWith(ending)))
    yield [file, readFileSync(join(folder, file))];
}

/** The accname cases that fail, each with the reason. A fix fails this test too, so that the list stays true. */
const KNOWN_FAILURES = {
  "heading with link referencing image using aria-labelledby, that in turn references text element via aria-labelledby":
    "the case refers to an id that the page does not have",
};

test("the accessible-name cases of web-platform-tests pass", needs("accname"), async (context) => {
  const failures = {};
  let count = 0;
  for (const [file, body] of sharedFiles("accname", ".html")) {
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
  context.diagnostic(`${count - Object.keys(failures).length} of ${count} pass`);
  assert.equal(count, 372);
  assert.deepEqual(Object.keys(failures), Object.keys(KNOWN_FAILURES), JSON.stringify(failures, null, 1));
});

const INTERACTIVE = `button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio radio searchbox
  slider spinbutton switch tab textbox treeitem`.split(/\s+/);

/** Asks role by role, because a large page's whole tree in one message closes the DevTools socket. */
const interactiveNodes = (page) =>
  page.session(async (send) => {
    const { root } = await send("DOM.getDocument", { depth: 0 });
    const found = [];
    for (const role of INTERACTIVE) found.push(await send("Accessibility.queryAXTree", { nodeId: root.nodeId, role }));
    return found.flatMap(({ nodes }) => nodes).filter(({ ignored }) => !ignored);
  });

/** Chrome puts a space at each `wbr` and keeps the glyphs of icon fonts. Snapshots cut long names. */
const comparable = (role, name) =>
  `${role} ${[...name.replace(/[\s\u00ad\u200b\ufeff\ue000-\uf8ff]/g, "")].slice(0, 100).join("")}`;

/** The role and name that `inspect` gives for the element behind a node of Chrome's tree. */
async function inspected(page, { backendDOMNodeId: backendNodeId }) {
  await page.session(async (send) => {
    const { object } = await send("DOM.resolveNode", { backendNodeId });
    const functionDeclaration = `function () { this.dataset.node = ${backendNodeId} }`;
    await send("Runtime.callFunctionOn", { objectId: object.objectId, functionDeclaration });
  });
  const { text, isError } = await agent.call("inspect", {
    what: "element",
    target: `css=[data-node="${backendNodeId}"]`,
  });
  return isError ? text : comparable(...roleAndName(text.split("\n")[1]));
}

/** Chrome's tree includes controls that have no size or are clipped away. Snapshots do not, so those are inspected. */
async function compare(url, tally) {
  const page = await visit(url);
  const snapshot = await agent.ok("snapshot", { filter: "interactive", max_tokens: 1_000_000 });
  const lines = snapshot.split("\n").filter((line) => NODE.test(line));
  const listed = Map.groupBy(lines, (line) => comparable(...roleAndName(line)));
  for (const node of await interactiveNodes(page)) {
    const theirs = comparable(node.role.value, node.name?.value ?? "");
    const ours = listed.get(theirs)?.pop() ? null : await inspected(page, node);
    if (ours === null) tally.listed += 1;
    else if (ours === theirs) tally.hidden += 1;
    else tally.different.push(`${url}: ${theirs} is ${ours}`);
  }
}

async function assertAgreement(context, urls) {
  const tally = { listed: 0, hidden: 0, different: [] };
  for (const url of urls) await compare(url, tally);
  const { listed, hidden, different } = tally;
  const count = listed + hidden + different.length;
  context.diagnostic(
    `${urls.length} pages, ${count} nodes: ${listed} agree in the snapshot, ${hidden} agree but are hidden`,
  );
  for (const difference of different) context.diagnostic(difference);
  assert.ok(count > 100 && different.length <= count * 0.02 && hidden <= count * 0.1);
}

test("98% of Chrome's interactive nodes on real articles have the same role and name", needs("articles"), async (context) => {
  const articles = [...sharedFiles("articles", ".html.gz")].filter((_, number) => FULL || number % 30 === 0);
  await assertAgreement(
    context,
    articles.map(([file, body]) => serve(file.replace(".gz", ""), gunzipSync(body))),
  );
});

const { skip } = findRustDocs();
test("98% of Chrome's interactive nodes in the Rust documentation have the same role and name", { skip }, async (context) => {
  // The book is loaded three times: listing listeners from the wrong world crashes the renderer on a later load.
  const book = [1, 2, 3].map((load) => `/book/ch04-01-what-is-ownership.html?${load}`);
  const paths = [...book, "/std/index.html", ...(FULL ? ["/std/vec/struct.Vec.html"] : [])];
  serveRustDocs(site);
  await assertAgreement(context, paths.map((path) => site.url(path)));
});
