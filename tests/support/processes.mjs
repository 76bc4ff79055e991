import { execFileSync } from "node:child_process";

const WINDOWS_TABLE = `Get-CimInstance Win32_Process | Where-Object ProcessId | ForEach-Object {
  '{0} {1} {2} R {3}' -f $_.ProcessId, $_.ParentProcessId, ($_.WorkingSetSize -shr 10), $_.CommandLine }`;
const LISTER =
  process.platform === "win32"
    ? ["powershell", ["-NoProfile", "-Command", WINDOWS_TABLE]]
    : ["ps", ["-Aww", "-o", "pid=,ppid=,rss=,stat=,args="]];

/** Every live process, as `{pid, parent, residentKb, command}`. */
export function processes() {
  const table = execFileSync(...LISTER, { encoding: "utf8", maxBuffer: 64 << 20 });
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
