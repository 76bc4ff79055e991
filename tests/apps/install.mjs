// Installs a pinned application into the user's cache folder, on first use.
import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "tabreins/apps");

/** Runs a program to its end. A failure holds what it printed. */
export const runProgram = promisify(execFile);

export const succeeds = (program, ...args) => spawnSync(program, args).status === 0;

/** `missing()` says why the package cannot be installed here, if so. `install()` gives its folder. */
export function pinned(name, version, { needs, available, installInto }) {
  const folder = join(CACHE, `${name.replace("/", "-")}-${version}`);
  const done = join(folder, "installed");
  const missing = () => (existsSync(done) || available() ? undefined : `installing ${name} ${version} needs ${needs}`);

  async function install() {
    if (existsSync(done)) return folder;
    const reason = missing();
    if (reason) throw new Error(reason);
    console.error(`installing ${name} ${version} into ${folder}`);
    // An installation that was cut short cannot be trusted.
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(CACHE, { recursive: true });
    await installInto(folder);
    writeFileSync(done, "");
    return folder;
  }
  return { missing, install };
}

export const fromPypi = (name, version) =>
  pinned(name, version, {
    needs: "Python 3.10 or later with venv (on Debian: apt-get install python3-venv)",
    available: () => succeeds("python3", "-c", "import ensurepip, sys; assert sys.version_info >= (3, 10)"),
    async installInto(folder) {
      await runProgram("python3", ["-m", "venv", folder]);
      const quietly = ["--quiet", "--no-compile", "--disable-pip-version-check"];
      await runProgram(join(folder, "bin/pip"), ["install", ...quietly, `${name}==${version}`]);
    },
  });

export const fromNpm = (name, version) =>
  pinned(name, version, {
    needs: "npm",
    available: () => succeeds("npm", "--version"),
    async installInto(folder) {
      mkdirSync(folder);
      const quietly = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"];
      await runProgram("npm", ["install", "--prefix", folder, ...quietly, `${name}@${version}`]);
    },
  });

export const fromCondaForge = (name, version) =>
  pinned(name, version, {
    needs: "micromamba (https://mamba.readthedocs.io)",
    available: () => succeeds("micromamba", "--version"),
    installInto: (folder) => runProgram("micromamba", ["create", "-q", "-y", "-p", folder, "-c", "conda-forge", `${name}=${version}`]),
  });
