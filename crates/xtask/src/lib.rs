//! Builds the extension. `xtask` and the binary's build script share this.

mod assemble;
mod bridge;
mod flavours;
mod modules;
mod workspace;

pub use assemble::{assemble, files_under};
pub use bridge::BridgeTrust;
pub use flavours::{FLAVOURS, Flavour, Shared};
pub use workspace::{Profile, WASM_TARGET, Workspace, run};
