// `node tests/bench/vitals.mjs [ROUNDS]`: `audit performance` beside chrome-devtools-mcp's trace, on five pages, taking turns.
import { setTimeout as sleep } from "node:timers/promises";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { PICTURE, openCafe } from "../demo/cafe.mjs";
import { launched, watchedBrowser } from "../support/launched.mjs";
import { teardown } from "../support/teardown.mjs";
import { chromeDevtools } from "./contestants/chrome-devtools.mjs";
import { PEER_VERSIONS, installPeers } from "./peers.mjs";

const ROUNDS = Number(process.argv[2] ?? 3);
const SCREEN = { width: 1280, height: 720 };
/** Two loads of one page differ by this much. */
const NOISE = { ms: 150, share: 0.1, cls: 0.01 };
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const figure = (text, pattern) => Number(text.match(pattern)?.[1].replaceAll(",", ""));

function servePages(site) {
  const late = (path, ms, type, body) => site.route(path, () => sleep(ms).then(() => ({ body, headers: { "content-type": type } })));
  const prose = `<h1>Notes</h1>${`<p>${"Words that fill a line. ".repeat(30)}`.repeat(10)}`;
  const picture = late("/picture.svg", 600, "image/svg+xml", PICTURE);
  const drawn = `setTimeout(() => (document.body.innerHTML = '<img src="${picture}" width="800" height="300">'), 500)`;
  openCafe(site);
  return {
    "Ten faults": site.url("/cafe"),
    "The same, fixed": site.url("/cafe?fixed"),
    "A slow server": late("/slow", 900, "text/html", `<!doctype html>${prose}`),
    "Drawn by a script": site.page(`<p>Loading<script src="${late("/app.js", 300, "text/javascript", drawn)}"></script>`),
    "A picture with no size": site.page(`<img src="${picture}" style="width: 800px">${prose}`),
  };
}

try {
  installPeers();
  const { site, agent } = await launched();
  const peer = await chromeDevtools.connect(watchedBrowser());
  const contestants = [
    async (url) => {
      await agent.ok("navigate", { url });
      await agent.ok("viewport", SCREEN);
      const text = await agent.ok("audit", { what: "performance", reload: true });
      return { text, lcp: figure(text, /LCP (\d+) ms/), cls: figure(text, /CLS ([\d.]+)/) };
    },
    async (url) => {
      await peer.call("navigate_page", { pageId: 1, url });
      await peer.call("emulate", { pageId: 1, viewport: `${SCREEN.width}x${SCREEN.height}x1` });
      const { text } = await peer.call("performance_start_trace", { pageId: 1, reload: true, autoStop: true });
      return { text, lcp: figure(text, /LCP: ([\d,]+) ms/), cls: figure(text, /CLS: ([\d.]+)/) };
    },
  ];
  console.log(`Tabreins / chrome-devtools-mcp ${PEER_VERSIONS["chrome-devtools-mcp"]}, medians of ${ROUNDS}\n`);
  console.log("| page | LCP, ms | CLS | tokens | agree |\n| --- | --- | --- | --- | --- |");
  for (const [name, url] of Object.entries(servePages(site))) {
    const runs = [[], []];
    for (let turn = 0; turn < 2 * ROUNDS; turn++) runs[turn % 2].push(await contestants[turn % 2](url));
    const both = (of) => runs.map((results) => median(results.map(of)));
    const [lcp, cls, tokens] = [both((it) => it.lcp), both((it) => it.cls), both((it) => encode(it.text).length)];
    const agree = Math.abs(lcp[0] - lcp[1]) <= Math.max(NOISE.ms, NOISE.share * lcp[1]) && Math.abs(cls[0] - cls[1]) <= NOISE.cls;
    console.log(`| ${name} | ${[lcp, cls, tokens].map((pair) => pair.join(" / ")).join(" | ")} | ${agree ? "yes" : "no"} |`);
    if (!agree || tokens[0] >= tokens[1]) process.exitCode = 1;
  }
} finally {
  await teardown();
}
