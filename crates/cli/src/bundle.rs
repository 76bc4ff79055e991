//! The extension that belongs to this binary.

use std::path::Path;

use anyhow::Context;
use tabreins_link::setup::{Extension, brands::Family};

/// Each file's flavour, path and content. Empty in a debug build.
const EMBEDDED: &[(&str, &str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension.rs"));

pub fn extension(family: Family) -> anyhow::Result<Extension> {
    let flavour = family.flavour();
    let files = EMBEDDED.iter().filter(|(owner, ..)| *owner == flavour);
    let embedded = Extension(files.map(|&(_, name, content)| (name.into(), content.into())).collect());
    if !embedded.0.is_empty() {
        return Ok(embedded);
    }
    let beside = std::env::current_exe()?.with_file_name(flavour);
    let in_checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dist").join(flavour);
    let built = [beside, in_checkout].into_iter().find(|folder| folder.join("manifest.json").exists());
    Extension::read_from(&built.with_context(|| format!("this debug build finds no dist/{flavour}. Run ./build.sh."))?)
}
