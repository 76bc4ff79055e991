//! Which session a client gets. Clients that are connected together never share one, and a client that connects takes
//! up the session that was left last, so that reconnecting finds the same tabs, grants and Stop.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::join_all;
use tabreins_link::{AgentSession, random_id};
use tabreins_protocol::ToolError;
use tabreins_protocol::wire::SessionSpec;
use tokio::time::Instant;

use crate::router_client::RouterClient;

/// How long an unnamed session waits for its client to come back.
const KEPT_FOR: Duration = Duration::from_secs(120);
const TITLE: &str = "CDP client";

pub struct Clients {
    /// Keeps a launched browser between clients, and answers for the browser as a whole.
    browser: Arc<AgentSession>,
    spec: SessionSpec,
    kept_sessions: Mutex<Vec<KeptSession>>,
}

struct KeptSession {
    session: Arc<AgentSession>,
    /// The session that `--session` names. It lasts as long as the relay.
    named: bool,
    left_at: Option<Instant>,
}

/// A client's hold on its session.
pub struct SessionHold {
    clients: Arc<Clients>,
    session: Arc<AgentSession>,
}

impl Clients {
    pub(crate) fn new(browser: AgentSession, spec: SessionSpec) -> Arc<Self> {
        let browser = Arc::new(browser);
        let named =
            spec.lasting.then(|| KeptSession { session: browser.clone(), named: true, left_at: Some(Instant::now()) });
        Arc::new(Self { browser, spec, kept_sessions: Mutex::new(named.into_iter().collect()) })
    }

    pub(crate) async fn warm_up(&self) {
        self.browser.set_title(self.title()).await;
        self.browser.warm_up().await;
    }

    pub(crate) async fn admit(self: &Arc<Self>) -> Result<(SessionHold, RouterClient), ToolError> {
        while let Some(hold) = self.last_left() {
            match RouterClient::to(&hold.session).await {
                Ok(router) => return Ok((hold, router)),
                Err(error) if Arc::ptr_eq(&hold.session, &self.browser) => return Err(error),
                // Its browser has gone, and another may have come.
                Err(_) => self.kept_sessions().retain(|kept| !Arc::ptr_eq(&kept.session, &hold.session)),
            }
        }
        let spec = SessionSpec { key: random_id(), title: self.title(), lasting: false, ..self.spec.clone() };
        let session = Arc::new(self.browser.sibling(spec).await?);
        let router = RouterClient::to(&session).await?;
        self.kept_sessions().push(KeptSession { session: session.clone(), named: false, left_at: None });
        Ok((SessionHold { clients: self.clone(), session }, router))
    }

    pub(crate) fn browser(&self) -> &AgentSession {
        &self.browser
    }

    /// Every session of this relay. With none yet, one that sees what the person has shared.
    pub(crate) fn sessions(&self) -> Vec<Arc<AgentSession>> {
        let sessions: Vec<_> = self.kept_sessions().iter().map(|kept| kept.session.clone()).collect();
        if sessions.is_empty() { vec![self.browser.clone()] } else { sessions }
    }

    /// Leaves the browser. Unnamed sessions end, and so does a launched browser that no other session uses.
    pub async fn close(&self) {
        let kept_sessions = std::mem::take(&mut *self.kept_sessions());
        join_all(kept_sessions.iter().map(|kept| kept.session.close())).await;
        self.browser.close().await;
    }

    fn title(&self) -> String {
        if self.spec.lasting { self.spec.title.clone() } else { TITLE.into() }
    }

    fn last_left(self: &Arc<Self>) -> Option<SessionHold> {
        let mut kept_sessions = self.kept_sessions();
        let kept = kept_sessions.iter_mut().filter(|kept| kept.left_at.is_some()).max_by_key(|kept| kept.left_at)?;
        kept.left_at = None;
        Some(SessionHold { clients: self.clone(), session: kept.session.clone() })
    }

    async fn end_abandoned(&self) {
        let is_abandoned =
            |kept: &mut KeptSession| !kept.named && kept.left_at.is_some_and(|at| at.elapsed() >= KEPT_FOR);
        let abandoned: Vec<_> = self.kept_sessions().extract_if(.., is_abandoned).collect();
        join_all(abandoned.iter().map(|kept| kept.session.close())).await;
    }

    fn kept_sessions(&self) -> MutexGuard<'_, Vec<KeptSession>> {
        self.kept_sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for SessionHold {
    fn drop(&mut self) {
        if let Some(kept) =
            self.clients.kept_sessions().iter_mut().find(|kept| Arc::ptr_eq(&kept.session, &self.session))
        {
            kept.left_at = Some(Instant::now());
        }
        let clients = self.clients.clone();
        tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            clients.end_abandoned().await;
        });
    }
}
