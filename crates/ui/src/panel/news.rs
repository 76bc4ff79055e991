//! How the runner's news changes what the panel shows.

use std::cmp::Reverse;

use tabreins_chat::conversation::{ChatEntry, Conversation};
use tabreins_webext::i18n::{message, text};

use super::{chat::Chat, fetch::SILENT, history, link::new_id};
use crate::runner::messages::{ChatCommand, ChatState, ListedChat, News};

impl Chat {
    pub(super) fn hear(self, news: News) {
        let is_shown = |chat: &str| self.id.with_untracked(|shown| shown == chat);
        match news {
            News::List(all) => self.list(all),
            News::Entry { chat, place, entry } => {
                self.exporting.update_silent(|it| it.iter_mut().for_each(|it| enter(it, &chat, place, &entry)));
                enter(&mut self.shown().borrow_mut(), &chat, place, &entry);
            }
            News::State(state) => self.take_state(*state),
            News::Draft { chat, draft } if is_shown(&chat) => {
                let sets_text = |it: &ChatCommand| matches!(it, ChatCommand::Type(_) | ChatCommand::Send { .. });
                if !self.link.is_sending(&chat, sets_text) {
                    self.show_typed(draft.text.clone());
                }
                self.draft.set(draft);
            }
            News::Writing { chat, text } if is_shown(&chat) => {
                self.writing.set(text);
                self.wait.set(None);
            }
            News::Deleted { chat } => {
                self.listed.update(|all| all.retain(|other| other.head.id != chat));
                if is_shown(&chat) {
                    self.leave_deleted();
                }
            }
            News::StoreFailed(error) => drop(self.library.told::<()>(Err(error.into()))),
            News::ServerFailed { chat, server, failure } if is_shown(&chat) => {
                let detail = failure.detail.replace(SILENT, &text(SILENT));
                self.library.problem.set(message(failure.server_message_key(), &[&server, &detail]));
            }
            _ => {}
        }
    }

    fn list(self, mut all: Vec<ListedChat>) {
        all.retain(|chat| self.may_list(chat));
        all.sort_by_key(|chat| Reverse(chat.head.updated_ms));
        let latest = all.iter().find(|chat| chat.is_working).or(all.first()).map(|chat| chat.head.id.clone());
        self.listed.set(all);
        if self.reopens_latest.replace(false) {
            latest.into_iter().for_each(|id| self.show(id));
        }
    }

    fn may_list(self, chat: &ListedChat) -> bool {
        self.link.window.with_untracked(|window| window.incognito == chat.in_private_window)
    }

    fn take_state(self, state: ChatState) {
        let ChatState { listed, is_empty, is_private, entries, usage, ended_ms, writing, wait } = state;
        let head = listed.head.clone();
        let is_whole = |it: &mut Conversation| it.head.id == head.id && it.entries.len() == entries;
        if let Some(mut conversation) = self.exporting.update_silent(|it| it.take_if(is_whole)) {
            conversation.head = head.clone();
            self.library.told(history::export(&conversation));
        }
        if self.id.with_untracked(|shown| *shown == head.id) {
            self.conversation.update(|shown| {
                let mut shown = shown.borrow_mut();
                shown.entries.truncate(entries);
                (shown.head, shown.usage, shown.ended_ms, shown.is_private) =
                    (head.clone(), usage, ended_ms, is_private);
            });
            if self.writing.with_untracked(|shown| *shown != writing) {
                self.writing.set(writing);
            }
            self.wait.set(wait);
        }
        let listed = Some(listed).filter(|chat| !is_empty && self.may_list(chat));
        self.listed.update(|all| {
            all.retain(|other| other.head.id != head.id);
            all.extend(listed);
            all.sort_by_key(|chat| Reverse(chat.head.updated_ms));
        });
    }

    /// Another window deleted it. What was typed in this one goes on in a new chat.
    fn leave_deleted(self) {
        let typed =
            Some(self.typed.get_clone_untracked()).filter(|it| self.has_typed.get_untracked() && !it.is_empty());
        self.show(new_id());
        typed.into_iter().for_each(|text| self.type_in(text));
    }
}

/// An entry past a gap is left out: the panel has asked for the whole chat, which is on its way.
fn enter(conversation: &mut Conversation, chat: &str, place: usize, entry: &ChatEntry) {
    if conversation.head.id == chat && place <= conversation.entries.len() {
        let end = conversation.entries.len().min(place + 1);
        conversation.entries.splice(place..end, [entry.clone()]);
    }
}
