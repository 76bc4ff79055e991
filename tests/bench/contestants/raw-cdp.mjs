// The floor: the bare protocol, with no checks before an action and no report after it.
import { once } from "node:events";
import { startChromium } from "../../support/chromium.mjs";

async function connect() {
  const { person, pid, kill } = await startChromium({ extensions: [] });
  const send = await person.devtools.attach((await person.page("about:blank")).targetId);
  await send("Page.enable");
  async function call(method, params) {
    const loaded = method === "Page.navigate" && once(person.devtools, "Page.loadEventFired");
    const { result, data } = await send(method, params);
    await loaded;
    return { text: `${result?.value ?? ""}`, images: data ? [{ data }] : [] };
  }
  return { call, person: async () => person, roots: () => [pid], close: kill };
}

const evaluate = (call, expression) => call("Runtime.evaluate", { expression });
const text = (call) => evaluate(call, "document.body.innerText");

export const rawCdp = {
  name: "raw CDP",
  connect,
  // The workbench's button is at a fixed place, and its field is the only one.
  ref: () => ({ x: 20, y: 20 }),
  open: (call, url) => call("Page.navigate", { url }),
  snapshot: text,
  wholeSnapshot: text,
  click(call, point) {
    const send = (type) => call("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount: 1 });
    return Promise.all([send("mousePressed"), send("mouseReleased")]);
  },
  async fill(call, _, value) {
    await evaluate(call, "field.focus(); field.select()");
    return call("Input.insertText", { text: value });
  },
  evaluate,
  screenshot: (call) => call("Page.captureScreenshot", { format: "jpeg", quality: 85 }),
};
