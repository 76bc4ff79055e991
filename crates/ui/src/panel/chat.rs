//! The conversation that the panel shows, and what the person can do with it.

use std::{cell::RefCell, rc::Rc};

use futures::{channel::oneshot, future::AbortHandle};
use js_sys::{Date, Math};
use serde::de::IgnoredAny;
use sycamore::prelude::*;
use tabreins_chat::conversation::Conversation;
use tabreins_protocol::{
    chat::{Task, session_of},
    screens::{Command, Question},
};
use tabreins_webext::{call, i18n::text};
use wasm_bindgen_futures::spawn_local;

use super::{
    PanelScreen, approvals::ServerCall, composer, controls::focus, library::Library, tab_chip::ShownTab, to_worker,
    turn,
};
use crate::worker::Worker;

/// What starts a turn.
pub enum TurnStart {
    Message { text: String, tab: Option<ShownTab> },
    Retry,
}

#[derive(Clone, Copy)]
pub struct Chat {
    pub worker: Worker,
    pub library: Library,
    pub(super) screen: Signal<PanelScreen>,
    pub typed: Signal<String>,
    /// The text of the reply that is under way.
    pub writing: Signal<String>,
    /// Why the agent is waiting, if it is.
    pub status: Signal<String>,
    /// Ends the turn. Present while there is one.
    pub stopper: Signal<Option<AbortHandle>>,
    pub server_call: Signal<Option<ServerCall>>,
    /// The gate's questions about this conversation's calls.
    pub questions: ReadSignal<Vec<Question>>,
    /// Dropped once no question is open.
    pub awaiting_answers: Signal<Option<oneshot::Sender<()>>>,
    /// What lifts the person's Stop, while one holds for this conversation.
    pub resumption: ReadSignal<Option<Command>>,
    conversation: Signal<Rc<RefCell<Conversation>>>,
}

impl Chat {
    pub fn new(worker: Worker, library: Library) -> Self {
        let conversation = create_signal(Rc::new(RefCell::new(fresh())));
        let session = create_selector(move || conversation.with(|shown| session_of(&shown.borrow().head.id)));
        let overview = worker.watch(|it| (it.questions.clone(), it.sessions.clone(), it.all_stopped));
        let questions = create_selector(move || {
            let (session, (mut questions, ..)) = (session.get_clone(), overview.get_clone());
            questions.retain(|question| question.session == session);
            questions
        });
        let resumption = create_selector(move || {
            let (session, (_, sessions, all_stopped)) = (session.get_clone(), overview.get_clone());
            match sessions.iter().find(|live| live.id == session) {
                Some(live) => live.stopped.then_some(Command::Resume { session }),
                None => all_stopped.then_some(Command::ResumeAll),
            }
        });
        let (typed, writing, status, stopper, server_call, awaiting_answers) = Default::default();
        let screen = create_signal(PanelScreen::Chat);
        let chat = Self {
            worker,
            library,
            screen,
            typed,
            writing,
            status,
            stopper,
            server_call,
            questions,
            awaiting_answers,
            resumption,
            conversation,
        };
        create_effect(move || {
            if resumption.with(Option::is_some) {
                chat.stop();
            }
            if questions.with(Vec::is_empty) {
                awaiting_answers.set_silent(None);
            }
        });
        spawn_local(chat.reopen_latest());
        chat
    }

    /// The side panel goes on where it left off. A start page begins afresh.
    async fn reopen_latest(self) {
        if let Ok(None) = call::<Option<IgnoredAny>, _>("tabs.getCurrent", ()).await {
            self.library.refresh().await;
            let latest = self.library.heads.with_untracked(|heads| heads.first().map(|head| head.id.clone()));
            if let Some(id) = latest {
                self.open(id);
            }
        }
    }

    pub fn shown(self) -> Rc<RefCell<Conversation>> {
        self.conversation.get_clone_untracked()
    }

    pub fn id(self) -> String {
        self.shown().borrow().head.id.clone()
    }

    pub fn watch<T: PartialEq>(self, part: impl Fn(&Conversation) -> T + 'static) -> ReadSignal<T> {
        create_selector(move || self.conversation.with(|shown| part(&shown.borrow())))
    }

    pub fn redraw(self) {
        self.conversation.update(|_| ());
    }

    /// Shows the conversation as it is now, and stores it unless it is private.
    pub async fn changed(self) {
        let shown = self.shown();
        shown.borrow_mut().head.updated_ms = Date::now() as u64;
        if shown.borrow().is_private {
            self.library.problem.set(text("chatPrivate"));
        } else {
            let keeping = self.library.keep(&shown.borrow());
            keeping.await;
        }
        self.redraw();
    }

    pub fn is_working(self) -> bool {
        self.stopper.with(Option::is_some)
    }

    pub fn start(self, opening: TurnStart) {
        if self.is_working() || self.resumption.with(Option::is_some) {
            return;
        }
        let (stopper, stopped) = AbortHandle::new_pair();
        self.library.problem.set(String::new());
        self.stopper.set(Some(stopper));
        spawn_local(async move {
            turn::take(self, opening, stopped).await;
            self.stopper.set(None);
        });
    }

    pub fn stop(self) {
        self.stopper.get_clone_untracked().inspect(|stopper| stopper.abort());
    }

    pub fn begin(self) {
        self.turn_to(fresh());
    }

    pub fn open(self, id: String) {
        if id == self.id() {
            return self.screen.set(PanelScreen::Chat);
        }
        spawn_local(async move {
            if let Some(stored) = self.library.conversation(&id).await {
                self.turn_to(stored);
            }
        });
    }

    pub fn delete(self, id: String) {
        if id == self.id() && !self.leave_for(fresh()) {
            return;
        }
        spawn_local(async move { self.library.delete(&id).await });
    }

    fn turn_to(self, next: Conversation) {
        if self.leave_for(next) {
            self.screen.set(PanelScreen::Chat);
            focus(composer::FIELD);
        }
    }

    /// Leaving a conversation ends its session, which gives back its tabs and its grants.
    fn leave_for(self, next: Conversation) -> bool {
        let is_working = self.is_working();
        self.library.problem.set(if is_working { text("chatStopFirst") } else { String::new() });
        if !is_working {
            to_worker::send_off(self.id(), Task::End);
            self.conversation.set(Rc::new(RefCell::new(next)));
        }
        !is_working
    }
}

fn fresh() -> Conversation {
    Conversation::new(format!("{:x}-{:x}", Date::now() as u64, (Math::random() * 1e12) as u64))
}
