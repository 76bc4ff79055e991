// Opens the frame in which the chats' agents work. This script is in the offscreen page, or in Firefox's event page.
// A frame has ports of its own to the worker in both browsers, and can load afresh after a panic.

function openRunner() {
  if (document.querySelector("#runner")) return;
  document.documentElement.append(Object.assign(document.createElement("iframe"), { id: "runner", src: "runner.html" }));
}

Object.assign(globalThis, { openRunner });

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  if (message?.openRunner === true && !sender.tab) respond(openRunner());
});
