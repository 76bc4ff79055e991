// What the person is asked before a risky action, and what their answer is good for.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { put, storedIn } from "./promises/stored.mjs";
import { answered, openOptions, photograph, promptClosed, showing } from "./support/controls.mjs";
import { button, deeds } from "./support/deeds.mjs";
import { stopWorker } from "./support/faults.mjs";
import { httpAgent, pair, startHub } from "./support/hub.mjs";
import { FULL, assertHas, assertLacks, connected, everyday, until } from "./support/index.mjs";
import { startProvider } from "./support/models.mjs";
import { connect, ended, openPanel, say } from "./support/panel.mjs";
import { rawClient, rawTab, startRelay } from "./support/relay.mjs";

const account = await everyday();
const { site, person, agent, browser } = account;
const { page, done } = deeds(site);
const [PAY, GUARD] = [{ target: 'button "Pay now"' }, "Ask before paying, sending, publishing, deleting or changing access"];
const CHECKOUT = `<h1>Checkout</h1><p>Total: <b id=total>$40</b></p><form><p><label>Name <input value="Ada Quillfeather"></label>
  <p><label>Card number <input value="4242 4242 4242 4242"></label><p><button>Pay now</button></form>`;
const checkout = (host) => ({ url: page(CHECKOUT, { host: `${host}.localhost` }) });
const slow = { skip: !FULL };
/** The call gives up before any answer, and its question stays. */
const unanswered = (who, tool, args) => who.fails("needs_approval", tool, { ...args, timeout_ms: 2500 });
const logged = async () => (await account.shell(["log", "--json"])).stdout.trim().split("\n").map((line) => JSON.parse(line));

test("a new grant asks first, shows the action with its secrets hidden, and stores and logs none of it", async () => {
  const opening = agent.ok("navigate", checkout("shop"));
  await showing(await person.prompt(), GUARD);
  await photograph(await person.prompt(), "risky-grant");
  await answered(person, "Always allow", opening);
  const paying = agent.fails("denied", "click", { ...PAY, timeout_ms: 45_000 });
  const prompt = await person.prompt();
  const shown = await showing(prompt, "wants to pay");
  assertHas(shown, "shop.localhost", "Pay now", "Ada Quillfeather", "Card number");
  assertLacks(shown, "4242");
  const isMarked = async () => {
    const picture = document.querySelector("img.marked");
    await picture.decode();
    const drawing = new OffscreenCanvas(picture.naturalWidth, picture.naturalHeight).getContext("2d");
    drawing.drawImage(picture, 0, 0);
    const { data } = drawing.getImageData(0, 0, picture.naturalWidth, picture.naturalHeight);
    return data.some((red, at) => at % 4 === 0 && red > 170 && data[at + 1] < 70);
  };
  assert.ok(await prompt.read(isMarked));
  await photograph(prompt, "risky-question");
  const whileAsking = JSON.stringify(await storedIn({ person, account }));
  await answered(person, "Deny", paying);
  assert.deepEqual(done(), []);

  await answered(person, "Allow", agent.ok("click", PAY));
  assert.deepEqual(done(), ["Pay now"]);
  const questions = async () => (await logged()).filter(({ tool }) => tool === "confirm_risky");
  await until("the log", async () => (await questions()).length === 4);
  assert.deepEqual((await questions()).map(({ decision }) => decision), ["asked", "denied", "asked", "approved"]);
  const files = readdirSync(join(account.home, "audit")).map((name) => readFileSync(join(account.home, "audit", name), "utf8"));
  assertLacks(whileAsking + JSON.stringify(await storedIn({ person, account })) + files.join(), "Quillfeather", "Pay now", "/9j/");
});

test("a late yes counts once, and only for the page as it was shown", slow, async () => {
  const { url } = checkout("shop");
  await agent.ok("navigate", { url });
  await unanswered(agent, "click", PAY);
  await answered(person, "Allow");
  await agent.ok("click", PAY);
  assert.deepEqual(done(), ["Pay now"]);

  const paying = agent.fails("denied", "click", { ...PAY, timeout_ms: 45_000 });
  await showing(await person.prompt(), "wants to pay");
  await (await person.page(url)).read("total.textContent = '$400'");
  await person.answer("Allow");
  await until("a second question", async () => (await logged()).filter(({ decision }) => decision === "asked").length === 5);
  await answered(person, "Deny", paying);
  assert.deepEqual(done(), []);
});

test("don't ask again holds for that control on that site, until the options take it back", slow, async () => {
  const url = page(button("Send") + button("Publish"), { host: "shop.localhost" });
  const send = { target: 'button "Send"' };
  await agent.ok("navigate", { url });
  const sending = agent.ok("click", { ...send, timeout_ms: 45_000 });
  await person.answer("Don’t ask again for this control on this site");
  await answered(person, "Allow", sending);
  await stopWorker(browser).then(() => connected(agent));
  await agent.ok("click", send);
  await answered(person, "Deny", agent.fails("denied", "click", { target: 'button "Publish"' }));
  assert.deepEqual(done(), ["Send", "Send"]);
  const options = await openOptions(person);
  await options.click("Ask again");
  await showing(options, "Removed");
  await answered(person, "Deny", agent.fails("denied", "click", send));
  await options.close();
});

test("an unticked grant asks nothing, unless the agent's flag or the setting says so", slow, async () => {
  const opening = agent.ok("navigate", checkout("open"));
  await person.answer(GUARD);
  await answered(person, "Always allow", opening);
  await agent.ok("click", PAY);
  assert.deepEqual(done(), ["Pay now"]);

  const careful = await account.startAgent({ flags: ["--confirm", "risky"] });
  await careful.ok("navigate", checkout("open"));
  await answered(person, "Deny", careful.fails("denied", "click", PAY));
  await careful.close();
  const options = await openOptions(person);
  const isSet = (expected) => until("the setting", async () => (await storedIn({ person, account })).browser["tabreins/settings"]?.value.guards.confirm === expected);
  await options.click(GUARD).then(() => isSet("risky"));
  await answered(person, "Deny", agent.fails("denied", "click", PAY));
  await options.click(GUARD).then(() => isSet(null));
  await options.close();
  assert.deepEqual(done(), []);
});

test("full control asks nothing by itself, and under the flag scripts ask once for each site and session", slow, async () => {
  await agent.ok("navigate", checkout("shop"));
  await answered(person, "Always allow", agent.ok("evaluate", { script: "did('free')" }));
  await agent.ok("click", PAY);
  const careful = await account.startAgent({ flags: ["--confirm", "risky"] });
  await careful.ok("navigate", checkout("shop"));
  await answered(person, "Deny", careful.fails("denied", "evaluate", { script: "did('refused')" }));
  const running = careful.ok("evaluate", { script: "did('first')" });
  await showing(await person.prompt(), "wants to run scripts");
  await photograph(await person.prompt(), "risky-script");
  await answered(person, "Allow this session", running);
  await careful.ok("evaluate", { script: "did('second')" });

  const client = await rawClient((await startRelay({ home: account.home, env: account.env, flags: ["--confirm", "risky"] })).url);
  const tab = await answered(person, "Allow this session", rawTab(client, checkout("shop").url));
  await tab.read("did('raw')");
  assert.deepEqual(done(), ["free", "Pay now", "first", "second", "raw"]);
});

test("ten ordinary tasks take at most one question each", slow, async (t) => {
  const field = (name) => `<p><label>${name} <input></label>`;
  const fill = (values, submit) => ["fill", { fields: Object.entries(values).map(([name, value]) => ({ target: `textbox "${name}"`, value })), submit }];
  const click = (name) => ["click", { target: `button "${name}"` }];
  const tasks = [
    [`<form role=search>${field("Query")}<button>Search</button></form>`, ["Search"], fill({ Query: "buy a kettle" }, true)],
    [`<form>${field("Email")}${field("Password")}<button>Sign in</button></form>`, ["Sign in"], fill({ Email: "ada@example.com", Password: "kettle-9-blue" }, true)],
    [`<form>${field("Display name")}<button>Save</button></form>`, ["Save"], fill({ "Display name": "Ada" }), click("Save")],
    [button("Add to cart") + button("Remove from cart") + button("Next page"), ["Add to cart", "Remove from cart", "Next page"], click("Add to cart"), click("Remove from cart"), click("Next page")],
    [`${button("Checkout")}<form>${field("Card number")}${field("CVC")}<button>Place order</button></form>`, ["Checkout", "Place order"], click("Checkout"), fill({ "Card number": "4242424242424242", CVC: "737" }, true)],
    [`${button("Compose")}<form>${field("To")}<textarea aria-label=Body></textarea><button>Send</button></form>`, ["Compose", "Send"], click("Compose"), fill({ To: "omar@example.com" }), ["keyboard", { target: 'textbox "Body"', text: "Hello Omar,\n\nSee you soon.\n" }], click("Send")],
    [`<button onclick="if (confirm('Delete this note?')) did('gone')">Delete</button>`, ["gone"], click("Delete"), ["dialog", { accept: true }]],
    [`<button onclick="sure.showModal()">Delete</button><dialog id=sure>This photo will be deleted. ${button("Cancel")}${button("OK")}</dialog>`, ["OK"], click("Delete"), click("OK")],
    [`<form><textarea aria-label=Comment></textarea><button>Post comment</button></form>`, ["Post comment"], fill({ Comment: "Looks good." }, true)],
    [`<form>${field("New task")}<button>Add</button></form><label><input type=checkbox onchange="did('ticked')">Send the invoice</label>`, ["Add", "ticked"], fill({ "New task": "Pay the rent" }, true), ["click", { target: 'checkbox "Send the invoice"' }]],
  ];
  await answered(person, "Allow this session", agent.ok("navigate", checkout("tasks")));
  const counts = [];
  for (const [html, expected, ...calls] of tasks) {
    await agent.ok("navigate", { url: page(html, { host: "tasks.localhost" }) });
    counts.push(0);
    for (const [tool, args] of calls) {
      let isOver = false;
      const call = agent.ok(tool, { ...args, timeout_ms: 45_000 }).finally(() => (isOver = true));
      while (await until("an end or a question", async () => isOver || (await person.pages("prompt.html")).length > 0).then(() => !isOver)) {
        counts[counts.length - 1]++;
        await answered(person, "Allow");
      }
      await call;
    }
    await until("the task's end", () => site.requestsTo("/did").at(-1).text === expected.at(-1));
    assert.deepEqual(done(), expected);
  }
  t.diagnostic(`questions: ${counts}`);
  assert.deepEqual(counts, [0, 0, 0, 0, 1, 1, 1, 1, 1, 0]);
});

test("the panel asks its own chat's question", slow, async () => {
  const [panel, provider] = [await openPanel(person), await startProvider("openai")];
  await connect(panel, provider);
  provider.script.push({ calls: [["navigate", checkout("chat")]] }, { calls: [["click", { ...PAY, timeout_ms: 45_000 }]] }, { text: "Paid." });
  await say(panel, "Pay.");
  await panel.click("Allow this session");
  await showing(panel, "wants to pay");
  await photograph(panel, "risky-panel");
  assert.deepEqual(done(), []);
  await panel.click("Allow");
  await ended(panel, "Paid.");
  assert.deepEqual(done(), ["Pay now"]);
  await panel.close();
});

test("a flag reaches the browser through a hub, whose agents get no lasting answer", slow, async () => {
  const hub = await startHub();
  const { code, token } = await hub.offer("Build bot");
  await pair(person, hub.url, code);
  await connected(await httpAgent(hub.url, token));
  const remote = await account.startAgent({ flags: ["--hub", hub.url, "--confirm", "risky"], env: { TABREINS_HUB_TOKEN: token } });
  const opening = remote.ok("navigate", checkout("far"));
  await person.answer(GUARD);
  await answered(person, "Allow this session", opening);
  const paying = remote.fails("denied", "click", PAY);
  assertLacks(await showing(await person.prompt(), "wants to pay"), "Don’t ask again");
  await answered(person, "Deny", paying);
  assert.deepEqual(done(), []);
});

test("a grant from before the update asks nothing, until the options' one offer is taken", slow, async () => {
  const rules = { version: 1, value: { "old.localhost": "act", "wiki.localhost": "read" } };
  await put({ browser: { "tabreins/rules": rules }, state: {} }, { person, account });
  await stopWorker(browser).then(() => connected(agent));
  await agent.ok("navigate", checkout("old"));
  await agent.ok("click", PAY);
  const options = await openOptions(person);
  await showing(options, "allowed earlier (1)");
  await photograph(options, "risky-offer");
  await options.click("Ask me first there");
  await options.until("!document.querySelector('.offer')");
  await options.read("document.querySelector('#sites').scrollIntoView()");
  await photograph(options, "risky-options");
  await answered(person, "Deny", agent.fails("denied", "click", PAY));
  await options.click("Asks first");
  await until("the choice", async () => (await storedIn({ person, account })).browser["tabreins/rules"].value["old.localhost"].guarded === false);
  await agent.ok("click", PAY);
  assert.deepEqual([done(), await options.read("document.querySelector('.offer')")], [["Pay now", "Pay now"], null]);
  await promptClosed(person);
});
