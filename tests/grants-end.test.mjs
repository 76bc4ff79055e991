// A grant is what was shown, can be seen, and ends when it says.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answered, badgeBecomes, openOptions, photograph, pressToolbar, showing } from "./support/controls.mjs";
import { assertHas, assertLacks, everyday, tabOf, until } from "./support/index.mjs";

const { site, person, agent, shell, startAgent } = await everyday();
const pageAt = (name) => site.page(`<title>${name}</title><h1>Private ${name}</h1><input aria-label="Note">`, { host: `${name}.localhost` });
const originOf = (url) => new URL(url).origin;
const BRIEFLY = { timeout_ms: 400 };
const options = await openOptions(person);

async function inOptions(label) {
  await options.bringToFront();
  await options.click(label);
  await options.until((label) => !document.querySelector(`[aria-label="${label}"]`), label);
}

/** Opens a tab of the person's, and has `agent` ask for it in vain. */
async function askedFor(url, agent) {
  const tab = await person.open(url);
  await agent.fails("needs_approval", "tabs", { action: "request", ...BRIEFLY });
  return tab;
}

/** `mayRead` asks as that session, and denies the question if one comes up. */
async function sessionNamed(name) {
  const agent = await startAgent({ flags: ["--session", name] });
  async function mayRead(url) {
    const { isError, code } = await agent.call("tabs", { action: "request", sites: [originOf(url)], level: "read", ...BRIEFLY });
    if (code === "needs_approval") await answered(person, "Deny");
    return !isError;
  }
  return { agent, mayRead };
}

test("the command right after `tabreins end` has none of the session's grants, questions or calls", async () => {
  const [url, asked] = [pageAt("granted"), pageAt("asked")];
  const { agent } = await sessionNamed("short");
  await answered(person, "Allow this session", agent.ok("navigate", { url }));
  await agent.ok("fill", { fields: [{ target: 'textbox "Note"', value: "unsent" }] });
  // A page that is busy keeps the session's end from finishing, for it is asked whether it holds unsent input.
  let release;
  site.route("/busy", () => new Promise((resolve) => (release = () => resolve("free"))));
  await (await person.page(url)).read("void setTimeout(() => { const request = new XMLHttpRequest(); request.open('GET', '/busy', false); request.send() })");
  await site.received("/busy");
  const waiting = agent.call("tabs", { action: "open", url: asked });
  await person.prompt();

  assert.equal((await shell(["end", "--session", "short", "--mcp"])).status, 0);
  await agent.fails("needs_approval", "navigate", { url, ...BRIEFLY });
  assert.equal((await waiting).code, "interrupted");
  const showsOnly = (url) => document.body?.innerText.includes(url) && !document.body.innerText.includes("asked.localhost");
  await until("a prompt with only the new question", async () => (await person.prompt()).read(showsOnly, originOf(url)).catch((error) => error.gone ? false : Promise.reject(error)));
  await answered(person, "Deny");
  release();
  assert.equal(await (await person.page(url)).read("document.querySelector('input').value"), "unsent");
});

test("a late Share tab shows as a badge and a row, and ends when the tab is taken back or closed", async () => {
  const { agent, mayRead } = await sessionNamed("late");
  const endings = {
    toolbar: (url) => pressToolbar(person, url),
    options: (url) => inOptions(`Take back ${originOf(url)}`),
    closing: (_, tab) => tab.close(),
  };
  for (const [name, end] of Object.entries(endings)) {
    const url = pageAt(name);
    const tab = await askedFor(url, agent);
    await answered(person, "Share tab");
    await badgeBecomes(person, url, "ON");
    await showing(options, originOf(url));
    assertHas(await agent.ok("tabs"), url);
    assert.equal(await mayRead(url), true);
    await end(url, tab);
    await until("the share to end", async () => !(await mayRead(url)));
    assertLacks(await agent.ok("tabs"), url);
  }
  // No answer is left over to bring a tab back.
  await askedFor(pageAt("next"), agent);
  await answered(person, "Deny");
});

test("a late Share tab gives nothing if another agent has the tab by then", async () => {
  const [url, { agent: second, mayRead }] = [pageAt("taken"), await sessionNamed("second")];
  await askedFor(url, second);
  await pressToolbar(person, url);
  await badgeBecomes(person, url, "ON");
  await agent.ok("snapshot");
  await answered(person, "Share tab");
  assert.equal(await mayRead(url), false);
  await agent.ok("tabs", { action: "release" });
});

test("an unspent Allow once is listed, and can be revoked", async () => {
  const [url, { agent, mayRead }] = [pageAt("once"), await sessionNamed("once")];
  await agent.fails("needs_approval", "navigate", { url, ...BRIEFLY });
  await answered(person, "Allow once");
  assertHas(await showing(options, "for one call"), originOf(url));
  assert.equal(await mayRead(url), true);
  await options.bringToFront();
  await photograph(options, "options-once");
  await inOptions(`Revoke ${originOf(url)}`);
  assert.equal(await mayRead(url), false);
});

test("the toolbar takes a shared tab back from a stopped agent", async () => {
  const [url, { agent, mayRead }] = [pageAt("stopped"), await sessionNamed("halted")];
  await person.open(url);
  await pressToolbar(person, url);
  await badgeBecomes(person, url, "ON");
  const tab = tabOf(await agent.ok("snapshot"));
  await options.bringToFront();
  await photograph(options, "options-shared");
  await options.click("Stop halted");
  await (await person.page(url)).bringToFront();
  await badgeBecomes(person, url, "OFF");
  await pressToolbar(person, url);
  await badgeBecomes(person, url, "");
  await options.bringToFront();
  await options.click("Resume halted");
  await until("the agent to resume", async () => !(await agent.call("tabs")).isError);
  await agent.fails("not_yours", "snapshot", { tab });
  assert.equal(await mayRead(url), false);
});
