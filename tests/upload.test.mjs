import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launched, recording, until } from "./support/index.mjs";

const { site, agent, open } = await launched();

// 251 is prime, so a chunk out of place changes the bytes.
const bytes = (length) => Buffer.alloc(length, Buffer.from(Array.from({ length: 251 }, (_, n) => n + 5)));
const FILES = {
  "photo.png": bytes(3000),
  "résumé 履歴書.txt": bytes(20),
  "empty.txt": bytes(0),
  "big.bin": bytes(12 << 20),
};
for (const [name, content] of Object.entries(FILES)) writeFileSync(join(agent.cwd, name), content);

const SEND = `<script>const send = async (files) => {
  for (const file of files) await fetch("/upload?" + new URLSearchParams({ name: file.name }), { method: "POST", body: file });
}</script>`;
const input = (attributes = "") => `${SEND}<input id="file" type="file" onchange="send(this.files)" ${attributes}>`;
site.route("/upload", () => "");

async function assertUploads(target, names) {
  const before = site.requestsTo("/upload").length;
  const sent = () => site.requestsTo("/upload").slice(before);
  await agent.ok("upload", { target, paths: names });
  await until("the files to arrive", () => sent().length >= names.length);
  assert.deepEqual(
    sent().map(({ query }) => query.name),
    names,
  );
  for (const { query, body } of sent()) assert.ok(body.equals(FILES[query.name]), `${query.name} was altered`);
  return sent();
}

for (const [what, html, target] of [
  ["a file input", input(), "css=#file"],
  ["a hidden input", input("hidden"), "css=#file"],
  [
    "a hidden input behind a button",
    `${input("hidden")}<button onclick="file.click()">Attach</button>`,
    'button "Attach"',
  ],
  ["a hidden input behind its label", `${input("hidden")}<label for="file">Attach</label>`, "text=Attach"],
  [
    "an input that a button makes and never shows",
    `${SEND}<button onclick="Object.assign(document.createElement('input'),
      { type: 'file', onchange() { send(this.files) } }).click()">Attach</button>`,
    'button "Attach"',
  ],
  [
    "a drop zone",
    `${SEND}<div ondragover="return false" ondrop="send([...event.dataTransfer.files]); return false">Drop here</div>`,
    "text=Drop here",
  ],
  [
    "an input in a cross-site frame",
    `<iframe src="${site.page(input(), { host: "files.localhost" })}"></iframe>`,
    "css=#file",
  ],
]) {
  test(`the server receives the bytes and type through ${what}`, async () => {
    await open(html);
    const [{ headers }] = await assertUploads(target, ["photo.png"]);
    assert.equal(headers["content-type"], "image/png");
  });
}

test("several files keep their names and order, an empty one too", async () => {
  await open(input("multiple"));
  await assertUploads("css=#file", ["résumé 履歴書.txt", "empty.txt", "photo.png"]);
});

test("a file larger than one message arrives whole", async () => {
  await open(input());
  await assertUploads("css=#file", ["big.bin"]);
});

test("a file named by its full path is sent with an ordinary form", async () => {
  await open(`<form method="post" action="/form" enctype="multipart/form-data">
    <input type="file" name="cv" aria-label="CV"><button>Send</button></form>`);
  await agent.ok("upload", { target: "css=input", paths: [join(agent.cwd, "photo.png")] });
  await agent.ok("click", { target: 'button "Send"' });
  const { body, text } = await site.received("/form");
  assert.ok(text.includes('filename="photo.png"') && body.includes(FILES["photo.png"]));
});

writeFileSync(join(agent.cwd, "huge.bin"), "");
truncateSync(join(agent.cwd, "huge.bin"), 110 << 20);

for (const [code, what, attributes, paths] of [
  ["file_error", "a missing file among others", "multiple", ["photo.png", "missing.png"]],
  ["file_error", "a folder", "", ["."]],
  ["too_large", "a file over 100 MB", "", ["huge.bin"]],
  ["invalid_argument", "two files for an input that takes one", "", ["photo.png", "empty.txt"]],
  ["disabled", "a disabled input", "disabled", ["photo.png"]],
]) {
  test(`${what} gives ${code}, and the page gets nothing`, async () => {
    const page = await open(recording("change") + input(attributes));
    await agent.fails(code, "upload", { target: "css=#file", paths });
    assert.deepEqual(await page.read("[file.files.length, events]"), [0, []]);
  });
}

test("an element that takes no files is not reported as having taken them", async () => {
  await open("<p>Just words</p>");
  const { isError, text } = await agent.call("upload", { target: "text=Just words", paths: ["photo.png"] });
  assert.ok(isError, text);
});
