//! Reaching a browser. The browser starts a [`host`], which listens on a user-only socket; an agent's [`AgentSession`]
//! finds it through the [`directory`], or starts a browser of its own with [`launch`].

mod appending;
pub mod audit;
mod client;
pub mod directory;
mod files;
pub mod focus;
pub mod frames;
mod home;
pub mod host;
pub mod launch;
mod ocr;
mod process;
pub mod secrets;
pub mod setup;
mod socket;
mod uploads;

pub use client::{AgentSession, BrowserChoice, CdpStream, Remote};
pub use files::Files;
pub use home::{HOME_VARIABLE, Home, entries, replace_private};
pub use process::asked_to_end;

/// 128 random bits in hex.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system provides randomness");
    format!("{:032x}", u128::from_le_bytes(bytes))
}

/// Takes the same time wherever the first difference is.
pub fn same_token(given: &str, real: &str) -> bool {
    given.len() == real.len() && given.bytes().zip(real.bytes()).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}
