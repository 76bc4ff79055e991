//! The person's own tabs in a session's hands.

use std::rc::Rc;

use futures::channel::oneshot;
use tabreins_protocol::{
    TabId,
    screens::{Question, QuestionId, Reply, Topic},
};

use super::{Engine, Holder, SessionId, clients::Session};
use crate::{browser::TabInfo, sessions::Origin, store::StoreError};

impl Engine {
    /// Whether the tab is one of the person's that a session holds or may take.
    pub fn is_shared(&self, tab: TabId) -> bool {
        self.ledger.borrow().tabs.get(&tab).is_some_and(|holding| holding.origin == Origin::Shared)
    }

    /// A yes to a request for a tab gives the session that tab at once, even if no call waits any more. So a share is
    /// never without a held tab, which the person can see and take back.
    pub async fn answer(self: &Rc<Self>, id: QuestionId, reply: Reply) -> Result<(), StoreError> {
        let gate = &self.deps.gate;
        let asked = gate.question(id).filter(|_| reply == Reply::Yes);
        gate.answer(id, reply).await?;
        let Some(Question { session: asker, topic: Topic::Tab { tab, .. }, .. }) = asked else { return Ok(()) };
        match (self.session(&SessionId(asker.clone())), self.holder(tab)) {
            (_, Some(Holder::Session(holder))) if holder.0 == asker => {}
            (Some(session), None | Some(Holder::Offered)) => drop(self.begin_claim(&session, tab)),
            _ => gate.cancel_share(tab, &asker),
        }
        Ok(())
    }

    /// Gives the session a tab of the person's, with leave to read the site that they shared.
    pub(super) async fn claim(self: &Rc<Self>, session: &Rc<Session>, tab: TabId) {
        self.begin_claim(session, tab).await.unwrap_or_default();
    }

    /// The session holds the tab when this returns. Its calls there wait their turn until the tab is in place.
    pub(super) fn begin_claim(self: &Rc<Self>, session: &Rc<Session>, tab: TabId) -> oneshot::Receiver<()> {
        self.hold(&session.id, tab, Origin::Shared);
        session.gate.borrow().accept_shared(tab);
        let (engine, session, turn) = (self.clone(), session.clone(), self.live_tab(tab).queue.join());
        self.detach(async move {
            match engine.deps.browser.tab(tab).await.inspect(|info| engine.note_privacy(info)) {
                Some(info) if engine.is_in_persons_group(&info) => {}
                Some(info) => engine.join_group(&session, &info).await,
                None => engine.closed(tab),
            }
            engine.save().await;
            drop(turn);
        })
    }

    /// Such a tab is never moved: a group ends with its last tab, and a crash would leave nobody to move it back.
    fn is_in_persons_group(&self, tab: &TabInfo) -> bool {
        tab.group.is_some() && self.ledger.borrow().tabs.values().all(|holding| holding.group != tab.group)
    }
}
