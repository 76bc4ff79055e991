// `code` and `run task.js`: many calls in one, each through the gate.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { answered, openOptions, pressIndicator } from "./support/controls.mjs";
import { httpAgent, pair, startHub } from "./support/hub.mjs";
import { assertHas, assertLacks, everyday, until } from "./support/index.mjs";

const { site, agent, person, shell, startAgent } = await everyday();
const pageOn = (name, html) => site.page(html, { host: `${name}.localhost` });
await answered(person, "Always allow", agent.ok("tabs", { action: "request", sites: ["app.localhost"], level: "act" }));
const presser = (path) => pageOn("app", `<button onclick="fetch('${path}')">Press</button>`);

test("a script pages through a list, and only its log and its value come back", async () => {
  const url = site.route("/bills", ({ query: { page = 1 } }) => {
    const rows = [1, 2, 3].map((row) => `<tr><td>Bill ${page}.${row}<td>${row === 2 ? "Overdue" : "Paid"}`);
    return `<table><tr><th>Bill<th>Status${rows.join("")}</table>${page < 3 ? `<a href="?page=${Number(page) + 1}">Next</a>` : ""}`;
  }, { host: "app.localhost" });
  await agent.ok("navigate", { url });
  const script = `const rows = [];
    for (;;) {
      rows.push(...(await read({ format: "json" })).data);
      try { await click({ target: 'link "Next"' }); } catch (error) { if (error.code === "not_found") break; throw error; }
    }
    console.log("rows:", rows.length);
    return rows.filter((row) => row.Status === "Overdue").map((row) => row.Bill);`;
  const text = await agent.ok("code", { script });
  assertHas(text, "rows: 9", '["Bill 1.2","Bill 2.2","Bill 3.2"]');
  assertLacks(text, "Clicked", "Paid");
});

test("a failure names the line, the call and what had been done", async () => {
  await agent.ok("navigate", { url: presser("/once") });
  const script = `await click({ target: 'button "Press"' });\n\nawait click({ target: 'button "Absent"' });`;
  assertHas(await agent.fails("not_found", "code", { script }), "line 3, call 2 (click)", 'line 1, call 1 (click): Clicked button "Press"');
  assert.equal(site.requestsTo("/once").length, 1);
});

test("calls on different tabs run side by side", async () => {
  // Neither page arrives before both have been asked for.
  const meeting = (own, other) => site.route(own, () => site.received(other).then(() => `<h1>${own}</h1>`), { host: "app.localhost" });
  const urls = JSON.stringify([meeting("/left", "/right"), meeting("/right", "/left")]);
  const script = `const opened = await Promise.all(${urls}.map((url) => tabs({ action: "open", url })));
    const texts = await Promise.all(opened.map(({ tab }) => read({ tab })));
    for (const { tab } of opened) await tabs({ action: "close", tab });
    return texts.map(({ text }) => text.match(/# (.*)/)[1]);`;
  assertHas(await agent.ok("code", { script }), '["/left","/right"]');
});

test("an endless loop and a memory hog end with their own error, while another session works", async () => {
  const other = await startAgent();
  const looping = agent.fails("timeout", "code", { script: "for (;;);", timeout_ms: 2000 });
  await other.ok("navigate", { url: presser("/other") });
  await other.ok("click", { target: "button" });
  await site.received("/other");
  assertHas(await looping, "timeout_ms");
  assertHas(await agent.fails("too_large", "code", { script: "const all = []; for (;;) all.push(Array(1e5).fill(1));" }), "64 MB");
  assertHas(await agent.ok("code", { script: "return 6 * 7" }), "42");
  await other.close();
});

test("a script keeps to the rules for files", async () => {
  await agent.ok("navigate", { url: pageOn("app", "<h1>Notes</h1>") });
  await agent.fails("file_error", "code", { script: `await read({ save: "../out.md" })` });
  assert.ok(!existsSync(join(agent.cwd, "../out.md")));
  await agent.ok("code", { script: `await read({ save: "in.md" }); return [{ a: 1 }]`, save: "value.json" });
  assertHas(readFileSync(join(agent.cwd, "in.md"), "utf8"), "# Notes");
  assert.deepEqual(JSON.parse(readFileSync(join(agent.cwd, "value.json"), "utf8")), [{ a: 1 }]);
});

test("catching the person's no does not get round it", async () => {
  await agent.ok("navigate", { url: presser("/after-no") });
  const script = `await navigate({ url: "${pageOn("private", "Private")}" }).catch(() => {}); await click({ target: "button" });`;
  await answered(person, "Deny", agent.fails("denied", "code", { script }));
  assert.deepEqual(site.requestsTo("/after-no"), []);
});

test("cancelling a script ends its calls", async () => {
  await agent.ok("navigate", { url: presser("/cancelled") });
  const cancel = new AbortController();
  const running = agent.call("code", { script: `for (;;) await click({ target: "button" })` }, { signal: cancel.signal });
  await site.received("/cancelled");
  cancel.abort();
  await assert.rejects(running);
  await agent.ok("snapshot");
  await sleep(300);
  const count = site.requestsTo("/cancelled").length;
  await sleep(700);
  assert.equal(site.requestsTo("/cancelled").length, count);
});

test("`run` gives a script its variables", async () => {
  const url = pageOn("app", `<form action="/greeted"><input name="who" aria-label="Who"></form>`);
  const script = `await navigate({ url: vars.url });\r\nawait fill({ fields: [{ target: "textbox", value: vars.who }], submit: true });\r\nreturn "sent";`;
  writeFileSync(join(agent.cwd, "task.js"), script);
  const { status, stdout, stderr } = await shell(["run", "task.js", "--var", `url=${url}`, "--var", 'who=O"Neil ${1}'], { cwd: agent.cwd });
  assert.equal(status, 0, stdout + stderr);
  assertHas(stdout, "sent");
  assert.equal((await site.received("/greeted")).query.who, 'O"Neil ${1}');
});

test("a script runs through the hub", async () => {
  const hub = await startHub();
  const offer = await hub.offer("Build bot");
  await pair(person, hub.url, offer.code);
  const remote = await httpAgent(hub.url, offer.token);
  const script = `await navigate({ url: "${presser("/remote")}" }); await click({ target: "button" }); return 1`;
  await answered(person, "Allow this session", remote.ok("code", { script }));
  await site.received("/remote");
});

test("Stop ends a script that only loops", async () => {
  const url = presser("/before-loop");
  await agent.ok("navigate", { url });
  const page = await person.page(url);
  await page.bringToFront();
  const running = agent.fails("stopped", "code", { script: `await click({ target: "button" }); for (;;) try { for (;;); } catch {}` });
  await until("the click", () => site.requestsTo("/before-loop").length);
  await pressIndicator(page, "Stop");
  await running;
  await (await openOptions(person)).until("document.querySelector('[aria-label^=Resume]') !== null");
});
