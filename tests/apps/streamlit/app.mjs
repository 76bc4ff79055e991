// Streamlit, running planner.py.
import { copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../../support/scratch.mjs";
import { fromPypi } from "../install.mjs";
import { freePort, startServer } from "../server.mjs";

const source = fromPypi("streamlit", "1.69.0");

const FLAGS = ["--server.address=127.0.0.1", "--server.headless=true", "--server.fileWatcherType=none", "--browser.gatherUsageStats=false"];

/** Gives `{url, saved(), reset()}`. `saved` gives what the planner last wrote. */
async function start() {
  const program = join(await source.install(), "bin/streamlit");
  const [home, port] = [scratch(), await freePort()];
  copyFileSync(join(import.meta.dirname, "planner.py"), join(home, "planner.py"));
  await startServer(program, ["run", "planner.py", `--server.port=${port}`, ...FLAGS], { home, ready: /URL: http/ });
  const file = join(home, "saved.json");
  return {
    url: `http://127.0.0.1:${port}/`,
    saved: () => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined),
    reset: () => rmSync(file, { force: true }),
  };
}

export const application = { name: "Streamlit", source, start };
