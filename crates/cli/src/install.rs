//! `install`, `uninstall` and `extension`.

use std::path::PathBuf;

use clap::{Args, Subcommand, builder::PossibleValuesParser};
use tabreins_link::Home;
use tabreins_link::setup::brands::{BRANDS, Family, Machine};
use tabreins_link::setup::{Extension, registration};
use tabreins_protocol::ExtensionId;

use crate::{bundle, exit::say};

/// `./build.sh package` sets these.
const PUBLISHED_IDS: Option<&str> = option_env!("TABREINS_PUBLISHED_IDS");

#[derive(Args)]
pub struct Install {
    /// Also register with a browser that is started with this --user-data-dir
    #[arg(long, value_name = "DIR")]
    profile_dir: Vec<PathBuf>,
    /// Also accept the extension under this id, from a store or a CRX. It is remembered
    #[arg(long, value_name = "ID")]
    extension_id: Vec<ExtensionId>,
}

#[derive(Subcommand)]
pub enum ExtensionTask {
    /// Write the extension to its folder, and print the folder
    Install(ForBrowser),
    /// Print the folder
    Path(ForBrowser),
}

#[derive(Args)]
pub struct ForBrowser {
    /// Whose folder: Firefox has one of its own
    #[arg(long, value_name = "NAME", default_value = "chrome", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(BRANDS.map(|brand| brand.name)))]
    browser: String,
}

impl ExtensionTask {
    pub fn perform(self, home: &Home) -> anyhow::Result<()> {
        let (Self::Install(ForBrowser { browser }) | Self::Path(ForBrowser { browser })) = &self;
        let brand = BRANDS.iter().find(|brand| brand.name.eq_ignore_ascii_case(browser));
        let folder = Extension::folder(home, brand.map_or(Family::Chrome, |brand| brand.family));
        match self {
            Self::Install(_) => write_extensions(home)?,
            Self::Path(_) if !folder.exists() => eprintln!("It is not there yet. Run `tabreins extension install`."),
            Self::Path(_) => {}
        }
        Ok(say(folder.display())?)
    }
}

fn write_extensions(home: &Home) -> anyhow::Result<()> {
    Family::ALL.into_iter().try_for_each(|family| bundle::extension(family)?.write_to(&Extension::folder(home, family)))
}

pub fn install(home: &Home, Install { profile_dir, mut extension_id }: Install) -> anyhow::Result<()> {
    let (machine, folder) = (Machine::current()?, Extension::folder(home, Family::Chrome));
    let profile_dirs = profile_dir.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    extension_id.extend(PUBLISHED_IDS.unwrap_or_default().split(' ').flat_map(str::parse));
    write_extensions(home)?;
    let receipt = registration::install(home, &machine, &profile_dirs, &extension_id)?;
    for (browser, slot) in &receipt.slots {
        say(format!("Registered with {browser}: {slot}"))?;
    }
    machine.out_of_reach().into_iter().try_for_each(say)?;
    anyhow::ensure!(
        !receipt.slots.is_empty(),
        "found no Chrome, Chromium, Edge, Brave, Vivaldi or Firefox to register with. Install one, or name \
         its --user-data-dir with --profile-dir."
    );
    let has = |family| receipt.slots.iter().any(|(_, slot)| slot.family() == family);
    let in_chrome = [
        "In the browser, open chrome://extensions and turn on Developer mode.".to_owned(),
        format!("Choose Load unpacked and pick {}\n   (if Tabreins is already there, reload it).", folder.display()),
    ];
    let steps = in_chrome.into_iter().filter(|_| has(Family::Chrome));
    let steps = steps.chain(has(Family::Firefox).then(|| Extension::steps_in_firefox(home))).chain([
        "Run `tabreins doctor` to check.".to_owned(),
        format!("Give your agent this MCP command: {} mcp", receipt.binary.display()),
    ]);
    say("\nWhat remains:")?;
    Ok((1..).zip(steps).try_for_each(|(number, step)| say(format!("{number}. {step}")))?)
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
