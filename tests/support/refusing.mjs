// A person who says no to everything.
import { setTimeout as sleep } from "node:timers/promises";

const LOOKING_PAUSE_MS = 50;

// Runs in the prompt.
function denyFirst() {
  const button = [...document.querySelectorAll("button:enabled")].find((it) => it.textContent === "Deny");
  const question = button?.closest("section").innerText;
  button?.click();
  return question;
}

/** Denies each question until `work` ends. Gives `{result, questions}`, the latter as the prompt worded them. */
export async function refusing(person, work) {
  const questions = new Set();
  let isOver = false;
  async function deny() {
    while (!isOver) {
      // The prompt closes with its last question, which may be at any moment.
      for (const prompt of await person.pages("prompt.html")) questions.add(await prompt.read(denyFirst).catch(() => undefined));
      await sleep(LOOKING_PAUSE_MS);
    }
  }
  const [result] = await Promise.all([work.finally(() => (isOver = true)), deny()]);
  return { result, questions: [...questions].filter(Boolean) };
}
