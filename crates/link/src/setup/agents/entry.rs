//! Tabreins's entry among an agent's MCP servers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;

use super::Agent;
use crate::{HOME_VARIABLE, Home};

const FILES: &str = "--files";
const WORKSPACE: &str = "--workspace";

/// The members that Tabreins reads. An entry may hold others, which are left as they are.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, Value>,
}

/// What `install` wants an entry to say.
pub struct Wanted<'a> {
    pub binary: PathBuf,
    pub home: &'a Home,
    /// If there are none, the entry keeps those that it has.
    pub files: Vec<PathBuf>,
    pub approves_tools: bool,
}

/// The path to a member of the entry, and its value.
pub(super) type Member = (Vec<&'static str>, Value);

impl Entry {
    /// The state folder that the entry names.
    pub fn home(&self) -> Option<PathBuf> {
        self.env.get(HOME_VARIABLE)?.as_str().map(PathBuf::from)
    }

    /// The person's own flags are kept, since losing a `--block` would widen what the agent may do.
    pub(super) fn members_for(&self, agent: Agent, wanted: &Wanted) -> Result<Vec<Member>> {
        let own_flags = match self.args.iter().position(|word| word == "mcp") {
            Some(at) => &self.args[at + 1..],
            None if self.args.is_empty() => &[][..],
            None => bail!("its server \"tabreins\" does not run `tabreins mcp`. Rename or remove that entry"),
        };
        let mut args = vec!["mcp".to_owned()];
        args.extend(if wanted.files.is_empty() { own_flags.to_vec() } else { without_files(own_flags) });
        args.extend(wanted.files.iter().flat_map(|folder| [FILES.to_owned(), folder.display().to_string()]));
        if let Some(variable) = agent.workspace_variable()
            && !args.iter().any(|word| word.starts_with(WORKSPACE))
        {
            args.extend([WORKSPACE, variable].map(str::to_owned));
        }

        let has_type = matches!(agent, Agent::Claude | Agent::Cursor | Agent::VsCode);
        let mut members = Vec::from_iter(has_type.then(|| (vec!["type"], "stdio".into())));
        members.push((vec!["command"], wanted.binary.display().to_string().into()));
        members.push((vec!["args"], args.into()));
        // Some agents pass few of their variables on, so even the usual folder is named.
        members.push((vec!["env", HOME_VARIABLE], wanted.home.path().display().to_string().into()));
        members.extend(agent.approval().filter(|_| wanted.approves_tools).map(|(name, value)| (vec![name], value)));
        Ok(members)
    }
}

fn without_files(flags: &[String]) -> Vec<String> {
    let is_files = |at: usize| flags[at].split('=').next() == Some(FILES) || (at > 0 && flags[at - 1] == FILES);
    (0..flags.len()).filter(|at| !is_files(*at)).map(|at| flags[at].clone()).collect()
}
