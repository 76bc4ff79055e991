//! `install`, `uninstall` and `extension`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand, builder::PossibleValuesParser};
use tabreins_link::Home;
use tabreins_link::setup::brands::{BRANDS, Family, Machine};
use tabreins_link::setup::registration::{self, Receipt};
use tabreins_link::setup::{Extension, connecting, opening};
use tabreins_protocol::ExtensionId;

use crate::agents::{AgentSetup, NamedAgents};
use crate::bundle;
use crate::exit::{self, Exit, say};

/// `./build.sh package` sets these.
const PUBLISHED_IDS: Option<&str> = option_env!("TABREINS_PUBLISHED_IDS");
const LONGEST_WAIT: Duration = Duration::from_secs(600);

#[derive(Args)]
pub struct Install {
    #[command(flatten)]
    agents: AgentSetup,
    /// In a terminal, do not open the browser and wait for the extension
    #[arg(long)]
    no_wait: bool,
    /// Also set up a browser that keeps its data in this folder, such as a beta or one started with --user-data-dir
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
    /// The browser that the folder is for. Firefox has its own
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

fn register(
    home: &Home,
    machine: &Machine,
    user_data: &[PathBuf],
    mut ids: Vec<ExtensionId>,
) -> anyhow::Result<Receipt> {
    ids.extend(PUBLISHED_IDS.unwrap_or_default().split(' ').flat_map(str::parse));
    write_extensions(home)?;
    registration::install(home, machine, user_data, &ids)
}

/// For a server that an application installed, whose user has no terminal. Another binary's set-up is left alone.
pub fn install_if_needed(home: &Home) -> anyhow::Result<()> {
    let this = std::env::current_exe()?;
    let is_current =
        || anyhow::Ok(bundle::extension(Family::Chrome)?.is_written_in(&Extension::folder(home, Family::Chrome)));
    match Receipt::of(home) {
        Some(Receipt { binary, .. }) if binary.exists() && (binary != this || is_current()?) => Ok(()),
        _ => {
            let machine = Machine::current()?;
            let is_first = !Extension::folder(home, Family::Chrome).exists();
            register(home, &machine, &[], Vec::new())?;
            if is_first {
                opening::open_browser(home, &machine);
            }
            Ok(())
        }
    }
}

impl Install {
    pub async fn perform(self, home: &Home) -> anyhow::Result<Exit> {
        let (machine, folders) = (Machine::current()?, self.agents.folders()?);
        let user_data = self.profile_dir.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
        let was_current = bundle::extension(Family::Chrome)?.is_written_in(&Extension::folder(home, Family::Chrome));
        let receipt = register(home, &machine, &user_data, self.extension_id)?;
        for (browser, slot) in &receipt.slots {
            say(format!("Registered with {browser}: {slot}"))?;
        }
        machine.out_of_reach().into_iter().try_for_each(say)?;
        let exit = self.agents.add(home, &machine, &receipt.binary, folders)?;
        anyhow::ensure!(
            !receipt.slots.is_empty(),
            "found no Chrome, Chromium, Edge, Brave, Vivaldi or Firefox to register with. Install one, or name \
             its --user-data-dir with --profile-dir."
        );

        let connected = connecting::connected(home).await;
        let waits = !self.no_wait && exit == Exit::Success && connected.is_none() && std::io::stdout().is_terminal();
        let mut steps = match connected {
            Some(name) if was_current => say(format!("The browser {name:?} is connected.")).map(|()| Vec::new())?,
            Some(name) => vec![format!("Reload Tabreins on the extensions page of the browser {name:?}.")],
            None => steps_to_load(home, &receipt),
        };
        steps.extend((!waits && !steps.is_empty()).then(|| "Run `tabreins doctor` to check.".to_owned()));
        steps.push(self.agents.last_step(&receipt.binary));
        say("\nWhat remains:")?;
        (1..).zip(steps).try_for_each(|(number, step)| say(format!("{number}. {step}")))?;
        if waits { wait_for_extension(home, &machine).await } else { Ok(exit) }
    }
}

fn steps_to_load(home: &Home, receipt: &Receipt) -> Vec<String> {
    let has = |family| receipt.slots.iter().any(|(_, slot)| slot.family() == family);
    let folder = Extension::folder(home, Family::Chrome);
    let in_chrome = [
        "In the browser, open chrome://extensions and turn on Developer mode.".to_owned(),
        format!("Choose Load unpacked and pick {}\n   (if Tabreins is already there, reload it).", folder.display()),
    ];
    let steps = in_chrome.into_iter().filter(|_| has(Family::Chrome));
    steps.chain(has(Family::Firefox).then(|| Extension::steps_in_firefox(home))).collect()
}

/// The installing is done by now, so giving up on the wait is no failure.
async fn wait_for_extension(home: &Home, machine: &Machine) -> anyhow::Result<Exit> {
    let opened = opening::open_browser(home, machine).map(|title| format!("Opening {title}. ")).unwrap_or_default();
    say(format!("\n{opened}Waiting for the extension to connect; Ctrl-C ends the wait."))?;
    match exit::unless_interrupted(tokio::time::timeout(LONGEST_WAIT, connecting::until_connected(home))).await? {
        Some(Ok(name)) => say(format!("The browser {name:?} is connected. Tabreins is ready."))?,
        _ => say("No browser has connected yet. Once the extension is loaded, `tabreins doctor` checks it.")?,
    }
    Ok(Exit::Success)
}

pub fn uninstall(home: &Home, agents: &NamedAgents) -> anyhow::Result<Exit> {
    let machine = Machine::current()?;
    let exit = agents.remove(home, &machine)?;
    if !agents.is_empty() {
        return Ok(exit);
    }
    let browsers = registration::uninstall(home, &machine)?;
    if browsers.is_empty() {
        say("No browser was registered.")?;
    } else {
        say(format!(
            "Unregistered from {}. Remove Tabreins on the browser's extensions page too.",
            browsers.join(", ")
        ))?;
    }
    say(format!("Any secrets and the audit log stay in {}.", home.path().display()))?;
    Ok(exit)
}
