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

/** Serves rustup's `rust-docs` component at every path that has no route, and says whether it is installed. */
export function serveRustDocs(site) {
  const index = spawnSync("rustup", ["doc", "--path"], { encoding: "utf8" }).stdout?.trim();
  if (!index || !existsSync(index)) {
    console.error("Skipping the Rust documentation pages; `rustup component add rust-docs` adds them.");
    return false;
  }
  site.route("*", async ({ path }) => {
    const file = join(dirname(index), path);
    const headers = { "content-type": TYPES[extname(path)] ?? "application/octet-stream" };
    return existsSync(file) ? { headers, body: await readFile(file) } : { status: 404 };
  });
  return true;
}
