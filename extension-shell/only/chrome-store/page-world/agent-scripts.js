// The copy from Chrome's store runs an agent's scripts only through the debugger. Without one, it declines each.
addEventListener("tabreins-agent-script", (/** @type {any} */ { detail }) => {
  dispatchEvent(new CustomEvent(`tabreins-script-${parseInt(detail)}`, { detail: "declined " }));
}, true);
