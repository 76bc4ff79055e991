//! Builds the extension. `xtask` and the binary's build script share this.

mod assemble;
mod bridge;
mod choices;
mod flavours;
mod libraries;
mod modules;
mod npm;
mod probe;
mod product;
mod workspace;

pub use assemble::{assemble, files_under, store_copy};
pub use choices::Choices;
pub use flavours::{FLAVOURS, Flavour, Shared};
pub use product::build;
pub use workspace::{Profile, WASM_TARGET, Workspace, run};
