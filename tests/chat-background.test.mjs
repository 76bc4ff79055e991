// A task outlives the panel, and nothing that the person typed or was told is lost.
import assert from "node:assert/strict";
import { test } from "node:test";
import { lost } from "./promises/compare.mjs";
import { writeBrowser } from "./promises/stored.mjs";
import { extensionUrl, promptClosed, showing } from "./support/controls.mjs";
import { inWorker } from "./support/faults.mjs";
import { FULL, assertHas, assertLacks, startChromium, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { PLACE_ORDER, orderForm } from "./support/order-form.mjs";
import { atThePanel, closePanel, connect, draftOf, ended, enter, inSettings, openPanel, say, stored, tenSteps } from "./support/panel.mjs";

const setUp = await atThePanel();
const { site } = setUp;
let { browser, person, panel } = setUp;
const provider = await startProvider("openai");
await connect(panel, provider);
const notifications = () => inWorker(person, "chrome.notifications.getAll().then(Object.keys)");
const isStored = async (text) => JSON.stringify(await stored(panel)).includes(text);
const HALF = { text: `Once upon a time ${"and so on ".repeat(9)}`, hold: true };

async function newChat(message, ...script) {
  await panel.click("New chat");
  provider.script.splice(0, Infinity, ...script);
  await say(panel, message);
}

async function openChat(view, title) {
  await view.click("Earlier chats");
  await view.until((title) => {
    const row = [...document.querySelectorAll("button.entry")].find((it) => it.textContent.startsWith(title));
    row?.click();
    return Boolean(row);
  }, title);
}

test("with the panel closed after the first step, and the worker stopped later, a ten-step task finishes and notifies", async () => {
  const task = tenSteps(site, "stairs.localhost");
  // The worker is stopped while the model thinks, so that no step is cut short.
  const [first, fifth] = [Promise.withResolvers(), Promise.withResolvers()];
  await newChat("Climb the stairs.", ...task.script.map((reply, step) => ({ ...reply, after: { 1: first, 5: fifth }[step]?.promise })));
  await panel.click("Allow this session");
  await showing(panel, "Opened stairs.localhost");
  assert.deepEqual(await notifications(), [], "the person was looking at the question");
  await closePanel(person, panel);
  first.resolve();
  await until("the fifth step", () => provider.script.length === 5);
  await inWorker(person, "void (globalThis.isOld = true)");
  await (await person.worker()).close();
  fifth.resolve();

  await until("the notification", async () => (await notifications().catch(() => [])).includes("chat"));
  assert.deepEqual([task.climbed(), await inWorker(person, "globalThis.isOld ?? false")], [[2, 3, 4, 5, 6, 7, 8, 9, 10], false]);
  panel = await openPanel(person);
  assertHas(await ended(panel, "At the top."), "Clicked Stair 2", "Clicked Stair 10");
  await inWorker(person, "chrome.notifications.clear('chat')");
});

test("closing the panel keeps the draft and the half answer, and Stop still works afterwards", async () => {
  await newChat("Ramble.", HALF);
  await showing(panel, "Once upon a time");
  await panel.type("And then");
  await closePanel(person, panel);
  panel = await openPanel(person);
  await showing(panel, "Once upon a time");
  await until("the draft", async () => (await draftOf(panel)) === "And then");
  await panel.click("Stop");
  await until("the request to end", () => provider.asked.at(-1).isOver);
  assertHas(await ended(panel, "Stopped."), "Once upon a time");
});

test("Try again keeps an answer until there is a new one, and then folds it away", async () => {
  await newChat("Name a colour.", { text: "Teal." }, { status: 400, type: "invalid_request_error", message: "Not now" }, { text: "Ochre." });
  await ended(panel, "Teal.");
  await panel.click("Try again");
  assertHas(await ended(panel, "Not now"), "Teal.");
  await panel.click("Try again");
  assertLacks(await ended(panel, "Ochre."), "Teal.");
  assertLacks(provider.asked.at(-1).text, "Teal.");
  await panel.click("Earlier answer");
  await showing(panel, "Teal.");
  assert.deepEqual(await notifications(), [], "the person was looking at the answer");
});

test("a chat keeps its tab and its draft while the person looks at another", async () => {
  const shop = orderForm(site, "shop.localhost");
  await newChat("Order a mug.", { calls: [["navigate", { url: shop.url }]] }, { text: "Shall I place the order?" });
  await panel.click("Allow this session");
  await ended(panel, "Shall I place the order?");
  await panel.type("yes");
  await openChat(panel, "Name a colour.");
  await showing(panel, "Ochre.");
  assert.equal(await draftOf(panel), "");
  await openChat(panel, "Order a mug.");
  await until("the draft", async () => (await draftOf(panel)) === "yes");
  provider.script.push({ calls: [["click", PLACE_ORDER]] }, { text: "Ordered." });
  await panel.press("Enter");
  await ended(panel, "Ordered.");
  await until("the order", () => shop.orders().length === 1);
});

test("a second window follows the chat, and does not bring it back once it is deleted", async () => {
  await newChat("A passing thought.", { text: "Noted." }, { text: "Afresh." });
  await ended(panel, "Noted.");
  await person.devtools.send("Target.createTarget", { url: await extensionUrl(person, "panel.html#latest"), newWindow: true });
  const other = await person.page("panel.html#latest");
  await showing(other, "Noted.");
  await other.click("css=#message");
  await other.type("Still typing");
  await until("the draft in both", async () => (await draftOf(panel)) === "Still typing");
  await panel.click("Earlier chats");
  await panel.click("Delete A passing thought.");
  await other.until("!document.body.innerText.includes('Noted.')");
  await other.press("Enter");
  await ended(other, "Afresh.");
  assert.deepEqual([await isStored("passing thought"), await isStored("Still typing")], [false, true]);
  assertLacks(provider.asked.at(-1).text, "passing thought");
  await other.close();
});

test("a prompt is not replaced by another of its name, but can be changed", async () => {
  const save = async (name, text) => {
    await enter(panel, "Name", name, "Saved prompts");
    await enter(panel, "Prompt", text);
    await panel.click("Save prompt");
  };
  await inSettings(panel, async () => {
    await save("weekly", "List my week.");
    await showing(panel, "/weekly");
    await save("Weekly", "Something else.");
    assertHas(await showing(panel, "There is already a prompt /weekly"), "List my week.");
    await panel.click("css=section button.entry");
    await save("weekly", "List my whole week.");
    await panel.until("[...document.querySelectorAll('.entry small')].some((it) => it.textContent === 'List my whole week.')");
  });
});

test("a question that comes while the panel is closed opens the prompt, and notifies", { skip: !FULL }, async () => {
  const [url, closed] = [site.page("<h1>Asked</h1>", { host: "asked.localhost" }), Promise.withResolvers()];
  await newChat("Ask later.", { calls: [["navigate", { url }]], after: closed.promise }, { text: "Seen." });
  await until("the request", () => provider.script.length === 1);
  await closePanel(person, panel);
  closed.resolve();
  await until("the notification", async () => (await notifications()).includes("question"));
  await person.answer("Allow this session");
  await promptClosed(person);
  panel = await openPanel(person);
  assertHas(await ended(panel, "Seen."), "Opened asked.localhost");
});

test("another chat's question is shown on any screen, and is waited for past the gate's patience", { skip: !FULL }, async () => {
  const [url, left] = [site.page("<h1>Late</h1>", { host: "late.localhost" }), Promise.withResolvers()];
  const open = { calls: [["navigate", { url, timeout_ms: 1000 }]] };
  await newChat("Ask elsewhere.", { ...open, after: left.promise }, { calls: [["navigate", { url }]] }, { text: "Late, but seen." });
  await until("the request", () => provider.script.length === 2);
  await panel.click("New chat");
  await panel.click("Settings");
  left.resolve();
  assertHas(await showing(panel, "late.localhost"), "Ask elsewhere.");
  const options = await person.open(await extensionUrl(person, "options.html"));
  await showing(options, "needs_approval");
  await options.close();
  assert.equal(provider.script.length, 2);
  await panel.click("css=.elsewhere");
  await panel.click("Allow this session");
  await ended(panel, "Late, but seen.");
  assertHas(provider.asked.at(-1).results[0], "They have answered since");
});

test("chats at rest give their tabs up to one that finds none free", { skip: !FULL }, async () => {
  const url = site.page("<h1>Crowded</h1>", { host: "crowd.localhost" });
  for (let chat = 1; chat <= 11; chat++) {
    await newChat(`Chat ${chat}`, { calls: [["navigate", { url }]] }, { text: `Opened for ${chat}.` });
    if (chat === 1) await panel.click("Always allow");
    await ended(panel, `Opened for ${chat}.`);
    assertHas(provider.asked.at(-1).results[0], "Crowded");
  }
});

test("a chat that the release stored in the middle of a step opens whole, and goes on", { skip: !FULL }, async () => {
  const output = (text, more) => ({ text, failed: false, skipped: false, pictures: [], still: null, files: [], withheld: false, pictures_withheld: false, ...more });
  const call = (id, name, args, output) => ({ call: { id, name, arguments: JSON.stringify(args), output } });
  const head = { id: "released-1", title: "From before", updated_ms: 1 };
  const entries = [
    { message: { text: "From before", page: { title: "Old shop", snapshot: output('button "Buy" [ref_3]') } } },
    { reply: [{ text: "Saving." }, call("a", "read", { save: "old.md" }, output("Offered", { files: [{ name: "old.md", data: btoa("Old") }] }))] },
    { fragment: "Half a wo" },
    { notice: "stopped" },
    { message: { text: "Buy it", page: null } },
    { reply: [call("b", "click", { target: "ref_3" }, null)] },
  ];
  const conversation = { head, entries, usage: { input: 5, cached: 0, output: 2 }, first_sent: 0 };
  await inWorker(person, writeBrowser, { "tabreins-chat/head:released-1": { version: 1, value: head }, "tabreins-chat/conversation:released-1": { version: 1, value: conversation } });
  await closePanel(person, panel);
  panel = await openPanel(person);
  await openChat(panel, "From before");
  assertHas(await ended(panel, "The task was interrupted"), "Old shop", "Saving.", "Download old.md", "Half a wo", "Stopped.", "Click Buy", "Tokens: 5 in");
  provider.script.splice(0, Infinity, { text: "Picked up." });
  await panel.click("Try again");
  await ended(panel, "Picked up.");
  const { version, value } = JSON.parse((await stored(panel))["conversation:released-1"]);
  assert.deepEqual([version, lost(entries.slice(0, 5), value.entries.slice(0, 5))], [2, []]);
});

test("after a crash the draft and the half answer are there, no step looks as if it ran, and the task can go on", { skip: !FULL }, async () => {
  await newChat("Wait for it.", { calls: [["navigate", { url: site.page("<h1>Patience</h1>", { host: "slow.localhost" }) }], ["wait", { text: "Never", timeout_ms: 600_000 }]] });
  await panel.click("Allow this session");
  await showing(panel, "Opened slow.localhost");
  await newChat("Ramble on.", HALF);
  await panel.type("Half a thought");
  await until("both to be stored", async () => Object.entries(await stored(panel)).filter(([key, json]) => /^turn:.*Once upon|^draft:.*Half a/.test(key + json)).length === 2);
  await browser.kill();
  browser = await startChromium({ profile: browser.profile });
  person = browser.person;
  panel = await openPanel(person);
  assertHas(await ended(panel, "The task was interrupted"), "Once upon a time");
  await until("the draft", async () => (await draftOf(panel)) === "Half a thought");

  await openChat(panel, "Wait for it.");
  await showing(panel, "Opened slow.localhost");
  assert.deepEqual(await panel.read("[...document.querySelectorAll('.mark')].map((it) => it.ariaLabel)"), ["done", "interrupted"]);
  provider.script.push({ text: "Going on." });
  await panel.click("Try again");
  await ended(panel, "Going on.");
  assert.match(provider.asked.at(-1).results[1], /^interrupted: /);
});
