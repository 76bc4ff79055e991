// How a page of the gallery declares its fields.

const START = location.search === "?held" ? "held" : "empty";
const fields = [];

window.gallery = {
  cases: () => fields.map(({ name, shown, give, want }) => ({ name, shown, give, want })),
  states: () => Object.fromEntries(fields.map((it) => [it.name, it.read ? it.read() : it.value])),
};

/**
 * Declares the field that is labelled `name`. It starts as `empty` or, at `?held`, as `held`. It is given `give`,
 * and the application's state must then be `want`, or `wantHeld` where the start matters. `shown` is how its line
 * in a snapshot begins, where the name alone does not tell.
 *
 * The page starts its component from `value`, and either keeps `value` up to date or sets `read`.
 */
export function field(name, { empty = "", held, give, want = give, wantHeld = want, shown }) {
  const text = typeof give === "string" ? give : JSON.stringify(give);
  const declared = { name, shown, give: text, want: START === "held" ? wantHeld : want, value: { empty, held }[START] };
  fields.push(declared);
  return declared;
}
