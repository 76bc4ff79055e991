// The trace that `audit` saves: DevTools reads it, and it holds nothing but the tab's own.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openCafe } from "./demo/cafe.mjs";
import { assertHas, assertLacks, launched, startAgent } from "./support/index.mjs";

const { site, agent, person, visit } = await launched({ chromiumFlags: ["--process-per-site"] });
const traced = async (who, save) => {
  const text = await who.ok("audit", { what: "performance", reload: true, save });
  return { text, trace: readFileSync(join(who.cwd, save), "utf8") };
};

test("DevTools finds the same LCP and CLS in the trace, and the slow function", async () => {
  openCafe(site).add("hero");
  await visit(site.url("/cafe"));
  const { text, trace } = await traced(agent, "cafe.json");
  await person.devtools.send("Target.createTarget", { url: "devtools://devtools/bundled/trace_app.html", background: true });
  const devtools = await person.page("trace_app.html");
  await devtools.until("document.readyState === 'complete'");
  const found = await devtools.read(async (trace) => {
    const { TraceModel } = await import(new URL("models/trace/trace.js", location).href);
    const model = TraceModel.Model.createWithAllHandlers();
    await model.parse(JSON.parse(trace).traceEvents);
    const { data, insights } = model.parsedTrace();
    const functions = data.Renderer.entryToNode.keys().map((entry) => entry.callFrame?.functionName);
    const { lcpMs } = [...insights.values()].at(-1).model.LCPBreakdown;
    return { lcpMs, cls: data.LayoutShifts.sessionMaxScore, functions: [...new Set(functions)], url: data.Meta.mainFrameURL };
  }, trace);
  assert.ok(Math.abs(found.lcpMs - text.match(/LCP (\d+)/)[1]) < 50, `${found.lcpMs} against ${text}`);
  assertHas(text, `CLS ${found.cls.toFixed(3)}`);
  assert.equal(found.url, site.url("/cafe"));
  assert.ok(found.functions.includes("rankDishes"), found.functions.join());
});

test("it has no secret, and nothing of a blocked frame or of another tab in the same process", async () => {
  const busy = (name) => `<title>${name}</title><script>setInterval(function ${name}() {
    for (const end = performance.now() + 5; performance.now() < end; );
    fetch("/${name}"); performance.mark("${name}"); performance.measure("${name}"); console.timeStamp("${name}");
    document.title = "${name}" + Math.random();
  }, 50)</script>`;
  await person.open(site.page(busy("neighbour"), { host: "app.shop.localhost", path: "/neighbour.html" }));
  const frames = ["vault.shop.localhost", "far.localhost"].map((host) => site.page(busy("jewels"), { host }));
  site.route("/me", () => ({ json: {}, headers: { "x-auth-token": "abc123def456", "set-cookie": "sid=cookie123456" } }));
  const url = site.page(`<h1>Shop</h1><input type="password" oninput="sessionStorage.pw = value">${busy("ownWork")}
    ${frames.map((frame) => `<iframe src="${frame}"></iframe>`).join("")}
    <script>fetch("/me?access_token=tok987654321&q=" + sessionStorage.pw)</script>`, { host: "app.shop.localhost" });
  const narrow = await startAgent({ home: agent.home, flags: ["--allow", "app.shop.localhost"] });
  await narrow.ok("navigate", { url });
  await narrow.ok("fill", { fields: [{ target: "css=input", value: "hunter2-hunter2" }] });
  const { trace } = await traced(narrow, "shop.json");
  assertHas(site.requestsTo("/me").at(-1).query.q, "hunter2");
  assertHas(trace, "ownWork", "/me?access_token=");
  for (const foreign of ["neighbour", "jewels", "My own tab", "mine.localhost", "hunter2", "abc123def456", "cookie123456", "tok987654321"]) {
    assertLacks(trace.split("\n").find((line) => line.includes(foreign)) ?? "", foreign);
  }
});

test("a call that is cancelled leaves no recording behind", async () => {
  await agent.ok("navigate", { url: site.page("<h1>Plain</h1>") });
  await assert.rejects(agent.call("audit", { what: "performance", save: "lost.json" }, { signal: AbortSignal.timeout(1000) }));
  assertHas((await traced(agent, "next.json")).trace, "largestContentfulPaint");
});
