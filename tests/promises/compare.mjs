// What a later value has lost of an earlier one. It may add anything.

const isObject = (value) => typeof value === "object" && value !== null;

/** The paths in `earlier` that `later` lacks or has changed. An item of a list may be anywhere in the later list. */
export function lost(earlier, later, path = "") {
  if (!isObject(earlier) || !isObject(later) || Array.isArray(earlier) !== Array.isArray(later)) {
    return earlier === later ? [] : [`${path}: ${JSON.stringify(earlier)} became ${JSON.stringify(later)}`];
  }
  if (Array.isArray(earlier)) {
    const isKept = (item) => later.some((other) => lost(item, other).length === 0);
    return earlier.filter((item) => !isKept(item)).map((item) => `${path}: ${JSON.stringify(item)} is gone`);
  }
  return Object.entries(earlier).flatMap(([key, value]) => lost(value, later[key], `${path}/${key}`));
}

/** `value` with each plain value replaced by its type's name, and each kind of item listed once. */
export function shapeOf(value) {
  if (!isObject(value)) return value === null ? "null" : typeof value;
  if (Array.isArray(value)) return [...new Set(value.map((item) => JSON.stringify(shapeOf(item))))].sort().map((text) => JSON.parse(text));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shapeOf(inner)]));
}
