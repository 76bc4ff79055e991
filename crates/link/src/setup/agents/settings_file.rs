//! One agent's settings file. Only Tabreins's own entry in it is ever changed.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Agent, Entry, Wanted, json::Json, toml::Toml};
use crate::{Home, home};

const SERVER_NAME: &str = "tabreins";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Settings in some format, as nested members.
pub(super) trait Document {
    fn get(&self, parents: &[&str], name: &str) -> Option<Value>;
    fn set(&mut self, parents: &[&str], name: &str, value: &Value) -> Result<()>;
    fn remove(&mut self, parents: &[&str], name: &str);
    fn text(&self) -> String;
}

pub struct SettingsFile {
    pub agent: Agent,
    pub path: PathBuf,
}

/// One member of the entry that was written.
#[derive(Debug)]
pub struct Change {
    pub member: String,
    pub old: Option<Value>,
    pub new: Value,
}

struct Opened {
    document: Box<dyn Document>,
    has_mark: bool,
}

impl SettingsFile {
    /// Fails if the file cannot be read.
    pub fn entry(&self) -> Result<Option<Entry>> {
        self.entry_in(&*self.open()?.document)
    }

    /// Adds the entry, or brings it up to date. With nothing to change, the file is not written.
    pub fn add(&self, wanted: &Wanted) -> Result<Vec<Change>> {
        let mut opened = self.open()?;
        let entry = self.entry_in(&*opened.document)?;
        let is_remote = entry.as_ref().is_some_and(|entry| entry.command.is_none());
        ensure!(!is_remote, "its server {SERVER_NAME:?} runs no command, as one at a hub. Rename or remove that entry");
        let mut changes = Vec::new();
        for (path, new) in entry.unwrap_or_default().members_for(self.agent, wanted)? {
            let whole = [&[self.agent.servers_key(), SERVER_NAME], &path[..]].concat();
            let Some((name, parents)) = whole.split_last() else { continue };
            let old = opened.document.get(parents, name);
            if old.as_ref() != Some(&new) {
                opened.document.set(parents, name, &new)?;
                changes.push(Change { member: path.join("."), old, new });
            }
        }
        if !changes.is_empty() {
            self.save(&opened)?;
        }
        Ok(changes)
    }

    /// Answers whether there was an entry for this home. One that the person wrote for another is left alone.
    pub fn remove(&self, home: &Home) -> Result<bool> {
        let mut opened = self.open()?;
        let is_ours =
            self.entry_in(&*opened.document)?.is_some_and(|entry| entry.home().as_deref() == Some(home.path()));
        if is_ours {
            opened.document.remove(&[self.agent.servers_key()], SERVER_NAME);
            self.save(&opened)?;
        }
        Ok(is_ours)
    }

    /// For a file that cannot be parsed, and so may or may not hold an entry.
    pub fn mentions_us(&self) -> bool {
        fs::read(&self.path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(SERVER_NAME))
    }

    fn open(&self) -> Result<Opened> {
        let whole = match fs::read_to_string(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.context("it cannot be read")?,
        };
        let text = whole.trim_start_matches(BYTE_ORDER_MARK);
        let document: Box<dyn Document> = match self.agent {
            Agent::Codex => Box::new(Toml::parse(text).context("it is not valid TOML")?),
            _ => Box::new(Json::parse(text).context("it is not valid JSON")?),
        };
        Ok(Opened { document, has_mark: text.len() < whole.len() })
    }

    fn entry_in(&self, document: &dyn Document) -> Result<Option<Entry>> {
        let entry = document.get(&[self.agent.servers_key()], SERVER_NAME).map(serde_json::from_value);
        entry.transpose().with_context(|| format!("its server {SERVER_NAME:?} is not a server's entry"))
    }

    /// The agent may be reading the file, so it is replaced in one step. A link to it, and its permissions, are kept.
    fn save(&self, opened: &Opened) -> Result<()> {
        let text = [if opened.has_mark { BYTE_ORDER_MARK } else { "" }, &opened.document.text()].concat();
        let Ok(path) = fs::canonicalize(&self.path) else {
            ensure!(!self.path.is_symlink(), "it is a link to a file that does not exist");
            return home::replace_private(&self.path, text.as_bytes()).context("it cannot be written");
        };
        let permissions = fs::metadata(&path)?.permissions();
        ensure!(!permissions.readonly(), "it is read-only");
        let staged = path.with_added_extension(format!("{}.new", std::process::id()));
        let replace = || {
            home::private_file().write(true).truncate(true).open(&staged)?.write_all(text.as_bytes())?;
            fs::set_permissions(&staged, permissions)?;
            fs::rename(&staged, &path)
        };
        replace().inspect_err(|_| drop(fs::remove_file(&staged))).context("it cannot be written")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Sample {
        file: SettingsFile,
        home: Home,
        _folder: tempfile::TempDir,
    }

    fn sample(agent: Agent, text: &str) -> Sample {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings");
        fs::write(&path, text).unwrap();
        Sample { file: SettingsFile { agent, path }, home: Home::at(r#"C:\it's "home""#), _folder: folder }
    }

    impl Sample {
        fn add(&self, files: &[&str]) -> Result<Vec<Change>> {
            let files = files.iter().map(PathBuf::from).collect();
            self.file.add(&Wanted { binary: "/bin/tabreins".into(), home: &self.home, files, approves_tools: false })
        }

        fn text(&self) -> String {
            fs::read_to_string(&self.file.path).unwrap()
        }

        fn member(&self, name: &str) -> Option<Value> {
            self.file.open().unwrap().document.get(&[self.file.agent.servers_key(), SERVER_NAME], name)
        }
    }

    #[test]
    fn adding_twice_and_removing_gives_the_file_back_byte_for_byte() {
        let json = "// Mine\n{\n\t\"big\": 12345678901234567890.50, /* é */\n\t\"mcpServers\": {\n\t\t\"other\": { \"command\": \"x\" }, // Keep\n\t},\n}\n";
        let toml = "# Mine\nmodel = 'o'   # Keep\n\n[mcp_servers.other]\ncommand = \"x\"\n\n[tui]\nwhen = 2026-01-02\n";
        let inline = "mcp_servers = { other = { command = \"x\" } }\n";
        for (agent, text) in [(Agent::Gemini, json), (Agent::Codex, toml), (Agent::Codex, inline)] {
            for text in [text.to_owned(), format!("{BYTE_ORDER_MARK}{}", text.replace('\n', "\r\n"))] {
                let sample = sample(agent, &text);
                assert_eq!(sample.add(&[]).unwrap().len(), 3);
                assert_eq!(sample.file.entry().unwrap().unwrap().home().unwrap(), sample.home.path());
                assert!(sample.add(&[]).unwrap().is_empty());
                assert!(sample.file.remove(&sample.home).unwrap());
                assert_eq!(sample.text(), text);
            }
        }
    }

    #[test]
    fn an_entry_that_the_person_wrote_keeps_its_flags_and_other_members() {
        let entry = r#"{"command": "npx", "args": ["-y", "tabreins", "mcp", "--files=/a", "--block", "bank.example", "--files", "/b"], "env": {"A": "1"}, "timeout": 5}"#;
        let sample = sample(Agent::Cursor, &format!(r#"{{"mcpServers": {{"tabreins": {entry}}}}}"#));
        assert!(!sample.file.remove(&sample.home).unwrap());
        sample.add(&["/c"]).unwrap();
        assert!(sample.add(&[]).unwrap().is_empty());
        let args = ["mcp", "--block", "bank.example", "--files", "/c", "--workspace", "${workspaceFolder}"];
        assert_eq!(sample.member("args").unwrap(), Value::from(&args[..]));
        assert_eq!((&sample.member("env").unwrap()["A"], sample.member("timeout")), (&"1".into(), Some(5.into())));
    }

    #[test]
    fn a_file_that_is_not_understood_is_left_as_it_is() {
        for (agent, text) in [
            (Agent::Claude, r#"{"mcpServers": {"#),
            (Agent::Claude, r#"{"a": 1 "b": 2}"#),
            (Agent::Claude, "[]"),
            (Agent::Claude, r#"{"mcpServers": []}"#),
            (Agent::Claude, r#"{"mcpServers": {"tabreins": {"url": "https://hub.example/mcp"}}}"#),
            (Agent::Claude, r#"{"mcpServers": {"tabreins": {"command": "sh", "args": ["wrapper.sh"]}}}"#),
            (Agent::Codex, "[mcp_servers"),
            (Agent::Codex, "mcp_servers = 3"),
        ] {
            let sample = sample(agent, text);
            assert!(sample.add(&[]).is_err(), "{text}");
            assert_eq!(sample.text(), text);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_linked_file_stays_linked_and_keeps_its_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let mut sample = sample(Agent::Claude, "");
        let (real, link) = (sample.file.path.clone(), sample.file.path.with_file_name("link"));
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        sample.file.path = link.clone();
        sample.add(&[]).unwrap();
        assert!(link.is_symlink() && fs::read_to_string(&real).unwrap().contains("/bin/tabreins"));
        assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
