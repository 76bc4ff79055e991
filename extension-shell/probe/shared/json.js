// Writing an answer as JSON text.

const ITEMS_HELD = 200;

/**
 * A list that is written out as it grows. Items that live to the end of a long walk cost far more to collect.
 * @template T
 */
export class WrittenList {
  /** @type {string[]} */
  #written = [];
  /** @type {T[]} */
  #held = [];

  /** @param {T} item */
  push(item) {
    if (this.#held.push(item) === ITEMS_HELD) this.#writeHeld();
  }

  #writeHeld() {
    if (this.#held.length > 0) this.#written.push(JSON.stringify(this.#held.splice(0)).slice(1, -1));
  }

  get json() {
    this.#writeHeld();
    return `[${this.#written.join()}]`;
  }
}

/** @param {any} value Its `facts` may be a `WrittenList`. */
export function answerAsJson(value) {
  const { facts } = value ?? {};
  const json =
    facts instanceof WrittenList
      ? `{"ok":{"facts":${facts.json},${JSON.stringify({ ...value, facts: undefined }).slice(1)}}`
      : JSON.stringify({ ok: value ?? null });
  // Half of a surrogate pair is written as an escape, which no Rust string can hold.
  return json.includes("\\ud") ? json.replace(/\\\\|\\ud[89a-f]../g, (it) => (it.length > 2 ? "\ufffd" : it)) : json;
}
