//! What every part of Tabreins agrees on: tools, results, errors, wire messages and the small languages in arguments.

pub mod error;
pub mod ids;
pub mod quote;
pub mod site;

pub use error::{ErrorCode, ToolError};
pub use ids::{Ref, TabId};
pub use site::{Level, Site, SitePattern};
pub mod role;
pub mod target;

pub use error::{ErrorCode, ToolError};
pub use ids::{Ref, TabId};
pub use role::Role;
pub use target::Target;
