// Scores `fill` on the gallery of real components, beside the peers' own calls. It lists every field that Tabreins misses.
//
//   node tests/bench/fields.mjs [tabreins|dom|playwright|agent-browser]... [--page NAME]...
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { distWithoutDebugger } from "../drivers/without-debugger.mjs";
import { STARTS, fillEach, targetIn, verdict } from "../gallery/score.mjs";
import { pagesIn, servePage } from "../gallery/serve.mjs";
import { launched, watchedBrowser } from "../support/launched.mjs";
import { startSite } from "../support/site.mjs";
import { teardown } from "../support/teardown.mjs";
import { agentBrowser } from "./contestants/agent-browser.mjs";
import { tunedPlaywright } from "./contestants/playwright.mjs";
import { installPeers } from "./peers.mjs";

/** The peers do not wait for what their input sets going. */
const PEER_PAUSE_MS = 300;
const PEER_TIMEOUT_MS = "2000";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { page: { type: "string", multiple: true } } });
const pages = pagesIn("fields").filter(({ name }) => values.page?.includes(name) ?? true);

const itemsOf = (value) => (value.startsWith("[") ? JSON.parse(value) : [value]);
const isChoice = (role) => /combobox|listbox|button|radiogroup/.test(role);

/** Each peer's calls that could set a field of this role. It gets them in turn, until one does. */
const PEERS = {
  playwright: {
    contestant: tunedPlaywright,
    env: { PLAYWRIGHT_MCP_TIMEOUT_ACTION: PEER_TIMEOUT_MS },
    calls(target, role, value) {
      const type = /switch|checkbox/.test(role) ? "checkbox" : role === "slider" ? role : "textbox";
      const fill = ["browser_fill_form", { fields: [{ target, type, name: role, value }] }];
      return isChoice(role) ? [["browser_select_option", { target, values: itemsOf(value) }], fill] : [fill];
    },
  },
  "agent-browser": {
    contestant: agentBrowser,
    env: { AGENT_BROWSER_DEFAULT_TIMEOUT: PEER_TIMEOUT_MS },
    calls(ref, role, value) {
      const selector = `@${ref}`;
      if (/switch|checkbox/.test(role)) return [[value === "true" ? "check" : "uncheck", { selector }]];
      const fill = ["fill", { selector, text: value }];
      return isChoice(role) ? [["select", { selector, values: itemsOf(value) }], fill] : [fill];
    },
  },
};

async function* eachPage(site) {
  for (const { name } of pages) {
    const url = await servePage(site, `fields/${name}`);
    for (const start of STARTS) yield { title: `${name}, ${start}`, url: `${url}?${start}` };
  }
}

async function scoreTabreins() {
  const browser = await launched();
  const results = [];
  for await (const { title, url } of eachPage(browser.site)) {
    const ofPage = await fillEach(browser, url);
    console.log(`${title}: ${ofPage.filter((it) => it.verdict === "right").length} of ${ofPage.length}`);
    for (const result of ofPage) {
      results.push(result.verdict);
      if (result.verdict !== "right") console.log(`${title}, ${result.name}: ${result.verdict}. ${result.said.slice(0, 300)}`);
    }
  }
  return results;
}

async function scorePeer({ contestant, env, calls }) {
  installPeers();
  const peer = await contestant.connect(watchedBrowser(), env);
  const results = [];
  let person;
  for await (const { url } of eachPage(await startSite())) {
    await contestant.open(peer.call, url);
    const page = await (person ??= await peer.person()).page(url);
    const { text: snapshot } = await contestant.wholeSnapshot(peer.call);
    for (const field of await page.read("gallery.cases()")) {
      const line = targetIn(snapshot, field, (shown) => contestant.ref(shown, "") && shown);
      const ref = line && contestant.ref(line, "");
      let result = "not shown";
      for (const [tool, args] of ref ? calls(ref, line.match(/\w+/)[0], field.give) : []) {
        const said = await peer.call(tool, args);
        // A peer leaves the focus in the field, and its next action would take it away.
        if (!said.isError) await sleep(PEER_PAUSE_MS).then(() => page.read("document.activeElement.blur()"));
        if (!said.isError) await sleep(PEER_PAUSE_MS / 3);
        const own = { [field.name]: (await page.read("gallery.states()"))[field.name] };
        result = verdict(field, said, own, own);
        if (result === "right") break;
      }
      results.push(result);
    }
  }
  return results;
}

try {
  for (const name of positionals.length > 0 ? positionals : ["tabreins", "dom", ...Object.keys(PEERS)]) {
    if (name === "dom") {
      const args = [import.meta.filename, "tabreins", ...pages.flatMap((page) => ["--page", page.name])];
      console.log("Without a debugger:");
      execFileSync(process.execPath, args, { stdio: "inherit", env: { ...process.env, TABREINS_DIST: distWithoutDebugger() } });
      continue;
    }
    if (name !== "tabreins" && !PEERS[name]) throw new Error(`${name} is none of tabreins, dom, ${Object.keys(PEERS).join(", ")}`);
    const results = await (name === "tabreins" ? scoreTabreins() : scorePeer(PEERS[name]));
    const counts = Object.entries(Object.groupBy(results, String)).map(([kind, all]) => `${all.length} ${kind}`);
    console.log(`${name}: of ${results.length} fields, ${counts.join(", ")}`);
  }
} finally {
  await teardown();
}
