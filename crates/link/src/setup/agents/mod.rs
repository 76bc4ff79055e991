//! Adding Tabreins to the settings of coding agents, and taking it out again.

mod entry;
mod json;
mod settings_file;
mod toml;

use std::path::PathBuf;

pub use self::entry::{Entry, Wanted};
pub use self::settings_file::{Change, SettingsFile};
use super::brands::{Machine, System};
use crate::home::folder_in_variable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agent {
    Claude,
    ClaudeDesktop,
    Codex,
    Cursor,
    VsCode,
    Gemini,
}

impl Agent {
    pub const ALL: [Self; 6] =
        [Self::Claude, Self::ClaudeDesktop, Self::Codex, Self::Cursor, Self::VsCode, Self::Gemini];

    /// As `--agent` takes it.
    pub fn name(self) -> &'static str {
        ["claude", "claude-desktop", "codex", "cursor", "vscode", "gemini"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Claude Code", "Claude Desktop", "Codex", "Cursor", "VS Code", "Gemini CLI"][self as usize]
    }

    pub fn settings(self, machine: &Machine) -> SettingsFile {
        SettingsFile { agent: self, path: self.settings_path(machine, folder_in_variable) }
    }

    /// Whether it has been used on this machine, or its command is there.
    pub fn is_found(self, machine: &Machine) -> bool {
        let path = self.settings(machine).path;
        let own_folder = path.parent().filter(|folder| *folder != machine.user);
        let command = match self {
            Self::VsCode => "code",
            _ => self.name(),
        };
        path.exists() || own_folder.is_some_and(|folder| folder.exists()) || super::brands::on_path(command).is_some()
    }

    fn settings_path(self, machine: &Machine, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
        let user = &machine.user;
        let applications = match machine.system {
            System::Windows => variable("APPDATA").unwrap_or(user.join("AppData/Roaming")),
            System::Linux | System::MacOs => machine.data.clone(),
        };
        match self {
            Self::Claude => variable("CLAUDE_CONFIG_DIR").unwrap_or(user.clone()).join(".claude.json"),
            Self::ClaudeDesktop => {
                // Windows gives the app from its store a private copy of the folder.
                let packaged = machine.data.join("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude");
                let folder = if packaged.exists() { packaged } else { applications.join("Claude") };
                folder.join("claude_desktop_config.json")
            }
            Self::Codex => variable("CODEX_HOME").unwrap_or(user.join(".codex")).join("config.toml"),
            Self::Cursor => user.join(".cursor/mcp.json"),
            Self::VsCode => applications.join("Code/User/mcp.json"),
            Self::Gemini => variable("GEMINI_CLI_HOME").unwrap_or(user.clone()).join(".gemini/settings.json"),
        }
    }

    /// The member of its settings that lists MCP servers.
    fn servers_key(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::VsCode => "servers",
            _ => "mcpServers",
        }
    }

    /// What an editor replaces with the project's folder. It may start a server in the home folder instead.
    fn workspace_variable(self) -> Option<&'static str> {
        match self {
            Self::Cursor => Some("${workspaceFolder}"),
            // With no folder open, VS Code refuses to start a server that names `${workspaceFolder}`.
            Self::VsCode => Some("${cwd}"),
            _ => None,
        }
    }

    /// The member of an entry with which the agent calls the server's tools without asking.
    pub fn approval(self) -> Option<(&'static str, serde_json::Value)> {
        match self {
            Self::Codex => Some(("default_tools_approval_mode", "approve".into())),
            Self::Gemini => Some(("trust", true.into())),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn each_system_has_its_own_place_for_an_applications_settings() {
        let path = |agent: Agent, system| {
            let machine = Machine { system, user: "/u".into(), data: "/u/data".into(), wsl: false };
            agent.settings_path(&machine, |name| (name == "APPDATA").then(|| "/roaming".into()))
        };
        assert_eq!(path(Agent::VsCode, System::Windows), Path::new("/roaming/Code/User/mcp.json"));
        assert_eq!(path(Agent::VsCode, System::MacOs), Path::new("/u/data/Code/User/mcp.json"));
        assert_eq!(
            path(Agent::ClaudeDesktop, System::Windows),
            Path::new("/roaming/Claude/claude_desktop_config.json")
        );
        assert_eq!(path(Agent::Codex, System::Windows), Path::new("/u/.codex/config.toml"));
    }
}
