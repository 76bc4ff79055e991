import { execFileSync } from "node:child_process";

/** Every live process, as `{pid, parent, residentKb, command}`. */
export function processes() {
  const table = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,rss=,stat=,args="], {
    encoding: "utf8",
    maxBuffer: 64 << 20,
  });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map((row) => ({
    pid: Number(row[1]),
    parent: Number(row[2]),
    residentKb: Number(row[3]),
    command: row[4],
  }));
}

/** The process `pid` and all that it started, parents first. */
export function family(pid, table = processes()) {
  const children = table.filter((row) => row.parent === pid);
  return [...table.filter((row) => row.pid === pid), ...children.flatMap((child) => family(child.pid, table))];
}

/** Those of `rows` that are still running. */
export function survivors(rows) {
  const live = new Set(processes().map((row) => row.pid));
  return rows.filter((row) => live.has(row.pid));
}

/** Kills those of `rows` that are still running. */
export function killAll(rows) {
  for (const { pid } of survivors(rows)) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}
