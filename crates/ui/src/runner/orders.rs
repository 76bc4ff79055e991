//! What the runner does for a panel. Orders are obeyed one at a time.

use std::rc::Rc;

use super::{
    LiveChat, Runner, chat_store,
    messages::{ChatCommand, News, Order},
    tell, turn,
};

impl Runner {
    pub(super) async fn receive(self: &Rc<Self>, Order { panel, number, in_private_window, chat, command }: Order) {
        let is_new = self.obeyed.borrow().get(&panel).is_none_or(|latest| number > *latest);
        if is_new {
            self.obeyed.borrow_mut().insert(panel.clone(), number);
            self.obey(&chat, in_private_window, command).await;
        }
        tell(&News::Received { panel, number });
        // A panel takes a draft's text only once all that it typed has been received.
        let draft = self.chats.borrow().get(&chat).map(|live| live.draft.borrow().clone());
        draft.into_iter().for_each(|draft| tell(&News::Draft { chat: chat.clone(), draft }));
    }

    async fn obey(self: &Rc<Self>, id: &str, in_private_window: bool, command: ChatCommand) {
        match command {
            ChatCommand::List => tell(&News::List(self.list().await)),
            ChatCommand::Restore => self.restore(id),
            ChatCommand::DeleteForGood => {
                let deleted = self.deleted.borrow_mut().get_mut(id).and_then(Option::take);
                deleted.iter().for_each(|chat| chat.forget());
            }
            _ if self.deleted.borrow().contains_key(id) => tell(&News::Deleted { chat: id.into() }),
            command => self.obey_in(self.open(id, in_private_window).await, command).await,
        }
    }

    async fn open(&self, id: &str, in_private_window: bool) -> Rc<LiveChat> {
        if let Some(chat) = self.chats.borrow().get(id) {
            return chat.clone();
        }
        let chat = Rc::new(LiveChat::open(id, in_private_window).await);
        self.chats.borrow_mut().insert(id.into(), chat.clone());
        chat
    }

    async fn obey_in(self: &Rc<Self>, chat: Rc<LiveChat>, command: ChatCommand) {
        match command {
            ChatCommand::Type(text) => chat.draft.borrow_mut().text = text,
            ChatCommand::Attach(file, content) => chat.attach(file, content),
            ChatCommand::Detach(file) => chat.detach(&file),
            ChatCommand::Pick(pick) if chat.draft.borrow().picks.contains(&pick) => {}
            ChatCommand::Pick(pick) => chat.draft.borrow_mut().picks.push(pick),
            ChatCommand::Unpick(pick) => chat.draft.borrow_mut().picks.retain(|other| *other != pick),
            // Another window was quicker, so this message stays a draft.
            ChatCommand::Send { text, .. } if chat.is_working() => chat.draft.borrow_mut().text = text,
            ChatCommand::Send { text, tab, settings } => {
                let draft = chat.draft.take();
                chat.conversation.borrow_mut().say_with(text, draft.files);
                return turn::start(self, &chat, *settings, tab.into_iter().chain(draft.picks).collect());
            }
            ChatCommand::Retry(settings) if !chat.is_working() => {
                let was_unsent = chat.conversation.borrow().ends_unsent();
                let picks = if was_unsent { std::mem::take(&mut chat.draft.borrow_mut().picks) } else { Vec::new() };
                chat.conversation.borrow_mut().rewind();
                chat.draft_changed();
                return turn::start(self, &chat, *settings, picks);
            }
            ChatCommand::Stop => return chat.stop(),
            ChatCommand::AnswerServerCall { number, allows } => {
                let asked = chat.server_call.borrow_mut().take_if(|(call, _)| call.number == number);
                // This fails only if the turn has just been stopped.
                return asked.into_iter().for_each(|(_, answer)| _ = answer.send(allows));
            }
            ChatCommand::Delete => return self.delete(chat).await,
            _ => return chat.show_all(),
        }
        chat.draft_changed();
    }

    async fn delete(&self, chat: Rc<LiveChat>) {
        chat.hold_files().await;
        chat.end();
        self.chats.borrow_mut().remove(&chat.id);
        self.deleted.borrow_mut().insert(chat.id.clone(), Some(chat.clone()));
        chat_store::remove_all_of(&chat.id).await;
        tell(&News::Deleted { chat: chat.id.clone() });
    }

    fn restore(&self, id: &str) {
        let Some(chat) = self.deleted.borrow().get(id).cloned().flatten() else { return };
        self.deleted.borrow_mut().remove(id);
        chat.is_deleted.set(false);
        chat.store();
        chat.store_files();
        chat.show_state();
        self.chats.borrow_mut().insert(id.into(), chat);
    }
}
