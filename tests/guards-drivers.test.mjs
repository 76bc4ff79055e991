// The guards in a launched browser, where nobody can be asked, on whichever driver it has.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, launched, startAgent } from "./support/index.mjs";

const [BANK, WIKI] = ["bank.localhost", "wiki.localhost"];
const { site, agent } = await launched();
site.route("/out", () => ({ status: 302, headers: { location: site.url("/carried", WIKI) } }));

test("a sensitive site's session loads no other by an address, a redirect, a link or a script", async () => {
  const guarded = await startAgent({ home: agent.home, flags: ["--sensitive", BANK] });
  const to = site.url("/carried", WIKI);
  const url = site.page(`<a href="${to}" target="_blank">Out</a><button onclick="location = '${to}'">Leave</button>`, { host: BANK });
  await guarded.ok("navigate", { url });
  await guarded.fails("needs_approval", "navigate", { url: to });
  await guarded.fails("needs_approval", "navigate", { url: site.url("/out", BANK) });
  await guarded.ok("navigate", { url });
  await guarded.fails("needs_approval", "click", { target: 'link "Out"' });
  await guarded.fails("needs_approval", "click", { target: 'button "Leave"' });
  await guarded.ok("navigate", { url });
  const { text } = await guarded.call("evaluate", { script: `await fetch("${to}", { mode: "no-cors" }).then(() => "sent", () => "refused")` });
  assert.match(text, /"refused"/);
  assert.deepEqual(site.requestsTo("/carried"), []);
});

test("a write is held, or else acting is unsupported, and reading works", async () => {
  const guarded = await startAgent({ home: agent.home, flags: ["--confirm", "writes"] });
  assertHas(await guarded.ok("navigate", { url: site.page(`<button onclick="fetch('/written', { method: 'POST' })">Go</button>`) }), "Go");
  await guarded.fails(process.env.TABREINS_TEST_BROWSER ? "unsupported" : "needs_approval", "click", { target: 'button "Go"' });
  assertHas(await guarded.ok("read"), "Go");
  assert.deepEqual(site.requestsTo("/written"), []);
});
