// The site's local and session storage.

/** @import { Operations, StorageArea } from "../operations.js" */

/** @param {StorageArea} area */
const storageOf = (area) => (area === "local" ? localStorage : sessionStorage);

/** @type {Operations["readStorage"]} */
export const readStorage = ({ area }) => {
  const storage = storageOf(area);
  const names = Array.from({ length: storage.length }, (_, place) => storage.key(place) ?? "");
  return names.sort().map((name) => ({ name, value: storage.getItem(name) ?? "" }));
};

/** @type {Operations["writeStorage"]} */
export const writeStorage = ({ area, items }) => {
  try {
    for (const [name, value] of items) {
      if (value === null) storageOf(area).removeItem(name);
      else storageOf(area).setItem(name, value);
    }
    return null;
  } catch (error) {
    return String(error);
  }
};
