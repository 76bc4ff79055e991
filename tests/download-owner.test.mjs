// A download goes to the action that caused it and to no other, and a PDF that the browser shows can be saved.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { FULL, IN_FIREFOX, assertHas, launched, startAgent, tabOf, until } from "./support/index.mjs";

const BLOCKED = "vault.localhost";
const { site, agent, person, open, closeTabs } = await launched({ flags: ["--block", BLOCKED] });

const GET = { target: "text=Get" };
const file = (body) => ({ headers: { "content-type": "text/csv", "content-disposition": "attachment; filename=report.csv" }, body });
const link = (url, attributes = "") => `<a href="${url}" ${attributes}>Get</a>`;
const saved = (path, by = agent) => readFileSync(join(by.cwd, path));
const listed = async () => (await person.worker()).read("chrome.downloads.search({})");

await agent.ok("navigate", { url: site.route("/first", () => file("first")), download: "first.csv" });
const folder = dirname((await listed())[0].filename);
const contentOf = (name) => {
  try {
    return readFileSync(join(folder, name), "utf8");
  } catch {
    return "renamed or removed meanwhile";
  }
};
const inDownloads = (content) => readdirSync(folder).some((name) => contentOf(name) === content);

for (const [how, attributes] of [["a new tab", "target=_blank"], ["the same tab", ""], ["a download link", "download"]]) {
  test(`the person keeps their downloads of the same address through ${how}`, async () => {
    const [path, held] = [`/report-${attributes.length}`, []];
    site.route(path, () => new Promise((answer) => held.push((body) => answer(file(body + path)))));
    const asked = (count) => until(`request ${count}`, () => held[count - 1]);
    const theirs = await person.open(site.page(link(path, attributes)));
    await open(link(path, attributes));
    await theirs.click("Get");
    (await asked(1))("earlier");
    await until("the person's first file", () => inDownloads(`earlier${path}`));

    const call = agent.ok("click", { ...GET, download: `.${path}.csv`, timeout_ms: 60_000 });
    const answerAgent = await asked(2);
    // Chromium's cache holds a second navigation to an address back for 20 s, and Firefox's for good.
    const overlaps = !IN_FIREFOX && (FULL || attributes === "download");
    if (overlaps) {
      await theirs.bringToFront?.();
      await theirs.click("Get");
      (await asked(3))("meanwhile");
      await until("the person's second file", () => inDownloads(`meanwhile${path}`));
    }
    answerAgent(await sleep(1000, "agent"));
    await call;
    assert.equal(`${saved(`.${path}.csv`)}`, `agent${path}`);
    assert.deepEqual([inDownloads(`earlier${path}`), inDownloads(`meanwhile${path}`)], [true, overlaps]);
  });
}

test("a file that the person's page makes on the same site is not the agent's", async () => {
  const maker = (text) => `<button onclick="Object.assign(document.createElement('a'),
    { download: 'made.csv', href: window.URL.createObjectURL(new Blob(['${text}'])) }).click()">Get</button>`;
  const theirs = await person.open(site.page(maker("their blob")));
  const mine = await open(`<button onclick="fetch('/pressed')">Get</button><div hidden>${maker("my blob")}</div>`);
  const call = agent.ok("click", { ...GET, download: "blob.csv", timeout_ms: 30_000 });
  await site.received("/pressed");
  await theirs.click("Get");
  await until("the person's file", () => inDownloads("their blob"));
  await mine.read("document.querySelector('div button').click()");
  await call;
  assert.deepEqual([`${saved("blob.csv")}`, inDownloads("their blob")], ["my blob", true]);
});

test("a file that an earlier click asked for is not a later click's", async () => {
  const late = Promise.withResolvers();
  const urls = [site.route("/late", () => late.promise), site.route("/next", async () => {
    late.resolve(file("late"));
    await until("the earlier click's file", () => inDownloads("late"));
    return file("next");
  })];
  await open(`<button onclick="frames[0].location = '${urls[0]}'">Early</button>${link(urls[1], "download")}<iframe></iframe>`);
  await agent.ok("click", { target: "text=Early" });
  await agent.ok("click", { ...GET, download: "next.csv", timeout_ms: 30_000 });
  assert.equal(`${saved("next.csv")}`, "next");
});

test("two sessions that post to one address at once get their own file or a refusal", async (t) => {
  const agents = [agent, await startAgent({ home: agent.home })];
  const ROUNDS = FULL ? 40 : 4;
  let [waiting, gap, refusals] = [[], 0, 0];
  site.route("/export", ({ fields }) => new Promise((answer) => {
    if (waiting.push(() => answer(file(fields.who))) < 2) return;
    waiting[0]();
    setTimeout(waiting[1], gap);
    waiting = [];
  }));
  for (let round = 0; round < ROUNDS; round++) {
    gap = [0, 10, 40, 300][round % 4];
    const [names, target] = [agents.map((_, who) => `${round}-${who}`), round % 3 === 2 && !IN_FIREFOX ? "target=out" : ""];
    const form = (name) => `<form method=post action=/export ${target}><input type=hidden name=who value=${name}><button>Get</button></form><iframe name=out></iframe>`;
    await Promise.all(agents.map((each, who) => each.ok("navigate", { url: site.page(form(names[who])) })));
    const results = await Promise.all(agents.map((each, who) => each.call("click", { ...GET, download: names[who], timeout_ms: 30_000 })));
    for (const [who, { isError, text }] of results.entries()) {
      if (!isError) assert.equal(`${saved(names[who], agents[who])}`, names[who]);
      else {
        refusals++;
        assertHas(text, "does not say which file is whose");
        assert.ok(!existsSync(join(agents[who].cwd, names[who])));
        await until("the untouched file", () => inDownloads(names[who]));
      }
    }
  }
  t.diagnostic(`${refusals} of ${ROUNDS * 2} calls were refused`);
  assert.ok(refusals < ROUNDS * 2, "no call got its file");
});

const secret = site.route("/jewels", () => file("jewels"), { host: BLOCKED });
const detour = site.route("/detour", () => ({ status: 302, headers: { location: secret } }));
const through = site.route("/through", () => ({ status: 302, headers: { location: site.url("/first") } }), { host: BLOCKED });
const roundTrip = site.route("/round-trip", () => ({ status: 302, headers: { location: through } }));

for (const [how, url, attributes] of [
  ["in a new tab", secret, "target=_blank"],
  ["behind a redirect in a new tab", detour, "target=_blank"],
  ["behind a download link's redirect", detour, "download"],
  ["that a redirect only passes through", roundTrip, "target=_blank"],
]) {
  test(`a blocked site's file ${how} is neither saved nor left in Downloads`, async () => {
    await open(link(url, attributes));
    await agent.fails("blocked", "click", { ...GET, download: "jewels.csv" });
    assert.ok(!existsSync(join(agent.cwd, "jewels.csv")));
    await until("the file to be gone", () => !inDownloads("jewels") && !inDownloads("first"));
  });
}

test("a plain click leaves no blocked file either, and the person's own stays", async () => {
  const theirs = await person.open(site.page(link(site.route("/theirs", () => file("their jewels"), { host: BLOCKED }), "target=_blank")));
  await theirs.click("Get");
  await until("the person's file", () => inDownloads("their jewels"));
  await open(link(detour, "target=_blank"));
  let told = (await agent.call("click", GET)).text;
  await until("word of the refusal", async () => (told += (await agent.call("wait", { ms: 1 })).text).includes(BLOCKED));
  assert.deepEqual([inDownloads("jewels"), inDownloads("their jewels")], [false, true]);
});

const PDF = Buffer.concat([Buffer.from("%PDF-1.4\n%"), Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)), Buffer.from("\n%%EOF")]);
const pdf = () => ({ headers: { "content-type": "application/pdf" }, body: PDF });
const invoice = site.route("/invoice", pdf);
const BLOB_OPENER = `<button onclick="window.open(window.URL.createObjectURL(new Blob([new Uint8Array([${[...PDF]}])], { type: 'application/pdf' })))">Get</button>`;

test("navigate saves a PDF that the browser shows, and so does a reload there", async () => {
  await closeTabs();
  await agent.ok("navigate", { url: invoice, download: "shown.pdf" });
  await agent.ok("navigate", { url: "reload", download: "again.pdf" });
  assert.deepEqual([saved("shown.pdf"), saved("again.pdf"), inDownloads(`${PDF}`)], [PDF, PDF, false]);
});

for (const [name, how, html] of [["same.pdf", "in its tab", link(invoice)], ["new.pdf", "in a new tab", link(invoice, "target=_blank")], ["made.pdf", "from a blob", BLOB_OPENER]]) {
  test(`click saves a PDF that opens ${how}`, async () => {
    await closeTabs();
    await open(html);
    await agent.ok("click", { ...GET, download: name });
    assert.deepEqual(saved(name), PDF);
  });
}

test("a reload saves the PDF in a blob's tab", async () => {
  await closeTabs();
  const { tab } = await open(BLOB_OPENER);
  assertHas(await agent.ok("click", GET), "new tab");
  const popup = await until("the blob's tab", async () => {
    const tabs = await (await person.worker()).read("chrome.tabs.query({})");
    return tabs.find(({ url }) => url.startsWith("blob:"));
  });
  assert.notEqual(popup.id, tab);
  assert.equal(tabOf(await agent.ok("navigate", { tab: popup.id, url: "reload", download: "tab.pdf" })), popup.id);
  assert.deepEqual(saved("tab.pdf"), PDF);
});

test("a shown PDF that its address does not give again is refused, and nothing else is saved for it", async () => {
  const once = site.route("/once", () => (site.requestsTo("/once").length === 1 ? pdf() : "<h1>Sign in</h1>"));
  for (const html of [link(once), `<form method=post action="${invoice}"><button>Get</button></form>`]) {
    await closeTabs();
    await open(html);
    await agent.fails("unsupported", "click", { ...GET, download: "wrong.pdf" });
    assert.deepEqual([existsSync(join(agent.cwd, "wrong.pdf")), inDownloads("<h1>Sign in</h1>")], [false, false]);
  }
});
