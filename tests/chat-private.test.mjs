// Nothing from a private window is stored, and no secret reaches the model.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { showing } from "./support/controls.mjs";
import { allowPrivateWindows } from "./support/faults.mjs";
import { FULL, assertHas, assertLacks, everyday, scratch, startChromium, startSite, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { attach, closePanel, connect, draftOf, ended, openPanel, say, stored } from "./support/panel.mjs";

test("a conversation is not saved once it has read a private tab, nor are its draft and files", { skip: !FULL }, async () => {
  const [site, { person }, model] = await Promise.all([startSite(), startChromium(), startProvider("openai")]);
  await allowPrivateWindows(person);
  let panel = await openPanel(person);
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

  const secretFile = join(scratch(), "list.txt");
  writeFileSync(secretFile, "Wrap it in blue.");
  await attach(panel, secretFile);
  await panel.type("Between us.");
  await closePanel(person, panel);
  panel = await openPanel(person);
  await until("the draft, from memory", async () => (await draftOf(panel)) === "Between us.");
  model.script.push({ calls: [["read_file", { name: "list.txt" }]] }, { text: "Blue it is." });
  await panel.click("Send");
  await ended(panel, "Blue it is.");
  assertHas(model.asked.at(-1).results.at(-1), "Wrap it in blue.");
  assertLacks(JSON.stringify(await stored(panel)), "teapot", "Between us.", "list.txt", "Blue it is.");
});

test("a stored secret stays hidden in an attached file, in a selection and in a saved file", { skip: !FULL }, async () => {
  const SECRET = "zq-81-harbour-lantern";
  const [{ site, person, shell }, model] = await Promise.all([everyday(), startProvider("openai")]);
  await shell(["secret", "set", "KEY", "--site", "own.localhost"], { input: SECRET });
  const panel = await openPanel(person);
  await connect(panel, model);
  // A secret is looked for only once it has been used, so the page repeats it from then on.
  const url = site.page(`<title>Vault</title><input aria-label="Key" oninput="out.textContent = 'Your key is ' + (localStorage.typed = value)"><p id="out"></p>
    <script>if (localStorage.typed) out.textContent = "Your key is " + localStorage.typed</script>`, { host: "own.localhost" });
  model.script.push({ calls: [["navigate", { url }], ["fill", { fields: [{ target: 'textbox "Key"', value: "{{secret:KEY}}" }] }]] }, { text: "Typed." });
  await say(panel, "Sign in.");
  await panel.click("Allow this session");
  await ended(panel, "Typed.");

  const [notes, tab] = [join(scratch(), "notes.txt"), await person.open(url)];
  writeFileSync(notes, `Noted: ${SECRET}`);
  await attach(panel, notes);
  await tab.read("getSelection().selectAllChildren(document.body)");
  await showing(panel, "Vault");
  await panel.click("Pick an element or text on the page");
  await panel.until("document.querySelector('.attached .picked') !== null");
  const read = (name) => ["read_file", { name }];
  model.script.push({ calls: [read("notes.txt"), ["read", { save: "page.md" }], read("page.md")] }, { text: "Read." });
  await say(panel, "Read it all.");
  await ended(panel, "Read.");
  const { text, results } = model.asked.at(-1);
  assertHas(results.slice(2).join("\n"), "Noted: {{secret:KEY}}", "Your key is {{secret:KEY}}");
  assertHas(text, "The selected text:\\nYour key is {{secret:KEY}}");
  assertLacks(text, SECRET);
  assertLacks(Object.entries(await stored(panel)).filter(([key]) => !key.startsWith("file:")).join(), SECRET);
});
