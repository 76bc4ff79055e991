// What the person is asked before a page's tool is called.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answered, showing } from "./support/controls.mjs";
import { assertHas, assertLacks, everyday } from "./support/index.mjs";

const { site, person, agent } = await everyday({ chromium: { flags: ["--enable-features=WebMCP"] } });
const frame = site.page(
  `<script>document.modelContext.registerTool({ name: "look_up", description: "Only reads", annotations: { readOnlyHint: true },
    execute: async () => (await fetch("/called"), "Done") })</script>`,
  { host: "widget.localhost" },
);
const CALL = { name: "look_up", args: { order: "A-17", password: "hunter2-hunter2" }, timeout_ms: 45_000 };

test("a frame's tool is listed with `read` there, and called only with `act` and a yes to each call", async () => {
  const url = site.page(`<iframe allow="tools" src="${frame}"></iframe>`, { host: "shop.localhost" });
  assertLacks(await answered(person, "Allow this session", agent.ok("navigate", { url })), "look_up");
  assertLacks(await agent.ok("page_tool"), "look_up");
  await answered(person, "Allow this session", agent.ok("tabs", { action: "request", sites: [new URL(frame).origin], level: "read" }));
  assertHas(await agent.ok("snapshot"), `tool "look_up" description="Only reads" frame="${new URL(frame).origin}"`);

  const refused = agent.fails("denied", "page_tool", CALL);
  await showing(await person.prompt(), "widget.localhost");
  await person.answer("Allow this session");
  const question = await person.page("prompt.html").then(async () => showing(await person.prompt(), "own tools"));
  assertHas(question, "look_up", "A-17");
  assertLacks(question, "hunter2", "ask again");
  await answered(person, "Deny", refused);
  assert.equal(site.requestsTo("/called").length, 0);

  assertHas(await answered(person, "Allow", agent.ok("page_tool", CALL)), '"Done"');
  await agent.fails("needs_approval", "page_tool", { ...CALL, timeout_ms: 2000 });
  assert.equal(site.requestsTo("/called").length, 1);
});
