//! The chat that the panel shows, and what the person can do with it. The runner holds the chat, and this is its copy.

use std::{cell::RefCell, rc::Rc};

use gloo_timers::callback::Interval;
use serde::de::IgnoredAny;
use sycamore::prelude::*;
use tabreins_chat::{conversation::Conversation, settings::ChatSettings};
use tabreins_protocol::{chat::session_of, screens::Command};
use tabreins_webext::{call, i18n::text};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::{
    PanelScreen, composer,
    controls::focus,
    library::Library,
    link::{Link, new_id},
};
use crate::{
    runner::{
        messages::{ChatCommand, Draft, ListedChat, Share, Wait},
        to_worker::NUDGE_MS,
    },
    worker::Worker,
};

#[derive(Clone, Copy)]
pub struct Chat {
    pub worker: Worker,
    pub library: Library,
    pub link: Link,
    pub(super) screen: Signal<PanelScreen>,
    /// The chats that this window may show, newest first.
    pub listed: Signal<Vec<ListedChat>>,
    pub id: ReadSignal<String>,
    pub(super) conversation: Signal<Rc<RefCell<Conversation>>>,
    /// What is in the field, which may be ahead of `draft`.
    pub typed: Signal<String>,
    pub draft: Signal<Draft>,
    /// The person has typed in this chat in this window.
    pub(super) has_typed: Signal<bool>,
    /// The text of the reply that is under way.
    pub writing: Signal<String>,
    pub wait: Signal<Option<Wait>>,
    /// What lifts the person's Stop, while one holds for this chat.
    pub resumption: ReadSignal<Option<Command>>,
    /// Until the list arrives, or the person begins something else.
    pub(super) reopens_latest: Signal<bool>,
    /// The chat that is on its way here to be exported.
    pub(super) exporting: Signal<Option<Conversation>>,
}

impl Chat {
    pub fn new(worker: Worker, library: Library) -> Self {
        let conversation = create_signal(Rc::new(RefCell::new(Conversation::new(new_id()))));
        let id = create_selector(move || conversation.with(|shown| shown.borrow().head.id.clone()));
        let overview = worker.watch(|it| (it.sessions.clone(), it.all_stopped));
        let resumption = create_selector(move || {
            let (session, (sessions, all_stopped)) = (id.with(|id| session_of(id)), overview.get_clone());
            match sessions.iter().find(|live| live.id == session) {
                Some(live) => live.stopped.then_some(Command::Resume { session }),
                None => all_stopped.then_some(Command::ResumeAll),
            }
        });
        let (listed, typed, draft, has_typed, writing, wait, exporting) = Default::default();
        let chat = Self {
            worker,
            library,
            link: Link::new(),
            screen: create_signal(PanelScreen::Chat),
            listed,
            id,
            conversation,
            typed,
            draft,
            has_typed,
            writing,
            wait,
            resumption,
            reopens_latest: create_signal(true),
            exporting,
        };
        spawn_local(chat.connect());
        chat
    }

    async fn connect(self) {
        // The side panel goes on where it left off, and so does a tab that stands in for it. A start page begins afresh.
        let is_tab = !matches!(call::<Option<IgnoredAny>, _>("tabs.getCurrent", ()).await, Ok(None));
        if is_tab && window().location().hash().is_ok_and(|hash| hash != "#latest") {
            self.reopens_latest.set(false);
        }
        self.link.window.set(call("windows.getCurrent", ()).await.unwrap_or_default());
        let on_visibility = Closure::<dyn Fn()>::new(move || self.report()).into_js_value();
        document().set_onvisibilitychange(Some(on_visibility.unchecked_ref()));
        let _reporting = Interval::new(NUDGE_MS, move || self.report());
        let greeted = || {
            self.order(ChatCommand::List);
            self.order(ChatCommand::Show);
            self.report();
        };
        self.link.listen(greeted, |news| self.hear(news)).await;
    }

    fn report(self) {
        self.link.report(self.id.get_clone_untracked());
    }

    pub fn order(self, command: ChatCommand) {
        self.reopens_latest
            .set(self.reopens_latest.get_untracked() && matches!(command, ChatCommand::List | ChatCommand::Show));
        self.link.send(&self.id.get_clone_untracked(), command);
    }

    pub fn shown(self) -> Rc<RefCell<Conversation>> {
        self.conversation.get_clone_untracked()
    }

    pub fn watch<T: PartialEq>(self, part: impl Fn(&Conversation) -> T + 'static) -> ReadSignal<T> {
        create_selector(move || self.conversation.with(|shown| part(&shown.borrow())))
    }

    pub fn is_working(self) -> bool {
        let id = self.id.get_clone();
        let starts_turn = |command: &ChatCommand| matches!(command, ChatCommand::Send { .. } | ChatCommand::Retry(_));
        let is_starting = self.link.is_sending(&id, starts_turn);
        self.listed.with(|all| all.iter().any(|chat| chat.head.id == id && chat.is_working)) || is_starting
    }

    pub fn type_in(self, text: String) {
        self.has_typed.set(true);
        self.show_typed(text.clone());
        self.order(ChatCommand::Type(text));
    }

    /// The runner repeats the draft after every order, mostly unchanged.
    pub(super) fn show_typed(self, text: String) {
        if self.typed.with_untracked(|typed| *typed != text) {
            self.typed.set(text);
        }
    }

    /// Answers whether it went.
    pub fn send(self, text: String, tab: Option<Share>) -> bool {
        let Some(settings) = self.settings_for_turn() else { return false };
        self.typed.set(String::new());
        self.order(ChatCommand::Send { text, tab, settings });
        true
    }

    pub fn retry(self) {
        self.settings_for_turn().into_iter().for_each(|settings| self.order(ChatCommand::Retry(settings)));
    }

    /// `None` if no turn can start now.
    fn settings_for_turn(self) -> Option<Box<ChatSettings>> {
        if self.is_working() || self.resumption.with(Option::is_some) {
            return None;
        }
        let settings = Some(self.library.settings.get_clone_untracked()).filter(|it| it.provider.is_some());
        self.library.problem.set(if settings.is_some() { String::new() } else { text("chatNoModel") });
        settings.map(Box::new)
    }

    pub fn begin(self) {
        self.open(new_id());
    }

    pub fn open(self, id: String) {
        self.show(id);
        self.screen.set(PanelScreen::Chat);
        focus(composer::FIELD);
    }

    /// The chat that was shown keeps its tabs and its draft, and works on if it was working.
    pub(super) fn show(self, id: String) {
        self.reopens_latest.set(false);
        if self.id.with_untracked(|shown| *shown == id) {
            return;
        }
        self.conversation.set(Rc::new(RefCell::new(Conversation::new(id))));
        [self.typed, self.writing, self.library.problem].iter().for_each(|text| text.set(String::new()));
        self.draft.set(Draft::default());
        self.wait.set(None);
        self.has_typed.set(false);
        self.order(ChatCommand::Show);
        self.report();
    }

    pub fn delete(self, id: &str) {
        if self.id.with_untracked(|shown| shown == id) {
            self.show(new_id());
        }
        self.link.send(id, ChatCommand::Delete);
    }

    pub fn export(self, id: &str) {
        self.exporting.set(Some(Conversation::new(id.into())));
        self.link.send(id, ChatCommand::Show);
    }
}
