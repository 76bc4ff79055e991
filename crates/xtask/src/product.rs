//! Builds the whole product: each flavour of the extension, and the binary.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{Choices, FLAVOURS, Profile, Workspace, assemble, run};

/// Returns the binary's path in `out`.
pub fn build(workspace: &Workspace, profile: Profile, choices: &Choices, out: &Path) -> Result<PathBuf> {
    assemble(workspace, FLAVOURS, choices, profile, out)?;

    let mut cargo = workspace.command("cargo");
    cargo.args(["build", "-p", "tabreins"]).args(profile.cargo_flag());
    if profile == Profile::Release {
        cargo.env("TABREINS_PREBUILT_EXTENSION", out).env("TABREINS_PUBLISHED_IDS", choices.published_ids.join(" "));
    }
    run(&mut cargo)?;

    let name = format!("tabreins{EXE_SUFFIX}");
    let (built, binary) = (workspace.target.join(profile.folder()).join(&name), out.join(name));
    if fs::read(&binary).ok() != Some(fs::read(&built)?) {
        // A binary that is running cannot be written to, but it can be replaced.
        let staged = out.join("tabreins.new");
        fs::copy(built, &staged)?;
        fs::rename(staged, &binary)?;
    }
    Ok(binary)
}
