// One instance of the reader module. See reader.js.

import load, { convert } from "./wasm/reader.js";

const loaded = load();

addEventListener("message", ({ data }) => {
  loaded.then(() => convert(data)).then(postMessage, () => postMessage(null));
});
