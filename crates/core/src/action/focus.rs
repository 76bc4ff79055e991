//! Finding where keys would land.

use std::time::Duration;

use tabreins_protocol::{ErrorCode, ToolError};

use super::Action;
use crate::{
    Result,
    frame::{Frame, NodeId},
    probe::{FindFocus, Focus, Focused},
};

/// Past the last control the focus leaves the page, and so never lands.
const FOCUS_TRANSIT: Duration = Duration::from_millis(500);

/// The field that `fill` took the focus from, while no other input has followed.
pub(super) struct LeftField(Frame, NodeId);

impl Action {
    pub(crate) fn note_left_field(&self, frame: &Frame, node: NodeId) {
        self.left_field.replace(Some(LeftField(frame.clone(), node)));
    }

    /// Keys that follow a `fill` are meant for its last field.
    pub(crate) async fn return_to_left_field(&self) -> Result<()> {
        let Some(LeftField(left, node)) = self.left_field.take() else { return Ok(()) };
        if let Some(frame) = self.frame(&left.id).ok().filter(|frame| frame.document == left.document) {
            let judged = self.judge_frame(&frame).await?;
            self.unless_leaving(self.change(&judged, Focus { node, select: false })).await?;
        }
        Ok(())
    }

    /// The frame that has the keyboard, and its focused element if there is one. The person is asked only if `may_ask`.
    pub(crate) async fn focus(&self, may_ask: bool) -> Result<(Frame, Option<NodeId>)> {
        let mut frame = self.top()?;
        loop {
            let pass = if may_ask { self.admit(&frame).await? } else { self.readable(&frame)? };
            let focused = self.ask(&pass, FindFocus {}).await?;
            if let Some(Focused { node, holds_frame: true }) = focused
                && let Some(child) = self.child_frame(&pass, node).await?
            {
                frame = child;
            } else {
                return Ok((frame, focused.map(|focused| focused.node)));
            }
        }
    }

    /// On its way to another process the focus is nowhere for a moment, and a key sent then would land unjudged.
    pub(crate) async fn let_focus_land(&self) {
        let frames = self.frames();
        if frames.iter().all(|frame| frame.origin == frames[0].origin) {
            return;
        }
        let landed =
            async |_| self.focus(false).await?.1.ok_or_else(|| ErrorCode::NotFound.with("nothing has the focus."));
        let patience =
            |error: &ToolError| if error.code == ErrorCode::NotFound { FOCUS_TRANSIT } else { Duration::ZERO };
        // Wherever it has got to, the next key is judged there.
        let _ = self.call.retry(patience, landed).await;
    }
}
