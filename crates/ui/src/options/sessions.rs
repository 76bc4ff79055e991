//! The agents at work, what each was allowed for its session, and Stop.

use sycamore::prelude::*;
use tabreins_protocol::{
    rules::Grant,
    screens::{Command, LiveSession},
};
use tabreins_webext::i18n::message;

use super::{hint, row};
use crate::{wording, worker::Worker};

pub fn list(worker: Worker) -> View {
    let sessions = worker.watch(|overview| overview.sessions.clone());
    let all_stopped = worker.watch(|overview| overview.all_stopped);
    view! {
        ul(class="rows") { Indexed(list=sessions, view=move |live| session(worker, live)) }
        (sessions.with(Vec::is_empty).then(|| hint("sessionsNone")))
        div(class="controls") {
            (if all_stopped.get() {
                View::from(vec![worker.button("resumeAll", "", Command::ResumeAll), hint("allStopped")])
            } else {
                View::from(vec![worker.button("stopAll", "", Command::StopAll), hint("stopShortcut")])
            })
        }
    }
}

fn session(worker: Worker, LiveSession { id, name, door, stopped, grants, denials }: LiveSession) -> View {
    let decision = |state_key, label_key, Grant { site, level }| {
        let shown = site.to_string();
        let forget = worker.button(label_key, &shown, Command::Forget { session: id.clone(), site });
        row(shown, message(state_key, &[&wording::level(level)]), forget)
    };
    let granted = grants.into_iter().map(|grant| decision("sessionGranted", "revoke", grant));
    let denied = denials.into_iter().map(|denial| decision("sessionDenied", "forget", denial));
    let decisions: Vec<View> = granted.chain(denied).collect();

    let (state, control) = if stopped {
        (
            message("sessionStopped", &[&wording::door(door)]),
            worker.button("resume", &name, Command::Resume { session: id }),
        )
    } else {
        (wording::door(door), worker.button("stop", &name, Command::Stop { session: id }))
    };
    let heading = row(name, state, control);
    view! { (heading) li(class="nested") { ul(class="rows") { (decisions) } } }
}
