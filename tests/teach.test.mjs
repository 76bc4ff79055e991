// `tabreins teach`: what a person does by real input becomes a short flow that does the same.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answered, pressIndicator, showing } from "./support/controls.mjs";
import { stopWorker } from "./support/faults.mjs";
import { assertHas, assertLacks, everyday, launched, startCommand, until } from "./support/index.mjs";
import { byHand, teach } from "./support/teaching.mjs";

const browser = await launched();
const { site } = browser;
const tools = ({ steps }) => steps.map((step) => step.tool);
const both = (path) => until(`two requests to ${path}`, () => site.requestsTo(path).length === 2 && site.requestsTo(path));

test("a form is one fill, with no stray click, no password and no card", async () => {
  site.route("/joined", () => "<h1>Welcome</h1>");
  const url = site.page(`<h1>Join</h1><p>Some words</p><form method="post" action="/joined">
    <label>Name <input name="name"></label><label>Password <input name="pass" type="password"></label>
    <label>Number <input name="card"></label><label>Plan <select name="plan"><option>Free<option>Team</select></label>
    <label><input type="checkbox" name="news"> News</label><label>Notes <textarea name="notes"></textarea></label><button>Join</button></form>`);
  const taught = await teach(browser, url, async (page) => {
    await page.getByText("Some words").click();
    await page.getByLabel("Name").click();
    await page.keyboard.type("Adx");
    await page.keyboard.press("Backspace");
    await page.keyboard.type("a");
    for (const text of ["open sesame", "4242 4242 4242 4242", "T"]) {
      await page.keyboard.press("Tab");
      await page.keyboard.type(text);
    }
    await page.getByText("News").click();
    await page.getByLabel("Notes").click();
    await page.keyboard.type("One\nTwo");
    await page.getByRole("button", { name: "Join" }).click();
    await page.getByText("Welcome").waitFor();
  });
  assert.deepEqual(tools(taught), ["navigate", "fill", "click"]);
  assertLacks(taught.text, "sesame", "4242", "css=");
  await taught.replay("--var", "password=open sesame", "--var", "password2=4242 4242 4242 4242");
  const [shown, replayed] = await both("/joined");
  assert.deepEqual(replayed.fields, shown.fields);
  assert.equal(shown.fields.plan, "Team");
});

test("links, a row's button, a frame of another site and a popup are followed", async () => {
  const popup = site.page(`<button onclick="opener.postMessage('Blue', '*'); window.close()">Blue</button>`);
  const frame = site.page(`<input aria-label="Size" oninput="value.length > 1 && parent.postMessage(value, '*')">`, { host: "widget.localhost" });
  const row = (name) => `<tr><td>${name}<td><button onclick="seen.push('${name}')">Pick</button>`;
  const order = site.page(`<table>${["Mug", "Bowl", "Vase"].map(row).join("")}</table><iframe src="${frame}"></iframe>
    <button onclick="window.open('${popup}')">Colour</button><button onclick="fetch('/ordered?all=' + seen)">Order</button>
    <script>seen = []; onmessage = ({ data }) => seen.push(data)</script>`);
  const taught = await teach(browser, site.page(`<a href="${order}">Shop</a>`), async (page) => {
    await page.getByRole("link").click();
    await page.getByRole("row", { name: "Bowl" }).getByRole("button").click();
    await page.frameLocator("iframe").getByLabel("Size").click();
    await page.keyboard.type("12");
    const [opened] = await Promise.all([page.waitForEvent("popup"), page.getByText("Colour").click()]);
    await Promise.all([opened.waitForEvent("close"), opened.getByText("Blue").click().catch(() => {})]);
    await page.getByText("Order").click();
  });
  await taught.replay();
  assert.deepEqual((await both("/ordered")).map(({ query }) => query.all), ["Bowl,12,Blue", "Bowl,12,Blue"]);
});

test("a menu that opens on hover, a double click, a drag and a dialog replay", async () => {
  const url = site.page(`<style>li ul { display: none } li:hover ul { display: block }</style>
    <ul><li><span>More</span><ul><li><button onclick="seen.push('menu')">Archive</button></ul></ul>
    <p ondblclick="seen.push('double'); this.append('!')">Title</p>
    <p draggable="true" id="card">Card</p><p style="height: 80px" ondragover="event.preventDefault()" ondrop="seen.push('drop'); this.append(card)">Tray</p>
    <button onclick="fetch('/gestures?all=' + [...seen, prompt('Name?')])">Finish</button><script>seen = []</script>`);
  const taught = await teach(browser, url, async (page) => {
    await page.getByText("More").hover();
    await page.getByText("Archive").click();
    await page.getByText("Title").dblclick();
    await page.getByText("Card").dragTo(page.getByText("Tray"));
    page.once("dialog", (dialog) => dialog.accept("Ada"));
    await page.getByText("Finish").click();
  });
  await taught.replay();
  assert.deepEqual((await both("/gestures")).map(({ query }) => query.all), Array(2).fill("menu,double,drop,Ada"));
});

test("keys that a terminal does not show are a password, even if the word is on the screen", async () => {
  const url = site.page(`<pre tabindex="0" id="screen">postgres$ </pre><script>let isAsking;
    onkeydown = ({ key }) => key === "Enter" ? (isAsking = true, document.querySelector("pre").append("\\nPassword:")) : isAsking || document.querySelector("pre").append(key)</script>`);
  const { steps } = await teach(browser, url, async (page) => {
    await page.getByText("postgres").click();
    await page.keyboard.type("psql\npostgres\n");
  });
  assert.deepEqual(steps.map(({ args }) => args.text).filter(Boolean), ["psql", "{{var:password}}"]);
});

test("what a page's script does is not the person's doing", async () => {
  const url = site.page(`<button onclick="other.click(); this.append('!')">Mine</button><button id="other">Other</button>`);
  const { steps } = await teach(browser, url, (page) => page.getByText("Mine").click());
  assert.deepEqual(steps.slice(1).map(({ args }) => args.target), ['button "Mine"']);
});

test("the person is asked first, and a recording outlives the worker", async () => {
  const { browser, person, home, env, agent } = await everyday();
  const url = site.page(`<title>Diary</title><button>First</button><button>Second</button>`, { host: "diary.localhost" });
  const page = await person.open(url);
  const start = () => startCommand(["teach", "diary.json"], { home, env, cwd: agent.cwd });
  assertHas((await answered(person, "Deny", start().finished)).stderr, "denied");
  assert.ok(!existsSync(join(agent.cwd, "diary.json")));

  const command = start();
  await showing(await person.prompt(), "diary.localhost");
  await person.answer("Record");
  await until("the recording to begin", () => command.stdout.includes("Recording"));
  await byHand(person, url, (page) => page.getByText("First").click());
  await stopWorker(browser);
  await page.click("Second");
  await pressIndicator(page, "Done");
  assert.equal((await command.finished).status, 0, command.stderr);
  const { steps } = JSON.parse(readFileSync(join(agent.cwd, "diary.json"), "utf8"));
  assert.deepEqual(steps.map(({ args }) => args.url ?? args.target), [url, 'button "First"', 'button "Second"']);
});
