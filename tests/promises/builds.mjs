// The two builds that the promises are about: the release, and this checkout's.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { DIST, FULL, ROOT } from "../support/product.mjs";

export const RELEASE = "9addead1cd7ac8cae6f3c3052212dd241fdfcfdc";

const buildIn = (dist) => ({ binary: join(dist, "tabreins"), extension: join(dist, "chrome") });

export const current = buildIn(DIST);

/** The release's build, which is made once and cached. It is undefined if the git history lacks that commit. */
export function releasedBuild() {
  if (process.env.TABREINS_RELEASED_DIST) return buildIn(resolve(process.env.TABREINS_RELEASED_DIST));
  const dist = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tabreins", `release-${RELEASE}`);
  if (!existsSync(dist)) {
    if (spawnSync("git", ["cat-file", "-e", `${RELEASE}^{commit}`], { cwd: ROOT }).status !== 0) return undefined;
    build(dist);
  }
  return buildIn(dist);
}

/** Gives `{released}`, or `{skip}` with the reason. */
export function releaseToTest() {
  if (!FULL) return { skip: "run ./build.sh test promises" };
  const released = releasedBuild();
  return released ? { released } : { skip: `the git history lacks the release, ${RELEASE}` };
}

/** `dist` appears only once it is whole. */
function build(dist) {
  mkdirSync(dirname(dist), { recursive: true });
  const source = mkdtempSync(`${dist}-source-`);
  const env = { ...process.env, CARGO_TARGET_DIR: undefined, CARGO_INCREMENTAL: "0" };
  const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, stdio: ["ignore", 2, 2] });
  try {
    run(ROOT, "git", "archive", `--output=${join(source, "source.tar")}`, RELEASE);
    run(source, "tar", "-xf", "source.tar");
    run(source, "./build.sh");
    renameSync(join(source, "dist"), dist);
  } finally {
    rmSync(source, { recursive: true, force: true });
  }
}
