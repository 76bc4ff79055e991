// Node-RED's editor and runtime.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../../support/scratch.mjs";
import { fromNpm } from "../install.mjs";
import { freePort, jsonApi, startServer } from "../server.mjs";

const source = fromNpm("node-red", "5.0.7");

const SETTINGS = {
  uiHost: "127.0.0.1",
  flowFile: "flows.json",
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  // The palette's manager would fetch a catalogue from the internet.
  externalModules: { palette: { allowInstall: false } },
  editorTheme: { tours: false, palette: { catalogues: [] } },
};

/** Gives `{url, api, deploy(nodes)}`. `api` is the admin API, and also reaches the flows' own HTTP endpoints. */
async function start() {
  const program = join(await source.install(), "node_modules/node-red/red.js");
  const [home, port] = [scratch(), await freePort()];
  writeFileSync(join(home, "settings.js"), `module.exports = ${JSON.stringify({ ...SETTINGS, uiPort: port })};`);
  await startServer(process.execPath, [program, "--userDir", home], { home, ready: /Server now running/ });
  const url = `http://127.0.0.1:${port}/`;
  const api = jsonApi(url);
  return { url, api, deploy: (nodes) => api("POST", "flows", nodes) };
}

export const application = { name: "Node-RED", source, start };
