// One thread, which loads each module when it is first asked for. See threads.js.

const MODULES = {
  reader: () => import("./wasm/reader.js"),
  animation: () => import("./wasm/animation.js"),
};

/** @param {{ module: keyof typeof MODULES, json: string }} job */
async function run({ module, json }) {
  const { default: load, convert } = await MODULES[module]();
  await load();
  return convert(json);
}

addEventListener("message", ({ data }) => run(data).then(postMessage, () => postMessage(null)));

export {};
