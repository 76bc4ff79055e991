// In the offscreen page: gives each script a sandboxed frame of its own, and joins that to the worker.

function openSandbox() {
  const frame = Object.assign(document.createElement("iframe"), { src: "bridge/sandbox.html" });
  const { port1: channel, port2: farEnd } = new MessageChannel();
  frame.onload = () => frame.contentWindow?.postMessage(null, "*", [farEnd]);
  document.documentElement.append(frame);

  const worker = chrome.runtime.connect({ name: "sandbox" });
  worker.onMessage.addListener((json) => channel.postMessage(json));
  worker.onDisconnect.addListener(() => {
    channel.close();
    frame.remove();
  });
  channel.onmessage = ({ data }) => worker.postMessage(String(data));
}

// The worker asks, and this page connects. If it listened for ports, pages would no longer see the worker's end close.
chrome.runtime.onMessage.addListener((message, sender, respond) => {
  if (!message?.openSandbox || sender.tab) return;
  openSandbox();
  respond();
});
