//! Pressing a mouse button on an element, and knowing whether it landed.

use futures::{
    FutureExt,
    future::{join, try_join},
};
use tabreins_protocol::{ErrorCode, Part, keys::Modifiers, tools::Button};

use super::{Action, Judged, progress::Stage};
use crate::{
    Result,
    frame::Point,
    gate::Act,
    pictures,
    probe::{EndPress, GuardPress, Landing},
    view::Element,
};

#[derive(Clone, Copy)]
pub struct Press {
    pub button: Button,
    pub count: u32,
    pub held: Modifiers,
}

impl Default for Press {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, held: Modifiers::default() }
    }
}

/// Ends the guard of a press that is given up, since it keeps the person's own clicks from the page too.
struct UnsentPress<'a>(&'a Action, &'a Judged<Act>);

impl Drop for UnsentPress<'_> {
    fn drop(&mut self) {
        self.0.tell(&self.1.reading(), EndPress {});
    }
}

impl Action {
    /// A plain click that waits out what is in its way. With `last`, it is the action's last input.
    pub(crate) async fn click(&self, element: &Element, last: Option<&str>) -> Result<()> {
        let attempt = async |attempt| {
            let judged = self.judge(element).await?;
            judged.last.set(last.map(String::from));
            self.press(&judged, Press::default(), attempt).await
        };
        self.call.retry(|error| self.patience(error), attempt).await
    }

    /// One attempt on the judged element, up to the page's settling. A miss reaches nothing, so it is safe to try again.
    pub async fn press(&self, judged: &Judged<Act>, press: Press, attempt: usize) -> Result<()> {
        let element = judged.element.as_ref().ok_or_else(|| ErrorCode::Internal.with("a press needs an element."))?;
        self.remember().await?;
        let guarding = self.guard(judged, GuardPress { node: element.node });
        let unsent = UnsentPress(self, judged);
        let (guarded, aimed) = join(guarding, self.aim(element, attempt, true)).await;
        let spot = aimed.and_then(|spot| guarded.map(|()| spot))?;
        // That aim has begun the watch in the element's document. A frame's press is watched in the top one too.
        if element.frame.parent.is_none() {
            judged.is_watched.set(true);
            self.tab.journal.begin_action();
        }
        // A press on its way stays guarded, whatever becomes of the call.
        std::mem::forget(unsent);
        self.press_at(judged, &spot, press).await?;
        try_join(self.check_landing(judged, element), self.wait_until_settled()).await.map(drop)
    }

    async fn check_landing(&self, judged: &Judged<Act>, element: &Element) -> Result<()> {
        match self.unless_leaving(self.ask(&judged.reading(), EndPress {})).await? {
            Some(Landing::Missed) => {
                let stage = &mut self.progress.borrow_mut().stage;
                if matches!(stage, Stage::SendingLast(_)) {
                    *stage = Stage::MoreToSend;
                }
                return Err(ErrorCode::Covered.with(format!(
                    "{element} moved or was covered as the pointer came, so nothing was clicked. Try again."
                )));
            }
            Some(Landing::Unseen) if element.role != "iframe" => {
                self.say(Part::Note(format!("The press was sent to where {element} is, but was not seen to arrive.")));
            }
            _ => {}
        }
        self.confirm_last_input();
        Ok(())
    }

    /// While a GIF is recorded, takes the frame that shows where the pointer goes down and, in a drag, up.
    pub(crate) async fn note_for_gif(&self, down: Point, up: Option<Point>) {
        if self.progress.borrow().gif_frames.is_some() {
            let frame = pictures::press_frame(self, down, up).boxed_local().await;
            self.progress.borrow_mut().gif_frames.get_or_insert_default().extend(frame);
        }
    }
}
