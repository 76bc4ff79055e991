//! The socket between a host and its clients (a named pipe on Windows), and what is said on it.

use std::io;
use std::path::{Path, PathBuf};

use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabreins_protocol::wire::{self, Attachment, ClientId, Progress, SessionSpec};
use tabreins_protocol::{ErrorCode, Outcome, ToolError, outcome::Base64};

use crate::setup::brands::System;

/// The socket carries the wire's calls and outcomes, and the host reads them on the way, so the two have one version.
pub const VERSION: u32 = wire::VERSION;
/// Room for the largest upload in base64.
pub const FRAME_BYTES: usize = 150_000_000;
pub const CALLS_AT_ONCE: usize = 64;

/// For a call that the browser took up, and that led to a message which only a newer binary can read.
pub fn too_old_to_read(reason: impl std::fmt::Display) -> ToolError {
    ErrorCode::Unsupported
        .with(format!("the extension is newer than this tabreins, which cannot read what it sent ({reason})."))
        .and(wire::UPDATE_BINARY)
        .and("The call may have acted: look at the page before you repeat it.")
}

/// A client's first message.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub token: String,
    /// Absent when the client only asks whether the host is well.
    pub joining: Option<(ClientId, SessionSpec)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromClient {
    Call {
        id: u64,
        tool: String,
        args: Value,
        attachments: Vec<Attachment>,
    },
    Cancel {
        id: u64,
    },
    Piece {
        id: u64,
        file: usize,
        start: u64,
        data: Base64,
    },
    Heartbeat,
    Cdp(String),
    /// `end_session` also ends a session that would outlive its client.
    Quit {
        end_session: bool,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToClient {
    Welcome,
    /// The host hangs up after this.
    Refused(ToolError),
    Answer {
        id: u64,
        outcome: Box<Outcome>,
    },
    Progress {
        id: u64,
        progress: Progress,
    },
    /// `None` when the router has hung up.
    Cdp(Option<String>),
}

/// A new address, in `folder` if the system allows it.
pub fn address_in(folder: &Path) -> PathBuf {
    address_on(System::CURRENT, folder, &format!("tabreins-{}.sock", &crate::random_id()[..12]))
}

fn address_on(system: System, folder: &Path, name: &str) -> PathBuf {
    const LONGEST_SOCKET_PATH: usize = 100;
    match system {
        System::Windows => format!(r"\\.\pipe\{name}").into(),
        _ if folder.as_os_str().len() + name.len() >= LONGEST_SOCKET_PATH => Path::new("/tmp").join(name),
        _ => folder.join(name),
    }
}

/// Only this user can connect.
pub fn listen(address: &Path) -> io::Result<Listener> {
    let options = ListenerOptions::new().name(address.to_fs_name::<GenericFilePath>()?);
    #[cfg(windows)]
    let options = {
        use interprocess::os::windows::{local_socket::ListenerOptionsExt, security_descriptor::SecurityDescriptor};
        let owner_only = widestring::u16cstr!("D:P(A;;GA;;;OW)");
        options.security_descriptor(SecurityDescriptor::deserialize(owner_only)?)
    };
    let listener = options.create_tokio()?;
    #[cfg(unix)]
    std::fs::set_permissions(address, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(listener)
}

pub async fn connect(address: &Path) -> io::Result<Stream> {
    Stream::connect(address.to_fs_name::<GenericFilePath>()?).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_gets_an_address_that_it_can_listen_at() {
        let address = |system, folder: &str| address_on(system, folder.as_ref(), "a.sock");
        assert_eq!(address(System::Windows, "C:/state"), Path::new(r"\\.\pipe\a.sock"));
        assert_eq!(address(System::Linux, "/state"), Path::new("/state/a.sock"));
        assert_eq!(address(System::MacOs, &"/long".repeat(20)), Path::new("/tmp/a.sock"));
    }
}
