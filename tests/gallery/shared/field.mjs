// How a page of the gallery declares its fields.

const STARTS_HELD = location.search === "?held";
const fields = [];

/** The order of several choices does not count. */
const inOrder = (state) => (Array.isArray(state) ? state.toSorted() : state);

window.gallery = {
  cases: () => fields.map(({ name, shown, give, want }) => ({ name, shown, give, want })),
  states: () => Object.fromEntries(fields.map((it) => [it.name, inOrder(it.read ? it.read() : it.value)])),
};

/**
 * Declares the field that is labelled `name`. It starts as `empty` or, at `?held`, as `held`. It is given `give`,
 * and the application's state must then be `want`. `giveHeld` and `wantHeld` replace these where the start matters.
 * `shown` is how its line in a snapshot begins, where the name alone does not tell.
 *
 * The page starts its component from `value`, and either keeps `value` up to date or sets `read`.
 */
export function field(name, { empty = "", held, give, giveHeld = give, want = give, wantHeld = want, shown }) {
  const [value, given, wanted] = STARTS_HELD ? [held, giveHeld, wantHeld] : [empty, give, want];
  const declared = { name, shown, value, give: typeof given === "string" ? given : JSON.stringify(given), want: wanted };
  fields.push(declared);
  return declared;
}
