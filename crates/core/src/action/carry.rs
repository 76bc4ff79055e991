//! Moving the pointer with a button down. The gate judges the frame under every point that it is sent to.

use std::{cell::RefCell, time::Duration};

use futures::future::join;
use tabreins_protocol::{ErrorCode, keys::Modifiers, tools::Button};

use super::{Action, Aiming, Judged, prepare::Hit, press::missed};
use crate::{
    Result,
    driver::{DragStep, HeldButton, document_gone},
    frame::{Frame, FrameId, Point, Spot},
    gate::Act,
    probe::{EndPress, Landing, LandingSoFar, PointInFrame, Settled},
    view::Element,
};

/// Drag libraries follow the pointer once a frame.
const PACE: Duration = Duration::from_millis(16);
/// Some look at what lies under the pointer on a 50 ms timer.
const DWELL: Duration = Duration::from_millis(80);

/// One call's work with a button that is down. The driver remembers the button from call to call.
pub(crate) struct Carrier<'a> {
    pub action: &'a Action,
    modifiers: Modifiers,
    /// The frames in which this call's effects are being counted.
    watched: RefCell<Vec<FrameId>>,
}

impl<'a> Carrier<'a> {
    pub fn new(action: &'a Action, modifiers: Modifiers) -> Self {
        Self { action, modifiers, watched: RefCell::default() }
    }

    pub fn held(&self) -> Result<HeldButton> {
        self.action.driver().held_button().ok_or_else(document_gone)
    }

    /// Has the person asked about a place that the pointer will go to, before anything is picked up.
    pub async fn admit(&self, element: &Element) -> Result<()> {
        self.action.judge::<Act>(element).await.map(drop)
    }

    /// Synthetic events stay in the frame that took the press, so nothing in another would get the drop.
    pub fn require_within_reach(&self, goal: &Element) -> Result<()> {
        if self.action.driver().is_synthetic() && goal.frame.id != self.held()?.frame.id {
            return Err(ErrorCode::Unsupported
                .with("without a debugger a drag cannot leave its frame. Look for another way to move the item."));
        }
        Ok(())
    }

    pub async fn admit_point(&self, point: Point) -> Result<()> {
        let hit = self.action.hit_in_view(point).await?;
        self.action.judge_frame::<Act>(&hit.frame).await.map(drop)
    }

    /// One attempt to put the button down on an element. A miss reaches nothing, so it is safe to try again.
    pub async fn press(
        &self,
        element: &Element,
        aiming: &Aiming,
        button: Button,
        did: Option<String>,
        attempt: usize,
    ) -> Result<Spot> {
        let (action, judged) = (self.action, self.action.judge(element).await?);
        let spot = action.guard_and_aim(&judged, aiming, 1, attempt).await?;
        judged.last.set(did);
        action.drag(&judged, &spot, self.modifiers, DragStep::Down(button)).await?;
        self.watched.replace(vec![element.frame.id.clone()]);
        let pass = judged.reading();
        let has_missed = action.unless_leaving(action.ask(&pass, LandingSoFar {})).await? == Some(Landing::Missed);
        if has_missed {
            action.take_back_last_input();
            action.driver().let_go_of_button().await;
        }
        action.unless_leaving(action.ask(&pass, EndPress {})).await?;
        if has_missed { Err(missed(element)) } else { Ok(spot) }
    }

    /// Goes in a straight line. On the way it skips what the agent may not act on, but it ends only where it may.
    pub async fn go_to(&self, end: Point, steps: u32) -> Result<()> {
        let (action, start) = (self.action, self.held()?.at);
        for step in 1..steps {
            let point = start.towards(end, f64::from(step) / f64::from(steps));
            let hit = action.hit_unasked(point).await.ok().flatten();
            if let Some(hit) = hit.filter(|hit| action.gate.check::<Act>(&action.call, &hit.frame).is_ok()) {
                self.send(hit, DragStep::Move, None).await?;
            }
        }
        self.send(action.hit_in_view(end).await?, DragStep::Move, None).await
    }

    /// Waits for the timers and animations that the button has set going.
    pub async fn let_page_react(&self, limit: Duration) -> Result<()> {
        let frame = self.held()?.frame;
        self.action.ask_in(&frame, Settled { limit_ms: limit.as_millis() as u32 }).await.map(drop)
    }

    /// Ends the call with the button still down. What lies there hears `dragover` only after `dragenter`.
    pub async fn pause_over(&self, did: String) -> Result<()> {
        self.send(self.action.hit_in_view(self.held()?.at).await?, DragStep::Move, Some(did)).await
    }

    pub async fn release(&self, did: String) -> Result<()> {
        self.action.call.clock().sleep(DWELL).await;
        let hit = self.action.hit_in_view(self.held()?.at).await?;
        self.action.confirm_release(&hit.frame, hit.node).await?;
        self.send(hit, DragStep::Up, Some(did)).await
    }

    async fn send(&self, hit: Hit, step: DragStep, did: Option<String>) -> Result<()> {
        let (action, held) = (self.action, self.held()?);
        let under = self.judge(&hit.frame).await?;
        // As with a real mouse, a frame that took the press keeps the pointer, until an HTML5 drag begins.
        let is_kept = action.driver().is_synthetic() || held.frame.parent.is_some() && !held.carries_data;
        let (judged, spot) = if is_kept && held.frame.id != hit.frame.id {
            (self.judge(&held.frame).await?, self.spot_in(&held.frame, hit.spot.outer()).await?)
        } else {
            (under, hit.spot)
        };
        let pace = action.call.clock().sleep(if did.is_some() { Duration::ZERO } else { PACE });
        judged.last.set(did);
        let sent = join(action.drag(&judged, &spot, self.modifiers, step), pace).await.0;
        let mut watched = self.watched.borrow_mut();
        if !watched.contains(&judged.frame().id) {
            watched.push(judged.frame().id.clone());
        }
        sent
    }

    async fn judge(&self, frame: &Frame) -> Result<Judged<Act>> {
        let judged = self.action.judge_frame(frame).await?;
        Ok(judged.carrying_on(self.watched.borrow().contains(&frame.id)))
    }

    /// A point of the top frame as `frame` measures it, which may be outside that frame.
    async fn spot_in(&self, frame: &Frame, point: Point) -> Result<Spot> {
        let Some(parent) = &frame.parent else { return Ok(Spot(vec![(frame.id.clone(), point)])) };
        let (action, pass) = (self.action, self.action.readable(&self.action.frame(parent)?)?);
        let mut spot = Box::pin(self.spot_in(pass.frame(), point)).await?;
        let node = action.driver().frame_owner(&pass, &frame.id).await?;
        let inner = action.ask(&pass, PointInFrame { node, point: spot.inner() }).await?;
        spot.0.insert(0, (frame.id.clone(), inner));
        Ok(spot)
    }
}
