// Real Ollama and llama.cpp, with a real model. What so small a model makes of a task is reported, and not judged.
import assert from "node:assert/strict";
import { test } from "node:test";
import { llamaCpp, model, ollama } from "./local-models/programs.mjs";
import { assertHas, until } from "./support/index.mjs";
import { atThePanel, connect, enter, inSettings, say, stored } from "./support/panel.mjs";

const PATIENCE_MS = 900_000;
const { site, panel } = await atThePanel();
const url = site.page(`<title>Tickets</title><h1>Concert on Friday</h1><button onclick="fetch('/booked'); this.after('Booked.')">Book</button>`, { path: "/tickets" });

const offers = (label) => [...document.querySelectorAll("button")].some((it) => it.checkVisibility() && it.textContent === label);

/** Gives the lengths that the panel's latest answer had on the way, and the stored entries. */
async function turn(message) {
  const lengths = new Set();
  await say(panel, message);
  await panel.until("!document.querySelector('.send')");
  await until("the turn to end", async () => {
    const [answer, hasEnded] = await panel.read(() => {
      const answer = [...document.querySelectorAll(".markdown")].at(-1)?.textContent ?? "";
      return [answer, document.querySelector(".send") !== null];
    });
    lengths.add(answer.length);
    // The first question is about the site, and the second about the booking.
    for (const label of ["Allow this session", "Allow"]) {
      if (!(await panel.read(offers, label))) continue;
      await panel.click(label);
      await until("the question to go", async () => !(await panel.read(offers, label)));
    }
    return hasEnded;
  }, PATIENCE_MS);
  const chats = Object.entries(await stored(panel)).filter(([key]) => key.startsWith("conversation:")).map(([, json]) => JSON.parse(json).value);
  const { entries, usage } = chats.sort((one, other) => other.head.updated_ms - one.head.updated_ms)[0];
  assert.deepEqual(entries.filter((entry) => entry.notice?.failed), []);
  return { lengths, usage, blocks: entries.slice(entries.findLastIndex((entry) => entry.message)).flatMap((entry) => entry.reply ?? []) };
}

for (const [name, program] of Object.entries({ Ollama: ollama, "llama.cpp": llamaCpp })) {
  test(`${name} streams into the panel`, { skip: program.source.missing() ?? model.missing() }, async (t) => {
    const server = await program.start();
    await connect(panel, server, PATIENCE_MS);
    await inSettings(panel, () => enter(panel, "Most steps for one message", "3").then(() => panel.press("Tab")));
    await panel.click("New chat");
    const { lengths, usage } = await turn("Without using a tool, name the days of the week.");
    assert.ok(lengths.size > 3, `the answer came in ${lengths.size} states`);
    t.diagnostic(`The first request had ${usage.input} tokens.`);
    // The task is tried once, on the quicker of the two.
    if (program !== ollama) return;
    assertHas(await (await fetch(`${server.address}/api/ps`)).text(), '"context_length":16384');

    await panel.click("New chat");
    site.requests.length = 0;
    for (const message of [`Open ${url} and tell me its heading.`, "Click the Book button."]) {
      const { blocks } = await turn(message);
      const told = ({ text, call }) => text ?? (call && `${call.name} ${call.arguments}${call.output.failed ? " (failed)" : ""}`);
      t.diagnostic(`${message} → ${blocks.map(told).filter(Boolean).join(" → ")}`);
    }
    t.diagnostic(`The site has ${site.requestsTo("/booked").length} bookings.`);
    assert.ok(site.requestsTo("/tickets").length > 0);
  });
}
