// The person is asked about the site that a file comes from, and about each that a redirect passes.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { everyday, until } from "./support/index.mjs";

const { site, agent, person } = await everyday();
const file = (host) => site.route("/file", ({ host }) => ({ headers: { "content-disposition": "attachment; filename=a.csv" }, body: host }), { host });
const redirect = (path, location, host) => site.route(path, () => ({ status: 302, headers: { location } }), { host });
const url = site.page(`<a href="${file("yes.localhost")}">Agreed</a> <a href="${file("link.localhost")}">Link</a>
  <a target=_blank href="${redirect("/a", file("end.localhost"))}">Redirect</a>
  <a href="${redirect("/b", redirect("/c", file(), "middle.localhost"))}">Detour</a>`);

async function answering(answer, host, call) {
  const prompt = await until(`a question about ${host}`, async () => {
    const view = await person.prompt();
    return (await view.read("document.body?.innerText").catch(() => ""))?.includes(host) && view;
  });
  await prompt.click(answer);
  return call;
}

await answering("Allow this session", "127.0.0.1", agent.ok("navigate", { url }));

test("a file from another site is saved once the person allows that site", async () => {
  await answering("Allow this session", "yes.localhost", agent.ok("click", { target: "text=Agreed", download: "yes.csv" }));
  assert.equal(readFileSync(join(agent.cwd, "yes.csv"), "utf8"), "yes.localhost");
});

for (const [label, host] of [["Link", "link.localhost"], ["Redirect", "end.localhost"], ["Detour", "middle.localhost"]]) {
  test(`a file is neither saved nor kept when the person denies ${host}`, async () => {
    await answering("Deny", host, agent.fails("denied", "click", { target: `text=${label}`, download: "no.csv" }));
    const [allowed] = await (await person.worker()).read("chrome.downloads.search({})");
    assert.deepEqual([existsSync(join(agent.cwd, "no.csv")), readdirSync(dirname(allowed.filename))], [false, []]);
  });
}
