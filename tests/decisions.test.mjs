// What the prompt and the options say about the person's decisions is true, and each can be taken back by itself.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answered, inIndicator, openOptions, photograph, promptClosed, showing } from "./support/controls.mjs";
import { evaluate } from "./support/devtools.mjs";
import { assertHas, assertLacks, everyday, tabOf, until } from "./support/index.mjs";
import { centreOfControl } from "./support/view.mjs";

const { site, agent, person, ownUrl, startAgent, shell } = await everyday();
await agent.ok("tabs");
const twin = await startAgent();
await twin.ok("tabs");
const options = await openOptions(person);
const BRIEFLY = { timeout_ms: 1500 };
const originOf = (name) => site.url("", `${name}.localhost`);
const pageOn = (name) => site.page(`<button onclick="fetch('/pressed-${name}')">Press</button>`, { host: `${name}.localhost` });
const PRESS = { target: 'button "Press"' };
const offers = (label) => options.until((label) => document.querySelector(`[aria-label="${label}"]`) !== null, label);

async function press(label, next) {
  await options.bringToFront();
  await options.click(label);
  if (next) await offers(next);
}

async function addRule(pattern, level) {
  await press("css=input[aria-label=Site]");
  await options.type(pattern);
  await options.read((level) => {
    const choice = document.querySelector("[aria-label=Permission]");
    choice.selectedIndex = [...choice.options].findIndex(({ text }) => text === level);
    choice.dispatchEvent(new Event("input"));
  }, level);
  await press("Add rule", `${level === "Blocked" ? "Unblock" : "Revoke"} ${pattern}`);
}

async function openToRead(name, answer) {
  const [url, opening] = ((url) => [url, agent.ok("navigate", { url })])(pageOn(name));
  await person.answer("css=input[type=radio]");
  await answered(person, answer, opening);
  return url;
}

test("the prompt shows every open question, and agents of one name differ in it, in the options, the tab strip, the bar and the log", async () => {
  await agent.fails("needs_approval", "navigate", { url: pageOn("ignored"), ...BRIEFLY });
  const url = pageOn("second");
  const opening = twin.ok("navigate", { url });
  const prompt = await person.prompt();
  assertHas(await showing(prompt, "2 questions"), "“Test agent” wants", "ignored.localhost", "“Test agent (2)” wants", "second.localhost");
  await photograph(prompt, "prompt-two");
  await prompt.click("css=section + section .primary");
  await opening;
  assertLacks(await prompt.until("!document.body.innerText.includes('second.') && document.body.innerText"), "(2)");
  await answered(person, "Deny");

  await offers("Stop Test agent (2)");
  await options.until("[...document.querySelectorAll('td')].some((cell) => cell.textContent === 'Test agent (2)')");
  await (await person.worker()).until("chrome.tabGroups.query({}).then((all) => all.some(({ title }) => title === 'Test agent (2)'))");
  const page = await person.page(url);
  await page.bringToFront();
  await page.until("document.querySelector('tabreins-indicator') !== null");
  assertHas(await inIndicator(page, (root) => root.textContent), "Test agent (2)");
  await until("the log's line", async () => (await shell(["log", "--session", "Test agent"])).stdout.includes('"Test agent (2)"'));
});

test("“Every agent is stopped” shows only while it is true, and Resume all leaves a separate Stop", async () => {
  await press("Stop Test agent (2)", "Resume Test agent (2)");
  await press("Stop all");
  await showing(options, "Every agent is stopped");
  await press("Resume Test agent", "Stop Test agent");
  await agent.ok("tabs");
  assertLacks(await showing(options, "New agents start stopped"), "Every agent is stopped");
  await photograph(options, "options-stopped");

  await press("Stop all", "Resume Test agent");
  await press("Resume all", "Stop Test agent");
  await agent.ok("tabs");
  await twin.fails("stopped", "tabs");
  await press("Resume Test agent (2)", "Stop Test agent (2)");
});

test("forgetting a denial keeps the site's grant, and can be undone", async () => {
  await openToRead("both", "Allow this session");
  await answered(person, "Deny", agent.fails("denied", "click", PRESS));
  await press(`Forget ${originOf("both")}`, `Undo ${originOf("both")}`);
  await agent.ok("snapshot", BRIEFLY);
  await agent.fails("needs_approval", "click", { ...PRESS, ...BRIEFLY });
  await press(`Undo ${originOf("both")}`, `Forget ${originOf("both")}`);
  await agent.fails("denied", "click", PRESS);
  await promptClosed(person);
});

test("a rule added beside a higher one says which wins, and offers to lower it", async () => {
  await answered(person, "Always allow", agent.ok("navigate", { url: pageOn("shop") }));
  await addRule("shop.localhost", "Read");
  await showing(options, `Your rule for ${originOf("shop")} (Read and act) wins`);
  await photograph(options, "options-overruled");
  await press(`Lower it ${originOf("shop")}`);
  await showing(options, "is lowered to Read");
  await answered(person, "Allow this session", agent.ok("click", PRESS));

  await showing(options, `What you allowed “Test agent” on ${originOf("shop")} for its session (Read and act) wins`);
  await press(`Lower it ${originOf("shop")}`);
  await options.until("!document.body.innerText.includes(' wins')");
  await answered(person, "Deny", agent.fails("denied", "click", PRESS));
  assert.equal(site.requestsTo("/pressed-shop").length, 1);
});

test("a rule that replaces a block says so, and can be undone", async () => {
  await addRule("bank.localhost", "Blocked");
  await addRule("bank.localhost", "Read");
  await showing(options, "This replaced your rule for bank.localhost (Blocked)");
  await press("Undo bank.localhost", "Unblock bank.localhost");
  await agent.fails("blocked", "navigate", { url: pageOn("bank") });
});

test("a click is dropped if another control has just come under the resting pointer", async () => {
  await addRule("c.localhost", "Read");
  const point = await options.read(centreOfControl, "Revoke c.localhost");
  await options.session(async (send) => {
    const timestamp = Date.now() / 1000;
    await send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point });
    await evaluate(send, () => {
      const [aimedAt, other] = ["Revoke c.localhost", "Unblock bank.localhost"].map((label) => document.querySelector(`[aria-label="${label}"]`));
      other.addEventListener("mouseup", () => (window.reached = true));
      document.body.style.translate = `0 ${aimedAt.getBoundingClientRect().y - other.getBoundingClientRect().y}px`;
    });
    for (const type of ["mousePressed", "mouseReleased"]) await send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount: 1, timestamp });
  });
  await options.until("window.reached");
  await options.read("document.body.style.translate = ''");
  // The worker takes a page's commands in order, so by now it would have unblocked the site.
  await addRule("d.localhost", "Read");
  await agent.fails("blocked", "navigate", { url: pageOn("bank") });
});

test("removing a web app can be undone", async () => {
  const origin = originOf("app");
  await press("Web app's address");
  await options.type(origin);
  await press("Allow web app");
  await press(`Remove ${origin}`, `Undo ${origin}`);
  await press(`Undo ${origin}`, `Remove ${origin}`);
});

test("“Always block” says that it erases an earlier grant, and only then", async () => {
  const first = agent.fails("denied", "navigate", { url: pageOn("unknown") });
  assertLacks(await showing(await person.prompt(), "Always block"), "erases");
  await answered(person, "Deny", first);

  await openToRead("known", "Always allow");
  const clicking = agent.fails("blocked", "click", PRESS);
  await showing(await person.prompt(), "erases what you allowed here before (Read)");
  await photograph(await person.prompt(), "prompt-block");
  await answered(person, "Always block", clicking);
});

test("a question ends with its tab, whoever closes it", async () => {
  const url = await openToRead("closing", "Allow this session");
  await agent.fails("needs_approval", "click", { ...PRESS, ...BRIEFLY });
  await agent.fails("needs_approval", "wait", { ask: "Please sign in.", ...BRIEFLY });
  await showing(await person.prompt(), "2 questions");
  await (await person.page(url)).close();
  await promptClosed(person);

  const tab = tabOf(await agent.ok("tabs", { action: "open", url }));
  await agent.fails("needs_approval", "navigate", { url: pageOn("next"), ...BRIEFLY });
  await person.prompt();
  await agent.ok("tabs", { action: "close", tab });
  await promptClosed(person);

  const own = await person.page(ownUrl);
  await own.bringToFront();
  const asking = agent.fails("no_tab", "tabs", { action: "request" });
  await showing(await person.prompt(), "My own tab");
  await own.close();
  await asking;
  await promptClosed(person);
});

test("a question about where a new tab was sent outlasts that tab, so that a late answer counts", async () => {
  const url = site.route("/on", () => ({ status: 302, headers: { location: pageOn("late") } }), { host: "closing.localhost" });
  await agent.fails("needs_approval", "tabs", { action: "open", url, timeout_ms: 4000 });
  await answered(person, "Allow this session");
  assertHas(await agent.ok("tabs", { action: "open", url }), "late.localhost");
});
