//! The native door: the connection to this profile's native host, through which local agents arrive.

mod backoff;
mod dispatcher;
mod door;
mod kept_log;
mod native_host;
mod relays;

pub use backoff::Backoff;
pub use dispatcher::{AnswerSink, Dispatcher};
pub use door::NativeDoor;
pub use kept_log::keep_log;
pub use native_host::NativeHost;
