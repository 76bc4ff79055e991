//! Who holds which tab, who waits for one, and whose turn it is. Plain state: the engine acts on it.

mod choice;
mod flow;
mod fronts;
mod lane;
mod ledger;
mod pool;
mod presence;
mod reel;
#[cfg(test)]
mod tests;

pub use choice::{Choice, Wish};
pub use flow::{Flow, PrivateArgument, Recorded};
pub use fronts::Fronts;
pub use lane::{Lane, Turn};
pub use ledger::{Holder, Holding, Ledger, Origin, OwnWindow, SessionId, SessionRecord};
pub use pool::Pool;
pub use presence::Presence;
pub use reel::Reel;
