//! The folder that holds all state, and user-only files in it.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

use crate::setup::brands::System;

pub const HOME_VARIABLE: &str = "TABREINS_HOME";

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn locate() -> anyhow::Result<Self> {
        let usual = || Some(usual_home(System::CURRENT, &std::env::home_dir()?, folder_in_variable));
        let path = folder_in_variable(HOME_VARIABLE).or_else(usual);
        Ok(Self(std::path::absolute(path.context("there is no home folder. Set TABREINS_HOME.")?)?))
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }
}

fn usual_home(system: System, user: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
    let data = match system {
        System::Windows => variable("LOCALAPPDATA").unwrap_or(user.join("AppData/Local")),
        System::MacOs => user.join("Library/Application Support"),
        System::Linux => variable("XDG_DATA_HOME").unwrap_or(user.join(".local/share")),
    };
    data.join("tabreins")
}

pub(crate) fn folder_in_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// On Windows, what is under the user's own folders is already theirs alone.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub(crate) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Readers see the old content or the new, never part of it.
pub fn replace_private(path: &Path, content: &[u8]) -> io::Result<()> {
    create_private_folder(path.parent().unwrap_or(path))?;
    let staged = path.with_extension(format!("{}.new", std::process::id()));
    private_file().write(true).truncate(true).open(&staged)?.write_all(content)?;
    fs::rename(staged, path)
}

/// What a folder holds; nothing if it does not exist.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// How long ago a file was written.
pub(crate) fn age(path: &Path) -> Option<Duration> {
    Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_keeps_the_state_in_its_own_place() {
        for (system, usually, moved) in [
            (System::Linux, "/u/.local/share", "/XDG_DATA_HOME"),
            (System::MacOs, "/u/Library/Application Support", "/u/Library/Application Support"),
            (System::Windows, "/u/AppData/Local", "/LOCALAPPDATA"),
        ] {
            assert_eq!(usual_home(system, "/u".as_ref(), |_| None), Path::new(usually).join("tabreins"));
            let with_variables = usual_home(system, "/u".as_ref(), |name| Some(Path::new("/").join(name)));
            assert_eq!(with_variables, Path::new(moved).join("tabreins"));
        }
    }
}
