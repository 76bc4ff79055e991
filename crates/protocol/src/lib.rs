//! What every part of Tabreins agrees on: tools, results, errors, wire messages and the small languages in arguments.

pub mod backup;
pub mod chat;
pub mod error;
pub mod flow;
pub mod gateway;
pub mod guards;
pub mod hub;
pub mod ids;
pub mod keys;
pub mod limits;
pub mod order;
pub mod outcome;
pub mod passage;
pub mod prompts;
pub mod quote;
pub mod role;
pub mod rules;
pub mod screens;
pub mod settings;
pub mod site;
pub mod target;
pub mod text_pattern;
pub mod tools;
pub mod web_app;
pub mod wire;

pub use error::{ErrorCode, ToolError};
pub use ids::{ExtensionId, Ref, TabId};
pub use outcome::{Outcome, Part};
pub use role::Role;
pub use site::{AddressFilter, Level, SitePattern};
pub use target::Target;
pub use text_pattern::TextPattern;
pub use tools::{Request, ToolArgs};
