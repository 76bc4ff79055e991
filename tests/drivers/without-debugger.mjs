import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, EXTENSION } from "../support/product.mjs";
import { scratch } from "../support/scratch.mjs";

/** The product as it is in a browser that grants no debugger. */
export function distWithoutDebugger() {
  const dist = scratch();
  copyFileSync(BINARY, join(dist, "tabreins"));
  cpSync(EXTENSION, join(dist, "chrome"), { recursive: true });
  const path = join(dist, "chrome/manifest.json");
  const manifest = JSON.parse(readFileSync(path, "utf8"));
  manifest.permissions = manifest.permissions.filter((permission) => permission !== "debugger");
  writeFileSync(path, JSON.stringify(manifest));
  return dist;
}
