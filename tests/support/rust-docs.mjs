import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, extname, join } from "node:path";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

/** Gives `{folder}`, or `{skip}` with the reason. */
export function findRustDocs() {
  const index = spawnSync("rustup", ["doc", "--path"], { encoding: "utf8" }).stdout?.trim();
  return index && existsSync(index) ? { folder: dirname(index) } : { skip: "needs `rustup component add rust-docs`" };
}

/** Serves rustup's `rust-docs` component at every path that has no route, and says whether it is installed. */
export function serveRustDocs(site) {
  const { folder, skip } = findRustDocs();
  if (skip) {
    console.error(`Skipped the Rust documentation, which ${skip}.`);
    return false;
  }
  site.route("*", async ({ path }) => {
    const file = join(folder, path);
    const headers = { "content-type": TYPES[extname(path)] ?? "application/octet-stream" };
    return existsSync(file) ? { headers, body: await readFile(file) } : { status: 404 };
  });
  return true;
}
