//! The part of `install` and `uninstall` that edits agents' settings.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use tabreins_link::Home;
use tabreins_link::setup::agents::{Agent, Change, SettingsFile, Wanted};
use tabreins_link::setup::brands::Machine;
use tabreins_protocol::{ErrorCode, ToolError};

use crate::exit::{Exit, say};

#[derive(Clone, Copy)]
enum Named {
    One(Agent),
    AllFound,
}

fn named(written: &str) -> Result<Named, String> {
    let letters = |name: &str| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let fits = |agent: &Agent| [agent.name(), agent.title()].map(letters).contains(&letters(written));
    let all = (letters(written) == "all").then_some(Named::AllFound);
    let agent = Agent::ALL.into_iter().find(fits).map(Named::One);
    agent.or(all).ok_or_else(|| format!("give one of {}, or all", Agent::ALL.map(Agent::name).join(", ")))
}

#[derive(Args)]
pub struct NamedAgents {
    /// The agent whose settings to edit: claude, claude-desktop, codex, cursor, vscode, gemini, or all that are
    /// found. Repeat it for several
    #[arg(long, value_name = "NAME", value_parser = named, value_delimiter = ',')]
    agent: Vec<Named>,
}

#[derive(Args)]
pub struct AgentSetup {
    #[command(flatten)]
    named: NamedAgents,
    /// Let those agents read and write files only in this folder, instead of their project. Claude Desktop has no
    /// project, so it needs this for files. Repeat it for several
    #[arg(long, value_name = "DIR", requires = "agent")]
    files: Vec<PathBuf>,
    /// Let Codex and Gemini call the tools without asking, which their unattended runs need. The browser still asks about each site
    #[arg(long, requires = "agent")]
    approve_tools: bool,
}

impl NamedAgents {
    pub fn is_empty(&self) -> bool {
        self.agent.is_empty()
    }

    fn on(&self, machine: &Machine) -> BTreeSet<Agent> {
        let is_meant = |agent: &Agent| {
            self.agent.iter().any(|named| match named {
                Named::One(one) => one == agent,
                Named::AllFound => agent.is_found(machine),
            })
        };
        Agent::ALL.into_iter().filter(is_meant).collect()
    }

    /// With none named, from all of them.
    pub fn remove(&self, home: &Home, machine: &Machine) -> io::Result<Exit> {
        let mut exit = Exit::Success;
        for agent in if self.is_empty() { Agent::ALL.into() } else { self.on(machine) } {
            let file = agent.settings(machine);
            let (title, path) = (agent.title(), file.path.display());
            match file.remove(home) {
                Ok(true) => say(format!("Removed from {title}: {path}"))?,
                Err(error) if file.mentions_us() => exit = refuse(&file, &error),
                _ if self.is_empty() => {}
                _ => say(format!("{title} has no entry that `install` wrote for this TABREINS_HOME: {path}"))?,
            }
        }
        Ok(exit)
    }
}

impl AgentSetup {
    /// Checked before anything is written, since a server that is given a missing folder does not start.
    pub fn folders(&self) -> Result<Vec<PathBuf>, ToolError> {
        let absolute = |folder: &PathBuf| {
            let missing = || ErrorCode::InvalidArgument.with(format!("--files {} is not a folder.", folder.display()));
            std::path::absolute(folder).ok().filter(|folder| folder.is_dir()).ok_or_else(missing)
        };
        self.files.iter().map(absolute).collect()
    }

    /// One agent's refusal does not hold up the others.
    pub fn add(&self, home: &Home, machine: &Machine, binary: &Path, files: Vec<PathBuf>) -> io::Result<Exit> {
        let wanted = Wanted { binary: binary.to_owned(), home, files, approves_tools: self.approve_tools };
        let (agents, mut exit) = (self.named.on(machine), Exit::Success);
        if agents.is_empty() && !self.named.is_empty() {
            eprintln!("tabreins: found no agent. Name one, such as --agent claude.");
            exit = Exit::Failure;
        }
        for agent in agents {
            let file = agent.settings(machine);
            match file.add(&wanted) {
                Ok(changes) => show(&file, &changes, &wanted)?,
                Err(error) => exit = refuse(&file, &error),
            }
        }
        Ok(exit)
    }

    pub fn last_step(&self, binary: &Path) -> String {
        if !self.named.is_empty() {
            return "Start your agent again, so that it finds the new tools.".to_owned();
        }
        format!("Run `tabreins install --agent NAME`, or give your agent this MCP command: {} mcp", binary.display())
    }
}

fn show(file: &SettingsFile, changes: &[Change], wanted: &Wanted) -> io::Result<()> {
    let (title, path) = (file.agent.title(), file.path.display());
    if changes.is_empty() {
        return say(format!("{title} is already set up: {path}"));
    }
    say(format!("Set up {title}, as the server \"tabreins\" in {path}"))?;
    for Change { member, old, new } in changes {
        old.iter().try_for_each(|old| say(format!("  - {member}: {old}")))?;
        say(format!("  + {member}: {new}"))?;
    }
    if file.agent.approval().is_some() && !wanted.approves_tools {
        say(format!("  {title} asks before it calls a tool. For unattended runs, repeat this with --approve-tools."))?;
    }
    if file.agent == Agent::ClaudeDesktop && wanted.files.is_empty() {
        say("  It has no project folder. To upload and save files, repeat this with --files DIR.")?;
    }
    Ok(())
}

fn refuse(file: &SettingsFile, error: &anyhow::Error) -> Exit {
    let (title, path) = (file.agent.title(), file.path.display());
    eprintln!(
        "tabreins: {path}, the settings of {title}, is left as it was: {error:#}\nFix that, then run this again."
    );
    Exit::Failure
}
