//! A release build carries the extension, so that one file installs everything. A debug build reads `dist/`.

use std::env;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Context;
use xtask::{Choices, FLAVOURS, Profile, Workspace, assemble, files_under};

/// Names a folder in which the flavours are already built.
const PREBUILT: &str = "TABREINS_PREBUILT_EXTENSION";

/// The flavours that talk to this binary.
const CARRIED: [&str; 2] = ["chrome", "firefox"];

fn main() -> anyhow::Result<()> {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files = String::new();
    if env::var("PROFILE")? == "release" {
        let prebuilt = env::var_os(PREBUILT).map(PathBuf::from);
        let dist = prebuilt.clone().map_or_else(|| build_extension(out.join("dist"), out.join("target")), Ok)?;
        for flavour in CARRIED {
            let folder = if prebuilt.is_some() { watched(dist.join(flavour)) } else { dist.join(flavour) };
            for name in files_under(&folder)? {
                write!(files, "({flavour:?}, {name:?}, include_bytes!({:?})),", folder.join(&name))?;
            }
        }
    }
    Ok(std::fs::write(out.join("extension.rs"), format!("&[{files}]"))?)
}

fn build_extension(folder: PathBuf, target: PathBuf) -> anyhow::Result<PathBuf> {
    let workspace = Workspace::current()?.nested_in(target);
    for source in ["crates", "extension-shell", "manifest.template.json", "package.json"] {
        watched(workspace.root.join(source));
    }
    assemble(&workspace, FLAVOURS, &Choices::default(), Profile::Release, &folder).context(
        "building the extension needs Node, `rustup target add wasm32-unknown-unknown`, `cargo install wasm-pack` and \
         `cargo install wasm-bindgen-cli` at the version that Cargo.toml names",
    )?;
    Ok(folder)
}

fn watched(path: PathBuf) -> PathBuf {
    println!("cargo::rerun-if-changed={}", path.display());
    path
}
