import { connectPeer, refBy } from "../peers.mjs";

function startedWith(...flags) {
  const start = (more, browser, env) => connectPeer("playwright-mcp", [...more, ...flags], browser, env);
  return {
    connect: (browser, env) => start(["--headless", "--isolated", "--no-sandbox", "--executable-path", browser.path], browser, env),
    join: ({ devtoolsUrl }) => start(["--cdp-endpoint", devtoolsUrl]),
  };
}

const snapshot = (call) => call("browser_snapshot");
const click = (call, target) => call("browser_click", { target });

export const playwright = {
  name: "Playwright MCP",
  ...startedWith(),
  listTabs: (call) => call("browser_tabs", { action: "list" }),
  ref: refBy(/\[ref=(\w+)\]/),
  open: (call, url) => call("browser_navigate", { url }),
  snapshot,
  wholeSnapshot: snapshot,
  click,
  fill: (call, target, text) => call("browser_type", { target, text }),
  evaluate: (call, script) => call("browser_evaluate", { function: `() => ${script}` }),
  screenshot: (call) => call("browser_take_screenshot", { type: "jpeg", scale: "css" }),
  async submitForm(call, fields, button) {
    const described = fields.map(({ ref, role, label, value }) => ({ target: ref, type: role, name: label, value }));
    await call("browser_fill_form", { fields: described });
    return click(call, button);
  },
};

/** As fast as it goes: no wait after an action, and no snapshot with one. */
export const tunedPlaywright = {
  ...playwright,
  name: "Playwright MCP, tuned",
  ...startedWith("--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none"),
};
