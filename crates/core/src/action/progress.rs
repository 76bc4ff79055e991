//! How far an action has got, which tells what to say if it is cut short.

use tabreins_conversion::gif::GifFrame;
use tabreins_protocol::{Part, guards::Way};

use super::Action;
use crate::{frame::Frame, sessions::Recorded};

#[derive(Default)]
pub(super) struct Progress {
    pub stage: Stage,
    /// Where input went whose effects have not been waited for.
    pub unsettled: Option<Frame>,
    /// The action scrolled in order to see more, so its result shows the viewport.
    pub scrolled: bool,
    /// A report of the changes follows, so the page is read as soon as it settles.
    pub reports_changes: bool,
    /// The action may fail after it has changed the page.
    pub reports_after_failure: bool,
    /// Something was sent that can change the page.
    pub has_acted: bool,
    /// Its tool needs input only in order to see more.
    pub only_reads: bool,
    /// What it gives to the page, where that may be asked about.
    pub carried: Option<(Way, String)>,
    pub guards_are_set: bool,
    pub recorded: Recorded,
    /// While a GIF is recorded: the page as it was before each press.
    pub gif_frames: Option<Vec<GifFrame>>,
}

#[derive(Default, PartialEq)]
pub(super) enum Stage {
    #[default]
    MoreToSend,
    /// The last input is on its way, and this is what it does.
    SendingLast(String),
    /// The same, but the handler will say for itself what came of it.
    ToBeReadBack(String),
    AllSent,
}

impl Action {
    /// Notes that no input is left to send, and says what the last one did.
    pub(crate) fn all_sent(&self) {
        let stage = std::mem::replace(&mut self.progress.borrow_mut().stage, Stage::AllSent);
        if let Stage::SendingLast(did) | Stage::ToBeReadBack(did) = stage {
            self.say(Part::Did(did));
        }
    }

    /// For a tool whose work goes on after a navigation, and which is not done if it is cut short then.
    pub(crate) fn more_to_come(&self) {
        self.progress.borrow_mut().stage = Stage::MoreToSend;
    }

    /// Whether only the report remains, so that a call that lost its tab can go on without repeating input.
    pub(crate) fn has_sent_all(&self) -> bool {
        self.progress.borrow().stage == Stage::AllSent
    }

    /// For when a dialog opens or the tab closes. If the last input caused that, the action is done, and says so.
    pub(crate) fn is_done_though_cut_short(&self) -> bool {
        let is_done = self.progress.borrow().stage != Stage::MoreToSend;
        if is_done {
            self.all_sent();
        }
        is_done
    }

    /// Runs the last input, of which `did` is said only if the action is cut short in it.
    pub(crate) async fn before_reading_back<T>(&self, did: String, work: impl Future<Output = T>) -> T {
        self.progress.borrow_mut().stage = Stage::ToBeReadBack(did);
        let result = work.await;
        self.progress.borrow_mut().stage = Stage::MoreToSend;
        result
    }

    /// For when the handler has more to learn before the page may be read.
    pub(crate) fn look_only_at_the_end(&self) {
        self.progress.borrow_mut().reports_changes = false;
    }

    pub(crate) fn report_changes_after_a_failure(&self) {
        self.progress.borrow_mut().reports_after_failure = true;
    }

    pub(crate) fn show_viewport(&self) {
        self.progress.borrow_mut().scrolled = true;
    }

    pub(crate) fn keep_gif_frames(&self) {
        self.progress.borrow_mut().gif_frames = Some(Vec::new());
    }

    pub(crate) fn take_gif_frames(&self) -> Vec<GifFrame> {
        self.progress.borrow_mut().gif_frames.take().unwrap_or_default()
    }

    pub(crate) fn recorded(&self) -> Recorded {
        self.progress.borrow().recorded.clone()
    }
}
