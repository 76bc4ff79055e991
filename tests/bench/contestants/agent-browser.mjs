import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { family, killAll } from "../../support/processes.mjs";
import { scratch } from "../../support/scratch.mjs";
import { onTeardown } from "../../support/teardown.mjs";
import { connectPeer, refBy } from "../peers.mjs";

async function start(settings, browser) {
  const sockets = scratch();
  const env = { AGENT_BROWSER_SOCKET_DIR: sockets, ...settings };
  const connection = await connectPeer("agent-browser", ["mcp"], browser, env);

  // Its daemon holds the browser, and outlives the MCP server.
  const pidFile = join(sockets, "default.pid");
  const daemon = () => (existsSync(pidFile) ? [Number(readFileSync(pidFile, "utf8"))] : []);
  let ended = false;
  function endDaemon() {
    if (!ended) killAll(daemon().flatMap((pid) => family(pid)));
    ended = true;
  }
  onTeardown(endDaemon);

  return {
    ...connection,
    call: (tool, args) => connection.call(`agent_browser_${tool}`, args),
    roots: () => [...connection.roots(), ...daemon()],
    close: () => connection.close().finally(endDaemon),
  };
}

const click = (call, ref) => call("click", { selector: `@${ref}` });
const fill = (call, ref, text) => call("fill", { selector: `@${ref}`, text });

export const agentBrowser = {
  name: "agent-browser",
  connect: (browser, env) => start({ AGENT_BROWSER_EXECUTABLE_PATH: browser.path, ...env }, browser),
  join: ({ devtoolsUrl }) => start({ AGENT_BROWSER_CDP: devtoolsUrl }),
  listTabs: (call) => call("tab_list"),
  ref: refBy(/ref=(\w+)/),
  open: (call, url) => call("open", { url }),
  snapshot: (call) => call("snapshot"),
  wholeSnapshot: (call) => call("snapshot", { interactive: false }),
  click,
  fill,
  evaluate: (call, script) => call("eval", { script }),
  screenshot: (call) => call("screenshot", { format: "jpeg" }),
  async submitForm(call, fields, button) {
    for (const { ref, role, value } of fields) {
      if (role === "textbox") await fill(call, ref, value);
      if (role === "checkbox") await call("check", { selector: `@${ref}` });
      if (role === "combobox") await call("select", { selector: `@${ref}`, values: [value] });
    }
    return click(call, button);
  },
};
