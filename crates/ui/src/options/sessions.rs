//! The agents at work, what each was allowed for its session, and Stop.

use sycamore::prelude::*;
use tabreins_protocol::{
    Level,
    screens::{Command, Decision, LiveSession, Overview, SharedTab},
    wire::Door,
};
use tabreins_webext::i18n::{message, text};

use super::{hint, row};
use crate::{
    places::{self, RowPlace},
    wording,
    worker::Worker,
};

#[derive(Clone, PartialEq)]
enum SessionRow {
    Agent { session: String, name: String, door: Door, stopped: bool },
    Decision { session: String, decision: Decision },
    Share { session: String, share: SharedTab },
}

pub fn list(worker: Worker) -> View {
    let lines = worker.watch(|overview| overview.sessions.iter().flat_map(lines_of).collect::<Vec<_>>());
    let key = |line: &SessionRow| match line.clone() {
        SessionRow::Agent { session, .. } => (session, None, None),
        SessionRow::Decision { session, decision } => (session, Some(decision), None),
        SessionRow::Share { session, share } => (session, None, Some(share)),
    };
    let rows = places::rows(lines, key, move |line, place| match line {
        SessionRow::Agent { session, name, door, stopped } => agent_row(worker, &place, session, name, door, stopped),
        SessionRow::Decision { session, decision } => decision_row(worker, &place, session, decision),
        SessionRow::Share { share, .. } => share_row(worker, &place, share),
    });
    let (for_all, state_key) = (for_all(worker), worker.watch(state_key));
    view! {
        div(class="controls") { (for_all) }
        ul(class="rows") { (rows) }
        (lines.with(Vec::is_empty).then(|| hint("sessionsNone")))
        p(class="hint", role="status") { (text(state_key.get())) }
    }
}

fn is_every_agent_stopped(overview: &Overview) -> bool {
    overview.all_stopped && overview.sessions.iter().all(|session| session.stopped)
}

fn state_key(overview: &Overview) -> &'static str {
    match (overview.all_stopped, is_every_agent_stopped(overview)) {
        (true, true) => "allStopped",
        (true, false) => "newOnesStopped",
        (false, _) => "stopShortcut",
    }
}

fn for_all(worker: Worker) -> View {
    let (can_stop, can_resume) = (worker.watch(|it| !is_every_agent_stopped(it)), worker.watch(|it| it.all_stopped));
    view! {
        (places::button(can_stop.get(), "stopAll", "", worker.sender(Command::StopAll)))
        (places::button(can_resume.get(), "resumeAll", "", worker.sender(Command::ResumeAll)))
    }
}

fn lines_of(live: &LiveSession) -> Vec<SessionRow> {
    let LiveSession { id, name, door, stopped, grants, denials, once, shares } = live.clone();
    let grants = grants.into_iter().map(Decision::Granted).chain(once.into_iter().map(Decision::GrantedOnce));
    let decisions = grants.chain(denials.into_iter().map(Decision::Denied));
    let shares = shares.into_iter().map(|share| SessionRow::Share { session: id.clone(), share });
    let decisions = decisions.map(|decision| SessionRow::Decision { session: id.clone(), decision });
    [SessionRow::Agent { session: id.clone(), name, door, stopped }]
        .into_iter()
        .chain(shares)
        .chain(decisions)
        .collect()
}

/// An agent that has gone is listed only while it is stopped, so Resume can remove its row.
fn agent_row(worker: Worker, place: &RowPlace, session: String, name: String, door: Door, stopped: bool) -> View {
    let state = match (place.is_removed, stopped) {
        (true, _) => text("sessionEnded"),
        (false, true) => message("sessionStopped", &[&wording::door(door)]),
        (false, false) => wording::door(door),
    };
    let resume = place.keeping(worker.sender(Command::Resume { session: session.clone() }));
    let resume = places::button(stopped && !place.is_removed, "resume", &name, resume);
    let stop = places::button(!stopped && !place.is_removed, "stop", &name, worker.sender(Command::Stop { session }));
    row(name, state, places::pair(resume, stop))
}

/// The way back is to share the tab again.
fn share_row(worker: Worker, place: &RowPlace, SharedTab { tab, site }: SharedTab) -> View {
    let (site, state) = (site.to_string(), place.state(message("sessionShared", &[&wording::level(Level::Read)])));
    let take_back = place.keeping(worker.sender(Command::TakeBack(tab)));
    let control = places::button(!place.is_removed, "takeBack", &site, take_back);
    view! { li(class="nested") { bdi { (site) } small { (state) } (control) } }
}

fn decision_row(worker: Worker, place: &RowPlace, session: String, decision: Decision) -> View {
    let (grant, state_key, label_key) = match &decision {
        Decision::Granted(grant) => (grant, "sessionGranted", "revoke"),
        Decision::GrantedOnce(grant) => (grant, "sessionOnce", "revoke"),
        Decision::Denied(denial) => (denial, "sessionDenied", "forget"),
    };
    let (site, state) = (grant.site.to_string(), place.state(message(state_key, &[&wording::level(grant.level)])));
    let forget = worker.sender(Command::Forget { session: session.clone(), decision: decision.clone() });
    let restore = worker.sender(Command::Restore { session: session.clone(), decision });
    let controls = place.undoable(label_key, &site, forget, restore);
    let is_over = worker.watch(move |overview| overview.sessions.iter().all(|live| live.id != session));
    view! { li(class="nested", hidden=is_over.get()) { bdi { (site) } small { (state) } (controls) } }
}
