import load, { show } from "./wasm/ui.js";

void load().then(show);
