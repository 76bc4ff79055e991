//! An agent's session, as every native door uses it: arguments in, an outcome out.

mod cdp;
mod choosing;
#[cfg(feature = "scripts")]
mod code;
mod connection;
mod guards;
mod local_route;
mod routes;

use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::{Map, Value};
use tabreins_protocol::tools::{Batch, Tabs, TabsAction};
use tabreins_protocol::wire::{Attachment, Progress, SessionSpec};
use tabreins_protocol::{ErrorCode, Outcome, Part, Request, ToolArgs, ToolError, limits};
use tokio::sync::Mutex;

pub use self::cdp::CdpStream;
pub(crate) use self::connection::greet;
use self::local_route::LocalRoute;
pub use self::routes::Remote;
use self::routes::Route;
use crate::launch::LaunchOptions;
use crate::uploads::Uploads;
use crate::{Files, Home, ocr};

/// Often enough that a new host hears of an idle session long before the extension gives it up.
const HEARTBEAT: Duration = Duration::from_secs(10);
/// Added to a call's own deadline, which the extension enforces.
const GRACE: Duration = Duration::from_secs(30);
const RELAUNCHED: &str = "The launched browser had ended, so a new one was started. The earlier tabs are gone.";

#[derive(Clone)]
pub enum BrowserChoice {
    /// A browser that is already running: the one with this name, or the only one.
    Running(Option<String>),
    Launch(LaunchOptions),
}

pub struct AgentSession {
    route: Arc<Mutex<Route>>,
    files: Files,
}

impl AgentSession {
    /// Reaches for a browser only when it is first needed, and again whenever it was lost.
    pub fn new(home: Home, spec: SessionSpec, browser: BrowserChoice, files: Files) -> Self {
        Self::along(Route::Local(Box::new(LocalRoute::new(home, spec, browser))), files)
    }

    /// Like [`Self::new`], for a browser on another machine.
    pub fn remote(remote: Arc<dyn Remote>, spec: SessionSpec, files: Files) -> Self {
        Self::along(Route::far(remote, spec), files)
    }

    /// Another session in this one's browser, or on a grid in one of its own.
    pub async fn sibling(&self, spec: SessionSpec) -> Result<Self, ToolError> {
        let mut route = self.route.lock().await.branch(spec).await?;
        if matches!(route, Route::Remote(_)) {
            route.connection().await?;
        }
        Ok(Self::along(route, self.files.clone()))
    }

    fn along(route: Route, files: Files) -> Self {
        let route = Arc::new(Mutex::new(route));
        tokio::spawn(beat(Arc::downgrade(&route)));
        Self { route, files }
    }

    /// Starts a browser that is to be launched, so that it is ready sooner. A failure shows at the first call.
    pub async fn warm_up(&self) {
        self.route.lock().await.warm_up().await;
    }

    /// What the person sees as the session's name in browsers that it has yet to join.
    pub async fn set_title(&self, title: String) {
        self.route.lock().await.set_title(title);
    }

    /// Dropping the future cancels the call.
    pub async fn call(&self, tool: &str, args: Value, report: impl Fn(Progress)) -> Outcome {
        match Request::parse(tool, args) {
            Ok(request) => self.perform(&request, report).await,
            Err(error) => error.into(),
        }
    }

    pub async fn perform(&self, request: &Request, report: impl Fn(Progress)) -> Outcome {
        self.perform_given(request, Map::new(), report).await
    }

    /// A script gets `vars`.
    pub async fn perform_given(
        &self,
        request: &Request,
        vars: Map<String, Value>,
        report: impl Fn(Progress),
    ) -> Outcome {
        match &request.args {
            ToolArgs::Code(code) => self.run_script(request, code, vars, report).await,
            _ => self.try_perform(request, None, report).await,
        }
        .unwrap_or_else(Outcome::from)
    }

    #[cfg(not(feature = "scripts"))]
    async fn run_script(
        &self,
        _: &Request,
        _: &impl Sync,
        _: Map<String, Value>,
        _: impl Fn(Progress),
    ) -> Result<Outcome, ToolError> {
        Err(ErrorCode::Unsupported
            .with("this tabreins was built without its default features, and so runs no scripts."))
    }

    /// For an upload whose content is in memory: its `paths` name these, and no file is read.
    pub async fn perform_with(
        &self,
        request: &Request,
        content: Vec<Attachment>,
        report: impl Fn(Progress),
    ) -> Outcome {
        self.try_perform(request, Some(content), report).await.unwrap_or_else(Outcome::from)
    }

    async fn try_perform(
        &self,
        request: &Request,
        content: Option<Vec<Attachment>>,
        report: impl Fn(Progress),
    ) -> Result<Outcome, ToolError> {
        let args = Value::from(request.written.clone());
        if args.to_string().len() > limits::MESSAGE_BYTES {
            return Err(ErrorCode::TooLarge.with("a call's arguments may be 10 MB at most. Send less at once."));
        }
        if let ToolArgs::Tabs(Tabs { action, browser, .. }) = &request.args
            && (browser.is_some() || *action == Some(TabsAction::Use))
        {
            let name = self.route.lock().await.switch_to(browser.clone()).await?;
            if *action == Some(TabsAction::Use) {
                return Ok(Part::Did(format!("Using browser {name:?}.")).into());
            }
        }
        let uploads = content.map_or_else(|| self.files.prepare(request), |content| Ok(Uploads::in_memory(content)))?;
        let (connection, was_relaunched) = {
            let mut route = self.route.lock().await;
            (route.connection().await?, route.take_relaunch())
        };
        let answer = connection.call((request.tool.name, args, uploads), patience(request), report).await;
        let mut outcome = answer.unwrap_or_else(Outcome::from);
        if was_relaunched {
            match outcome.error.take() {
                Some(error) => outcome.error = Some(error.and(RELAUNCHED)),
                None => outcome.parts.insert(0, Part::Note(RELAUNCHED.to_owned())),
            }
        }
        let limited = connection.is_distant.then(|| self.files.limited_to(request));
        Ok(limited.as_ref().unwrap_or(&self.files).store_results(ocr::read_pictures(outcome, request.timeout()).await))
    }

    /// A DevTools connection onto this session's tabs. The session goes on when it is dropped.
    pub async fn cdp(&self) -> Result<CdpStream, ToolError> {
        Ok(CdpStream(self.route.lock().await.further_stream().await?))
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Leaves the browser. A lasting session goes on without this process.
    pub async fn close(&self) {
        self.route.lock().await.leave(false).await;
    }

    /// Ends the session now, lasting or not.
    pub async fn end(&self) -> Result<(), ToolError> {
        let mut route = self.route.lock().await;
        let joined = route.connection().await.map(drop);
        route.leave(true).await;
        joined
    }
}

fn patience(request: &Request) -> Duration {
    let rounds = if let ToolArgs::Batch(Batch { repeat: Some(rounds), .. }) = request.args { rounds } else { 1 };
    let steps: Duration = request.each().into_iter().map(Request::timeout).sum();
    (steps * rounds).max(request.timeout()) + GRACE
}

async fn beat(route: Weak<Mutex<Route>>) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        let Some(route) = route.upgrade() else { return };
        route.lock().await.beat().await;
    }
}
