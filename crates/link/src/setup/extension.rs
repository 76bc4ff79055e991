//! The extension's files, as the binary carries them.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::brands::Family;
use crate::{Home, home};

/// Gives the flavour of the extension for a family of browsers.
pub type Bundle = fn(Family) -> anyhow::Result<Extension>;

/// Each file's path within the extension, and its content.
pub struct Extension(pub Vec<(PathBuf, Cow<'static, [u8]>)>);

impl Extension {
    /// The stable folder that the person's browser loads the extension from.
    pub fn folder(home: &Home, family: Family) -> PathBuf {
        home.join(match family {
            Family::Chrome => "extension",
            Family::Firefox => "extension-firefox",
        })
    }

    pub fn steps_in_firefox(home: &Home) -> String {
        format!(
            "In Firefox, open about:debugging#/runtime/this-firefox, choose Load Temporary Add-on and pick {}. It \
             stays until Firefox quits.",
            Self::folder(home, Family::Firefox).join("manifest.json").display()
        )
    }

    pub fn read_from(folder: &Path) -> anyhow::Result<Self> {
        let (mut files, mut unread) = (Vec::new(), home::entries(folder));
        while let Some(path) = unread.pop() {
            if path.is_dir() {
                unread.extend(home::entries(&path));
            } else {
                files.push((path.strip_prefix(folder)?.to_owned(), fs::read(&path)?.into()));
            }
        }
        Ok(Self(files))
    }

    /// Writes in place, because a browser drops an unpacked extension whose folder it finds missing.
    pub fn write_to(&self, folder: &Path) -> anyhow::Result<()> {
        for (name, content) in &self.0 {
            let path = folder.join(name);
            let written =
                home::create_private_folder(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, content));
            written.with_context(|| format!("could not write {}", path.display()))?;
        }
        Ok(())
    }

    pub fn is_written_in(&self, folder: &Path) -> bool {
        self.0.iter().all(|(name, content)| fs::read(folder.join(name)).is_ok_and(|written| written == **content))
    }
}
