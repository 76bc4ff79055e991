//! The one gate.

mod pass;

pub use pass::{Access, Act, Destination, Full, Permitted, Read};
