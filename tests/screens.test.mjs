// Every screen, for everyone: axe-core, the keyboard, 320 px, light and dark, and each language.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { extensionUrl, photograph, showing } from "./support/controls.mjs";
import { evaluate } from "./support/devtools.mjs";
import { DIST, ROOT, assertHas, startChromium } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { atThePanel, connect, ended, say } from "./support/panel.mjs";

const { site, person, panel } = await atThePanel();
const LANGUAGES = ["de", "en", "es", "fr", "ja", "ko", "pt_BR"];
const CONTROLS = "a[href], button:enabled, input:not([type=radio]), [type=radio]:checked, select, textarea, summary";
const messagesOf = (flavour, language) => JSON.parse(readFileSync(join(DIST, flavour, "_locales", language, "messages.json")));

// Runs in the page.
async function violations() {
  const { violations } = await globalThis.axe.run({ resultTypes: ["violations"] });
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** Runs `work(send)` at another size. The page gets its own back a moment later, and a click aimed before that would miss. */
async function atSize(view, width, height, work) {
  const size = "`${innerWidth} ${innerHeight}`";
  const own = await view.read(size);
  await view.session(async (send) => {
    await send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    await work(send);
    await send("Emulation.clearDeviceMetricsOverride");
  });
  await view.until(`${size} === "${own}"`);
}

/** In a narrow and low panel, the question's heading, its site and all its answers are in view without scrolling. */
async function assertAnswersInView(view) {
  const outOfView = () => {
    const isHit = (it) => {
      const { x, y, width, height } = it.getBoundingClientRect();
      return [y + 2, y + height - 2].every((y) => it.contains(document.elementFromPoint(x + width / 2, y)));
    };
    return [...document.querySelectorAll(".prompt :is(h1, .sites, fieldset label, button), .composer .primary")].filter((it) => it.checkVisibility() && !isHit(it)).map((it) => it.outerHTML);
  };
  await atSize(view, 320, 400, async (send) => assert.deepEqual(await evaluate(send, outOfView), []));
}

async function assertUsable(view, name) {
  await view.until("document.querySelector('main') && !document.querySelector('footer button:disabled')");
  await atSize(view, 320, 640, async (send) => {
    await send("Emulation.setFocusEmulationEnabled", { enabled: true });
    await evaluate(send, `${axe.source}; 0`);
    for (const value of ["light", "dark"]) {
      await send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
      assert.deepEqual(await evaluate(send, violations), [], `${name}, ${value}`);
    }
    const overflowing = () => [...document.querySelectorAll("html, .screen, .scroller, .approvals, section")].filter((it) => it.scrollWidth > it.clientWidth + 1);
    assert.deepEqual(await evaluate(send, `(${overflowing})().map((it) => it.localName + " " + it.textContent.slice(0, 40))`), [], `${name} is too wide`);

    const stops = await evaluate(send, (controls) => {
      window.unreached = new Set([...document.querySelectorAll(controls)].filter((it) => it.checkVisibility()));
      addEventListener("focusin", ({ target }) => window.unreached.delete(target));
      window.unreached.delete(document.activeElement);
      return window.unreached.size + document.querySelectorAll("[tabindex]").length;
    }, CONTROLS);
    for (const modifiers of [0, 8]) {
      for (let stop = 0; stop <= stops && (await evaluate(send, "unreached.size")); stop++) {
        await send("Input.dispatchKeyEvent", { type: "keyDown", key: "Tab", windowsVirtualKeyCode: 9, modifiers });
      }
    }
    assert.deepEqual(await evaluate(send, "[...unreached].map((it) => it.outerHTML)"), [], `${name}: out of the keyboard's reach`);
  });
  await photograph(view, name);
}

for (const page of ["welcome", "options", "pairing"]) {
  test(`the ${page} page is usable`, async () => {
    const view = await person.open(await extensionUrl(person, `${page}.html`));
    await assertUsable(view, page);
    if (page === "welcome") assertHas(await showing(view, "Not connected"), "Connect a model", "tabreins install");
    await view.close();
  });
}

test("each screen of the panel, and the prompt, is usable", async () => {
  await assertUsable(panel, "panel-first");
  const provider = await startProvider("anthropic");
  await connect(panel, provider);
  const reply = `## Found\n\n| a | b |\n| - | - |\n| ${"wide".repeat(30)} | 2 |\n\n\`\`\`\n${"code ".repeat(30)}\n\`\`\`\n\n[A link](https://example.com). Done.`;
  provider.script.push({ calls: [["navigate", { url: site.page("<h1>Hello</h1>") }], ["click", { target: "ref_99" }]] }, { text: reply });
  await say(panel, "Go on.");
  await showing(panel, "wants to use this site");
  const prompt = await person.open(await extensionUrl(person, "prompt.html"));
  await assertUsable(prompt, "prompt");
  await prompt.close();
  await assertUsable(panel, "panel-asking");
  await assertAnswersInView(panel);
  await panel.click("Settings");
  await showing(panel, "which is at work");
  await assertAnswersInView(panel);
  await panel.click("Settings");
  await showing(panel, "Go on.");

  // An answer is disabled for a moment after it appears, and takes no focus then.
  await panel.until(() => {
    [...document.querySelectorAll("button")].find((it) => it.textContent === "Allow this session")?.focus();
    return document.activeElement.textContent === "Allow this session";
  });
  await panel.press("Enter");
  await ended(panel, "Done.");
  await panel.click("css=summary");
  await assertUsable(panel, "panel-reply");
  for (const [label, name] of [["Earlier chats", "panel-history"], ["Settings", "panel-settings"]]) {
    await panel.click(label);
    await assertUsable(panel, name);
  }
});

test("every language has every message, with the same placeholders, and says who translated it", () => {
  const shape = (messages) => Object.entries(messages).map(([key, { message }]) => [key, message.match(/\$\d/g)?.sort()]);
  for (const flavour of ["chrome", "bridge"]) {
    assert.deepEqual(readdirSync(join(DIST, flavour, "_locales")), LANGUAGES);
    for (const language of LANGUAGES.filter((language) => language !== "en")) {
      const messages = messagesOf(flavour, language);
      assert.deepEqual(shape(messages), shape(messagesOf(flavour, "en")), language);
      assert.match(JSON.stringify(messages), /Model-translated/);
    }
  }
});

test("every message that the code names exists", () => {
  const sources = ["ui", "worker"].flatMap((name) => {
    const folder = join(ROOT, "crates", name, "src");
    return readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".rs")).map((file) => readFileSync(join(folder, file), "utf8"));
  });
  const named = [...sources.join().matchAll(/\b(?:text|message|hint|icon_button|field)\("(\w+)"/g)].map(([, key]) => key);
  assert.ok(named.length > 100);
  assert.deepEqual(named.filter((key) => !(key in messagesOf("chrome", "en"))), []);
});

test("a German browser shows German screens, which fit too", async () => {
  const { person } = await startChromium({ env: { LANGUAGE: "de" }, flags: ["--lang=de"] });
  const options = await person.open(await extensionUrl(person, "options.html"));
  await showing(options, messagesOf("chrome", "de").section_connection.message);
  assert.equal(await options.read("document.documentElement.lang"), "de");
  await assertUsable(options, "options-de");
});

test("installing from the browser's own page opens the first-run page", async () => {
  const { person } = await startChromium({ extensions: [], flags: ["--enable-unsafe-extension-debugging"] });
  await person.open("chrome://extensions");
  await person.devtools.send("Extensions.loadUnpacked", { path: join(DIST, "chrome") });
  await showing(await person.page("welcome.html"), "Getting started");
});
