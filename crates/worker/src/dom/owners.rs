//! Pairing frames with the elements that hold them.

use std::time::Duration;

use futures::future::join_all;
use tabreins_core::{
    Result,
    driver::document_gone,
    frame::{Frame, FrameId, NodeId},
    probe::drivers::{FrameHolder, FrameHolders, PlaceInParent},
};

use super::{DomTab, frames::frame_id};

/// A frame that is stuck must not hold up the page around it.
const FRAME_ANSWER: Duration = Duration::from_millis(700);

type Pair = (FrameId, NodeId);

impl DomTab {
    pub(super) async fn frame_inside(&self, parent: &Frame, holder: NodeId) -> Result<Option<FrameId>> {
        Ok(self.find_pair(parent, |(_, node)| *node == holder).await?.map(|(frame, _)| frame))
    }

    pub(super) async fn element_around(&self, parent: &Frame, child: &FrameId) -> Result<NodeId> {
        self.find_pair(parent, |(frame, _)| frame == child).await?.map(|(_, node)| node).ok_or_else(document_gone)
    }

    async fn find_pair(&self, parent: &Frame, is_wanted: impl Fn(&Pair) -> bool) -> Result<Option<Pair>> {
        let known = || self.paired_in(parent).into_iter().find(&is_wanted);
        if known().is_none() {
            let _turn = self.pairing.lock().await;
            if known().is_none() {
                self.pair_frames(parent).await?;
            }
        }
        Ok(known())
    }

    fn children_of(&self, parent: &Frame) -> Vec<Frame> {
        self.frames().into_iter().filter(|frame| frame.parent.as_ref() == Some(&parent.id)).collect()
    }

    fn paired_in(&self, parent: &Frame) -> Vec<Pair> {
        let with_holder = |frame: Frame| Some((frame.id.clone(), *self.live.borrow().frames.holders.get(&frame.id)?));
        self.children_of(parent).into_iter().filter_map(with_holder).collect()
    }

    async fn holder_of(&self, child: &Frame, holders: &[FrameHolder], token: &str) -> Option<NodeId> {
        let said = holders.iter().find(|holder| holder.frame.is_some_and(|number| frame_id(number) == child.id));
        let known = self.live.borrow().frames.holders.get(&child.id).copied().or(said.map(|holder| holder.node));
        if known.is_some() || child.failed {
            return known;
        }
        let asked = self.ask(child, PlaceInParent { token: token.to_owned() });
        let own = self.clock().within(FRAME_ANSWER, asked).await?.ok()?;
        own.node.or(holders.iter().find(|it| it.place.is_some() && it.place == own.place).map(|it| it.node))
    }

    async fn pair_frames(&self, parent: &Frame) -> Result<()> {
        self.refresh_frames().await?;
        let token = js_sys::Math::random().to_string();
        let mut holders = self.ask(parent, FrameHolders { token: token.clone() }).await?;
        let mut children = self.children_of(parent);
        let found = join_all(children.iter().map(|child| self.holder_of(child, &holders, &token))).await;
        let mut pairs: Vec<_> =
            children.iter().zip(found).filter_map(|(it, node)| Some((it.id.clone(), node?))).collect();
        children.retain(|child| pairs.iter().all(|(frame, _)| *frame != child.id));
        holders.retain(|holder| pairs.iter().all(|(_, node)| *node != holder.node));
        pairs.extend(by_elimination(&children, &holders));
        self.check(parent)?;
        self.live.borrow_mut().frames.holders.extend(pairs);
        Ok(())
    }
}

/// For frames that no script can enter, such as an error page: the one that is left, or the one with that address.
fn by_elimination(children: &[Frame], holders: &[FrameHolder]) -> Vec<Pair> {
    if let ([child], [holder]) = (children, holders) {
        return vec![(child.id.clone(), holder.node)];
    }
    let only_match = |child: &Frame| {
        let mut matching = holders.iter().filter(|holder| holder.url == child.url);
        let is_unique = children.iter().filter(|other| other.url == child.url).count() == 1;
        Some((child.id.clone(), matching.next().filter(|_| is_unique && matching.next().is_none())?.node))
    };
    children.iter().filter_map(only_match).collect()
}
