//! Lints the binary as macOS and Windows would compile it, on whichever system this is.

use anyhow::Result;
use xtask::{Workspace, run};

/// `build.sh` installs the standard library of each.
const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];
/// `ring`'s `links` key. Giving it settings skips its build script, which would need each system's C compiler.
const RING: &str = "ring_core_0_17_14_";

pub fn lint(workspace: &Workspace) -> Result<()> {
    let mut clippy = workspace.command("cargo");
    // The default features bring QuickJS, which would need those compilers too.
    clippy.args(["clippy", "--package=tabreins", "--no-default-features"]);
    for target in TARGETS {
        clippy.arg(format!("--target={target}")).arg(format!("--config=target.{target}.{RING}.rustc-link-lib=[]"));
    }
    run(clippy.args(["--", "-D", "warnings"]))
}
