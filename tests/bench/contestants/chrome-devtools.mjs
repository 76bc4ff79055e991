import { connectPeer, refBy } from "../peers.mjs";

const PAGE = { pageId: 1 };
const FLAGS = [
  "--headless",
  "--isolated",
  "--chromeArg=--no-sandbox",
  "--no-usage-statistics",
  "--no-performance-crux",
];

const snapshot = (call) => call("take_snapshot", PAGE);
const click = (call, uid) => call("click", { ...PAGE, uid });

export const chromeDevtools = {
  name: "chrome-devtools-mcp",
  connect: (browser) => connectPeer("chrome-devtools-mcp", [...FLAGS, "--executablePath", browser.path], browser),
  ref: refBy(/uid=(\w+)/),
  open: (call, url) => call("navigate_page", { ...PAGE, url }),
  snapshot,
  wholeSnapshot: snapshot,
  click,
  fill: (call, uid, value) => call("fill", { ...PAGE, uid, value }),
  evaluate: (call, script) => call("evaluate_script", { ...PAGE, function: `() => ${script}` }),
  screenshot: (call) => call("take_screenshot", { ...PAGE, format: "jpeg" }),
  async submitForm(call, fields, button) {
    await call("fill_form", { ...PAGE, elements: fields.map(({ ref, value }) => ({ uid: ref, value })) });
    return click(call, button);
  },
};
