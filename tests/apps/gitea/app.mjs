// Gitea, with one user.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { scratch } from "../../support/scratch.mjs";
import { openDatabase } from "../database.mjs";
import { fromCondaForge, runProgram } from "../install.mjs";
import { freePort, jsonApi, startServer } from "../server.mjs";

const source = fromCondaForge("gitea", "1.25.5");
const [USER, PASSWORD] = ["maria", "tea-for-two-7"];

const settings = (home, port) => `
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${home}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
logger.router.MODE =
`;

/** Gives `post(path, fields)`, which sends a form as the user. Projects have no API. */
async function formSender(url) {
  const cookies = new Map();
  async function request(path, options) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(url + path, { ...options, headers: { cookie }, redirect: "manual" });
    const text = await response.text();
    assert.ok(response.status < 400, `${path} answered ${response.status}: ${text}`);
    for (const line of response.headers.getSetCookie()) cookies.set(...line.match(/^(.*?)=([^;]*)/).slice(1));
  }
  const post = (path, fields) => request(path, { method: "POST", body: new URLSearchParams({ _csrf: cookies.get("_csrf"), ...fields }) });
  await post("user/login", { user_name: USER, password: PASSWORD });
  await request("");
  return post;
}

/** Gives `{url, user, api, post(path, fields), query(sql, ...values), newRepository(), signIn(agent)}`. */
async function start() {
  const bin = join(await source.install(), "bin");
  const [program, home, port] = [join(bin, "gitea"), scratch(), await freePort()];
  const config = ["--config", join(home, "app.ini")];
  writeFileSync(config[1], settings(home, port));
  // Containers run tests as root, which Gitea must be told.
  const asRoot = process.getuid() === 0 ? { GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT: "true" } : {};
  const env = { PATH: bin + delimiter + process.env.PATH, HOME: home, ...asRoot };
  await startServer(program, ["web", ...config], { home, env, ready: /Starting new Web server/ });
  const account = ["--username", USER, "--password", PASSWORD, "--email", `${USER}@example.com`, "--access-token"];
  const { stdout } = await runProgram(program, ["admin", "user", "create", ...config, "--admin", ...account], { env });

  const url = `http://127.0.0.1:${port}/`;
  const api = jsonApi(`${url}api/v1/`, { authorization: `token ${stdout.match(/\b[0-9a-f]{40}\b/)[0]}` });
  let repositories = 0;

  /** A repository with a README and Gitea's default labels. Gives `OWNER/NAME`. */
  async function newRepository() {
    const created = await api("POST", "user/repos", { name: `shop-${++repositories}`, auto_init: true, issue_labels: "Default" });
    return created.full_name;
  }

  async function signIn(agent) {
    await agent.ok("navigate", { url: `${url}user/login` });
    const fields = [
      { target: 'textbox "Username or Email Address"', value: USER },
      { target: 'textbox "Password"', value: PASSWORD },
    ];
    await agent.ok("fill", { fields, submit: true });
  }
  return { url, user: USER, api, post: await formSender(url), query: openDatabase(join(home, "gitea.db")), newRepository, signIn };
}

export const application = { name: "Gitea", source, start };
