#!/usr/bin/env node
// The `tabreins` command of the npm package. It hands over to the binary in this platform's own package.
const { spawn } = require("node:child_process");

const platform = `${process.platform}-${process.arch}`;
const args = process.argv.slice(2);

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`tabreins: ${message}`);
  process.exit(1);
}

function binary() {
  try {
    return require.resolve(`tabreins-${platform}/tabreins${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package tabreins-${platform} is not installed. Install Tabreins again without --omit=optional. ` +
        "If there is no such package, build Tabreins from its source.",
    );
  }
}

const program = binary();
// Where it can, the binary takes this process's place, so that no Node stays in memory and signals reach it.
if (process.platform !== "win32") process.execve?.(program, [program, ...args], process.env);

const child = spawn(program, args, { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // On Windows the console tells the binary itself, and passing a signal on would kill it at once.
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("error", (error) => fail(`could not start ${program}: ${error.message}`));
child.on("exit", (code) => process.exit(code ?? 1));
