//! The flags that every door shares: which browser, which session, which sites and which folders.

use std::path::PathBuf;

use clap::Args;
use tabreins_link::launch::LaunchOptions;
use tabreins_link::{BrowserChoice, Files, Home, Session, random_id};
use tabreins_protocol::wire::{Door, SessionSpec};
use tabreins_protocol::{ErrorCode, SitePattern, ToolError};

const SESSION_VARIABLE: &str = "TABREINS_SESSION";
const NAME_CHARS: usize = 100;

#[derive(Args, Default)]
pub struct WhichSession {
    /// Which running browser; with --launch: chromium, chrome, edge, brave, vivaldi, firefox or a path
    #[arg(long, value_name = "NAME")]
    browser: Option<String>,
    /// Names the session and its tab group
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Browser and session")]
pub struct SessionFlags {
    /// Start a browser of its own, with a throwaway profile
    #[arg(long)]
    launch: bool,
    /// Show the launched browser's window
    #[arg(long, requires = "launch")]
    headed: bool,
    /// Keep the launched browser's profile here
    #[arg(long, value_name = "DIR", requires = "launch")]
    profile_dir: Option<PathBuf>,
    #[command(flatten)]
    which: WhichSession,
    /// Allow only these sites; repeatable
    #[arg(long, value_name = "PATTERN")]
    allow: Vec<SitePattern>,
    /// Refuse these sites; repeatable, and wins over --allow
    #[arg(long, value_name = "PATTERN")]
    block: Vec<SitePattern>,
    /// The only folders that tools read and write; repeatable [default: the working directory]
    #[arg(long, value_name = "DIR")]
    files: Vec<PathBuf>,
}

impl From<WhichSession> for SessionFlags {
    fn from(which: WhichSession) -> Self {
        Self { which, ..Self::default() }
    }
}

impl SessionFlags {
    pub fn spec(&self, door: Door) -> Result<SessionSpec, ToolError> {
        let inherited = || std::env::var(SESSION_VARIABLE).ok().filter(|name| door == Door::Shell && !name.is_empty());
        let (key, title, lasting) = match self.which.session.clone().or_else(inherited).as_deref().map(str::trim) {
            Some(name) if name.is_empty() || name.chars().count() > NAME_CHARS || name.contains(char::is_control) => {
                let advice = format!("a session's name is one line of 1 to {NAME_CHARS} characters.");
                return Err(ErrorCode::InvalidArgument.with(advice));
            }
            Some(name) => (name.to_owned(), name.to_owned(), true),
            None if door == Door::Shell => {
                let folder = working_folder()?;
                let title = folder.file_name().map_or("Shell".into(), |name| name.to_string_lossy());
                (folder.display().to_string(), title.into_owned(), true)
            }
            None => (random_id(), "Agent".to_owned(), false),
        };
        let (allow, block) = (self.allow.clone(), self.block.clone());
        Ok(SessionSpec { door, key, title, lasting, unattended: false, allow, block })
    }

    pub fn open(&self, home: Home, spec: SessionSpec) -> Result<Session, ToolError> {
        let working = working_folder()?;
        let files = Files::new(&self.files, &working, &home)?;
        let browser = self.which.browser.clone();
        let choice = if self.launch {
            let profile_dir = self.profile_dir.as_ref().map(|folder| working.join(folder));
            BrowserChoice::Launch(LaunchOptions { browser, headed: self.headed, profile_dir })
        } else {
            BrowserChoice::Running(browser)
        };
        Ok(Session::new(home, spec, choice, files))
    }
}

fn working_folder() -> Result<PathBuf, ToolError> {
    std::env::current_dir()
        .map_err(|error| ErrorCode::FileError.with(format!("the working directory is gone: {error}.")))
}
