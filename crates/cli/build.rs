//! A release build carries the extension, so that one file installs everything. A debug build reads `dist/`.

use std::env;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Context;
use xtask::{Profile, Workspace, assemble, files_under};

/// Names an extension that is already built.
const PREBUILT: &str = "TABREINS_PREBUILT_EXTENSION";

fn main() -> anyhow::Result<()> {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files = String::new();
    if env::var("PROFILE")? == "release" {
        let folder = match env::var_os(PREBUILT) {
            Some(folder) => watched(folder.into()),
            None => build_extension(out.join("chrome"), out.join("target"))?,
        };
        for name in files_under(&folder)? {
            write!(files, "({name:?}, include_bytes!({:?})),", folder.join(&name))?;
        }
    }
    Ok(std::fs::write(out.join("extension.rs"), format!("&[{files}]"))?)
}

fn build_extension(folder: PathBuf, target: PathBuf) -> anyhow::Result<PathBuf> {
    let workspace = Workspace::current()?.nested_in(target);
    for source in ["crates", "extension-shell", "manifest.template.json"] {
        watched(workspace.root.join(source));
    }
    assemble(&workspace, "chrome", Profile::Release, &folder).context(
        "building the extension needs `rustup target add wasm32-unknown-unknown`, `cargo install wasm-pack` and \
         `cargo install wasm-bindgen-cli` at the version that Cargo.toml names",
    )?;
    Ok(folder)
}

fn watched(path: PathBuf) -> PathBuf {
    println!("cargo::rerun-if-changed={}", path.display());
    path
}
