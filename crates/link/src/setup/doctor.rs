//! Checks each link of the chain from this binary to the browser, and names the fix for each that is broken.

use std::path::Path;

use serde::Serialize;

use super::agents::Agent;
use super::brands::{Family, Machine, on_path};
use super::registration::{Receipt, script_path};
use super::{Bundle, Extension, connecting, lasting_binary};
use crate::Home;
use crate::directory::{self, HostListing};
use crate::secrets::Secrets;

const INSTALL: &str = "Run `tabreins install`.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Ok,
    /// Worth knowing, but agents can work.
    Note,
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub verdict: Severity,
    pub seen: String,
    pub fix: Option<String>,
}

fn well(check: &'static str, seen: String) -> Finding {
    Finding { check, verdict: Severity::Ok, seen, fix: None }
}

fn broken(check: &'static str, seen: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding { check, verdict: Severity::Problem, seen: seen.into(), fix: Some(fix.into()) }
}

impl Finding {
    fn harmless_if(self, harmless: bool) -> Self {
        if harmless && self.verdict == Severity::Problem { Self { verdict: Severity::Note, ..self } } else { self }
    }
}

pub async fn examine(
    home: &Home,
    machine: &Machine,
    bundle: Bundle,
) -> anyhow::Result<(Vec<Finding>, Vec<HostListing>)> {
    connecting::until_decided(home, machine).await;
    let running = directory::browsers(home);
    let mut findings = vec![well("home", home.path().display().to_string())];

    // Launched browsers need no set-up, so someone who uses only those has nothing to mend.
    let receipt = Receipt::of(home);
    let needs_no_setup = receipt.is_none() && !running.is_empty();
    let mut setup = registration(home, machine, receipt);
    let has_firefox = machine.brands().iter().any(|brand| brand.family == Family::Firefox);
    let families = [Family::Chrome].into_iter().chain(has_firefox.then_some(Family::Firefox));
    for family in families {
        setup.push(extension_folder(home, family, &bundle(family)?).harmless_if(!running.is_empty()));
    }
    findings.extend(setup.into_iter().map(|finding| finding.harmless_if(needs_no_setup)));
    let notes = machine.out_of_reach().into_iter();
    findings.extend(notes.map(|seen| Finding { verdict: Severity::Note, ..well("browsers", seen) }));

    findings.extend(Agent::ALL.into_iter().filter_map(|agent| agent_entry(home, machine, agent)));
    if let Err(error) = Secrets(home).list() {
        findings.push(broken("secrets", "the list of secrets cannot be read", format!("{error:#}")));
    }
    for listing in &running {
        findings.push(connection(listing).await);
    }
    if let Some(policy) = machine.forbidden_by_policy().into_iter().next().filter(|_| running.is_empty()) {
        findings.push(broken("connection", "no browser is connected", policy));
    } else if running.is_empty() {
        let mut fix = format!(
            "Start the browser. On its extensions page turn on Developer mode, choose Load unpacked and pick {}. If \
             Tabreins is already there, see that it is on, and reload it.",
            Extension::folder(home, Family::Chrome).display()
        );
        if has_firefox {
            fix += &format!(" {}", Extension::steps_in_firefox(home));
        }
        findings.push(broken("connection", "no browser is connected", fix));
    }
    Ok((findings, running))
}

fn registration(home: &Home, machine: &Machine, receipt: Option<Receipt>) -> Vec<Finding> {
    let Some(Receipt { binary, mut slots, .. }) = receipt else {
        let found: Vec<&str> = machine.brands().iter().map(|brand| brand.title).collect();
        let found = if found.is_empty() { "none".to_owned() } else { found.join(", ") };
        return vec![broken(
            "host",
            format!("no browser is set up to start tabreins (browsers found: {found})"),
            INSTALL,
        )];
    };
    let (script, shown) = (script_path(home), binary.display());
    let mut findings = vec![if !script.exists() {
        broken("host", format!("{} is missing", script.display()), INSTALL)
    } else if !binary.exists() {
        broken("host", format!("browsers start {shown}, which was moved or removed"), INSTALL)
    } else if !lasting_binary::is_this_one(&binary) {
        broken("host", format!("browsers start {shown}, which is not this binary"), INSTALL).harmless_if(true)
    } else {
        well("host", shown.to_string())
    }];

    for brand in machine.brands() {
        if !slots.iter().any(|(title, _)| title == brand.title) {
            slots.push((brand.title.to_owned(), machine.slot(brand)));
        }
    }
    if slots.is_empty() {
        findings.push(broken("browsers", "no browser was found", "Install one, then run `tabreins install`."));
    }
    findings.extend(slots.iter().map(|(title, slot)| match slot.host() {
        Some(host) if host == script => well("browsers", format!("{title} is set up to start tabreins: {slot}")),
        Some(host) => {
            broken("browsers", format!("{title} is set up for another TABREINS_HOME, {}", host.display()), INSTALL)
        }
        None => broken(
            "browsers",
            format!("{title} is not set up to start tabreins: {slot} is missing or damaged"),
            INSTALL,
        ),
    }));
    findings
}

/// Says nothing of an agent that is not on this machine.
fn agent_entry(home: &Home, machine: &Machine, agent: Agent) -> Option<Finding> {
    let (file, title) = (agent.settings(machine), agent.title());
    let (path, install) = (file.path.display(), format!("Run `tabreins install --agent {}`.", agent.name()));
    let entry = match file.entry() {
        Ok(Some(entry)) => entry,
        Ok(None) => {
            let missing = broken("agents", format!("{title} has no entry for Tabreins in {path}"), install);
            return agent.is_found(machine).then(|| missing.harmless_if(true));
        }
        // The parser's own words may quote a line that holds a key.
        Err(error) => {
            let unread = broken("agents", format!("{title} has its settings in {path}, but {error}"), "Fix that file.");
            return Some(unread.harmless_if(!file.mentions_us()));
        }
    };
    let is_there = |command: &str| {
        let endings: &[&str] = if cfg!(windows) { &["", ".exe", ".cmd"] } else { &[""] };
        let is_decided_by_agent = command.contains(['$', '%', '~']);
        is_decided_by_agent
            || Path::new(command).is_file()
            || endings.iter().any(|end| on_path(&[command, end].concat()).is_some())
    };
    Some(match (entry.command.as_deref(), entry.home()) {
        (Some(command), _) if !is_there(command) => {
            broken("agents", format!("{title} starts {command}, which was moved or removed"), install)
        }
        (_, Some(other)) if other != home.path() => {
            broken("agents", format!("{title} uses another TABREINS_HOME, {}", other.display()), install)
                .harmless_if(true)
        }
        _ => well("agents", format!("{title} has its entry: {path}")),
    })
}

fn extension_folder(home: &Home, family: Family, extension: &Extension) -> Finding {
    let folder = Extension::folder(home, family);
    let shown = folder.display();
    if !folder.exists() {
        broken("extension", format!("{shown} does not exist"), "Run `tabreins extension install`.")
    } else if !extension.is_written_in(&folder) {
        let fix = "Run `tabreins extension install`, then reload the extension on the browser's extensions page.";
        broken("extension", format!("{shown} is not the extension of this binary"), fix)
    } else {
        well("extension", shown.to_string())
    }
}

async fn connection(listing: &HostListing) -> Finding {
    let HostListing { name, extension_version, host_version, .. } = listing;
    if listing.away {
        let fix = "It should be back within 30 s. If not, turn the extension on, or reload it.";
        return broken("connection", format!("browser {name:?} runs, but its extension has disconnected"), fix);
    }
    let kind = if listing.launched.is_some() { "launched browser" } else { "browser" };
    match listing.answers().await {
        Ok(()) => well("connection", format!("{kind} {name:?}: extension {extension_version}, host {host_version}")),
        Err(error) => broken("connection", format!("{kind} {name:?} cannot be used"), error.message),
    }
}
