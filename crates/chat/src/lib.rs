//! The side panel's agent. It reaches the network through [`web::Web`] and the panel through [`agent::Host`], so it
//! tests natively.

pub mod agent;
mod context;
pub mod conversation;
pub mod export;
pub mod failure;
pub mod files;
pub mod markdown;
pub mod mcp;
pub mod providers;
pub mod settings;
pub mod steps;
#[cfg(test)]
mod tests;
pub mod toolbox;
pub mod web;
