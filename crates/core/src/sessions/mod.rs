//! Who holds which tab, who waits for one, and whose turn it is. Plain state: the engine acts on it.

mod activity;
mod call_queue;
mod choice;
mod flow;
mod flow_file;
mod front_history;
mod gif_frames;
mod ledger;
mod lesson;
mod pool;
#[cfg(test)]
mod tests;

pub use activity::Activity;
pub use call_queue::{CallQueue, Turn};
pub use choice::{Choice, TabRequest};
pub use flow::{Flow, PrivateArgument, Recorded, RecordedElement, is_private_argument, ranges};
pub use flow_file::hide_in;
pub use front_history::FrontHistory;
pub use gif_frames::GifFrames;
pub use ledger::{Holder, Holding, Ledger, Origin, OwnWindow, SessionId, SessionRecord, SetUp};
pub use lesson::{Deed, Edit, Handled, Lesson, Moment};
pub use pool::Pool;
