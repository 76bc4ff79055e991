import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folders = [];

/** An empty folder that is removed on exit. Its path is short, because sockets live in some. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "trt-")));
  folders.push(folder);
  return folder;
}

process.once("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
