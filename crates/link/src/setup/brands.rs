//! Where each browser keeps its program and its data, on each system.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::home::folder_in_variable;

const MOZILLA_HOSTS_ON_LINUX: &str = ".mozilla/native-messaging-hosts";
const MOZILLA_HOSTS_ON_MACOS: &str = "Mozilla/NativeMessagingHosts";

/// Browsers that take the same flavour of the extension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Chrome,
    Firefox,
}

impl Family {
    pub const ALL: [Self; 2] = [Self::Chrome, Self::Firefox];

    pub fn flavour(self) -> &'static str {
        match self {
            Self::Chrome => "chrome",
            Self::Firefox => "firefox",
        }
    }

    pub(crate) fn of_program(program: &Path) -> Self {
        let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name.contains(FIREFOX.name) { Self::Firefox } else { Self::Chrome }
    }
}

pub struct Brand {
    /// As `--browser` takes it.
    pub name: &'static str,
    pub title: &'static str,
    pub family: Family,
    linux_programs: &'static [&'static str],
    /// Below `~/.config`.
    linux_data: &'static str,
    flatpak: &'static str,
    snap: Option<&'static str>,
    mac_app: &'static str,
    /// Below `~/Library/Application Support`.
    mac_data: &'static str,
    /// Below `%LOCALAPPDATA%` or `%ProgramFiles%`.
    windows_folder: &'static str,
    windows_program: &'static str,
    /// Below `HKEY_CURRENT_USER\Software`. Brave and Vivaldi read Chrome's key.
    registry_vendor: &'static str,
}

/// In the order in which `--launch` looks for them.
pub const BRANDS: [Brand; 6] = [
    Brand {
        name: "chromium",
        title: "Chromium",
        family: Family::Chrome,
        linux_programs: &["chromium", "chromium-browser"],
        linux_data: "chromium",
        flatpak: "org.chromium.Chromium",
        snap: Some("chromium"),
        mac_app: "Chromium",
        mac_data: "Chromium",
        windows_folder: "Chromium",
        windows_program: "chrome.exe",
        registry_vendor: "Chromium",
    },
    Brand {
        name: "chrome",
        title: "Chrome",
        family: Family::Chrome,
        linux_programs: &["google-chrome", "google-chrome-stable"],
        linux_data: "google-chrome",
        flatpak: "com.google.Chrome",
        snap: None,
        mac_app: "Google Chrome",
        mac_data: "Google/Chrome",
        windows_folder: "Google/Chrome",
        windows_program: "chrome.exe",
        registry_vendor: r"Google\Chrome",
    },
    Brand {
        name: "edge",
        title: "Edge",
        family: Family::Chrome,
        linux_programs: &["microsoft-edge", "microsoft-edge-stable"],
        linux_data: "microsoft-edge",
        flatpak: "com.microsoft.Edge",
        snap: None,
        mac_app: "Microsoft Edge",
        mac_data: "Microsoft Edge",
        windows_folder: "Microsoft/Edge",
        windows_program: "msedge.exe",
        registry_vendor: r"Microsoft\Edge",
    },
    Brand {
        name: "brave",
        title: "Brave",
        family: Family::Chrome,
        linux_programs: &["brave-browser", "brave"],
        linux_data: "BraveSoftware/Brave-Browser",
        flatpak: "com.brave.Browser",
        snap: Some("brave"),
        mac_app: "Brave Browser",
        mac_data: "BraveSoftware/Brave-Browser",
        windows_folder: "BraveSoftware/Brave-Browser",
        windows_program: "brave.exe",
        registry_vendor: r"Google\Chrome",
    },
    Brand {
        name: "vivaldi",
        title: "Vivaldi",
        family: Family::Chrome,
        linux_programs: &["vivaldi", "vivaldi-stable"],
        linux_data: "vivaldi",
        flatpak: "com.vivaldi.Vivaldi",
        snap: Some("vivaldi"),
        mac_app: "Vivaldi",
        mac_data: "Vivaldi",
        windows_folder: "Vivaldi",
        windows_program: "vivaldi.exe",
        registry_vendor: r"Google\Chrome",
    },
    FIREFOX,
];

pub(crate) const FIREFOX: Brand = Brand {
    name: "firefox",
    title: "Firefox",
    family: Family::Firefox,
    linux_programs: &["firefox", "firefox-esr"],
    linux_data: "mozilla/firefox",
    flatpak: "org.mozilla.firefox",
    snap: Some("firefox"),
    mac_app: "Firefox",
    mac_data: "Firefox",
    windows_folder: "Mozilla Firefox",
    windows_program: "firefox.exe",
    registry_vendor: "Mozilla",
};

#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Linux,
    MacOs,
    Windows,
}

impl System {
    const CURRENT: Self = match () {
        () if cfg!(windows) => Self::Windows,
        () if cfg!(target_os = "macos") => Self::MacOs,
        () => Self::Linux,
    };
}

/// The user's folders on some system.
pub struct Machine {
    pub system: System,
    pub user: PathBuf,
    /// Where browsers keep their data.
    pub data: PathBuf,
    pub wsl: bool,
}

/// Where a browser looks for a native host's manifest.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ManifestPlace {
    Folder(PathBuf),
    RegistryKey(String),
}

impl ManifestPlace {
    pub fn in_user_data(folder: &Path) -> Self {
        Self::Folder(folder.join("NativeMessagingHosts"))
    }

    pub fn family(&self) -> Family {
        let is_mozillas = match self {
            Self::Folder(folder) => {
                folder.ends_with(MOZILLA_HOSTS_ON_LINUX) || folder.ends_with(MOZILLA_HOSTS_ON_MACOS)
            }
            Self::RegistryKey(key) => key.contains(FIREFOX.registry_vendor),
        };
        if is_mozillas { Family::Firefox } else { Family::Chrome }
    }
}

impl Machine {
    pub fn current() -> anyhow::Result<Self> {
        let user = std::env::home_dir().context("there is no home folder")?;
        let data = match System::CURRENT {
            System::Linux => folder_in_variable("XDG_CONFIG_HOME").unwrap_or(user.join(".config")),
            System::MacOs => user.join("Library/Application Support"),
            System::Windows => folder_in_variable("LOCALAPPDATA").unwrap_or(user.join("AppData/Local")),
        };
        Ok(Self { system: System::CURRENT, user, data, wsl: std::env::var_os("WSL_DISTRO_NAME").is_some() })
    }

    pub fn user_data(&self, brand: &Brand) -> PathBuf {
        match self.system {
            System::Linux => self.data.join(brand.linux_data),
            System::MacOs => self.data.join(brand.mac_data),
            System::Windows => self.data.join(brand.windows_folder).join("User Data"),
        }
    }

    pub fn slot(&self, brand: &Brand) -> ManifestPlace {
        match self.system {
            System::Windows => {
                ManifestPlace::RegistryKey(format!(r"Software\{}\NativeMessagingHosts", brand.registry_vendor))
            }
            System::Linux if brand.family == Family::Firefox => {
                ManifestPlace::Folder(self.user.join(MOZILLA_HOSTS_ON_LINUX))
            }
            System::MacOs if brand.family == Family::Firefox => {
                ManifestPlace::Folder(self.data.join(MOZILLA_HOSTS_ON_MACOS))
            }
            // On macOS Brave reads Chrome's folder and not its own.
            System::MacOs if brand.name == "brave" => ManifestPlace::in_user_data(&self.data.join("Google/Chrome")),
            _ => ManifestPlace::in_user_data(&self.user_data(brand)),
        }
    }

    /// The browsers that are installed, or have been used.
    pub fn brands(&self) -> Vec<&'static Brand> {
        let used_firefox = [".mozilla/firefox", "snap/firefox"].iter().any(|folder| self.user.join(folder).exists());
        let was_used =
            |brand: &Brand| self.user_data(brand).exists() || (brand.family == Family::Firefox && used_firefox);
        BRANDS.iter().filter(|brand| was_used(brand) || brand.program().is_some()).collect()
    }

    /// Browsers that cannot start a native host, each with the reason and the way out.
    pub fn out_of_reach(&self) -> Vec<String> {
        let confined = |brand: &Brand, kind: &str| {
            format!(
                "{} from {kind} runs in a sandbox that cannot start a native host. Install it from its maker's or \
                 your distribution's own package.",
                brand.title
            )
        };
        let flatpaks = BRANDS.iter().filter(|brand| self.user.join(".var/app").join(brand.flatpak).exists());
        // Firefox's Snap has the desktop start native hosts for it.
        let snaps = BRANDS
            .iter()
            .filter(|brand| brand.family == Family::Chrome)
            .filter(|brand| brand.snap.is_some_and(|snap| self.user.join("snap").join(snap).exists()));
        let wsl = self.wsl.then_some(
            "This is WSL, and a Windows browser cannot start a Linux program. To use one, run `tabreins.exe install` \
             on Windows and give your agent tabreins.exe as its command.",
        );
        let confined =
            flatpaks.map(|brand| confined(brand, "Flatpak")).chain(snaps.map(|brand| confined(brand, "Snap")));
        confined.chain(wsl.map(str::to_owned)).collect()
    }
}

impl Brand {
    /// Leaves out a Snap, which can reach neither a native host nor our folders.
    pub fn program(&self) -> Option<PathBuf> {
        let (mac_program, windows_subfolder) = match self.family {
            Family::Chrome => (self.mac_app, "Application"),
            Family::Firefox => (self.name, ""),
        };
        let candidates: Vec<PathBuf> = match System::CURRENT {
            System::Linux if self.snap.is_some_and(|snap| Path::new("/snap/bin").join(snap).exists()) => Vec::new(),
            System::Linux => self.linux_programs.iter().filter_map(|name| on_path(name)).collect(),
            System::MacOs => [Some(PathBuf::from("/")), std::env::home_dir()]
                .into_iter()
                .flatten()
                .map(|root| root.join(format!("Applications/{}.app/Contents/MacOS/{mac_program}", self.mac_app)))
                .collect(),
            System::Windows => ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"]
                .into_iter()
                .filter_map(folder_in_variable)
                .map(|root| root.join(self.windows_folder).join(windows_subfolder).join(self.windows_program))
                .collect(),
        };
        candidates.into_iter().find(|program| program.is_file())
    }
}

pub(crate) fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|program| program.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_own_place_for_a_manifest() {
        let slot = |system, brand: usize| {
            Machine { system, user: "/u".into(), data: "/u/data".into(), wsl: false }.slot(&BRANDS[brand])
        };
        let folder = |path: &str| ManifestPlace::Folder(Path::new("/u/data").join(path).join("NativeMessagingHosts"));
        assert_eq!(slot(System::Linux, 3), folder("BraveSoftware/Brave-Browser"));
        assert_eq!(slot(System::MacOs, 2), folder("Microsoft Edge"));
        assert_eq!(slot(System::MacOs, 3), folder("Google/Chrome"));
        assert_eq!(
            slot(System::Windows, 2),
            ManifestPlace::RegistryKey(r"Software\Microsoft\Edge\NativeMessagingHosts".into())
        );
        assert_eq!(slot(System::MacOs, 5), folder("Mozilla"));
        for system in [System::Linux, System::MacOs, System::Windows] {
            let families = (0..BRANDS.len()).map(|brand| slot(system, brand).family());
            assert!(families.eq(BRANDS.map(|brand| brand.family)));
        }
    }
}
