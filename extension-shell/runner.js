import load, { runChats } from "./wasm/ui.js";

// A trap leaves the module's memory in no known state. The chats are stored, and open again as interrupted.
addEventListener("error", ({ error }) => /wasm-function/.test(error?.stack) && location.reload());

void load().then(runChats);
