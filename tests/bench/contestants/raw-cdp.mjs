// The floor: the bare protocol, with no checks before an action and no report after it.
import { once } from "node:events";
import { startChromium } from "../../support/chromium.mjs";

async function connect() {
  const { person, pid, kill } = await startChromium({ extensions: [] });
  const send = await person.devtools.attach((await person.page("about:blank")).targetId);
  await send("Page.enable");
  async function call(method, params) {
    const loaded = (method === "Page.navigate" || params.expression?.includes("requestSubmit")) && once(person.devtools, "Page.loadEventFired");
    const { result, data } = await send(method, params);
    await loaded;
    return { text: `${result?.value ?? ""}`, images: data ? [{ data }] : [] };
  }
  return { call, person: async () => person, roots: () => [pid], close: kill };
}

const evaluate = (call, expression) => call("Runtime.evaluate", { expression });
const text = (call) => evaluate(call, "document.body.innerText");

function setAndSubmit(form, fields) {
  for (const [at, { role, value }] of fields.entries()) {
    if (role === "textbox") form[at].value = value;
    if (role === "checkbox") form[at].checked = true;
    if (role === "combobox") [...form[at].options].find(({ text }) => text === value).selected = true;
  }
  form.requestSubmit();
}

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
  // No input events, so this is little more than the task's two page loads.
  submitForm: (call, fields) => evaluate(call, `(${setAndSubmit})(document.forms.join, ${JSON.stringify(fields)})`),
  screenshot: (call) => call("Page.captureScreenshot", { format: "jpeg", quality: 85 }),
};
