//! Pressing a mouse button on an element, and knowing whether it landed.

use std::time::Duration;

use futures::{
    FutureExt,
    future::{join, try_join},
};
use tabreins_protocol::{ErrorCode, Part, ToolError, keys::Modifiers, tools::Button};

use super::{Action, Aiming, Judged, progress::Stage};
use crate::{
    Result,
    frame::{Point, Spot},
    gate::Act,
    pictures,
    probe::{EndPress, GuardPress, Landing, ResumePress},
    view::Element,
};

/// For an element that moved or lost its size under the pressed button to be there again.
const COMING_BACK: Duration = Duration::from_secs(1);
/// How often the release follows such an element.
const MOST_RESUMPTIONS: usize = 2;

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

pub(super) fn missed(element: &Element) -> ToolError {
    ErrorCode::Covered
        .with(format!("{element} moved or was covered as the pointer came, so nothing was clicked. Try again."))
}

fn element_of(judged: &Judged<Act>) -> Result<&Element> {
    judged.element.as_ref().ok_or_else(|| ErrorCode::Internal.with("a press needs an element."))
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
        self.press_where(judged, &Aiming::Anywhere, press, attempt).await
    }

    pub(crate) async fn press_where(
        &self,
        judged: &Judged<Act>,
        aiming: &Aiming,
        press: Press,
        attempt: usize,
    ) -> Result<()> {
        let (element, pass) = (element_of(judged)?, judged.reading());
        let mut spot = self.guard_and_aim(judged, aiming, press.count, attempt).await?;
        for resumed in 0..=MOST_RESUMPTIONS {
            self.press_at(judged, &spot, press).await?;
            let landed = async {
                match self.unless_leaving(self.ask(&pass, EndPress {})).await? {
                    Some(Landing::Slipped) if resumed < MOST_RESUMPTIONS => Ok(true),
                    landing => self.tell_landing(element, landing).map(|()| false),
                }
            };
            let (has_slipped, ()) = try_join(landed, self.wait_until_settled()).await?;
            if !has_slipped {
                break;
            }
            // The page has had the press, and gets only the rest of the click from the next one.
            let aiming = if matches!(aiming, Aiming::Found(..)) { &Aiming::Anywhere } else { aiming };
            let patience = |error: &ToolError| self.patience(error).min(COMING_BACK);
            let again =
                self.call.retry(patience, async |attempt| self.reach(element, aiming, attempt, true).await).await;
            spot = again.unwrap_or(spot);
            self.guard(judged, ResumePress { is_last: resumed + 1 == MOST_RESUMPTIONS }).await?;
        }
        Ok(())
    }

    /// Has a risky press approved, finds its spot, and keeps a press that lands on anything else from the page.
    pub(super) async fn guard_and_aim(
        &self,
        judged: &Judged<Act>,
        aiming: &Aiming,
        times: u32,
        attempt: usize,
    ) -> Result<Spot> {
        let element = element_of(judged)?;
        self.require_free_mouse()?;
        self.confirm_press(element, aiming, times, attempt).await?;
        self.approve_lead(element).boxed_local().await.inspect_err(|_| self.keep_approval())?;
        self.remember().await?;
        let found = if let Aiming::Found(node, _) = aiming { Some(*node) } else { None };
        let guarding = self.guard(judged, GuardPress { node: found.unwrap_or(element.node) });
        let unsent = UnsentPress(self, judged);
        let (guarded, aimed) = join(guarding, self.reach(element, aiming, attempt, true)).await;
        let spot = aimed.and_then(|spot| guarded.map(|()| spot)).inspect_err(|_| self.keep_approval())?;
        // That aim has begun the watch in the element's document. A frame's press is watched in the top one too.
        if element.frame.parent.is_none() && found.is_none() {
            judged.is_watched.set(true);
            self.tab.journal.begin_action();
        }
        // A press on its way stays guarded, whatever becomes of the call.
        std::mem::forget(unsent);
        Ok(spot)
    }

    pub(crate) fn require_free_mouse(&self) -> Result<()> {
        let Some(held) = self.driver().held_button() else { return Ok(()) };
        let button = held.button.word();
        Err(ErrorCode::InvalidArgument
            .with(format!("the {button} button is still down. Let go with `mouse` `up` first.")))
    }

    /// Without a landing, the press took its document away.
    fn tell_landing(&self, element: &Element, landing: Option<Landing>) -> Result<()> {
        let instead = match landing {
            Some(Landing::Missed) => {
                self.take_back_last_input();
                return Err(missed(element));
            }
            Some(Landing::Pressed | Landing::Slipped) => {
                Some(format!("Pressed {element}, but it got no click: the page changed as the button went down."))
            }
            Some(Landing::Unseen) if element.role != "iframe" => {
                Some(format!("Pressed where {element} is, but the press was not seen to arrive."))
            }
            _ => None,
        };
        match (&mut self.progress.borrow_mut().stage, instead) {
            (Stage::SendingLast(did), Some(instead)) => *did = instead,
            // A tool that clicks on its way reads back what came of it.
            (_, Some(instead)) if landing == Some(Landing::Unseen) => self.say(Part::Note(instead)),
            _ => {}
        }
        self.confirm_last_input();
        Ok(())
    }

    /// For input that reached nothing.
    pub(super) fn take_back_last_input(&self) {
        self.keep_approval();
        let stage = &mut self.progress.borrow_mut().stage;
        if matches!(stage, Stage::SendingLast(_)) {
            *stage = Stage::MoreToSend;
        }
    }

    /// While a GIF is recorded, takes the frame that shows where the pointer goes down and, in a drag, up.
    pub(crate) async fn note_for_gif(&self, down: Point, up: Option<Point>) {
        if self.progress.borrow().gif_frames.is_some() {
            let frame = pictures::press_frame(self, down, up).boxed_local().await;
            self.progress.borrow_mut().gif_frames.get_or_insert_default().extend(frame);
        }
    }
}
