//! A session's route to a browser on this machine: choosing one, launching one, and finding it again after a break.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use interprocess::local_socket::tokio::Stream;
use tabreins_protocol::wire::{ClientId, SessionSpec};
use tabreins_protocol::{ErrorCode, ToolError};
use tokio::time::{Instant, sleep};

use super::BrowserChoice;
use super::choosing::{ChoiceFile, WantedBrowser};
use super::connection::{Connection, greet};
use crate::Home;
use crate::directory::{self, HostListing};
use crate::launch::{self, LaunchOptions, Lease, SessionMark, StartingKeeper};

/// How long a call waits for a browser that is starting, or whose host is being restarted.
const ARRIVAL_TIME: Duration = Duration::from_secs(40);
const LOOK_EVERY: Duration = Duration::from_millis(5);

pub struct LocalRoute {
    home: Home,
    pub spec: SessionSpec,
    mark: SessionMark,
    client_id: ClientId,
    launch: Option<LaunchOptions>,
    starting: Option<StartingKeeper>,
    asked_for: WantedBrowser,
    wanted: WantedBrowser,
    /// The instance of the browser that calls go to, once it has been reached.
    current: Option<String>,
    /// By instance. A session keeps its tabs in a browser that it has switched away from.
    connections: HashMap<String, Arc<Connection>>,
    leases: HashMap<PathBuf, Lease>,
    /// The launched browser that this session worked in has been replaced, and the agent has yet to hear of it.
    pub was_relaunched: bool,
}

impl LocalRoute {
    pub fn new(home: Home, spec: SessionSpec, browser: BrowserChoice) -> Self {
        let mark = SessionMark::of(&spec);
        let leased = || launch::leased_by(&home, &mark).map(WantedBrowser::LaunchedIn);
        let (asked_for, earlier, launch) = match browser {
            BrowserChoice::Running(Some(name)) => (WantedBrowser::Named(name), None, None),
            BrowserChoice::Running(None) => {
                (WantedBrowser::TheOnlyOne, ChoiceFile::of(&home, &mark).recall().or_else(leased), None)
            }
            BrowserChoice::Launch(options) => (WantedBrowser::TheOnlyOne, None, Some(options)),
        };
        Self {
            home,
            spec,
            mark,
            client_id: ClientId(crate::random_id()),
            launch,
            starting: None,
            wanted: earlier.unwrap_or_else(|| asked_for.clone()),
            asked_for,
            current: None,
            connections: HashMap::new(),
            leases: HashMap::new(),
            was_relaunched: false,
        }
    }

    /// The way for another session to the browser that this one uses.
    pub async fn branch(&mut self, spec: SessionSpec) -> Result<Self, ToolError> {
        self.connection().await?;
        let fresh = Self::new(self.home.clone(), spec, BrowserChoice::Running(None));
        Ok(Self { asked_for: self.wanted.clone(), wanted: self.wanted.clone(), ..fresh })
    }

    pub async fn connection(&mut self) -> Result<Arc<Connection>, ToolError> {
        let current = self.current.as_ref().and_then(|instance| self.connections.get(instance));
        let connection = match current.filter(|connection| connection.is_open()) {
            Some(connection) => connection.clone(),
            None => self.reach().await?.1,
        };
        self.note_use();
        Ok(connection)
    }

    /// Joins the session once more, as another client of the same browser.
    pub async fn further_stream(&mut self) -> Result<Stream, ToolError> {
        self.connection().await?;
        let running = directory::browsers(&self.home);
        let joining = (ClientId(crate::random_id()), self.spec.clone());
        let stream = greet(self.wanted.pick(&running)?, Some(joining)).await?;
        stream.ok_or_else(|| {
            ErrorCode::Interrupted.with("the tabreins process that serves the browser has just ended. Connect again.")
        })
    }

    /// Returns the browser's name. If it cannot be reached, the earlier choice stands.
    pub async fn switch_to(&mut self, name: Option<String>) -> Result<String, ToolError> {
        let earlier = self.wanted.clone();
        if let Some(name) = name {
            self.wanted = WantedBrowser::Named(name);
        }
        let (name, _) = self.reach().await.inspect_err(|_| self.wanted = earlier)?;
        self.note_use();
        Ok(name)
    }

    async fn reach(&mut self) -> Result<(String, Arc<Connection>), ToolError> {
        let deadline = Instant::now() + ARRIVAL_TIME;
        while Instant::now() < deadline {
            self.launch_if_needed().await?;
            match self.wanted.pick(&directory::browsers(&self.home)) {
                Ok(listing) => {
                    if let Some(connection) = self.join(listing).await? {
                        (self.wanted, self.current) = (WantedBrowser::of(listing), Some(listing.instance.clone()));
                        self.starting = None;
                        return Ok((listing.name.clone(), connection));
                    }
                }
                // A launched browser that is not listed yet is still starting.
                Err(_) if matches!(self.wanted, WantedBrowser::LaunchedIn(_)) && self.launch.is_some() => {}
                Err(_) if self.launched_one_runs() => {}
                Err(error) => {
                    // Unlike the person's browser, a launched one never comes back.
                    if matches!(self.wanted, WantedBrowser::LaunchedIn(_)) {
                        self.wanted = self.asked_for.clone();
                    }
                    return Err(error);
                }
            }
            sleep(LOOK_EVERY).await;
        }
        Err(ErrorCode::NoBrowser.with("the browser runs, but its extension did not connect. Run `tabreins doctor`."))
    }

    fn launched_one_runs(&self) -> bool {
        matches!(&self.wanted, WantedBrowser::LaunchedIn(folder) if launch::is_running(folder))
    }

    /// Launches at the start, and again after the launched browser has died.
    pub async fn launch_if_needed(&mut self) -> Result<(), ToolError> {
        let Some(options) = &self.launch else { return Ok(()) };
        if matches!(self.wanted, WantedBrowser::Named(_) | WantedBrowser::Earlier { .. }) || self.launched_one_runs() {
            return Ok(());
        }
        if let Some(failed) = self.starting.take() {
            return Err(failed.failure().await);
        }
        self.was_relaunched |= self.current.take().is_some();
        let _turn = if self.spec.lasting { launch::turn_to_launch(&self.home).await } else { None };
        if let Some(folder) = launch::leased_by(&self.home, &self.mark) {
            options.check_agrees_with(&folder)?;
            self.wanted = WantedBrowser::LaunchedIn(folder);
            return Ok(());
        }
        let (starting, lease) = launch::start(&self.home, options, &self.spec, &self.mark).await?;
        self.wanted = WantedBrowser::LaunchedIn(lease.folder().to_owned());
        self.leases.retain(|folder, _| launch::is_running(folder));
        self.leases.insert(lease.folder().to_owned(), lease);
        self.starting = Some(starting);
        Ok(())
    }

    /// None while the browser is without a host.
    async fn join(&mut self, listing: &HostListing) -> Result<Option<Arc<Connection>>, ToolError> {
        if let Some(open) = self.connections.get(&listing.instance).filter(|connection| connection.is_open()) {
            return Ok(Some(open.clone()));
        }
        if listing.away {
            return Ok(None);
        }
        if let Some(folder) = listing.launched.as_ref().filter(|folder| !self.leases.contains_key(*folder)) {
            let Ok(lease) = Lease::take(folder, &self.mark) else { return Ok(None) };
            self.leases.insert(folder.clone(), lease);
        }
        let Some(stream) = greet(listing, Some((self.client_id.clone(), self.spec.clone()))).await? else {
            listing.mark_away(&self.home);
            return Ok(None);
        };
        let connection = Arc::new(Connection::over(stream).asking_for_pieces(listing.asks_for_pieces));
        self.connections.insert(listing.instance.clone(), connection.clone());
        Ok(Some(connection))
    }

    /// A lasting session's time starts again with each call.
    fn note_use(&self) {
        if !self.spec.lasting {
            return;
        }
        ChoiceFile::of(&self.home, &self.mark).keep(&self.wanted);
        if let WantedBrowser::LaunchedIn(folder) = &self.wanted {
            self.leases.get(folder).inspect(|lease| lease.renew());
        }
    }

    /// Tells each browser that the agent is alive, through a new host if the old one has gone.
    pub async fn beat(&mut self) {
        if self.connections.values().any(|connection| !connection.is_open()) {
            for listing in directory::browsers(&self.home) {
                if self.connections.contains_key(&listing.instance) {
                    let _ = self.join(&listing).await;
                }
            }
        }
        self.connections.values().for_each(|connection| connection.heartbeat());
    }

    pub async fn leave(&mut self, end_session: bool) {
        if end_session {
            ChoiceFile::of(&self.home, &self.mark).keep(&WantedBrowser::TheOnlyOne);
        }
        // A browser that was never reached holds nothing worth keeping it for.
        let ended = end_session || !self.spec.lasting || self.starting.take().is_some();
        self.starting = None;
        for (_, connection) in self.connections.drain() {
            connection.quit(end_session).await;
        }
        for (_, lease) in self.leases.drain().filter(|_| ended) {
            lease.give_up().await;
        }
    }
}
