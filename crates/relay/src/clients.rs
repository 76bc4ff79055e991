//! Which session a client gets. Clients that are connected together never share one, and a client that connects takes
//! up the session that was left last, so that reconnecting finds the same tabs, grants and Stop.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::join_all;
use tabreins_link::{Session, random_id};
use tabreins_protocol::ToolError;
use tabreins_protocol::wire::SessionSpec;
use tokio::time::Instant;

use crate::line::Line;

/// How long an unnamed session waits for its client to come back.
const KEPT_FOR: Duration = Duration::from_secs(120);
const TITLE: &str = "CDP client";

pub struct Clients {
    /// Keeps a launched browser between clients, and answers for the browser as a whole.
    browser: Arc<Session>,
    spec: SessionSpec,
    seats: Mutex<Vec<Seat>>,
}

struct Seat {
    session: Arc<Session>,
    /// The session that `--session` names. It lasts as long as the relay.
    named: bool,
    left_at: Option<Instant>,
}

/// A client's hold on its session.
pub struct Tenure {
    clients: Arc<Clients>,
    session: Arc<Session>,
}

impl Clients {
    pub(crate) fn new(browser: Session, spec: SessionSpec) -> Arc<Self> {
        let browser = Arc::new(browser);
        let named = spec.lasting.then(|| Seat { session: browser.clone(), named: true, left_at: Some(Instant::now()) });
        Arc::new(Self { browser, spec, seats: Mutex::new(named.into_iter().collect()) })
    }

    pub(crate) async fn warm_up(&self) {
        self.browser.set_title(self.title()).await;
        self.browser.warm_up().await;
    }

    pub(crate) async fn admit(self: &Arc<Self>) -> Result<(Tenure, Line), ToolError> {
        while let Some(tenure) = self.last_left() {
            match Line::to(&tenure.session).await {
                Ok(line) => return Ok((tenure, line)),
                Err(error) if Arc::ptr_eq(&tenure.session, &self.browser) => return Err(error),
                // Its browser has gone, and another may have come.
                Err(_) => self.seats().retain(|seat| !Arc::ptr_eq(&seat.session, &tenure.session)),
            }
        }
        let spec = SessionSpec { key: random_id(), title: self.title(), lasting: false, ..self.spec.clone() };
        let session = Arc::new(self.browser.sibling(spec).await?);
        let line = Line::to(&session).await?;
        self.seats().push(Seat { session: session.clone(), named: false, left_at: None });
        Ok((Tenure { clients: self.clone(), session }, line))
    }

    pub(crate) fn browser(&self) -> &Session {
        &self.browser
    }

    /// Every session of this relay. With none yet, one that sees what the person has shared.
    pub(crate) fn sessions(&self) -> Vec<Arc<Session>> {
        let seated: Vec<_> = self.seats().iter().map(|seat| seat.session.clone()).collect();
        if seated.is_empty() { vec![self.browser.clone()] } else { seated }
    }

    /// Leaves the browser. Unnamed sessions end, and so does a launched browser that no other session uses.
    pub async fn close(&self) {
        let seats = std::mem::take(&mut *self.seats());
        join_all(seats.iter().map(|seat| seat.session.close())).await;
        self.browser.close().await;
    }

    fn title(&self) -> String {
        if self.spec.lasting { self.spec.title.clone() } else { TITLE.into() }
    }

    fn last_left(self: &Arc<Self>) -> Option<Tenure> {
        let mut seats = self.seats();
        let seat = seats.iter_mut().filter(|seat| seat.left_at.is_some()).max_by_key(|seat| seat.left_at)?;
        seat.left_at = None;
        Some(Tenure { clients: self.clone(), session: seat.session.clone() })
    }

    async fn end_abandoned(&self) {
        let is_abandoned = |seat: &mut Seat| !seat.named && seat.left_at.is_some_and(|at| at.elapsed() >= KEPT_FOR);
        let abandoned: Vec<_> = self.seats().extract_if(.., is_abandoned).collect();
        join_all(abandoned.iter().map(|seat| seat.session.close())).await;
    }

    fn seats(&self) -> MutexGuard<'_, Vec<Seat>> {
        self.seats.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Tenure {
    fn drop(&mut self) {
        if let Some(seat) = self.clients.seats().iter_mut().find(|seat| Arc::ptr_eq(&seat.session, &self.session)) {
            seat.left_at = Some(Instant::now());
        }
        let clients = self.clients.clone();
        tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            clients.end_abandoned().await;
        });
    }
}
