// Several agents in one browser: whose tab is whose, and what is left when they go.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inWorker, passTime, tabRecord } from "./support/faults.mjs";
import {
  assertHas,
  assertLacks,
  family,
  killAll,
  launched,
  onTeardown,
  refOf,
  shell,
  startAgent,
  tabOf,
  until,
} from "./support/index.mjs";

const { site, agent: owner, person, ownUrl } = await launched();
// Named sessions outlive their clients, and would keep the browser running.
onTeardown(() => killAll(family(owner.pid).slice(1)));
const join = (...flags) => startAgent({ home: owner.home, flags });
const FORM = `<title>Form</title><form action="/sent"><label>Note <input name="note"></label><button>Send</button></form>`;
const NOTE = { fields: [{ target: 'textbox "Note"', value: "half done" }] };

async function openTab(agent, html = FORM) {
  const url = site.page(html);
  const snapshot = await agent.ok("tabs", { action: "open", url });
  return { url, snapshot, tab: tabOf(snapshot) };
}

const closed = (tab) => until(`tab ${tab} to close`, async () => !(await tabRecord(person, tab)));
const handedOver = (tab) =>
  until(`tab ${tab} to leave its group`, async () => (await tabRecord(person, tab)).group === null);

test("each session has a named group of its own colour, and cannot touch another's tab", async () => {
  const [ann, bob] = await Promise.all([join("--session", "Ann"), join("--session", "Bob")]);
  const [first, second, bobs] = await Promise.all([openTab(ann), openTab(ann), openTab(bob, "<p>Bob's")]);
  const [a1, a2, b] = await Promise.all([first, second, bobs].map(({ tab }) => tabRecord(person, tab)));
  assert.deepEqual([a1.group.title, b.group.title, a2.groupId], ["Ann", "Bob", a1.groupId]);
  assert.notEqual(a1.group.color, b.group.color);
  assert.deepEqual(await person.frontTabs(), [ownUrl]);

  assertLacks(await bob.ok("tabs"), first.url, ownUrl);
  await bob.fails("not_yours", "snapshot", { tab: first.tab });
  await bob.fails("not_yours", "click", { tab: first.tab, target: 'button "Send"' });
  await bob.fails("not_yours", "tabs", { action: "close", tab: first.tab });
  assert.equal((await tabRecord(person, first.tab)).url, first.url);
});

test("subagents on one connection must say which tab, unless a ref does", async () => {
  const agent = await join();
  const tabs = await Promise.all(
    [1, 2, 3].map((n) => openTab(agent, `<button onclick="document.title='${n}!'">Go</button>`)),
  );
  await agent.fails("ambiguous", "navigate", { url: site.url("/elsewhere") });
  assert.deepEqual(site.requestsTo("/elsewhere"), []);
  await agent.ok("click", { target: refOf(tabs[1].snapshot, 'button "Go"') });
  const titles = await Promise.all(tabs.map(async ({ url }) => (await person.page(url)).read("document.title")));
  assert.deepEqual(titles, ["", "2!", ""]);
});

test("calls on one tab run in order while another tab is busy", async () => {
  const agent = await join();
  const [slow, quick] = await Promise.all([openTab(agent), openTab(agent)]);
  const waiting = agent.ok("wait", { tab: slow.tab, text: "Released" });
  const typed = [..."abcdefgh"].map((text) => agent.ok("keyboard", { tab: quick.tab, target: 'textbox "Note"', text }));
  await Promise.all(typed);
  assert.equal(await (await person.page(quick.url)).read("document.forms[0].note.value"), "abcdefgh");
  await (await person.page(slow.url)).read("document.body.append('Released')");
  await waiting;
});

test("a cancelled batch reports progress, takes no further step and frees its tab", async () => {
  const agent = await join();
  const { url } = await openTab(agent);
  const steps = [
    { tool: "wait", args: { text: "Released" } },
    { tool: "fill", args: NOTE },
  ];
  const cancel = new AbortController();
  await assert.rejects(agent.call("batch", { steps }, { signal: cancel.signal, onprogress: () => cancel.abort() }));
  await agent.ok("evaluate", { script: "document.body.append('Released')" });
  await agent.ok("snapshot");
  assert.equal(await (await person.page(url)).read("document.forms[0].note.value"), "");
});

test("when a client quits, tabs with unsent input or that the person saw are theirs, and the rest close", async () => {
  const agent = await join();
  const [plain, halfFilled, sent, seen] = await Promise.all(
    [FORM, FORM, `${FORM}<script>onsubmit = () => false</script>`, FORM].map((html) => openTab(agent, html)),
  );
  await agent.ok("fill", { tab: halfFilled.tab, ...NOTE });
  await agent.ok("fill", { tab: sent.tab, ...NOTE, submit: true });
  await (await person.page(seen.url)).bringToFront();
  await (await person.page(ownUrl)).bringToFront();
  await agent.close();

  await Promise.all([closed(plain.tab), closed(sent.tab), handedOver(halfFilled.tab), handedOver(seen.tab)]);
  assert.equal(await (await person.page(halfFilled.url)).read("document.forms[0].note.value"), "half done");
  const isDriven = (tabId) =>
    chrome.debugger.sendCommand({ tabId }, "Page.enable").then(
      () => true,
      () => false,
    );
  await until("the debugger to let go", async () => !(await inWorker(person, isDriven, halfFilled.tab)));
});

test("renaming a group changes nothing, dragging a tab out takes it back, and dragging one in shares nothing", async () => {
  const agent = await join();
  const [kept, taken] = [await openTab(agent), await openTab(agent)];
  const { groupId } = await tabRecord(person, kept.tab);
  const mineUrl = site.page("<p>Private");
  const mine = await inWorker(
    person,
    async (url, group, out) => {
      await chrome.tabGroups.update(group, { title: "Holiday" });
      await chrome.tabs.ungroup(out);
      const { id } = await chrome.tabs.create({ url, active: false });
      await chrome.tabs.group({ groupId: group, tabIds: id });
      return id;
    },
    mineUrl,
    groupId,
    taken.tab,
  );
  await until("the tab to be taken back", async () => !(await agent.ok("tabs")).includes(taken.url));
  await agent.fails("not_yours", "snapshot", { tab: taken.tab });
  await agent.fails("not_yours", "snapshot", { tab: mine });
  assertHas(await agent.ok("snapshot", { tab: kept.tab }), "Note");
  await agent.close();
  await closed(kept.tab);
  assert.ok((await tabRecord(person, taken.tab)) && (await tabRecord(person, mine)));
});

test("a named session resumes its tab and its refs, but only through the same door", async () => {
  const before = await join("--session", "errand");
  const { tab, snapshot, url } = await openTab(before);
  await before.close();
  const byShell = await shell(["snapshot", "--session", "errand", "--tab", `${tab}`], { home: owner.home });
  assert.match(byShell.stdout + byShell.stderr, /not_yours/);

  const after = await join("--session", "errand");
  await after.ok("fill", { fields: [{ target: refOf(snapshot, 'textbox "Note"'), value: "back" }] });
  assert.equal(await (await person.page(url)).read("document.forms[0].note.value"), "back");
});

test("a page that asks before leaving is closed without coming to the front", async () => {
  const agent = await join();
  const { tab } = await openTab(agent, `<button onclick="onbeforeunload = () => 'Stay'">Edit</button>`);
  await agent.ok("click", { target: 'button "Edit"' });
  await agent.ok("tabs", { action: "close" });
  assert.equal(await tabRecord(person, tab), null);
  assert.deepEqual(await person.frontTabs(), [ownUrl]);
  await agent.fails("no_tab", "snapshot", { tab });
});

test("a tab that the person opens from a session's tab is theirs", async () => {
  const [agent, theirs] = [await join(), site.page("<p>Theirs")];
  const { url } = await openTab(agent, `<a href="${theirs}" target="_blank">More</a>`);
  const view = await person.page(url);
  await view.bringToFront();
  await passTime(person, 1);
  await view.click("More");
  const isLoose = async (url) =>
    (await chrome.tabs.query({ active: true })).some((tab) => tab.url === url && tab.groupId < 0);
  await until("their tab to be in front, outside the group", () => inWorker(person, isLoose, theirs));
  assertLacks(await agent.ok("tabs"), theirs);
  await (await person.page(ownUrl)).bringToFront();
});

test("a batch that goes from tab to tab reports the changes in each", async () => {
  const agent = await join();
  const page = (word) => `<button onclick="this.after('${word}')">Go</button>`;
  const tabs = [await openTab(agent, page("Alpha")), await openTab(agent, page("Beta"))];
  const steps = tabs.map(({ snapshot }) => ({ tool: "click", args: { target: refOf(snapshot, 'button "Go"') } }));
  const report = await agent.ok("batch", { steps });
  assert.match(report, new RegExp(`tab ${tabs[0].tab}][^]*Alpha[^]*tab ${tabs[1].tab}][^]*Beta`));
  for (const { url } of tabs) assert.equal(await (await person.page(url)).read("document.body.childNodes.length"), 2);
});

test("the person's tab is put back when a page asks before leaving", async () => {
  const agent = await join();
  const { url } = await openTab(agent, `<button onclick="onbeforeunload = () => 'Stay'">Edit</button>`);
  await agent.ok("click", { target: 'button "Edit"' });
  assertHas((await agent.call("navigate", { url: site.page("<p>Next") })).text, "beforeunload");
  assert.deepEqual(await person.frontTabs(), [ownUrl]);
  await agent.ok("dialog", { accept: false });
  assert.ok(await person.page(url));
});

test("a first page that fails leaves no blank tab behind", async () => {
  const agent = await join("--block", "blocked.localhost");
  const count = () => inWorker(person, async () => (await chrome.tabs.query({})).length);
  const before = await count();
  await agent.fails("blocked", "tabs", { action: "open", url: site.url("/", "blocked.localhost") });
  assert.equal(await count(), before);
});

test("a silent client's tab is cleared away, a named one's waits, and refs never restart", async () => {
  const [paused, named] = await Promise.all([join(), join("--session", "patient")]);
  const [lost, kept] = await Promise.all([openTab(paused), openTab(named)]);
  await named.close();
  process.kill(paused.pid, "SIGSTOP");
  try {
    await passTime(person, 3, () => owner.ok("tabs"));
    await closed(lost.tab);
  } finally {
    process.kill(paused.pid, "SIGCONT");
  }
  assert.ok((await tabRecord(person, kept.tab)).group);
  const number = ({ snapshot }) => Number(refOf(snapshot, 'textbox "Note"').slice(4));
  assert.ok(number(await openTab(paused)) > number(lost));
});
