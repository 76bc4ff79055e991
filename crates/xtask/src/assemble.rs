//! Turns the shell, the WASM modules and the manifest template into unpacked extensions.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use crate::choices::Choices;
use crate::flavours::Flavour;
use crate::modules::pack;
use crate::workspace::{Profile, Workspace};
use crate::{libraries, probe};

/// In the shell, holds a folder for each flavour that has files of its own.
const OWN_FILES: &str = "only";
const PROBE: &str = "probe";
const UNSTAMPED: &str = "unstamped build";

type OutputFiles = BTreeMap<PathBuf, Vec<u8>>;

/// Writes each flavour to the folder of its name in `out`. A module that several hold is compiled once.
pub fn assemble(
    workspace: &Workspace,
    flavours: &[Flavour],
    choices: &Choices,
    profile: Profile,
    out: &Path,
) -> Result<()> {
    let probe = probe::bundle(workspace)?;
    let modules: BTreeSet<&str> = flavours.iter().flat_map(|flavour| flavour.modules).copied().collect();
    let packed = pack(workspace, &Vec::from_iter(modules), profile)?;
    for flavour in flavours {
        let mut files = shell_files(&workspace.root.join("extension-shell"), flavour)?;
        if flavour.shared.includes(Path::new(PROBE)) {
            files.insert("probe.js".into(), probe.clone().into_bytes());
        }
        if flavour.shared.includes(Path::new(libraries::FOLDER)) {
            files.extend(libraries::files(workspace)?);
        }
        files.insert("manifest.json".into(), manifest(workspace, flavour.name, choices)?);
        for module in flavour.modules {
            for name in [format!("{module}.js"), format!("{module}_bg.wasm")] {
                files.insert(Path::new("wasm").join(&name), fs::read(packed.join(&name))?);
            }
        }
        stamp(&mut files)?;
        let folder = out.join(flavour.name);
        mirror(&files, &folder).with_context(|| format!("could not write {}", folder.display()))?;
    }
    Ok(())
}

/// Writes a digest of the scripts and the manifest into the shim, which can then tell that the files have been replaced.
fn stamp(files: &mut OutputFiles) -> Result<()> {
    let mut digest = DefaultHasher::new();
    for (path, content) in files.iter() {
        if path.extension().is_some_and(|kind| kind == "js") || path.ends_with("manifest.json") {
            digest.write(content);
        }
    }
    let shim = files.get_mut(Path::new("worker.js")).context("the flavour has no shim")?;
    *shim = str::from_utf8(shim)?.replace(UNSTAMPED, &format!("build {:016x}", digest.finish())).into_bytes();
    Ok(())
}

/// The folder to zip for the store of a flavour in `built`: a copy, with the files of `only/NAME-store` in their places.
pub fn store_copy(workspace: &Workspace, built: &Path, flavour: &str) -> Result<PathBuf> {
    let name = format!("{flavour}-store");
    let replacements = workspace.root.join("extension-shell").join(OWN_FILES).join(&name);
    let mut files = OutputFiles::new();
    for folder in [built.join(flavour), replacements].iter().filter(|folder| folder.exists()) {
        for path in files_under(folder)? {
            files.insert(path.clone(), fs::read(folder.join(path))?);
        }
    }
    let copy = built.join(name);
    mirror(&files, &copy).map(|()| copy)
}

fn shell_files(shell: &Path, flavour: &Flavour) -> Result<OutputFiles> {
    let own = Path::new(OWN_FILES).join(flavour.name);
    let mut files = OutputFiles::new();
    for path in files_under(shell)? {
        if let Ok(name) = path.strip_prefix(&own) {
            files.insert(name.to_owned(), fs::read(shell.join(&path))?);
        } else if !path.starts_with(OWN_FILES) && !path.starts_with(PROBE) && flavour.shared.includes(&path) {
            let content = fs::read(shell.join(&path))?;
            files.entry(path).or_insert(content);
        }
    }
    Ok(files)
}

/// Every file below a folder, relative to it, sorted.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("could not list {}", folder.display()))? {
        let entry = entry?;
        let name = PathBuf::from(entry.file_name());
        if entry.file_type()?.is_dir() {
            files.extend(files_under(&entry.path())?.into_iter().map(|inner| name.join(inner)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    Ok(files)
}

/// The template's shared keys, then those of one flavour.
fn manifest(workspace: &Workspace, flavour: &str, choices: &Choices) -> Result<Vec<u8>> {
    let template = fs::read(workspace.root.join("manifest.template.json"))?;
    let mut manifest: Map<String, Value> = serde_json::from_slice(&template).context("manifest.template.json")?;
    let flavours = manifest.shift_remove("flavours").unwrap_or_default();
    let own = flavours[flavour].as_object().with_context(|| format!("the template has no flavour {flavour}"))?;
    manifest.insert("version".into(), env!("CARGO_PKG_VERSION").into());
    manifest.extend(own.clone());
    choices.write_into(flavour, &mut manifest);
    Ok(serde_json::to_vec_pretty(&manifest)?)
}

/// Makes a folder hold exactly these files. Those that are already right are left alone, for a browser may be using them.
fn mirror(files: &OutputFiles, out: &Path) -> Result<()> {
    for (path, content) in files {
        let path = out.join(path);
        if fs::read(&path).ok().as_ref() != Some(content) {
            fs::create_dir_all(path.parent().unwrap_or(out))?;
            fs::write(path, content)?;
        }
    }
    for stale in files_under(out)?.into_iter().filter(|path| !files.contains_key(path)) {
        fs::remove_file(out.join(stale))?;
    }
    Ok(())
}
