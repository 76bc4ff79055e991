//! The extension that belongs to this binary.

use std::path::Path;

use anyhow::Context;
use tabreins_link::setup::Extension;

/// Empty in a debug build.
const EMBEDDED: &[(&str, &str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension.rs"));

pub fn extension() -> anyhow::Result<Extension> {
    let embedded = Extension(EMBEDDED.iter().map(|&(_, name, content)| (name.into(), content.into())).collect());
    if !embedded.0.is_empty() {
        return Ok(embedded);
    }
    let beside = std::env::current_exe()?.with_file_name("chrome");
    let in_checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dist/chrome");
    let built = [beside, in_checkout].into_iter().find(|folder| folder.join("manifest.json").exists());
    Extension::read_from(&built.context("this debug build finds no dist/chrome. Run ./build.sh.")?)
}
