//! The libraries from npm that `audit` loads into a page. They are copied as they were published, with their licences.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::npm;
use crate::workspace::Workspace;

/// Where they are in the extension.
pub const FOLDER: &str = "libraries";

/// Each package, with its script and its licence files.
const LIBRARIES: [(&str, &str, &[&str]); 2] = [
    ("axe-core", "axe.min.js", &["LICENSE", "LICENSE-3RD-PARTY.txt"]),
    ("web-vitals", "dist/web-vitals.attribution.iife.js", &["LICENSE"]),
];

/// The content of each file, by its path in the extension.
pub fn files(workspace: &Workspace) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut files = Vec::new();
    for (name, script, licences) in LIBRARIES {
        let package = npm::package(workspace, name)?;
        let licences = licences.iter().map(|licence| (*licence, format!("{name}.{licence}")));
        for (from, to) in [(script, format!("{name}.js"))].into_iter().chain(licences) {
            let content = fs::read(package.join(from)).with_context(|| format!("{name} has no {from}"))?;
            files.push((Path::new(FOLDER).join(to), content));
        }
    }
    Ok(files)
}
