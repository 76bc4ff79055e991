// JupyterLab, with a Python kernel and terminals.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { scratch } from "../../support/scratch.mjs";
import { until } from "../../support/until.mjs";
import { fromPypi } from "../install.mjs";
import { freePort, jsonApi, startServer } from "../server.mjs";

const source = fromPypi("jupyterlab", "4.7.0");

const OFFLINE = [
  "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
  "--LabApp.news_url=None",
  "--LabApp.extension_manager=readonly",
];

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Gives `{url, api, folder, reset(files), signIn(agent)}`. `folder` is what the file browser shows. */
async function start() {
  const bin = join(await source.install(), "bin");
  const [home, folder, port, token] = [scratch(), scratch(), await freePort(), randomUUID()];
  const settings = join(home, ".jupyter/lab/user-settings/@jupyterlab");
  const flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", `--port=${port}`, "--port-retries=0"];
  const env = { PATH: bin + delimiter + process.env.PATH, JUPYTER_TOKEN: token, SHELL: "/bin/sh" };
  await startServer(join(bin, "jupyter-lab"), [...flags, ...OFFLINE], { home, cwd: folder, env, ready: /is running at/ });
  const origin = `http://127.0.0.1:${port}`;
  const api = jsonApi(`${origin}/`, { authorization: `token ${token}` });
  // It prints its address before it listens there.
  await until("JupyterLab to answer", () => api("api/status").catch(() => undefined));
  let workspaces = 0;

  /** Ends what is running, and leaves only `files`, which has a text for each path. Gives the address of a new workspace. */
  async function reset(files = {}) {
    for (const { id } of await api("api/sessions")) await api("DELETE", `api/sessions/${id}`);
    for (const { name } of await api("api/terminals")) await api("DELETE", `api/terminals/${name}`);
    for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
    for (const [path, text] of Object.entries(files)) write(join(folder, path), text);
    rmSync(settings, { recursive: true, force: true });
    write(join(settings, "apputils-extension/notification.jupyterlab-settings"), '{"fetchNews": "false", "checkForUpdates": false}');
    return `${origin}/lab/workspaces/job-${++workspaces}`;
  }
  await reset();

  // Any address with the token sets the cookie, and this one loads no application.
  const signIn = (agent) => agent.ok("navigate", { url: `${origin}/api/status?token=${token}` });
  return { url: `${origin}/lab`, api, folder, reset, signIn };
}

export const application = { name: "JupyterLab", source, start };
