//! Telling browsers about the native host.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tabreins_protocol::{ExtensionId, wire::HOST_NAME};

use super::brands::{BRANDS, Family, Machine, ManifestPlace, System};
use super::{EXTENSION_ID, Extension, FIREFOX_EXTENSION_ID, lasting_binary};
use crate::home::{self, HOME_VARIABLE, Home};

/// What `install` did, so that `doctor` can check it and `uninstall` can undo it.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    pub binary: PathBuf,
    /// Each with the title of its browser.
    pub slots: Vec<(String, ManifestPlace)>,
    /// The published copies of the extension that may start the host, beside the unpacked one.
    #[serde(default)]
    published: BTreeSet<ExtensionId>,
}

#[derive(Serialize, Deserialize)]
struct HostManifest {
    name: String,
    description: String,
    path: PathBuf,
    r#type: String,
    #[serde(flatten)]
    callers: Callers,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Callers {
    AllowedOrigins(Vec<String>),
    AllowedExtensions(Vec<String>),
}

/// Whether these are the arguments with which a browser starts a native host.
pub fn is_call_from_browser(arguments: &[OsString]) -> bool {
    match arguments {
        [origin, ..] if origin.to_string_lossy().starts_with("chrome-extension://") => true,
        [manifest, id] => Path::new(manifest).is_absolute() && id == FIREFOX_EXTENSION_ID,
        _ => false,
    }
}

pub(super) fn receipt_path(home: &Home) -> PathBuf {
    home.join("host").join("installed.json")
}

/// A manifest can name no variables and no arguments, so it names this script.
pub fn script_path(home: &Home) -> PathBuf {
    home.join("host").join(if cfg!(windows) { "tabreins-host.bat" } else { "tabreins-host" })
}

impl Receipt {
    pub fn of(home: &Home) -> Option<Self> {
        serde_json::from_slice(&fs::read(receipt_path(home)).ok()?).ok()
    }
}

/// Registers this binary with every browser found, with those folders of user data, and wherever it was before.
pub fn install(home: &Home, machine: &Machine, user_data: &[PathBuf], published: &[ExtensionId]) -> Result<Receipt> {
    let binary = lasting_binary::provide(home).context("could not copy the binary into the state folder")?;
    let script = script_path(home);
    write_script(&script, home, &binary).with_context(|| format!("could not write {}", script.display()))?;

    let found = machine.brands().into_iter().map(|brand| (brand.title.to_owned(), machine.slot(brand)));
    let named = user_data.iter().map(|folder| (folder.display().to_string(), ManifestPlace::in_user_data(folder)));
    let (earlier, mut ids) = Receipt::of(home).map(|receipt| (receipt.slots, receipt.published)).unwrap_or_default();
    let earlier = earlier.into_iter().filter(|(_, slot)| slot.host().is_some());
    ids.extend(published.iter().cloned());
    let mut slots = Vec::new();
    for slot in found.chain(named).chain(earlier) {
        if !slots.contains(&slot) {
            slot.1
                .register(&script, &ids)
                .with_context(|| format!("could not register with {} at {}", slot.0, slot.1))?;
            slots.push(slot);
        }
    }
    let receipt = Receipt { version: 1, binary, slots, published: ids };
    home::replace_private(&receipt_path(home), &serde_json::to_vec_pretty(&receipt)?)?;
    Ok(receipt)
}

/// Returns the titles of the browsers that it was registered with. A registration for another home is left alone.
pub fn uninstall(home: &Home, machine: &Machine) -> Result<Vec<String>> {
    let usual = BRANDS.iter().map(|brand| (brand.title.to_owned(), machine.slot(brand)));
    let mut removed = Vec::new();
    for (title, slot) in Receipt::of(home).into_iter().flat_map(|receipt| receipt.slots).chain(usual) {
        if slot.host() == Some(script_path(home)) {
            slot.unregister().with_context(|| format!("could not remove {slot}"))?;
            removed.push(title);
        }
    }
    for folder in Family::ALL.map(|family| Extension::folder(home, family)).into_iter().chain([home.join("host")]) {
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            result => result.with_context(|| format!("could not remove {}", folder.display()))?,
        }
    }
    Ok(removed)
}

/// A launched browser passes our variables on to its host, so its manifest can name the binary itself.
pub(crate) fn register_for_launch(slot: &ManifestPlace) -> Result<()> {
    Ok(slot.register(&std::env::current_exe()?, &BTreeSet::new())?)
}

/// For a launched browser that looks only in a place which all profiles share, such as the registry.
pub(crate) fn ensure_installed() -> Result<()> {
    let (home, machine) = (Home::locate()?, Machine::current()?);
    let registered = machine.brands().into_iter().all(|brand| machine.slot(brand).host().is_some());
    if registered { Ok(()) } else { install(&home, &machine, &[], &[]).map(drop) }
}

fn script(system: System, home: &Home, binary: &Path) -> Result<String> {
    let (home, binary) = (home.path().to_string_lossy(), binary.to_string_lossy());
    let launched = crate::launch::FOLDER_VARIABLE;
    Ok(if system == System::Windows {
        let (home, binary) = (home.replace('%', "%%"), binary.replace('%', "%%"));
        format!(
            "@echo off\r\nchcp 65001 >nul\r\nif not defined {launched} set \"{HOME_VARIABLE}={home}\"\r\n\"{binary}\" %*\r\n"
        )
    } else {
        format!(
            "#!/bin/sh\n[ -n \"${launched}\" ] || export {HOME_VARIABLE}={}\nexec {} \"$@\"\n",
            shlex::try_quote(&home)?,
            shlex::try_quote(&binary)?
        )
    })
}

fn write_script(path: &Path, home: &Home, binary: &Path) -> Result<()> {
    home::replace_private(path, script(System::CURRENT, home, binary)?.as_bytes())?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

fn manifest_in(folder: &Path) -> PathBuf {
    folder.join(format!("{HOST_NAME}.json"))
}

impl ManifestPlace {
    fn register(&self, host: &Path, published: &BTreeSet<ExtensionId>) -> io::Result<()> {
        let ids = [EXTENSION_ID.to_owned()].into_iter().chain(published.iter().map(ToString::to_string));
        let manifest = serde_json::to_vec_pretty(&HostManifest {
            name: HOST_NAME.to_owned(),
            description: "Connects agents on this machine to the Tabreins extension".to_owned(),
            path: host.to_owned(),
            r#type: "stdio".to_owned(),
            callers: match self.family() {
                Family::Chrome => Callers::AllowedOrigins(ids.map(|id| format!("chrome-extension://{id}/")).collect()),
                Family::Firefox => Callers::AllowedExtensions(vec![FIREFOX_EXTENSION_ID.to_owned()]),
            },
        })?;
        match self {
            Self::Folder(folder) => home::replace_private(&manifest_in(folder), &manifest),
            Self::RegistryKey(key) => {
                let path = manifest_in(&host.with_file_name(self.family().flavour()));
                home::replace_private(&path, &manifest)?;
                registry::set(&format!(r"{key}\{HOST_NAME}"), &path)
            }
        }
    }

    fn unregister(&self) -> io::Result<()> {
        match self {
            Self::Folder(folder) => fs::remove_file(manifest_in(folder)),
            Self::RegistryKey(key) => registry::remove(&format!(r"{key}\{HOST_NAME}")),
        }
    }

    /// The program that a browser would start for us.
    pub fn host(&self) -> Option<PathBuf> {
        let manifest = match self {
            Self::Folder(folder) => manifest_in(folder),
            Self::RegistryKey(key) => registry::get(&format!(r"{key}\{HOST_NAME}")).ok()?,
        };
        Some(serde_json::from_slice::<HostManifest>(&fs::read(manifest).ok()?).ok()?.path)
    }
}

impl std::fmt::Display for ManifestPlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Folder(folder) => manifest_in(folder).display().fmt(f),
            Self::RegistryKey(key) => write!(f, r"HKCU\{key}\{HOST_NAME}"),
        }
    }
}

#[cfg(windows)]
mod registry {
    use windows_registry::CURRENT_USER;

    use super::{Path, PathBuf, io};

    pub fn set(key: &str, manifest: &Path) -> io::Result<()> {
        Ok(CURRENT_USER.create(key)?.set_string("", manifest.to_string_lossy())?)
    }

    pub fn get(key: &str) -> io::Result<PathBuf> {
        Ok(CURRENT_USER.open(key)?.get_string("")?.into())
    }

    pub fn remove(key: &str) -> io::Result<()> {
        Ok(CURRENT_USER.remove_tree(key)?)
    }
}

#[cfg(not(windows))]
mod registry {
    use super::{ErrorKind, Path, PathBuf, io};

    pub fn set(key: &str, _: &Path) -> io::Result<()> {
        get(key).map(drop)
    }

    pub fn get(_: &str) -> io::Result<PathBuf> {
        Err(io::Error::new(ErrorKind::Unsupported, "only Windows has a registry"))
    }

    pub fn remove(key: &str) -> io::Result<()> {
        get(key).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_s_script_keeps_a_path_as_text() {
        let script = |system| script(system, &Home::at("/100% $mine"), Path::new("/my %PATH% tabreins")).unwrap();
        let (windows, macos) = (script(System::Windows), script(System::MacOs));
        assert!(windows.contains("\"TABREINS_HOME=/100%% $mine\"\r\n\"/my %%PATH%% tabreins\" %*\r\n"), "{windows}");
        assert!(macos.contains("TABREINS_HOME='/100% $mine'\nexec '/my %PATH% tabreins' \"$@\"\n"), "{macos}");
    }
}
