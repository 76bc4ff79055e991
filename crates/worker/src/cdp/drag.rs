//! Dragging, whether the page follows the pointer itself or starts an HTML5 drag.

use std::time::Duration;

use futures::future::try_join;
use serde_json::{Value, json};
use tabreins_core::{
    Result,
    driver::{Carry, Pointer},
    frame::{Frame, Point},
};
use tabreins_protocol::{keys::Modifiers, tools::Button};

use super::{CdpTab, input::send_pointer};

/// Drag libraries follow the pointer once a frame.
const PACE: Duration = Duration::from_millis(16);
/// Some look at what lies under the pointer on a 50 ms timer.
const DWELL_BEFORE_DROP: Duration = Duration::from_millis(80);
const LET_GO: Pointer = Pointer::Up { button: Button::Left, count: 1 };

/// Lets go of the button even when the call is cut short.
struct Drag<'a> {
    tab: &'a CdpTab,
    at: Point,
    /// What an HTML5 drag carries, once the page has started one.
    data: Option<Value>,
    dropped: bool,
}

impl Drag<'_> {
    fn mouse(&self, step: Pointer) -> impl Future<Output = Result<()>> + use<> {
        send_pointer(&self.tab.root, self.at, Modifiers::default(), step)
    }

    fn event(&self, kind: &str) -> impl Future<Output = Result<()>> + use<> {
        let event = json!({"type": kind, "x": self.at.x, "y": self.at.y, "data": self.data});
        self.tab.root.send("Input.dispatchDragEvent", event)
    }

    async fn follow(&mut self, path: &[Point]) -> Result<()> {
        for &point in path {
            self.tab.clock.sleep(PACE).await;
            self.at = point;
            let begun = self.tab.live.borrow_mut().dragged.take();
            if begun.is_some() {
                self.data = begun;
                self.event("dragEnter").await?;
            }
            match self.data {
                Some(_) => self.event("dragOver").await?,
                None => self.mouse(Pointer::Move { held: Some(Button::Left) }).await?,
            }
        }
        Ok(())
    }
}

impl Drop for Drag<'_> {
    fn drop(&mut self) {
        match (self.dropped, &self.data) {
            (true, _) => {}
            (false, Some(_)) => drop(self.event("dragCancel")),
            (false, None) => drop(self.mouse(LET_GO)),
        }
        self.tab.root.post("Input.setInterceptDrags", json!({"enabled": false}));
    }
}

impl CdpTab {
    pub(super) async fn drag_along(&self, judged: [&Frame; 2], lift: &[Point], carry: Carry<'_>) -> Result<()> {
        let unchanged =
            || judged.iter().try_for_each(|frame| self.live.borrow().frames.link_to_judged(frame).map(drop));
        unchanged()?;
        let Some((&at, lift)) = lift.split_first() else { return Ok(()) };
        // An HTML5 drag would otherwise be handed to the system, which knows no hidden tab.
        self.live.borrow_mut().dragged = None;
        self.root.post("Input.setInterceptDrags", json!({"enabled": true}));
        let mut drag = Drag { tab: self, at, data: None, dropped: false };
        let press = Pointer::Down { button: Button::Left, count: 1 };
        try_join(drag.mouse(Pointer::Move { held: None }), drag.mouse(press)).await?;
        drag.follow(lift).await?;
        drag.follow(&carry.await?).await?;
        self.clock.sleep(DWELL_BEFORE_DROP).await;
        unchanged()?;
        drag.dropped = true;
        if drag.data.is_some() { drag.event("drop").await } else { drag.mouse(LET_GO).await }
    }
}
