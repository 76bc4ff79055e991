// Records what the probe answers in Chromium on one small page, for the fake driver in crates/core/tests/engine.
// After a change to what the probe answers, build and then run: node --test tests/record-probe.mjs
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inWorker } from "./support/faults.mjs";
import { ROOT, launched } from "./support/index.mjs";

const FILE = join(ROOT, "crates/core/tests/engine/fake/answers.json");
const PAGE = `<title>Counter</title><button id="add" onclick="count.firstChild.data++">Add</button><p id="count">0</p>
  <input id="field" aria-label="Name">`;

const { agent, person, open } = await launched();

/** Runs in the worker. Keeps the first answer to each question, apart for each state of the page. */
function startRecording() {
  const send = chrome.debugger.sendCommand.bind(chrome.debugger);
  const recorder = (globalThis.recorder = { answers: {}, state: "untouched" });
  chrome.debugger.sendCommand = (target, method, params) => {
    if (["mousePressed", "keyDown"].includes(params?.type)) recorder.state = recorder.stateAfterInput;
    const asked = [...(params?.expression?.matchAll(/answer\("(\w+)", (.*?)\)(?=, tabreins\.answer|\]\)\.then)/gs) ?? [])];
    if (asked.length === 0) return send(target, method, params);
    const evaluate = (expression) => chrome.debugger.sendCommand(target, method, { ...params, expression });
    recorder.ask = (name, args) => evaluate(params.expression.replace(/\[tabreins.*\](?=\)\.then)/s, `[tabreins.answer("${name}", ${JSON.stringify(args)})]`));
    const answers = (recorder.answers[recorder.state] ??= {});
    // A look that builds on no earlier one can be played at any time.
    const expression = params.expression.replace(/"version":\d+/, '"version":0');
    return send(target, method, { ...params, expression }).then((reply) => {
      for (const [place, [, name, json]] of asked.entries()) {
        const { node, viewport } = JSON.parse(json) ?? {};
        const answer = reply.result?.value?.split("\n")[place];
        if (answer?.startsWith("{")) answers[[name, node, viewport && "viewport"].filter(Boolean).join(" ")] ??= JSON.parse(answer);
      }
      return reply;
    });
  };
}

/** Loads the page anew. Its next input leads to the state of this name. */
async function openFor(stateAfterInput) {
  await inWorker(person, (name) => void Object.assign(globalThis.recorder, { state: "untouched", stateAfterInput: name }), stateAfterInput);
  return open(PAGE);
}

/** For what the engine asks only at a session's end or after a restart. */
const ask = (name, args) => inWorker(person, (...all) => globalThis.recorder.ask(...all), name, args);

test("the probe's answers are recorded", async () => {
  await open("<h1>Start</h1>");
  await inWorker(person, startRecording);

  let page = await openFor("clicked");
  await ask("savedRefs", { session: "another" });
  await ask("holdsUnsentInput", {});
  await agent.ok("click", { target: 'button "Add"' });
  assert.equal(await page.read("count.textContent"), "1");

  page = await openFor("missed");
  await page.read(`void (add.onmouseover = () => (add.style.marginLeft = add.style.marginLeft ? "" : "300px"))`);
  await agent.call("click", { target: 'button "Add"' });
  assert.equal(await page.read("count.textContent"), "0");

  page = await openFor("typed");
  await agent.ok("keyboard", { target: 'textbox "Name"', text: "Ada Lovelace" });
  await ask("holdsUnsentInput", {});
  assert.equal(await page.read("field.value"), "Ada Lovelace");

  const states = Object.entries(await inWorker(person, () => globalThis.recorder.answers));
  const sorted = (answers) => Object.entries(answers).sort(([one], [other]) => one.localeCompare(other));
  const lines = (answers) => sorted(answers).map(([question, answer]) => `    "${question}": ${JSON.stringify(answer)}`);
  writeFileSync(FILE, `{\n${states.map(([state, answers]) => `  "${state}": {\n${lines(answers).join(",\n")}\n  }`).join(",\n")}\n}\n`);
});
