//! The messages between the worker and the modules that run in threads. They have a crate of their own so that neither
//! side is compiled into the other.

pub mod gif;
mod reading;

pub use reading::*;
