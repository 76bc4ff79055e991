// Connecting starts a stopped service worker. See crates/worker/src/waker.rs.

const PAUSE_MS = 100;

function holdWorker() {
  chrome.runtime.connect({ name: "waker" }).onDisconnect.addListener(() => {
    // Reading the error keeps it out of the extension's error list.
    void chrome.runtime.lastError;
    setTimeout(holdWorker, PAUSE_MS);
  });
}

holdWorker();
