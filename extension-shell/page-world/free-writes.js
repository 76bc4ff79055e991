// Injected when a session lets go of a tab, to tell `held-writes.js`. The debugger may be long gone by then.
dispatchEvent(new CustomEvent("tabreins-writes"));
