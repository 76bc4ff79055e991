// The everyday path: an installed product, a browser that the person started, and their clicks on the prompt.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openShop } from "./demo/shop.mjs";
import { STEPS, assertTaskDone } from "./demo/task.mjs";
import { answered, photograph, promptClosed, showing } from "./support/controls.mjs";
import { assertHas, assertLacks, everyday, startSite, until } from "./support/index.mjs";

const { site, agent, person, ownUrl, startAgent } = await everyday();
const BRIEFLY = { timeout_ms: 1500 };
const pageOn = (name, html = `<h1>Inside ${name}</h1>`) => site.page(html, { host: `${name}.localhost` });
const requestsTo = (name) => site.requests.filter(({ host }) => host === `${name}.localhost`);

test("one click on the prompt serves a whole task, behind the person's own tab", async () => {
  const shopSite = await startSite();
  const shop = openShop(shopSite);
  const opening = agent.ok("navigate", { url: shop.url });
  const prompt = await person.prompt();
  assertHas(await showing(prompt, "Test agent"), new URL(shop.url).origin);
  await (await person.worker()).until("chrome.notifications.getAll().then((all) => 'question' in all)");
  await photograph(prompt, "prompt-site");
  assert.deepEqual(shopSite.requests, []);

  await answered(person, "Allow this session", opening);
  for (const [, tool, args] of STEPS) await agent.ok(tool, args);
  assertTaskDone(shopSite, shop);
  assert.deepEqual(await person.frontTabs(), [ownUrl]);
});

test("a denial is final for the session and tells the model not to go round it", async () => {
  const url = pageOn("denied");
  assertHas(await answered(person, "Deny", agent.fails("denied", "navigate", { url })), "another way");
  await agent.fails("denied", "navigate", { url });
  assert.deepEqual([requestsTo("denied"), await person.pages("prompt.html")], [[], []]);
});

test("a late answer counts, and once means one call", async () => {
  const url = pageOn("late");
  await agent.fails("needs_approval", "navigate", { url, ...BRIEFLY });
  await answered(person, "Allow once");
  assertHas(await agent.ok("navigate", { url }), "Inside late");
  assertLacks(await answered(person, "Deny", agent.fails("denied", "snapshot")), "Inside late");
});

test("the notification brings back a prompt that the person closed", async () => {
  const opening = agent.ok("navigate", { url: pageOn("notified") });
  await (await person.prompt()).close();
  await promptClosed(person);
  // A headless browser draws no notification, so this sends the event that a click on one does.
  await (await person.worker()).read("chrome.notifications.onClicked.dispatch('question')");
  assertHas(await answered(person, "Allow once", opening), "Inside notified");
});

test("each higher level is asked for when it is first needed", async () => {
  const url = pageOn("levels", `<button onclick="fetch('/pressed')">Press</button>`);
  const opening = agent.ok("navigate", { url });
  await person.answer("css=input[type=radio]");
  await answered(person, "Allow this session", opening);

  await agent.fails("needs_approval", "click", { target: 'button "Press"', ...BRIEFLY });
  assert.deepEqual(site.requestsTo("/pressed"), []);
  await answered(person, "Allow this session");
  await agent.ok("click", { target: 'button "Press"' });
  await site.received("/pressed");

  await answered(person, "Deny", agent.fails("denied", "evaluate", { script: "fetch('/scripted')" }));
  await agent.ok("snapshot");
  assert.deepEqual(site.requestsTo("/scripted"), []);
});

test("one answer approves a list of sites, for that session only", async () => {
  const sites = ["one.localhost", "*.many.localhost"];
  const asking = agent.ok("tabs", { action: "request", sites, level: "read" });
  assertHas(await showing(await person.prompt(), "these sites"), ...sites);
  await photograph(await person.prompt(), "prompt-list");
  await answered(person, "Allow this session", asking);
  for (const name of ["one", "a.many"]) assertHas(await agent.ok("navigate", { url: pageOn(name) }), name);

  const other = await startAgent({ name: "Other agent" });
  await other.fails("needs_approval", "navigate", { url: pageOn("one"), ...BRIEFLY });
  await other.close();
  await promptClosed(person);
});

test("a wildcard over a public suffix is never offered", async () => {
  assertHas(await agent.fails("invalid_argument", "tabs", { action: "request", sites: ["*.github.io"] }), "owners");
});

test("a frame or a redirect to an undecided site stays unread, and a frame never prompts", async () => {
  const framed = pageOn("undecided");
  const outer = pageOn("one", `<h1>Outer</h1><iframe src="${framed}"></iframe>`);
  await agent.ok("navigate", { url: outer });
  await until("the frame to load", () => requestsTo("undecided").length > 0);
  assertLacks((await agent.ok("snapshot")) + (await agent.call("find", { query: "Inside" })).text, "Inside undecided");
  assert.deepEqual(await person.pages("prompt.html"), []);

  const hop = site.route("/hop", () => ({ status: 302, headers: { location: framed } }), { host: "one.localhost" });
  assertLacks(await answered(person, "Deny", agent.fails("denied", "navigate", { url: hop })), "Inside undecided");
});

test("without full permission, each upload is a question", async () => {
  writeFileSync(join(agent.cwd, "cv.txt"), "my life");
  const input = `<input type="file" aria-label="CV" onchange="fetch('/cv', {method: 'POST', body: this.files[0]})">`;
  await answered(person, "Allow this session", agent.ok("navigate", { url: pageOn("jobs", input) }));
  const upload = { target: "css=input", paths: ["cv.txt"] };
  await answered(person, "Deny", agent.fails("denied", "upload", upload));
  assert.deepEqual(site.requestsTo("/cv"), []);

  const uploading = agent.ok("upload", upload);
  await showing(await person.prompt(), "cv.txt");
  await photograph(await person.prompt(), "prompt-upload");
  await answered(person, "Upload", uploading);
  assert.equal((await site.received("/cv")).text, "my life");
});

test("a blocked site is closed to every agent, and still open to the person", async () => {
  const url = pageOn("never");
  await answered(person, "Always block", agent.fails("blocked", "navigate", { url }));
  assertHas(await (await startAgent()).fails("blocked", "navigate", { url }), "the person's rule");
  assert.deepEqual(requestsTo("never"), []);
  await showing(await person.open(url), "Inside never");
});

test("a plan's question shows its approach, as text", async () => {
  const planner = await startAgent({ flags: ["--dialect", "claude"] });
  const asking = planner.ok("update_plan", { domains: ["planned.localhost"], approach: ["Find a mug", "<b>Buy</b> it"] });
  assertHas(await showing(await person.prompt(), "planned.localhost"), "Find a mug", "<b>Buy</b> it");
  await answered(person, "Allow this session", asking);
});
