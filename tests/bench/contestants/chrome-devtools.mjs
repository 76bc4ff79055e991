import { connectPeer, refBy } from "../peers.mjs";

const PAGE = { pageId: 1 };
const QUIET = ["--no-usage-statistics", "--no-performance-crux"];
const LAUNCH = ["--headless", "--isolated", "--chromeArg=--no-sandbox"];

function startedWith(...flags) {
  const start = (more, browser) => connectPeer("chrome-devtools-mcp", [...QUIET, ...flags, ...more], browser);
  return {
    connect: (browser) => start([...LAUNCH, "--executablePath", browser.path], browser),
    join: ({ devtoolsUrl }) => start(["--wsEndpoint", devtoolsUrl]),
  };
}

const snapshot = (call) => call("take_snapshot", PAGE);
const click = (call, uid) => call("click", { ...PAGE, uid });

export const chromeDevtools = {
  name: "chrome-devtools-mcp",
  ...startedWith(),
  listTabs: (call) => call("list_pages"),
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

/** Without the tools and the source maps that these tasks do not need. */
export const tunedChromeDevtools = {
  ...chromeDevtools,
  name: "chrome-devtools-mcp, tuned",
  ...startedWith("--no-source-maps", ...["Emulation", "Performance", "Network", "Memory"].map((name) => `--category${name}=false`)),
};
