//! The engine, driven through its public API with no browser. A fake driver plays answers that were recorded from
//! Chromium, and the tests judge by what that driver was told to do and by the fake browser's tabs.
#![allow(clippy::unwrap_used)]

mod batches;
mod cancelling;
mod fake;
mod ownership;
mod progress;
mod questions;
mod world;
