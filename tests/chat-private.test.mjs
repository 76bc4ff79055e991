// Nothing from a private window is stored.
import assert from "node:assert/strict";
import { test } from "node:test";
import { showing } from "./support/controls.mjs";
import { extensionsPage, inWorker } from "./support/faults.mjs";
import { FULL, assertHas, assertLacks, startChromium, startSite, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { connect, ended, openPanel, say, stored } from "./support/panel.mjs";

test("a conversation is not saved once it has read a private tab, nor at all in a private window", { skip: !FULL }, async () => {
  const [site, { person }, model] = await Promise.all([startSite(), startChromium(), startProvider("openai")]);
  const allow = (extensionId) => chrome.developerPrivate.updateExtensionConfiguration({ extensionId, incognitoAccess: true });
  await (await extensionsPage(person)).read(allow, await inWorker(person, "chrome.runtime.id"));
  await until("private windows to be allowed", () => inWorker(person, "chrome.extension.isAllowedIncognitoAccess()").catch(() => {}));
  const panel = await openPanel(person);
  await connect(panel, model);

  const url = site.page("<h1>A surprise gift</h1>");
  model.script.push({ calls: [["tabs", { action: "open", private: true, url }]] }, { text: "It is a teapot." });
  await say(panel, "Look quietly.");
  await panel.click("Allow this session");
  assertHas(await ended(panel, "It is a teapot."), "not saved");
  assertHas(model.asked.at(-1).results.at(-1), "A surprise gift");
  const kept = JSON.stringify(await stored(panel));
  assertHas(kept, "Look quietly.");
  assertLacks(kept, "surprise gift", "teapot");

  // Chromium shows no page of ours in a private window, but Firefox's sidebar is in one.
  await panel.click("New chat");
  await panel.read(() => void (chrome.windows.getCurrent = async () => ({ id: 1, incognito: true })));
  model.script.push({ text: "Understood." });
  await say(panel, "Between us.");
  await ended(panel, "Understood.");
  await showing(panel, "not saved");
  assert.ok(!JSON.stringify(await stored(panel)).includes("Between us."));
});
