//! Clients come and go; their sessions begin, resume and end.

use std::{cell::RefCell, rc::Rc, time::Duration};

use futures::future::join_all;
use tabreins_protocol::{
    ErrorCode,
    guards::Guards,
    wire::{ClientId, Door, SessionSpec},
};

use super::Engine;
use crate::{
    Result,
    gate::SessionGate,
    sessions::{Activity, CallQueue, Flow, GifFrames, SessionId, SessionRecord},
    view::Refs,
};

/// Sweeps come every half minute. After a longer gap the machine was asleep, and so were the clients.
const ASLEEP: Duration = Duration::from_secs(90);

pub(super) struct Session {
    pub id: SessionId,
    pub refs: Rc<RefCell<Refs>>,
    pub flow: RefCell<Flow>,
    pub gif_frames: RefCell<GifFrames>,
    pub activity: RefCell<Activity>,
    /// The gate of the client that called last. It judges what the session's pages do between calls.
    pub gate: RefCell<Rc<SessionGate>>,
    /// Tabs are placed one at a time, so that two of them do not each start a group.
    pub placing: CallQueue,
    /// Busy while a call asks for a new tab and loads it.
    pub opening: CallQueue,
}

pub(super) struct Client {
    spec: SessionSpec,
    /// Clients of one session share its grants, but each has its own flags.
    gate: Option<Rc<SessionGate>>,
    /// Where numbering stood when the session was swept away under a client that was only paused.
    ref_ceiling: u32,
}

impl Engine {
    pub fn join(&self, client: ClientId, spec: SessionSpec) {
        self.clients.borrow_mut().insert(client.clone(), Client { spec, gate: None, ref_ceiling: 0 });
        self.heartbeat(&client);
    }

    /// The guards that the client asked for, as they have arrived here.
    pub fn guards_of(&self, client: &ClientId) -> Guards {
        self.clients.borrow().get(client).map(|client| client.spec.guards.clone()).unwrap_or_default()
    }

    pub fn heartbeat(&self, client: &ClientId) {
        let session = self.clients.borrow().get(client).and_then(|client| self.session(&SessionId::of(&client.spec)));
        session.inspect(|session| session.activity.borrow_mut().hear(self.now()));
    }

    /// A client that did not `quit` may be back, so its session waits for the sweep.
    pub fn leave(self: &Rc<Self>, client: &ClientId, quit: bool) {
        let Some(Client { spec, .. }) = self.clients.borrow_mut().remove(client) else { return };
        let id = SessionId::of(&spec);
        let alone = self.clients.borrow().values().all(|other| SessionId::of(&other.spec) != id);
        if quit && alone && !spec.lasting {
            self.end_session(&id);
            self.forget_marks(&spec);
        }
    }

    /// Ends the client's session now, even a lasting one.
    pub fn end_session_of(self: &Rc<Self>, client: &ClientId) {
        let Some(spec) = self.clients.borrow().get(client).map(|client| client.spec.clone()) else { return };
        self.end_session(&SessionId::of(&spec));
        self.forget_marks(&spec);
    }

    /// A conversation that is opened again still holds all that it read.
    fn forget_marks(&self, spec: &SessionSpec) {
        if spec.door != Door::Chat {
            self.deps.gate.forget_marks(&SessionId::of(spec).0);
        }
    }

    /// Ends the sessions that were abandoned.
    pub fn sweep(self: &Rc<Self>) {
        let now = self.now();
        let slept = now.saturating_sub(self.swept_at.replace(now)) > ASLEEP;
        for (id, spec) in self.sessions() {
            let Some(session) = self.session(&id) else { continue };
            if slept {
                session.activity.borrow_mut().hear(now);
            } else if session.activity.borrow().is_abandoned(spec.lasting, now) {
                self.end_session(&id);
            }
        }
    }

    pub(super) fn session(&self, id: &SessionId) -> Option<Rc<Session>> {
        self.sessions.borrow().get(id).cloned()
    }

    /// The client's session, which begins with its first call, and the gate for that client.
    pub(super) fn session_for(&self, client: &ClientId) -> Result<(Rc<Session>, Rc<SessionGate>)> {
        let mut clients = self.clients.borrow_mut();
        let unknown = || ErrorCode::Interrupted.with("the extension restarted. No input was sent; call again.");
        let client = clients.get_mut(client).ok_or_else(unknown)?;
        let gate = client.gate.get_or_insert_with(|| self.gate_for(&client.spec)).clone();
        if let Some(session) = self.session(&SessionId::of(&client.spec)) {
            session.gate.replace(gate.clone());
            return Ok((session, gate));
        }
        let record = self.ledger.borrow_mut().add_session(&client.spec, client.ref_ceiling).clone();
        drop(clients);
        let session = self.make_session(&record, gate.clone(), Flow::default());
        self.announce();
        Ok((session, gate))
    }

    pub(super) fn resume_sessions(&self) {
        let records: Vec<_> = self.ledger.borrow().sessions.values().cloned().collect();
        for record in records {
            self.make_session(&record, self.gate_for(&record.spec), Flow::resumed());
        }
    }

    fn gate_for(&self, spec: &SessionSpec) -> Rc<SessionGate> {
        Rc::new(self.deps.gate.session(&SessionId::of(spec).0, spec))
    }

    fn make_session(&self, record: &SessionRecord, gate: Rc<SessionGate>, flow: Flow) -> Rc<Session> {
        let session = Rc::new(Session {
            id: SessionId::of(&record.spec),
            refs: Rc::new(RefCell::new(Refs::after(record.ref_ceiling))),
            flow: RefCell::new(flow),
            gif_frames: RefCell::default(),
            activity: RefCell::new(Activity::new(self.now())),
            gate: RefCell::new(gate),
            placing: CallQueue::default(),
            opening: CallQueue::default(),
        });
        self.sessions.borrow_mut().insert(session.id.clone(), session.clone());
        session
    }

    /// The session is gone when this returns, with its grants, questions and calls. Its tabs go soon after.
    fn end_session(self: &Rc<Self>, id: &SessionId) {
        let session = self.sessions.borrow_mut().remove(id);
        let record = self.ledger.borrow_mut().sessions.remove(id);
        let gate = session.as_ref().map(|session| Rc::new(session.gate.borrow().end_for_clearing_up()));
        let ended = ErrorCode::Interrupted.with("the session ended.");
        let tabs: Vec<_> = self.tabs_of(id).into_iter().filter_map(|tab| self.remove_tab(tab, &ended)).collect();
        self.pool.borrow_mut().leave(id);
        self.forget_flow(id);
        for client in self.clients.borrow_mut().values_mut().filter(|client| SessionId::of(&client.spec) == *id) {
            client.gate = None;
            client.ref_ceiling = record.as_ref().map_or(client.ref_ceiling, |record| record.ref_ceiling);
        }
        self.announce();
        let engine = self.clone();
        self.spawn(async move {
            let (Some(gate), Some(record)) = (gate, record) else { return };
            join_all(tabs.into_iter().map(|tab| engine.clear_away(tab, &gate, &record.windows))).await;
            join_all(record.windows.iter().map(|window| engine.close_own_window(window))).await;
            engine.save().await;
        });
    }
}
