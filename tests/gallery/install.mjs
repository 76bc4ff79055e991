// Installs the gallery's libraries unless they are there: `node tests/gallery/install.mjs [--full]`.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const HERE = import.meta.dirname;
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const { dependencies, devDependencies } = manifestIn(HERE);

/** The libraries that only the full run installs. */
export const LARGE = Object.keys(devDependencies);

function isInstalled([name, pin]) {
  const folder = join(HERE, "node_modules", name);
  return existsSync(join(folder, "package.json")) && manifestIn(folder).version === pin.split("@").at(-1);
}

export function install(full) {
  if (Object.entries({ ...dependencies, ...(full && devDependencies) }).every(isInstalled)) return;
  const args = ["ci", "--ignore-scripts", "--no-audit", "--no-fund", full ? "--include=dev" : "--omit=dev"];
  execFileSync("npm", args, { cwd: HERE, stdio: ["ignore", 2, 2] });
}

if (process.argv[1] === import.meta.filename) install(process.argv.includes("--full"));
