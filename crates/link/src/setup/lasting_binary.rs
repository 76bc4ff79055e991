//! The binary that browsers and agents are told to start, which must be there for as long as they are.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Home, home};

/// npm clears its cache, and each version of Node has packages of its own.
fn may_vanish(binary: &Path) -> bool {
    binary.components().any(|part| part.as_os_str() == "node_modules")
}

/// This binary, or a copy of it in the state folder if it lies among npm's files.
pub(super) fn provide(home: &Home) -> io::Result<PathBuf> {
    let this = std::env::current_exe()?;
    if !may_vanish(&this) {
        return Ok(this);
    }
    let copy = home.join("host").join(format!("tabreins{}", std::env::consts::EXE_SUFFIX));
    if !is_this_one(&copy) {
        home::create_private_folder(&home.join("host"))?;
        let (staged, old) = (copy.with_extension("new"), copy.with_extension("old"));
        fs::copy(&this, &staged)?;
        // Windows lets a running program be renamed, but not replaced.
        let _ = fs::rename(&copy, &old);
        fs::rename(staged, &copy)?;
        let _ = fs::remove_file(old);
    }
    Ok(copy)
}

/// Whether that is this binary, or a copy of it.
pub(super) fn is_this_one(binary: &Path) -> bool {
    std::env::current_exe()
        .is_ok_and(|this| this == binary || fs::read(binary).is_ok_and(|it| Some(it) == fs::read(this).ok()))
}
