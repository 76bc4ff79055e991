//! Sessions, the gate and the tools. Core owns the traits it needs and touches no browser API, so it tests natively.

pub mod action;
pub mod bridge;
pub mod browser;
pub mod call;
pub mod canvas;
pub mod clock;
pub mod converter;
pub mod driver;
pub mod engine;
pub mod frame;
pub mod gate;
pub mod page;
mod paging;
mod pictures;
pub mod probe;
pub mod reading;
pub mod relay;
mod sessions;
pub mod signal;
pub mod store;
pub mod tools;
pub mod view;

pub use call::Call;
pub use clock::Clock;

/// What nearly everything here answers with.
pub type Result<T, E = tabreins_protocol::ToolError> = std::result::Result<T, E>;
