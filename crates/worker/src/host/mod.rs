//! The native door: the connection to this profile's native host, through which local agents arrive.

mod door;
mod line;

pub use door::NativeDoor;
pub use line::HostLine;
