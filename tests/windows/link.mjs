// Builds Windows programs on Linux, with Rust's own linker and MinGW's start-up code and import libraries.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "../support/product.mjs";

export const MINGW = "/usr/x86_64-w64-mingw32/lib";
const TARGET = "x86_64-pc-windows-msvc";
const OUT = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", TARGET);
const run = (program, args) => execFileSync(program, args, { cwd: ROOT, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const linker = (...args) => run(join(run("rustc", ["--print", "target-libdir"]).trim(), "../bin/rust-lld"), ["-flavor", "link", "/machine:x64", ...args]);

/** What Microsoft's compiler expects and MinGW's libraries leave out, by the library of Wine's that has it. */
const MISSING = { ntdll: "__chkstk", vcruntime140: "__CxxFrameHandler3" };

/** Rust asks for `kernel32.lib` where MinGW has `libkernel32.a`. */
function importLibraries() {
  const folder = join(OUT, "mingw");
  mkdirSync(folder, { recursive: true });
  for (const file of readdirSync(MINGW).filter((name) => /^lib.*\.a$/.test(name))) {
    const link = join(folder, `${file.slice(3, -2)}.lib`);
    if (!existsSync(link)) symlinkSync(join(MINGW, file), link);
  }
  for (const [library, name] of Object.entries(MISSING)) {
    writeFileSync(join(folder, `${name}.def`), `LIBRARY ${library}.dll\nEXPORTS\n${name}\n`);
    linker(`/def:${join(folder, name)}.def`, `/out:${join(folder, name)}.lib`);
  }
  return folder;
}

function linkerFlags(...more) {
  const flags = [
    "-lldmingw", "/debug:none", `/libpath:${importLibraries()}`, join(MINGW, "crt2.o"),
    "mingw32.lib", "mingwex.lib", "msvcrt.lib", ...Object.values(MISSING).map((name) => `${name}.lib`),
    // Microsoft's runtime defines these. Only their addresses are ever used.
    "/alternatename:??_7type_info@@6B@=__ImageBase", "/alternatename:_fltused=__ImageBase",
    "/alternatename:___chkstk_ms=__chkstk", "/alternatename:__image_base__=__ImageBase",
    ...more,
  ];
  return ["-Clinker=rust-lld", ...flags.map((flag) => `-Clink-arg=${flag}`)];
}

/** The C of `ring` and QuickJS is left out, so this binary can do all but run a hub or a script. */
export function buildBinary() {
  const withoutRing = `--config=target.${TARGET}.ring_core_0_17_14_.rustc-link-lib=[]`;
  run("cargo", ["rustc", "-q", "-p", "tabreins", "--no-default-features", `--target=${TARGET}`, withoutRing, "--", ...linkerFlags("/force:unresolved")]);
  return join(OUT, "debug/tabreins.exe");
}

export function buildProgram(source, program) {
  run("rustc", ["--edition=2024", `--target=${TARGET}`, source, "-o", program, ...linkerFlags()]);
}

/** Wine 8 lacks the library from which Rust takes randomness. This one passes the call to an older function. */
export function buildRandomness(folder) {
  const exported = "/export:ProcessPrng=advapi32.SystemFunction036";
  const out = `/out:${join(folder, "bcryptprimitives.dll")}`;
  linker("/dll", "/noentry", exported, out, join(MINGW, "libadvapi32.a"));
}
