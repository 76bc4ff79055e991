//! `install`, `uninstall` and `extension`.

use std::path::PathBuf;

use clap::Subcommand;
use tabreins_link::Home;
use tabreins_link::setup::{Extension, brands::Machine, registration};

use crate::{bundle, exit::say};

#[derive(Subcommand)]
pub enum ExtensionTask {
    /// Write the extension to its folder, and print the folder
    Install,
    /// Print the folder
    Path,
}

impl ExtensionTask {
    pub fn perform(self, home: &Home) -> anyhow::Result<()> {
        let folder = Extension::folder(home);
        match self {
            Self::Install => bundle::extension()?.write_to(&folder)?,
            Self::Path if !folder.exists() => eprintln!("It is not there yet. Run `tabreins extension install`."),
            Self::Path => {}
        }
        Ok(say(folder.display())?)
    }
}

pub fn install(home: &Home, profile_dirs: &[PathBuf]) -> anyhow::Result<()> {
    let (machine, folder) = (Machine::current()?, Extension::folder(home));
    let profile_dirs = profile_dirs.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    bundle::extension()?.write_to(&folder)?;
    let receipt = registration::install(home, &machine, &profile_dirs)?;
    for (browser, slot) in &receipt.slots {
        say(format!("Registered with {browser}: {slot}"))?;
    }
    machine.out_of_reach().into_iter().try_for_each(say)?;
    anyhow::ensure!(
        !receipt.slots.is_empty(),
        "found no Chrome, Chromium, Edge, Brave or Vivaldi to register with. Install one, or name its \
         --user-data-dir with --profile-dir."
    );
    Ok(say(format!(
        "\nWhat remains:\n\
         1. In the browser, open chrome://extensions and turn on Developer mode.\n\
         2. Choose Load unpacked and pick {}\n   (if Tabreins is already there, reload it).\n\
         3. Run `tabreins doctor` to check.\n\
         4. Give your agent this MCP command: {} mcp",
        folder.display(),
        receipt.binary.display()
    ))?)
}

pub fn uninstall(home: &Home) -> anyhow::Result<()> {
    let browsers = registration::uninstall(home, &Machine::current()?)?;
    if browsers.is_empty() {
        say("No browser was registered.")?;
    } else {
        say(format!(
            "Unregistered from {}. Remove Tabreins on the browser's extensions page too.",
            browsers.join(", ")
        ))?;
    }
    Ok(say(format!("Any secrets and the audit log stay in {}.", home.path().display()))?)
}
