//! The native door: the connection to this profile's native host, through which local agents arrive.

mod backoff;
mod conversation;
mod door;
mod kept_log;
mod line;
mod relays;

pub use backoff::Backoff;
pub use conversation::{Conversation, Line};
pub use door::NativeDoor;
pub use kept_log::keep_log;
pub use line::HostLine;
