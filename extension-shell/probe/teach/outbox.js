// The person's inputs on their way to the worker. Each is kept until the worker says that it has stored it.

/** @import { Operations, PersonsInput } from "../operations.js" */
import { pause } from "../shared/timing.js";

const LONGEST_WAIT_MS = 5000;
/** With no worker asking for this long, the recording is over. */
const ABANDONED_MS = 60_000;

/** @type {PersonsInput[]} */
let unconfirmed = [];
/** @type {((inputs: PersonsInput[]) => void)[]} */
let waiting = [];
let lastNumber = 0;
let lastSent = 0;
let askedAt = 0;

export const noteAsked = () => void (askedAt = Date.now());
export const isAbandoned = () => Date.now() - askedAt > ABANDONED_MS;
export const takeUnconfirmed = () => unconfirmed.splice(0);

function send() {
  const unsent = unconfirmed.filter(({ number }) => number > lastSent);
  if (unsent.length === 0 || waiting.length === 0) return;
  lastSent = lastNumber;
  waiting.shift()?.(unsent);
}

/**
 * @param {PersonsInput["what"]} what
 * @param {PersonsInput["at"]} at
 * @param {PersonsInput["facts"]} facts
 */
export function tell(what, at = null, facts = null) {
  unconfirmed.push({ number: ++lastNumber, what, at, facts });
  send();
}

/** @type {Operations["awaitInputs"]} */
export const nextInputs = ({ heard, again }) => {
  unconfirmed = unconfirmed.filter(({ number }) => number > heard);
  if (again) [waiting, lastSent] = [[], 0];
  return new Promise((resolve) => {
    waiting.push(resolve);
    send();
    void pause(LONGEST_WAIT_MS).then(() => {
      waiting = waiting.filter((other) => other !== resolve);
      resolve([]);
    });
  });
};
