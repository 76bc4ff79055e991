//! Recordings outlive the worker in the browser's memory. That holds 10 MB, of which the values to hide must
//! always get their part, so these are kept only while there is room to spare.

use std::rc::Rc;

use serde::{Serialize, de::DeserializeOwned};
use tabreins_protocol::flow::RecordedStep;

use super::{Engine, SessionId, clients::Session};
use crate::{sessions::Flow, store::Lifetime};

const ROOM_BYTES: usize = 4_000_000;
/// Earlier steps are stored in blocks, once each, so that a call costs no more in a long session.
const BLOCK_STEPS: usize = 10;

/// The browser empties this store when the extension is updated, so no other release ever reads these.
fn flow_key(session: &SessionId) -> String {
    format!("flow-1:{}", session.0)
}

fn block_key(session: &SessionId, block: usize) -> String {
    format!("flow-1-block-{block}:{}", session.0)
}

impl Engine {
    pub(super) fn edit_flow<T>(&self, session: &Session, edit: impl FnOnce(&mut Flow) -> T) -> T {
        let flow = &mut *session.flow.borrow_mut();
        let edited = edit(flow);
        let is_kept = !flow.is_private && self.session(&session.id).is_some();
        // Teaching may rewrite the latest steps.
        let blocks = if is_kept { (flow.steps.len() / BLOCK_STEPS).saturating_sub(1) } else { 0 };
        self.forget_blocks(&session.id, blocks);
        for (block, steps) in flow.steps.chunks(BLOCK_STEPS).enumerate().take(blocks).skip(flow.stored_blocks) {
            self.keep_spare(block_key(&session.id, block), Some(&steps));
        }
        flow.stored_blocks = blocks;
        self.keep_spare(flow_key(&session.id), is_kept.then_some(&(&*flow, &flow.steps[blocks * BLOCK_STEPS..])));
        edited
    }

    pub(super) fn forget_flow(&self, session: &SessionId) {
        self.keep_spare(flow_key(session), None::<&Flow>);
        self.forget_blocks(session, 0);
    }

    fn forget_blocks(&self, session: &SessionId, first: usize) {
        let keys = (first..).map(|block| block_key(session, block));
        for key in keys.take_while(|key| self.spare_sizes.borrow().contains_key(key)) {
            self.keep_spare(key, None::<&Flow>);
        }
    }

    async fn recall_flow(&self, session: &SessionId) -> Option<Flow> {
        let (mut flow, latest): (Flow, Vec<RecordedStep>) = self.recall_spare(flow_key(session)).await?;
        for block in 0..flow.stored_blocks {
            flow.steps.extend(self.recall_spare::<Vec<RecordedStep>>(block_key(session, block)).await?);
        }
        flow.steps.extend(latest);
        Some(flow)
    }

    pub(super) async fn recall_flows(self: &Rc<Self>) {
        for (id, _) in self.sessions() {
            if let Some((flow, session)) = self.recall_flow(&id).await.zip(self.session(&id)) {
                session.flow.replace(flow);
            }
        }
    }

    /// What does not fit is removed, so that an outdated copy is never taken for the whole.
    pub(super) fn keep_spare(&self, key: String, value: Option<&impl Serialize>) {
        let sizes = &mut *self.spare_sizes.borrow_mut();
        let was_kept = sizes.remove(&key).is_some();
        let room = ROOM_BYTES.saturating_sub(sizes.values().sum());
        let text = value.and_then(|value| serde_json::to_string(value).ok()).filter(|text| text.len() <= room);
        if !was_kept && text.is_none() {
            return;
        }
        sizes.extend(text.iter().map(|text| (key.clone(), text.len())));
        let store = self.deps.store.clone();
        self.spawn(async move {
            let is_written = match text {
                Some(text) => store.set(Lifetime::Run, &key, &text).await.is_ok(),
                None => false,
            };
            if !is_written {
                let _ = store.remove(Lifetime::Run, &key).await;
            }
        });
    }

    pub(super) async fn recall_spare<T: DeserializeOwned>(&self, key: String) -> Option<T> {
        let text = self.deps.store.get(Lifetime::Run, &key).await.ok()??;
        self.spare_sizes.borrow_mut().insert(key, text.len());
        serde_json::from_str(&text).ok()
    }
}
