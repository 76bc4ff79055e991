//! The native door: the connection to this profile's native host, through which local agents arrive.

mod door;
mod line;
mod relays;

pub use door::NativeDoor;
pub use line::HostLine;
