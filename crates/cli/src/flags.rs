//! The flags that every door shares: which browser, which session, which sites and which folders.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::{Map, Value};
use tabreins_hub::HubClient;
use tabreins_hub::grid::{self, GridBrowser, WebDriver};
use tabreins_link::launch::LaunchOptions;
use tabreins_link::{AgentSession, BrowserChoice, Files, Home, random_id};
use tabreins_protocol::guards::{Confirm, Guards};
use tabreins_protocol::hub::HubAddress;
use tabreins_protocol::wire::{Door, SessionSpec};
use tabreins_protocol::{ErrorCode, SitePattern, ToolError};

use crate::bundle;

pub const HEADING: &str = "Browser and session";
const SESSION_VARIABLE: &str = "TABREINS_SESSION";
const NAME_CHARS: usize = 100;

#[derive(Args, Default)]
pub struct WhichSession {
    /// Use the running browser of this name. With --launch, it is chromium, chrome, edge, brave, vivaldi,
    /// chrome-for-testing, firefox or a program's path
    #[arg(long, value_name = "NAME")]
    browser: Option<String>,
    /// Name the session and its tab group. A shell otherwise takes TABREINS_SESSION, or else the working directory
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
}

#[derive(Args, Default)]
#[command(next_help_heading = HEADING)]
pub struct SessionFlags {
    /// Start a separate browser with an empty profile, instead of using yours. It never asks for permission
    #[arg(long, group = "own_browser")]
    launch: bool,
    /// Use the browser that is paired at this hub, with the token in TABREINS_HUB_TOKEN
    #[arg(long, value_name = "URL", conflicts_with_all = ["launch", "grid", "headed", "profile_dir"])]
    hub: Option<HubAddress>,
    /// Get browsers from this WebDriver server, such as a Selenium Grid. Only `mcp` and `run` can
    #[arg(long, value_name = "URL", group = "own_browser", conflicts_with = "profile_dir")]
    grid: Option<WebDriver>,
    /// The name by which the grid's nodes reach this machine
    #[arg(long, value_name = "HOST[:PORT]", requires = "grid")]
    grid_callback: Option<HubAddress>,
    /// More capabilities to ask of the grid. They are merged in, and lists are joined
    #[arg(long, value_name = "JSON", requires = "grid", value_parser = json_object)]
    grid_capabilities: Option<Map<String, Value>>,
    /// Show the launched browser's window
    #[arg(long, requires = "own_browser")]
    headed: bool,
    /// Keep the launched browser's profile in this folder, which must be empty or made by Tabreins
    #[arg(long, value_name = "DIR", requires = "launch")]
    profile_dir: Option<PathBuf>,
    #[command(flatten)]
    which: WhichSession,
    /// Block every site but this one. Repeat it for several
    #[arg(long, value_name = "PATTERN")]
    allow: Vec<SitePattern>,
    /// Block this site, even if --allow names it. Repeat it for several
    #[arg(long, value_name = "PATTERN")]
    block: Vec<SitePattern>,
    /// With `risky`, ask before paying, sending, publishing, deleting or changing access. With `writes`, also ask
    /// before any request that can change data
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    confirm: Vec<Confirm>,
    /// Once this site has been read, ask before taking anything to another. Repeat it for several
    #[arg(long, value_name = "PATTERN")]
    sensitive: Vec<SitePattern>,
    /// Let tools read and write files only in this folder, instead of the working directory. Repeat it for several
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
        let guards = Guards { confirm: self.confirm.iter().max().copied(), sensitive: self.sensitive.clone() };
        Ok(SessionSpec { door, key, title, lasting, unattended: false, allow, block, guards })
    }

    pub fn open(&self, home: Home, spec: SessionSpec) -> Result<AgentSession, ToolError> {
        let working = working_folder()?;
        let files = Files::new(&self.files, &working, &home)?;
        let browser = self.which.browser.clone();
        if let Some(address) = self.hub.clone() {
            if spec.door == Door::Relay {
                return Err(ErrorCode::InvalidArgument
                    .with("`relay` does not work through a hub. Run it on the browser's machine."));
            }
            return Ok(AgentSession::remote(Arc::new(HubClient::new(address, browser)?), spec, files));
        }
        if let Some(driver) = self.grid.clone() {
            return Ok(AgentSession::remote(Arc::new(self.grid(driver, &spec)?), spec, files));
        }
        let choice = if self.launch {
            let profile_dir = self.profile_dir.as_ref().map(|folder| working.join(folder));
            BrowserChoice::Launch(LaunchOptions { browser, headed: self.headed, profile_dir })
        } else {
            BrowserChoice::Running(browser)
        };
        Ok(AgentSession::new(home, spec, choice, files))
    }

    fn grid(&self, driver: WebDriver, spec: &SessionSpec) -> Result<GridBrowser, ToolError> {
        if !matches!(spec.door, Door::Mcp | Door::Flow) {
            let advice = "--grid is for `mcp` and `run`, because its browser ends with the command. Try --launch.";
            return Err(ErrorCode::InvalidArgument.with(advice));
        }
        GridBrowser::new(grid::GridOptions {
            driver,
            browser: self.which.browser.clone(),
            headed: self.headed,
            callback: self.grid_callback.clone(),
            capabilities: self.grid_capabilities.clone(),
            allow: spec.allow.clone(),
            block: spec.block.clone(),
            bundle: bundle::extension,
        })
    }
}

fn json_object(text: &str) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_str(text)
}

fn working_folder() -> Result<PathBuf, ToolError> {
    std::env::current_dir()
        .map_err(|error| ErrorCode::FileError.with(format!("the working directory is gone: {error}.")))
}
