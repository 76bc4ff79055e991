// Injected at Stop, to tell `script-timers.js`. Its value is whether an agent's script has run in this document.
!dispatchEvent(new Event("tabreins-end-scripts", { cancelable: true }));
