//! Where things are, and how commands are run there.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Release => "release",
        }
    }

    pub fn cargo_flag(self) -> Option<&'static str> {
        (self == Self::Release).then_some("--release")
    }
}

pub struct Workspace {
    pub root: PathBuf,
    pub target: PathBuf,
    nested: bool,
}

impl Workspace {
    /// The workspace of the crate that cargo is running.
    pub fn current() -> Result<Self> {
        let member = std::env::var_os("CARGO_MANIFEST_DIR").context("run this through ./build.sh")?;
        let root = Path::new(&member).ancestors().nth(2).context("the crate is outside its workspace")?.to_owned();
        let target = root.join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()));
        Ok(Self { root, target, nested: false })
    }

    /// For use inside a build script. The outer cargo holds the lock on its own target folder.
    pub fn nested_in(self, target: PathBuf) -> Self {
        Self { target, nested: true, ..self }
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root);
        if self.nested {
            // The outer build's flags are meant for the native target.
            command.env("CARGO_TARGET_DIR", &self.target).env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTFLAGS");
        }
        command
    }
}

pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("could not start {program}; is it installed?"))?;
    let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    ensure!(status.success(), "`{program} {}` failed", arguments.join(" "));
    Ok(())
}
