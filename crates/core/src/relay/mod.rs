//! The CDP router, behind both `tabreins relay` and the gateway door. It plays a browser whose only tabs are those of
//! one session.
//!
//! Raw CDP cannot be judged command by command, since a script that is added once runs in every later document. So the
//! router keeps one thing true instead: the client is shown a target only while the gate gives it full permission on
//! every frame in that target's process. Other documents are kept from loading, and a tab that gets one all the same is
//! withdrawn.

mod allowlist;
mod announcing;
mod attaching;
mod browser;
mod cookies;
mod deps;
mod events;
mod forwarding;
mod gateway;
mod guards;
mod interception;
mod message;
mod navigation;
mod outbox;
mod painting;
mod state;
#[cfg(test)]
mod tests;
mod worlds;

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
    time::Duration,
};

pub use deps::{Debugger, DebuggerEvent, EventHandler, HeldTab, Link, ListedTab, RouterDeps, SessionTabs, TabPurpose};
use futures::{FutureExt, channel::oneshot, future::Shared, select_biased};
use tabreins_protocol::{SitePattern, wire::Door};

use self::{
    message::{CdpCommand, CdpError, CdpResult, RawObject},
    outbox::Outbox,
    state::{CdpSession, RouterState},
};
use crate::{Call, Result, clock::unless, gate::PageSite, signal::Signal};

/// Clients give up after 30 s, and should hear `needs_approval` before that.
const ASKING_TIME: Duration = Duration::from_secs(25);
/// A script sends thousands of commands, so the log has a line for each kind, site and outcome this often.
const LOG_EVERY: Duration = Duration::from_secs(60);

pub struct Router {
    me: Weak<Router>,
    deps: RouterDeps,
    /// To the gate, a connection is one call.
    call: Call,
    state: RefCell<RouterState>,
    outbox: Outbox,
    /// Rung when a tab has arrived, a session has ended, or Stop has been pressed.
    changed: Signal,
    closed: Cell<bool>,
    /// Dropping the first ends the second, and with it every task.
    life: (Cell<Option<oneshot::Sender<()>>>, Shared<oneshot::Receiver<()>>),
}

/// A command on its way.
struct CdpCall {
    session: String,
    method: String,
    params: RawObject,
    /// For the audit log.
    site: Option<SitePattern>,
    routine: bool,
}

impl Router {
    pub fn start(deps: RouterDeps) -> Rc<Self> {
        let call = Call::new(deps.clock.clone(), ASKING_TIME, Vec::new(), |_| ());
        let withholds = !deps.gate.opens_every_site();
        let state =
            RefCell::new(RouterState { sessions: vec![CdpSession::default()], withholds, ..RouterState::default() });
        let (living, ended) = oneshot::channel();
        let (outbox, changed, closed) = Default::default();
        let life = (Cell::new(Some(living)), ended.shared());
        let router = Rc::new_cyclic(|me| Self { me: me.clone(), deps, call, state, outbox, changed, closed, life });
        if router.deps.door == Door::Gateway {
            router.serve_gateway();
        }
        router.spawn(async |router| router.follow_changes().await);
        router
    }

    /// Takes one message from the client. Commands reach the browser in the order in which they came.
    pub fn receive(&self, json: &str) {
        let command = match self.deps.door {
            Door::Gateway => self.unwrap_gateways(json),
            _ => serde_json::from_str(json).map(Some),
        };
        match command {
            Ok(Some(command)) => self.spawn(async |router| router.execute(command).await),
            Ok(None) => {}
            Err(cause) => {
                let id = message::parse::<RawObject>(json).and_then(|members| members.need("id"));
                self.reply(id.unwrap_or_default(), state::ROOT, Err(CdpError::unreadable(cause)));
            }
        }
    }

    /// Lets go of every tab, which stays the session's.
    pub fn close(&self) {
        if self.closed.replace(true) {
            return;
        }
        let tabs: Vec<_> = self.state.borrow().tabs.keys().copied().collect();
        tabs.into_iter().for_each(|tab| self.withdraw(tab));
        self.life.0.take();
        self.deps.gate.spend_once(&self.call);
        (self.deps.say)(None);
    }

    /// Ends when the router has been closed, or has hung up.
    pub async fn ended(&self) {
        let _ = self.life.1.clone().await;
    }

    async fn execute(&self, CdpCommand { id, session_id, method, params }: CdpCommand) {
        let (session, params) = (session_id.unwrap_or_default(), params.unwrap_or_default());
        let (mut job, started) =
            (CdpCall { session, method, params, site: None, routine: false }, self.deps.clock.now());
        let ends_session = job.method == "Browser.close";
        let answer = self.answer(&mut job).await;
        let answer = self.deps.gate.store_marks().await.map_err(CdpError::from).and(answer);
        let (done, refusal) = (answer.is_ok(), answer.as_ref().err().and_then(|fault| fault.ours));
        self.reply(id, &job.session, answer);
        if !job.routine || refusal.is_some() {
            self.log(&job.method, job.site.as_ref(), started, refusal);
        }
        if ends_session && done {
            self.close();
            self.deps.tabs.end();
        }
    }

    async fn answer(&self, job: &mut CdpCall) -> CdpResult {
        let subject = self.state.borrow().session(&job.session).inspect_err(|_| job.routine = true)?.subject.clone();
        job.site = subject.tab().and_then(|tab| self.state.borrow().page(tab)?.site().cloned());
        if job.method == "Browser.getVersion" {
            job.routine = true;
            return self.version();
        }
        self.deps.gate.check_not_stopped()?;
        let session = job.session.clone();
        let is_lost = || self.state.borrow().session(&session).err().filter(|_| subject.tab().is_some());
        let cut_short =
            self.changed.until(|| self.deps.gate.check_not_stopped().err().map(CdpError::from).or_else(is_lost));
        let outlives_session =
            matches!(job.method.as_str(), "Page.close" | "Target.closeTarget" | "Target.detachFromTarget");
        let work = Box::pin(self.dispatch(job, &subject));
        if outlives_session {
            return work.await;
        }
        // The interruption is looked at first: a result from a target that was withdrawn may be another site's.
        unless(work, cut_short).await.map_or_else(|answer| answer, Err)
    }

    /// Never ends while the session lasts.
    async fn follow_changes(&self) {
        let look = || {
            let is_over = self.deps.tabs.is_over();
            if !is_over {
                self.reconcile();
            }
            is_over.then_some(())
        };
        select_biased! {
            () = self.deps.tabs.changes().until(look).fuse() => {}
            () = self.deps.gate.changes().until(look).fuse() => {}
            () = self.changed.until(|| self.outbox.has_overflowed().then_some(())).fuse() => {}
        }
        self.close();
    }

    fn spawn(&self, work: impl AsyncFnOnce(&Router) + 'static) {
        let Some(router) = self.me.upgrade() else { return };
        self.deps.tabs.spawn(Box::pin(async move {
            let _ = unless(work(&router), router.life.1.clone()).await;
        }));
    }

    fn is_stopped(&self) -> bool {
        self.deps.gate.check_not_stopped().is_err()
    }

    fn check(&self, page_site: &PageSite) -> Result<()> {
        self.deps.gate.check_raw(&self.call, page_site)
    }

    async fn admit(&self, page_sites: &[PageSite]) -> Result<()> {
        self.deps.gate.admit_raw(&self.call.step(ASKING_TIME), page_sites).await
    }

    /// Sends one of the router's own commands, whose failure changes nothing.
    fn post(&self, link: &Link, method: &str, params: &str) {
        drop(self.deps.debugger.send(link, method, params));
    }

    fn send(&self, link: &Link, method: &str, params: &str) -> impl Future<Output = CdpResult> + use<> {
        self.deps.debugger.send(link, method, params).map(|answer| answer.map_err(CdpError::of_browser))
    }

    fn log(
        &self,
        method: &str,
        site: Option<&SitePattern>,
        started: Duration,
        error: Option<tabreins_protocol::ErrorCode>,
    ) {
        let is_name = method.len() <= 60 && method.chars().all(|it| it.is_ascii_alphabetic() || it == '.');
        let method = if is_name { method } else { "unknown" };
        let mut state = self.state.borrow_mut();
        // A line can come after its tab has gone, so this lasts.
        state.has_been_private |= self.deps.tabs.held().iter().any(|tab| tab.private);
        let site = site.filter(|_| !state.has_been_private);
        let (kind, now) = (format!("{method} {site:?} {error:?}"), self.deps.clock.now());
        if state.logged_at.get(&kind).is_none_or(|at| now.saturating_sub(*at) >= LOG_EVERY) {
            state.logged_at.retain(|_, at| now.saturating_sub(*at) < LOG_EVERY);
            state.logged_at.insert(kind, now);
            self.deps.gate.log(method, site, started, error);
        }
    }
}
