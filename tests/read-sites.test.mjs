// The rules for sites. Each page is a sketch of the site's markup, given to the browser in place of a request.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, assertLacks, launched, ROOT } from "./support/index.mjs";

const { agent, person, open } = await launched();

const SKETCHES = {
  "google-docs": ["docs.google.com/document/d/1/pub", `<div class="doc-content">Wanted</div>`],
  "google-sheets": [
    "docs.google.com/spreadsheets/d/1/htmlview",
    `<table class="waffle"><thead><tr><th><th>Noise</thead><tr><th>Noise<td>Wanted</table>`,
  ],
  gmail: ["mail.google.com/mail/u/0/", `<div role="main">Noise<h2 class="hP">Subject</h2><div class="a3s">Wanted</div></div>`],
  notion: ["team.notion.site/page", `<div class="notion-page-content"><div contenteditable>Wanted</div></div>`],
  sharepoint: ["firm.sharepoint.com/sites/a", `<div data-automation-id="CanvasZone">Wanted</div>`],
  quip: ["firm.quip.com/a", `<div class="document"><article>Wanted</article></div>`],
  github: ["github.com/a/b", `<article class="markdown-body">Wanted<a class="anchor">Noise</a></article>`],
  "stack-exchange": ["stackoverflow.com/q/1", `<div class="js-post-body">Asked</div>Noise<div class="js-post-body">Wanted</div>`],
  wikipedia: [
    "en.wikipedia.org/wiki/A",
    `<div id="mw-content-text"><div class="mw-parser-output">Wanted<span class="mw-editsection">Noise</span></div></div>`,
  ],
  "hacker-news": [
    "news.ycombinator.com/item",
    `<table><tr><td><span class="comhead">al <span class="navs">Noise</span></span><div class="commtext">Wanted</div></table>`,
  ],
  reddit: ["www.reddit.com/r/a", `<shreddit-comment>Noise<div slot="comment">Wanted</div></shreddit-comment>`],
  x: ["x.com/a/status/1", `<article data-testid="tweet">Wanted<div role="group">Noise</div></article>`],
  linkedin: ["www.linkedin.com/feed/", `<div class="feed-shared-update-v2">Wanted<p class="artdeco-button">Noise</div>`],
  medium: ["medium.com/@a/b", `<article><section><p class="speechify-ignore">Noise<p class="pw-post-body-paragraph">Wanted</section></article>`],
  substack: ["a.substack.com/p/b", `<div class="available-content">Wanted<p class="button-wrapper">Noise</div>`],
  youtube: ["www.youtube.com/watch", `<ytd-watch-metadata>Noise<div id="description-inline-expander">Wanted</div></ytd-watch-metadata>`],
};

let served = "";
await person.devtools.send("Fetch.enable", { patterns: [{ urlPattern: "https://*" }] });
person.devtools.on("Fetch.requestPaused", ({ requestId, request, resourceType }) => {
  const { pathname, search } = new URL(request.url);
  const [type, body] = resourceType === "Document" ? ["text/html", served] : ["text/plain", `Text of ${pathname}${search}`];
  const responseHeaders = [{ name: "content-type", value: type }];
  void person.devtools.send("Fetch.fulfillRequest", { requestId, responseCode: 200, responseHeaders, body: btoa(body) });
});

async function readAt(address, html) {
  served = `<!doctype html><div>Noise</div>${html}`;
  await agent.ok("navigate", { url: `https://${address}` });
  return agent.ok("read");
}

test("each of the sixteen rules picks its site's content", async () => {
  const rules = JSON.parse(readFileSync(join(ROOT, "crates/core/src/reading/sites.json")));
  assert.deepEqual(rules.map(({ name }) => name), Object.keys(SKETCHES));
  for (const [address, html] of Object.values(SKETCHES)) {
    const result = await readAt(address, html);
    assertHas(result, "Wanted");
    assertLacks(result, "Noise");
  }
  assertHas(await agent.ok("read", { scope: "page" }), "Noise");
});

test("a rule that finds nothing falls back, and a document on a canvas comes from its export", async () => {
  assertHas(await readAt("github.com/settings", `<div class="markdown-body" hidden>Preview</div>`), "Noise");
  const editor = `<p>${"File Edit View ".repeat(30)}</p><canvas></canvas>`;
  assertHas(await readAt("docs.google.com/document/d/1/edit", editor), "Text of /document/d/1/export?format=txt", "the site's own export");
  assertHas(await readAt("docs.google.com/spreadsheets/d/2/edit?usp=x#gid=7", editor), "Text of /spreadsheets/d/2/export?format=csv&gid=7");
});

test("a site's software is known on a customer's own host", async () => {
  await open(`<link rel="help" href="https://substackcdn.com/"><div>Noise</div>${SKETCHES.substack[1]}`);
  assertLacks(await agent.ok("read"), "Noise");
});
