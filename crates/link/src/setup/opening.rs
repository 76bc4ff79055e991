//! Bringing the person to where the extension is loaded.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Extension;
use super::brands::{Brand, Family, Machine, System};
use crate::{Home, home, process};

const STEPS_PAGE: &str = include_str!("steps.html");

/// Opens the browser that was used last. Answers with its title, or `None` if there is none to open.
pub fn open_browser(home: &Home, machine: &Machine) -> Option<&'static str> {
    // Firefox forgets the extension when it quits, so it comes last.
    let unused_for = |brand: &Brand| home::age(&machine.user_data(brand).join("Local State"));
    let mut brands = machine.brands();
    brands.sort_by_key(|brand| (brand.family == Family::Firefox, unused_for(brand).is_none(), unused_for(brand)));
    let (brand, program) = brands.into_iter().find_map(|brand| Some((brand, brand.program()?)))?;

    let steps = home.join("host").join("steps.html");
    let folder = Extension::folder(home, Family::Chrome).display().to_string();
    let page = STEPS_PAGE.replace("FOLDER", &folder.replace('&', "&amp;").replace('<', "&lt;"));
    home::replace_private(&steps, page.as_bytes()).ok()?;

    let words = command_line(machine.system, brand.family, program, &steps);
    let mut command = Command::new(words.first()?);
    command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    process::detach(&mut command).spawn().ok().map(|_| brand.title)
}

/// Chromium opens none of its own pages from a command line, so there it is shown a page with the steps.
fn command_line(system: System, family: Family, program: PathBuf, steps: &Path) -> Vec<OsString> {
    let application = program.ancestors().find(|folder| folder.extension().is_some_and(|end| end == "app"));
    match (family, application.filter(|_| system == System::MacOs)) {
        (Family::Firefox, _) => vec![program.into(), "about:debugging#/runtime/this-firefox".into()],
        (Family::Chrome, Some(application)) => {
            vec!["open".into(), "-a".into(), application.into(), steps.into(), "chrome://extensions".into()]
        }
        (Family::Chrome, None) => vec![program.into(), steps.into()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macos_hands_the_address_to_the_application() {
        let line = |system, program: &str| command_line(system, Family::Chrome, program.into(), Path::new("/steps"));
        let on_mac = line(System::MacOs, "/Applications/Vivaldi.app/Contents/MacOS/Vivaldi");
        assert_eq!(on_mac, ["open", "-a", "/Applications/Vivaldi.app", "/steps", "chrome://extensions"]);
        assert_eq!(line(System::Windows, "chrome.exe"), ["chrome.exe", "/steps"]);
    }
}
