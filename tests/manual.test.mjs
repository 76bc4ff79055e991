// The manual: its guides are followed as they are written, and its links, labels and generated pages are checked.
import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { answered, openOptions, showing } from "./support/controls.mjs";
import { Newcomer } from "./support/guides.mjs";
import { pair } from "./support/hub.mjs";
import { DIST, FULL, ROOT, assertHas, scratch, shell, startChromium } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { connect, ended, openPanel, say } from "./support/panel.mjs";

const PAGES = globSync(["README.md", "CONTRIBUTING.md", "SECURITY.md", "docs/**/*.md"], { cwd: ROOT }).map((page) => join(ROOT, page));
const read = (...path) => readFileSync(resolve(ROOT, ...path), "utf8");
const withoutCode = (page) => read(page).replace(/^```[^]*?^```$/gm, "");

function anchorsOf(page) {
  const headings = [...withoutCode(page).matchAll(/^#+ (.*)/gm)];
  return headings.map(([, heading]) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

test("every link leads to a file and a heading, and every page is linked", () => {
  const linked = new Set([join(ROOT, "README.md")]);
  for (const page of PAGES) {
    for (const [, link] of withoutCode(page).matchAll(/(?:\]\(|src=")(?!https:)([^)"]+)/g)) {
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(target), `${page} links to ${link}, which is not there`);
      assert.ok(!anchor || anchorsOf(target).includes(anchor), `${page} links to ${link}, which has no such heading`);
      if (path) linked.add(target);
    }
  }
  assert.deepEqual(PAGES.filter((page) => !linked.has(page)), []);
});

test("every path of the repository that a page names exists", () => {
  const paths = PAGES.flatMap((page) => read(page).match(/(?<=[` ])(?:crates|tests|docs|extension-shell|packaging)\/[\w./-]*[\w/]/g) ?? []);
  assert.ok(paths.length > 20);
  assert.deepEqual(paths.filter((path) => !path.includes("NAME") && !existsSync(join(ROOT, path))), []);
});

test("what a guide puts in bold is a text of the screens", () => {
  const ofTheBrowser = ["Developer mode", "Load unpacked"];
  const texts = Object.values(JSON.parse(read("extension-shell/_locales/en/messages.json"))).map(({ message }) => message);
  const guides = PAGES.filter((page) => page.includes("guides"));
  const bold = guides.flatMap((page) => [...withoutCode(page).replace(/\s+/g, " ").matchAll(/\*\*(.+?)\*\*/g)].map(([, text]) => text));
  assert.ok(bold.length > 20);
  assert.deepEqual(bold.filter((text) => ![...texts, ...ofTheBrowser].includes(text)), []);
});

test("the generated pages are current", async () => {
  const folder = scratch();
  await shell(["reference", folder]);
  assert.equal(readdirSync(folder).length, 6);
  for (const name of readdirSync(folder)) {
    assert.equal(read("docs/reference", name), read(folder, name), `${name} is out of date. Run ./build.sh docs`);
  }
});

/** Follows one page in a home of its own. */
function guide(path, follow, options = {}) {
  test(`a newcomer can follow ${path}`, options, async () => {
    const reader = new Newcomer(path);
    const answering = (label) => (run) => answered(reader.person, reader.label(label), run());
    try {
      await follow(reader, answering);
    } finally {
      await reader.finish();
    }
  });
}

for (const path of ["README.md", "docs/guides/check-your-web-app.md", "docs/guides/when-something-fails.md"]) {
  guide(path, (reader) => reader.follow());
}

// It launches three browsers.
guide("docs/guides/repeat-a-task.md", (reader) => reader.follow(), { skip: !FULL });

guide("docs/guides/connect-a-coding-agent.md", async (reader, answering) => {
  await reader.follow([
    ["tabreins doctor", (run) => reader.startBrowser().then(run)],
    ["tabreins navigate", answering("Allow this session")],
  ]);
  assertHas(read(reader.home, ".claude.json"), "tabreins");
});

guide("docs/guides/keep-a-site-safe.md", async (reader, answering) => {
  await reader.connectBrowser();
  async function markAsSensitive() {
    const options = await openOptions(reader.person);
    await options.click(`css=[aria-label="${reader.label("Sensitive site")}"]`);
    await options.type("bank.localhost");
    await options.click(reader.label("Mark as sensitive"));
    await showing(options, "bank.localhost");
  }
  await reader.follow([
    ["tabreins navigate localhost", (run) => markAsSensitive().then(() => answering("Allow this session")(run))],
    ["tabreins navigate bank", answering("Allow this session")],
    ["tabreins click", answering("Deny")],
    ["tabreins navigate 'localhost", answering("Deny")],
  ]);
});

guide("docs/guides/work-from-another-machine.md", async (reader, answering) => {
  let code;
  async function pairing(run, shown) {
    const output = await run();
    const [secrets, examples] = [output, shown].map((text) => [...text.matchAll(/^(?:Code|Token): +(\S+)/gm)].map(([, it]) => it));
    examples.forEach((example, place) => reader.real.set(example, secrets[place]));
    [code] = secrets;
    return output;
  }
  async function inTheBrowser(run) {
    reader.browser = await startChromium();
    reader.person = reader.browser.person;
    await pair(reader.person, reader.inThisRun("localhost:18793"), code);
    return run();
  }
  await reader.follow([
    ["tabreins hub", () => reader.serve("tabreins hub --port 0", 18793)],
    ["tabreins hub pair", pairing],
    ["tabreins hub list", inTheBrowser],
    ["TABREINS_HUB_TOKEN=", answering("Allow this session")],
  ]);
});

guide("docs/guides/use-the-panel.md", async (reader) => {
  const [model] = await Promise.all([startProvider("anthropic"), reader.startPracticeSite()]);
  reader.browser = await startChromium({ extensions: [join(DIST, "chrome")] });
  const panel = await openPanel(reader.browser.person);
  await connect(panel, model);
  const [, request, steps] = reader.inThisRun(reader.page).match(/^> (.*)[^]*?```text\n([^]*?)```/m);
  model.script.push(
    { calls: [["navigate", { url: reader.inThisRun("localhost:8700") }]] },
    { calls: [["fill", { fields: [{ target: "searchbox", value: "mug" }], submit: true }]] },
    { text: "The cheapest is the Clay mug, at $16.00." },
  );
  await say(panel, request);
  await panel.click(reader.label("Allow this session"));
  assertHas(await ended(panel, "The cheapest is"), ...steps.trim().split("\n"));
  assertHas(model.asked.at(-1).text, "Clay mug", "$16.00");
});
