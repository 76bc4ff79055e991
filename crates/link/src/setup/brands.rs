//! Where each browser keeps its program and its data, on each system.

mod policy;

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
    flatpak: Option<&'static str>,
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
pub const BRANDS: [Brand; 7] = [
    Brand {
        name: "chromium",
        title: "Chromium",
        family: Family::Chrome,
        linux_programs: &["chromium", "chromium-browser"],
        linux_data: "chromium",
        flatpak: Some("org.chromium.Chromium"),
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
        flatpak: Some("com.google.Chrome"),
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
        flatpak: Some("com.microsoft.Edge"),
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
        flatpak: Some("com.brave.Browser"),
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
        flatpak: Some("com.vivaldi.Vivaldi"),
        snap: Some("vivaldi"),
        mac_app: "Vivaldi",
        mac_data: "Vivaldi",
        windows_folder: "Vivaldi",
        windows_program: "vivaldi.exe",
        registry_vendor: r"Google\Chrome",
    },
    Brand {
        name: "chrome-for-testing",
        title: "Chrome for Testing",
        family: Family::Chrome,
        linux_programs: &[],
        linux_data: "google-chrome-for-testing",
        flatpak: None,
        snap: None,
        mac_app: "Google Chrome for Testing",
        mac_data: "Google/Chrome for Testing",
        windows_folder: "Google/Chrome for Testing",
        windows_program: "chrome.exe",
        registry_vendor: r"Google\Chrome for Testing",
    },
    FIREFOX,
];

pub(crate) const FIREFOX: Brand = Brand {
    name: "firefox",
    title: "Firefox",
    family: Family::Firefox,
    linux_programs: &["firefox", "firefox-esr"],
    linux_data: "mozilla/firefox",
    flatpak: Some("org.mozilla.firefox"),
    snap: Some("firefox"),
    mac_app: "Firefox",
    mac_data: "Firefox",
    windows_folder: "Mozilla Firefox",
    windows_program: "firefox.exe",
    registry_vendor: "Mozilla",
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    Linux,
    MacOs,
    Windows,
}

impl System {
    pub const CURRENT: Self = match () {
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

    /// The browsers whose administrator lets them start no host of ours, each with the policy and the way out.
    pub fn forbidden_by_policy(&self) -> Vec<String> {
        self.brands().into_iter().filter_map(|brand| policy::obstacle(self.system, brand)).collect()
    }

    /// Browsers that cannot start a native host, each with the reason and the way out.
    pub fn out_of_reach(&self) -> Vec<String> {
        let confined = |brand: &Brand, kind: &str| {
            format!(
                "{} from {kind} runs in a sandbox that cannot start tabreins. Install it from its maker's or \
                 your distribution's own package.",
                brand.title
            )
        };
        let flatpaks =
            BRANDS.iter().filter(|brand| brand.flatpak.is_some_and(|id| self.user.join(".var/app").join(id).exists()));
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
        confined.chain(wsl.map(str::to_owned)).chain(self.forbidden_by_policy()).collect()
    }
}

impl Brand {
    /// Leaves out a Snap, which can reach neither a native host nor our folders.
    pub fn program(&self) -> Option<PathBuf> {
        let is_snap = self.snap.is_some_and(|snap| Path::new("/snap/bin").join(snap).exists());
        match System::CURRENT {
            System::Linux if is_snap => None,
            System::Linux => self.linux_programs.iter().find_map(|name| on_path(name)),
            system => {
                let places = self.install_places(system, &std::env::home_dir().unwrap_or_default(), folder_in_variable);
                places.into_iter().find(|program| program.is_file())
            }
        }
    }

    /// Where its installer may have put the program. On Linux that is wherever `PATH` leads.
    fn install_places(&self, system: System, user: &Path, variable: fn(&str) -> Option<PathBuf>) -> Vec<PathBuf> {
        let (mac_program, windows_subfolder) = match self.family {
            Family::Chrome => (self.mac_app, "Application"),
            Family::Firefox => (self.name, ""),
        };
        match system {
            System::Linux => Vec::new(),
            System::MacOs => [Path::new("/"), user]
                .map(|root| root.join(format!("Applications/{}.app/Contents/MacOS/{mac_program}", self.mac_app)))
                .into(),
            System::Windows => ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"]
                .into_iter()
                .filter_map(variable)
                .map(|root| root.join(self.windows_folder).join(windows_subfolder).join(self.windows_program))
                .collect(),
        }
    }
}

pub(crate) fn on_path(name: &str) -> Option<PathBuf> {
    let names = [name.to_owned(), format!("{name}{}", std::env::consts::EXE_SUFFIX)];
    std::env::split_paths(&std::env::var_os("PATH")?)
        .flat_map(|folder| names.each_ref().map(|name| folder.join(name)))
        .find(|program| program.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_own_places_for_a_program() {
        let places = |system, brand: &Brand| {
            brand.install_places(system, "/u".as_ref(), |name| (name == "ProgramFiles").then(|| "/pf".into()))
        };
        let app = "Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
        assert_eq!(places(System::MacOs, &BRANDS[1]), ["/", "/u"].map(|root| Path::new(root).join(app)));
        assert!(places(System::MacOs, &FIREFOX)[0].ends_with("Firefox.app/Contents/MacOS/firefox"));
        assert_eq!(places(System::Windows, &BRANDS[2]), [Path::new("/pf/Microsoft/Edge/Application/msedge.exe")]);
        assert_eq!(places(System::Windows, &FIREFOX), [Path::new("/pf/Mozilla Firefox/firefox.exe")]);
    }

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
        assert_eq!(slot(System::Linux, 5), folder("google-chrome-for-testing"));
        assert_eq!(slot(System::MacOs, 6), folder("Mozilla"));
        for system in [System::Linux, System::MacOs, System::Windows] {
            let families = (0..BRANDS.len()).map(|brand| slot(system, brand).family());
            assert!(families.eq(BRANDS.map(|brand| brand.family)));
        }
    }
}
