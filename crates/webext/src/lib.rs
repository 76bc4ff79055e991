//! Typed bindings to `chrome.*`. Listeners and ports clean up when they are dropped.
//!
//! Each module declares the shapes of one API and names its functions through [`call`] and its events through
//! [`Listener`].

pub mod action;
pub mod alarms;
mod api;
pub mod convert;
mod event;
pub mod i18n;
pub mod indexed_db;
pub mod loopback;
pub mod notifications;
pub mod offscreen;
mod port;
pub mod runtime;
pub mod shim;
pub mod socket;
pub mod storage;
pub mod tab_groups;
pub mod tabs;
pub mod web_navigation;
pub mod web_request;
pub mod windows;
pub mod without_origin;

pub use api::{Error, Result, call, call_now, call_with_json, exists, run};
pub use event::{Event, Listener};
pub use port::{Inbox, Port};
