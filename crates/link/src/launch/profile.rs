//! A launched browser's profile. It never prompts, so it must never be one of the person's own.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;
use tabreins_protocol::{ErrorCode, ToolError};

use super::could_not_launch;
use crate::home;

const MARKER: &str = "tabreins-profile.json";

pub struct Profile {
    path: PathBuf,
    _lock: File,
}

impl Profile {
    pub fn open(path: PathBuf) -> Result<Self, ToolError> {
        let marker = path.join(MARKER);
        let refusal = |why: &str| ErrorCode::InvalidArgument.with(format!("--profile-dir {} {why}", path.display()));
        if !marker.exists() {
            if !home::entries(&path).is_empty() {
                return Err(refusal("was not created by Tabreins. Name a new or empty folder."));
            }
            create(&path).map_err(|error| refusal(&format!("could not be created: {error}.")))?;
        }
        let lock = File::open(marker).map_err(could_not_launch)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(refusal(
                "is in use by another launched browser. Join that one with --browser, or end its sessions.",
            )),
            _ => Ok(Self { path, _lock: lock }),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn create(path: &Path) -> io::Result<()> {
    home::create_private_folder(&path.join("Default"))?;
    let preferences = json!({
        "credentials_enable_service": false,
        "download": { "default_directory": path.join("Downloads"), "prompt_for_download": false },
        "extensions": { "ui": { "developer_mode": true } },
        "profile": { "default_content_setting_values": { "automatic_downloads": 1 } },
        "translate": { "enabled": false },
    });
    fs::write(path.join("Default/Preferences"), preferences.to_string())?;
    fs::write(path.join(MARKER), json!({ "version": 1 }).to_string())
}

/// A browser that is killed leaves the folder of its one-instance socket in the system's temporary folder.
pub fn remove_singleton(profile: &Path) {
    let Ok(socket) = fs::read_link(profile.join("SingletonSocket")) else { return };
    let _ = fs::remove_file(socket.with_file_name("SingletonCookie"));
    let _ = fs::remove_file(&socket);
    let _ = socket.parent().map(fs::remove_dir);
}
