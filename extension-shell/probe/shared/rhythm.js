// Telling what comes again and again, such as the ticks of a clock, from what came once or has stopped.

/** After a longer pause, counting starts anew. */
const LONGEST_GAP_MS = 10_000;
const SLACK_MS = 250;

export class Rhythm {
  #beats = 0;
  #last = -Infinity;
  #gap = 0;

  beat() {
    const now = performance.now();
    this.#gap = now - this.#last;
    this.#beats = this.#gap > LONGEST_GAP_MS ? 1 : this.#beats + 1;
    this.#last = now;
  }

  get goesOn() {
    return this.#beats >= 2 && performance.now() - this.#last <= 2 * this.#gap + SLACK_MS;
  }
}
