import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertHas, launched, until } from "./support/index.mjs";

const { site, agent, open } = await launched();

const CSV = "item,price\nBlue mug,18\n";
const attachment = (name) => ({ "content-type": "text/csv", "content-disposition": `attachment; filename="${name}"` });
const offer = (name) => site.route(`/get/${encodeURIComponent(name)}`, () => ({ headers: attachment(name), body: CSV }));
const link = (url, attributes = "") => `<a href="${url}" ${attributes}>Export</a>`;
const saved = (path) => readFileSync(join(agent.cwd, path), "utf8");
const EXPORT = { target: "text=Export" };

test("a click that starts a download reports it, and inspect gives its path", async () => {
  await open(link(offer("orders.csv")));
  assertHas(await agent.ok("click", EXPORT), "orders.csv");
  const path = await until("the finished file", async () => {
    const [named] = (await agent.ok("inspect", { what: "downloads" })).match(/(?<=[\s"])\/[^\s"]*orders\.csv/) ?? [];
    return named && existsSync(named) && named;
  });
  assert.equal(readFileSync(path, "utf8"), CSV);
});

const blob = `Object.assign(document.createElement('a'),
  { download: 'made.csv', href: window.URL.createObjectURL(new Blob([${JSON.stringify(CSV).replaceAll('"', "'")}])) }).click()`;

for (const [name, what, html] of [
  ["plain.csv", "a link", link(offer("a.csv"))],
  ["blank.csv", "a link to a new tab", link(offer("b.csv"), 'target="_blank"')],
  ["posted.csv", "a form", `<form method="post" action="${offer("c.csv")}"><button>Export</button></form>`],
  ["blob.csv", "a script, a moment later", `<button onclick="setTimeout(() => ${blob}, 600)">Export</button>`],
]) {
  test(`download saves the file from ${what}, and names it with its size`, async () => {
    await open(html);
    assertHas(await agent.ok("click", { ...EXPORT, download: name }), name, `${CSV.length}`);
    assert.equal(saved(name), CSV);
  });
}

test("a path that ends in a slash keeps the server's name", async () => {
  await open(link(offer("March report.csv")));
  await agent.ok("click", { ...EXPORT, download: "reports/" });
  assert.equal(saved("reports/March report.csv"), CSV);
});

test("download waits for the last byte", async () => {
  const url = site.route("/slow", async (_, response) => {
    response.writeHead(200, attachment("slow.csv")).write(CSV.repeat(100));
    response.end(await sleep(1000, "the end"));
  });
  await open(link(url));
  await agent.ok("click", { ...EXPORT, download: "slow.csv" });
  assert.equal(saved("slow.csv"), `${CSV.repeat(100)}the end`);
});

test("navigate downloads with the site's cookies, and the page stays", async () => {
  const page = await open("<h1>Signed in</h1>", { headers: { "set-cookie": "user=ada" } });
  await agent.ok("navigate", { url: offer("mine.csv"), download: "mine.csv" });
  assert.equal(saved("mine.csv"), CSV);
  assert.equal((await site.received("/get/mine.csv")).headers.cookie, "user=ada");
  assert.equal(await page.read("location.href"), page.url);
});

test("navigate downloads a file that the browser would show", async () => {
  const url = site.route("/notes.txt", () => ({ headers: { "content-type": "text/plain" }, body: CSV }));
  await agent.ok("navigate", { url, download: "./" });
  assert.equal(saved("notes.txt"), CSV);
});

test("navigating to a download reports it", async () => {
  await open("<h1>Before</h1>");
  assertHas(await agent.ok("navigate", { url: offer("unasked.csv") }), "unasked.csv");
});

test("an existing file is kept, and the link is not even clicked", async () => {
  writeFileSync(join(agent.cwd, "kept.csv"), "precious");
  await open(link(offer("other.csv")));
  await agent.fails("file_error", "click", { ...EXPORT, download: "kept.csv" });
  assert.deepEqual([saved("kept.csv"), site.requestsTo("/get/other.csv")], ["precious", []]);
});

test("an existing file is kept when the server picks its name", async () => {
  writeFileSync(join(agent.cwd, "same.csv"), "precious");
  await open(link(offer("same.csv")));
  await agent.call("click", { ...EXPORT, download: "./" });
  assert.equal(saved("same.csv"), "precious");
});

const broken = site.route("/broken", (_, response) => {
  response.writeHead(200, { ...attachment("broken.csv"), "content-length": 1 << 20 });
  response.write(CSV.repeat(100), () => response.socket.end());
});

for (const [what, code, html, timeout] of [
  ["breaks off", "file_error", link(broken)],
  ["never starts", "not_found", "<button>Export</button>", 1000],
]) {
  test(`a download that ${what} is an error, and leaves no file`, async () => {
    await open(html);
    const before = readdirSync(agent.cwd);
    await agent.fails(code, "click", { ...EXPORT, download: "partial.csv", timeout_ms: timeout });
    assert.deepEqual(readdirSync(agent.cwd), before);
  });
}
