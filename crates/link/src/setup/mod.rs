//! Setting up the person's own browsers, and checking that set-up.

pub mod agents;
pub mod brands;
pub mod connecting;
pub mod doctor;
mod extension;
mod lasting_binary;
pub mod opening;
pub mod registration;

pub use extension::{Bundle, Extension};

/// Follows from the `key` in the extension's manifest.
pub const EXTENSION_ID: &str = "aamflkfkignbkpidepdajnjejhikojoj";
/// As the manifest of the Firefox flavour gives it.
pub const FIREFOX_EXTENSION_ID: &str = "extension@tabreins.dev";
