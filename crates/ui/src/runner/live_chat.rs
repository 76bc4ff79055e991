//! One chat in the runner's memory: how it is loaded, stored and shown.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

use futures::{channel::oneshot, future::AbortHandle};
use tabreins_chat::conversation::{ChatEntry, Conversation, Notice, title_of};
use tabreins_protocol::{
    chat::{Occasion, Task},
    outcome::Base64,
};

use super::{
    chat_store::{self, CONVERSATION, DRAFT, HEAD, OpenTurn, TURN},
    messages::{ChatState, Draft, ListedChat, News, ServerCall, Wait},
    now_ms, tell, to_worker,
};
use crate::store::StoreError;

#[derive(Default)]
pub struct LiveChat {
    pub id: String,
    pub in_private_window: bool,
    pub conversation: RefCell<Conversation>,
    pub draft: RefCell<Draft>,
    /// The content of the attached files that are not in the store, by name.
    pub unstored_files: RefCell<HashMap<String, Base64>>,
    /// Ends the turn. Present while there is one.
    pub stopper: RefCell<Option<AbortHandle>>,
    pub writing: RefCell<String>,
    pub wait: RefCell<Option<Wait>>,
    pub server_call: RefCell<Option<(ServerCall, oneshot::Sender<bool>)>>,
    pub is_deleted: Cell<bool>,
    /// What the store holds of it could not be read, and must not be written over.
    is_unreadable: bool,
    /// The entries as the panels have them.
    shown: RefCell<Vec<ChatEntry>>,
}

impl LiveChat {
    pub async fn open(id: &str, in_private_window: bool) -> Self {
        let mut chat = Self { id: id.into(), in_private_window, ..Self::default() };
        chat.conversation.replace(Conversation::new(id.into()));
        if in_private_window {
            chat.conversation.get_mut().is_private = true;
        } else {
            chat.is_unreadable = chat_store::told(chat.load().await).is_none();
        }
        chat
    }

    /// A turn that the browser's end cut short is ended here, so that none of its steps looks as if it still ran.
    async fn load(&mut self) -> Result<(), StoreError> {
        let conversation = self.conversation.get_mut();
        let head = chat_store::load(HEAD, &self.id).await?;
        // Even a chat that cannot be read stays in the list, where it can be deleted.
        conversation.head = head.clone().unwrap_or(conversation.head.clone());
        if let Some(stored) = chat_store::load::<Conversation>(CONVERSATION, &self.id).await? {
            *conversation = stored;
            conversation.head = head.unwrap_or(conversation.head.clone());
        }
        self.draft = RefCell::new(chat_store::load(DRAFT, &self.id).await?.unwrap_or_default());
        let turn: Option<OpenTurn> = chat_store::load(TURN, &self.id).await?;
        let was_cut = !conversation.entries.is_empty() && (turn.is_some() || conversation.has_open_call());
        let written = turn.filter(|turn| turn.after == conversation.entries.len()).map(|turn| turn.writing);
        conversation.conclude(written.unwrap_or_default(), was_cut.then_some(Notice::Interrupted));
        if was_cut {
            self.store();
        }
        Ok(())
    }

    pub fn is_working(&self) -> bool {
        self.stopper.borrow().is_some()
    }

    pub fn is_private(&self) -> bool {
        self.conversation.borrow().is_private
    }

    pub fn is_empty(&self) -> bool {
        let Draft { text, files, picks } = &*self.draft.borrow();
        let has_draft = !text.trim().is_empty() || !files.is_empty() || !picks.is_empty();
        self.conversation.borrow().entries.is_empty() && !has_draft && !self.is_unreadable
    }

    pub fn is_stored(&self) -> bool {
        !self.is_private() && !self.is_deleted.get() && !self.is_unreadable
    }

    pub fn stop(&self) {
        self.stopper.borrow().iter().for_each(AbortHandle::abort);
    }

    /// Also ends its session, which gives back its tabs and its grants.
    pub fn end(&self) {
        self.is_deleted.set(true);
        self.stop();
        to_worker::send_off(&self.id, Task::End);
    }

    /// For one that has ended, and cannot be restored.
    pub fn forget(&self) {
        to_worker::send_off(&self.id, Task::Forget);
    }

    /// Stores the conversation as it is now, and then shows it.
    pub async fn changed(&self) {
        self.conversation.borrow_mut().head.updated_ms = now_ms();
        self.store();
        chat_store::written().await;
        self.show_changes();
    }

    /// A chat that has only a draft is listed under that.
    pub fn draft_changed(&self) {
        if !self.is_unreadable {
            let (Draft { text, files, picks }, mut conversation) =
                (&*self.draft.borrow(), self.conversation.borrow_mut());
            conversation.head.updated_ms = now_ms();
            if conversation.entries.is_empty() {
                let names = files.iter().map(|file| &*file.name).chain(picks.iter().map(|pick| &*pick.title));
                conversation.head.title = title_of(text, names);
            }
        }
        self.store_draft();
        self.show_state();
    }

    pub fn store(&self) {
        if self.is_stored() && !self.conversation.borrow().entries.is_empty() {
            chat_store::put(CONVERSATION, &self.id, &*self.conversation.borrow());
        }
        self.store_draft();
        self.store_turn();
    }

    fn store_draft(&self) {
        if !self.is_stored() {
            return;
        }
        match &*self.draft.borrow() {
            draft if *draft == Draft::default() || self.is_empty() => chat_store::remove(DRAFT, &self.id),
            draft => chat_store::put(DRAFT, &self.id, draft),
        }
        if self.is_empty() {
            chat_store::remove(HEAD, &self.id);
        } else {
            chat_store::put(HEAD, &self.id, &self.conversation.borrow().head);
        }
    }

    pub fn store_turn(&self) {
        if self.is_stored() && self.is_working() {
            let (writing, after) = (self.writing.borrow().clone(), self.conversation.borrow().entries.len());
            chat_store::put(TURN, &self.id, &OpenTurn { writing, after });
        } else if self.is_stored() {
            chat_store::remove(TURN, &self.id);
        }
    }

    pub fn show_all(&self) {
        self.shown.take();
        self.show_changes();
    }

    /// Each entry is a message of its own, since the browser limits their size.
    fn show_changes(&self) {
        let entries = self.conversation.borrow();
        let (entries, mut shown) = (&entries.entries, self.shown.take());
        for (place, entry) in entries.iter().enumerate() {
            match shown.get_mut(place) {
                Some(known) if known == entry => continue,
                Some(known) => known.clone_from(entry),
                None => shown.push(entry.clone()),
            }
            tell(&News::Entry { chat: self.id.clone(), place, entry: Box::new(entry.clone()) });
        }
        shown.truncate(entries.len());
        self.shown.replace(shown);
        self.show_state();
    }

    pub fn show_state(&self) {
        if self.is_deleted.get() {
            return;
        }
        let conversation = self.conversation.borrow();
        tell(&News::State(Box::new(ChatState {
            listed: self.listed(),
            is_empty: self.is_empty(),
            is_private: conversation.is_private,
            entries: self.shown.borrow().len(),
            usage: conversation.usage,
            ended_ms: conversation.ended_ms,
            writing: self.writing.borrow().clone(),
            wait: self.wait.borrow().clone(),
        })));
    }

    pub fn listed(&self) -> ListedChat {
        ListedChat {
            head: self.conversation.borrow().head.clone(),
            in_private_window: self.in_private_window,
            is_working: self.is_working(),
            server_call: self.server_call.borrow().as_ref().map(|(call, _)| call.clone()),
        }
    }

    /// The system keeps notifications, so that of a private chat does not name it.
    pub fn alert(&self, occasion: Occasion) {
        let message = if self.is_private() { String::new() } else { self.conversation.borrow().head.title.clone() };
        to_worker::send_off(&self.id, Task::Alert { occasion, message });
    }

    pub fn alert_of_server_call(&self) {
        if self.server_call.borrow().is_some() {
            self.alert(Occasion::NeedsPerson);
        }
    }
}
