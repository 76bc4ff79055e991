//! The page bridge: a web app that the person allows reads their other tabs, through the gate and without owning them.

mod capture;
mod dom;
mod extract;
mod failure;
mod message;
mod script;
mod tabs;
mod visit;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::HashMap,
    rc::{Rc, Weak},
};

pub use failure::{BridgeError, Code};
use futures::FutureExt;
pub use message::AppReply;
use message::{BridgeOp, RequestKey, StepProgress};
pub use script::{Sandbox, SandboxRun};
use serde_json::{Value, json};
use tabreins_protocol::{ErrorCode, Outcome, SitePattern, TabId, limits, wire::Progress};

use crate::{
    Call, Clock, Result,
    browser::Browser,
    canvas::Canvas,
    converter::Converter,
    driver::Drivers,
    gate::{Gate, SessionGate},
    sessions::CallQueue,
    store::Store,
};

/// How many requests of one page may run at once.
const MOST_RUNNING: usize = 100;

/// What the bridge works with.
pub struct BridgeDeps {
    pub browser: Rc<dyn Browser>,
    /// Their tabs are the person's, so they must not attach a debugger.
    pub drivers: Rc<dyn Drivers>,
    pub canvas: Rc<dyn Canvas>,
    pub converter: Rc<dyn Converter>,
    pub store: Rc<dyn Store>,
    pub clock: Rc<dyn Clock>,
    pub gate: Rc<Gate>,
    /// Absent in a build that runs no scripts.
    pub sandbox: Option<Rc<dyn Sandbox>>,
    /// Whether an agent's session holds the tab.
    pub is_agents: Box<dyn Fn(TabId) -> bool>,
}

pub struct Bridge {
    deps: BridgeDeps,
    capturing: Cell<bool>,
    queues: RefCell<HashMap<TabId, CallQueue>>,
    sessions: RefCell<HashMap<SitePattern, Weak<AppSession>>>,
}

/// Ends with the last page of its app.
struct AppSession(Rc<SessionGate>);

/// One page of a web app, for as long as it is connected.
pub struct App {
    bridge: Rc<Bridge>,
    origin: SitePattern,
    /// Absent when an extension frames the app outside any tab, as in a side panel.
    tab: Option<TabId>,
    session: OnceCell<Rc<AppSession>>,
    running: RefCell<Vec<(RequestKey, Call)>>,
}

type Answer<T = Value> = Result<T, BridgeError>;
type Replies = Rc<dyn Fn(AppReply)>;

impl Bridge {
    pub fn new(deps: BridgeDeps) -> Rc<Self> {
        Rc::new(Self { deps, capturing: Cell::default(), queues: RefCell::default(), sessions: RefCell::default() })
    }

    /// `None` unless the origin is allowed.
    pub fn admit(self: &Rc<Self>, origin: SitePattern, tab: Option<TabId>) -> Option<Rc<App>> {
        let (session, running) = Default::default();
        let app = App { bridge: self.clone(), origin, tab, session, running };
        app.is_allowed().then(|| Rc::new(app))
    }

    fn session_of(&self, origin: &SitePattern) -> Rc<AppSession> {
        let mut sessions = self.sessions.borrow_mut();
        sessions.get(origin).and_then(Weak::upgrade).unwrap_or_else(|| {
            let session = Rc::new(AppSession(Rc::new(self.deps.gate.web_app_session(origin))));
            sessions.insert(origin.clone(), Rc::downgrade(&session));
            session
        })
    }
}

impl Drop for AppSession {
    fn drop(&mut self) {
        self.0.end();
        self.0.forget_marks();
    }
}

impl App {
    pub fn is_allowed(&self) -> bool {
        self.bridge.deps.gate.allows_web_app(&self.origin)
    }

    /// Serves one request, given as JSON text. Requests begin in the order in which these futures are first polled.
    pub async fn serve(self: Rc<Self>, request: String, say: impl Fn(AppReply) + 'static) {
        let say: Replies = Rc::new(say);
        let answer = async {
            let (key, operation) = message::parse(&request)?;
            self.run(key, operation, &say).await
        };
        say(answer.await.into());
    }

    /// The page has gone, or is no longer allowed.
    pub fn leave(&self) {
        for (_, call) in self.running.borrow().iter() {
            call.cancel(ErrorCode::Interrupted.with("the app left."));
        }
    }

    async fn run(&self, key: RequestKey, operation: BridgeOp, say: &Replies) -> Answer {
        match operation {
            BridgeOp::Ping => return Ok(json!({"alive": true, "version": message::VERSION})),
            BridgeOp::Cancel(which) => {
                let call = self.call_of(&RequestKey { request_id: which.request_id, ..key });
                let cancelled =
                    call.inspect(|call| call.cancel(ErrorCode::Interrupted.with("the app cancelled this.")));
                return Ok(json!({"cancelled": cancelled.is_some()}));
            }
            _ if self.call_of(&key).is_some() => {
                return Err(ErrorCode::InvalidArgument
                    .with("a request with this `requestId` is still running.")
                    .into());
            }
            _ if self.running.borrow().len() >= MOST_RUNNING => {
                let message = format!("{MOST_RUNNING} requests are running already. Wait for their answers.");
                return Err(ErrorCode::TooLarge.with(message).into());
            }
            _ => {}
        }
        let call = self.call_for(&operation, say.clone());
        self.running.borrow_mut().push((key.clone(), call.clone()));
        let answer = self.perform(&call, operation, say).await;
        self.running.borrow_mut().retain(|(running, _)| *running != key);
        cancellation(&call).map_or(answer, Err)
    }

    async fn perform(&self, call: &Call, operation: BridgeOp, say: &Replies) -> Answer {
        let (name, otherwise, work) = match operation {
            BridgeOp::ListTabs => ("LIST_TABS", Code::Unknown, self.list_tabs().boxed_local()),
            BridgeOp::GetTabInfo => ("GET_TAB_INFO", Code::Unknown, self.tab_info(call).boxed_local()),
            BridgeOp::ExtractCurrentPage => {
                ("EXTRACT_CURRENT_PAGE", Code::ExtractionFailed, self.extract_current(call).boxed_local())
            }
            BridgeOp::ExtractTab(one) => {
                ("EXTRACT_TAB", Code::ExtractionFailed, self.extract_tab(call, one.tab_id).boxed_local())
            }
            BridgeOp::CaptureScreenshot(one) => {
                ("CAPTURE_SCREENSHOT", Code::CaptureFailed, self.screenshot(call, one.tab_id).boxed_local())
            }
            BridgeOp::CaptureFullPage(asked) => {
                ("CAPTURE_FULL_PAGE", Code::CaptureFailed, self.full_page(call, asked, say).boxed_local())
            }
            BridgeOp::ExecuteScript(script) => {
                ("EXECUTE_SCRIPT", Code::ScriptError, self.execute(call, script).boxed_local())
            }
            // Each of its tabs is an entry in the log.
            BridgeOp::CaptureMultiTab(many) => return self.many_tabs(call, &many.tabs, say).boxed_local().await,
            BridgeOp::Ping | BridgeOp::Cancel(_) => return Ok(Value::Null),
        };
        self.supervised(call, name, work).await.map_err(|failure| failure.or(otherwise))
    }

    /// Runs `work` under Stop and into the audit log. Its answer is no outcome, so `work` hides in it what is secret.
    async fn supervised<T>(&self, call: &Call, name: &str, work: impl Future<Output = Answer<T>>) -> Answer<T> {
        let mut answer = None;
        let logged = async {
            // Or an agent that may act on the app's site could read every other site through it.
            let result = if self.tab.is_some_and(&self.bridge.deps.is_agents) {
                Err(ErrorCode::NotYours.with("an agent holds the app's own tab, so the bridge is closed to it.").into())
            } else {
                work.await
            };
            let error = answer.insert(result).as_ref().err().map(|failure| failure.logged_as.with(""));
            Outcome { error, ..Outcome::default() }
        };
        let outcome = self.gate().supervise(call, name, logged).await;
        // The gate may withhold an answer that was ready.
        if let (Some(Ok(_)), Some(error)) = (&answer, outcome.error) {
            return Err(error.into());
        }
        let answer = answer.unwrap_or_else(|| Err(ErrorCode::Stopped.with("").into()));
        answer.map_err(|failure| BridgeError {
            message: self.gate().hider().sentence(&failure.message).into_owned(),
            ..failure
        })
    }

    fn call_for(&self, operation: &BridgeOp, say: Replies) -> Call {
        let (scanned, allowed) = match operation {
            BridgeOp::CaptureFullPage(asked) => (Some(asked.tab_id), capture::WHOLE_PAGE_TIME),
            _ => (None, limits::CALL_TIME),
        };
        Call::new(self.bridge.deps.clock.clone(), allowed, Vec::new(), move |progress| {
            if let (Some(tab_id), Progress::Step { done, total, message }) = (scanned, progress) {
                let (step, total) = (done as usize, total.unwrap_or(done) as usize);
                say(AppReply::Progress { payload: StepProgress { step, total, tab_id, message } });
            }
        })
    }

    fn call_of(&self, key: &RequestKey) -> Option<Call> {
        self.running.borrow().iter().find(|(running, _)| running == key).map(|(_, call)| call.clone())
    }

    fn gate(&self) -> &Rc<SessionGate> {
        &self.session.get_or_init(|| self.bridge.session_of(&self.origin)).0
    }
}

fn cancellation(call: &Call) -> Option<BridgeError> {
    call.cancelled().now_or_never().map(|reason| BridgeError::from(reason).or(Code::Cancelled))
}
