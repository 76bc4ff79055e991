//! Compiles the crates that run in the browser into WASM modules with their bindings.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::workspace::{Profile, WASM_TARGET, Workspace, run};

/// Returns the folder that holds `NAME.js` and `NAME_bg.wasm` for each module.
pub fn pack(workspace: &Workspace, modules: &[&str], profile: Profile) -> Result<PathBuf> {
    let packed = workspace.target.join("pack").join(profile.folder()).join("wasm");
    // Compiled together, modules share the build of what they have in common. Apart, each gets only its own features.
    let together = if profile == Profile::Debug { modules.len() } else { 1 };
    for group in modules.chunks(together) {
        run(compiler(workspace, "cargo", profile)
            .args(["build", "--lib", "--target", WASM_TARGET])
            .args(group.iter().map(|module| format!("--package=tabreins-{module}")))
            .args(profile.cargo_flag()))?;
        group.iter().try_for_each(|module| bind(workspace, module, profile, &packed))?;
    }
    Ok(packed)
}

fn compiler(workspace: &Workspace, program: &str, profile: Profile) -> Command {
    let mut command = workspace.command(program);
    if profile == Profile::Release {
        // The worker loads its module at every wake, so size counts for more than the last bit of speed.
        command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "z");
        // Panics name source files. With the builder's folders in them, no two builds would be alike.
        let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
        let remapped = cargo_home.map(|home| format!("--remap-path-prefix={}=/cargo", home.display()));
        command.env("CARGO_ENCODED_RUSTFLAGS", remapped.unwrap_or_default());
    }
    command
}

/// Does nothing unless the module has changed.
fn bind(workspace: &Workspace, module: &str, profile: Profile, packed: &Path) -> Result<()> {
    let compiled = workspace.target.join(WASM_TARGET).join(profile.folder()).join(format!("tabreins_{module}.wasm"));
    let stamp = packed.join(format!("{module}.done"));
    let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    if modified(&stamp) > modified(&compiled) {
        return Ok(());
    }
    let bindings = ["--target", "web", "--out-name", module, "--out-dir"];
    match profile {
        // wasm-pack would compile the module again, apart from the others.
        Profile::Debug => run(workspace.command("wasm-bindgen").args(bindings).args([packed, &compiled]))?,
        Profile::Release => run(compiler(workspace, "wasm-pack", profile)
            .args(["--quiet", "build", "--release", "--mode", "no-install", "--no-pack"])
            .args(bindings)
            .args([packed, &Path::new("crates").join(module)]))?,
    }
    Ok(fs::write(stamp, module)?)
}
