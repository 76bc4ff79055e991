//! Messages between the native host and the extension. They are private, but versioned, because a store updates the
//! extension and not the binary.

pub mod chunks;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ErrorCode, Outcome, SitePattern, guards::Guards, hub::Invitation, outcome::Base64};

/// Raised when either side could no longer understand the other. Within one version, a side that meets something that
/// it cannot read is therefore the older one, and says so.
pub const VERSION: u32 = 1;
pub const UPDATE_BINARY: &str = "Update tabreins, run `tabreins install`, then restart the browser and the agent.";
pub const UPDATE_EXTENSION: &str =
    "Update the extension: run `tabreins extension install`, then reload it on the browser's extensions page.";
pub const HOST_NAME: &str = "dev.tabreins.host";
/// The name of a call that is no tool. The extension answers it with the [`Guards`] that it enforces for the client.
pub const CONFIRM_GUARDS: &str = "confirm_guards";
/// A piece of a large upload, which as base64 fits in one native message.
pub const PIECE_BYTES: u64 = 360_000;
/// The file, in a launched copy of the extension, that holds its [`LaunchPolicy`].
pub const LAUNCH_POLICY_FILE: &str = "launch-policy.json";

/// The flags of the command that launched a browser. With this file present, the browser never prompts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LaunchPolicy {
    pub version: u32,
    pub browser_name: String,
    pub allow: Vec<SitePattern>,
    pub block: Vec<SitePattern>,
    #[serde(default)]
    pub guards: Guards,
    /// A new profile on a machine with no browser policy. Chromium takes seconds to say so itself.
    #[serde(default)]
    pub unmanaged: bool,
    /// In a copy for a grid's browser: the hub to pair back with.
    #[serde(default)]
    pub invitation: Option<Invitation>,
}

/// One connection of an agent to the host: 128 random bits in hex.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ClientId(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Door {
    Chat,
    Mcp,
    Shell,
    Flow,
    Bridge,
    Relay,
    Gateway,
    Hub,
}

/// Who is calling. Clients with the same door and key share a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionSpec {
    pub door: Door,
    /// The session's name, a shell's working directory, or random for an unnamed session.
    pub key: String,
    /// What the person sees on the tab group and in prompts.
    pub title: String,
    /// Whether the session outlives its client, as shell and named sessions do.
    pub lasting: bool,
    /// Never prompt: answer `needs_approval` at once.
    pub unattended: bool,
    pub allow: Vec<SitePattern>,
    pub block: Vec<SitePattern>,
    /// An older host or extension drops these unread, so a client checks them with [`CONFIRM_GUARDS`].
    #[serde(default)]
    pub guards: Guards,
}

impl SessionSpec {
    /// An attended session without flags, which ends with its client.
    pub fn new(door: Door, key: impl Into<String>, title: impl Into<String>) -> Self {
        let (key, title, (allow, block, guards)) = (key.into(), title.into(), Default::default());
        Self { door, key, title, lasting: false, unattended: false, allow, block, guards }
    }
}

/// A file for `upload`, read by the agent's own process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachment {
    /// As the agent wrote it in `paths`.
    pub path: String,
    pub name: String,
    pub mime: String,
    pub data: Base64,
    /// The size of a large file, which has no `data`. The extension asks for it with [`Progress::PieceWanted`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes_to_ask_for: Option<u64>,
}

impl Attachment {
    pub fn new(path: String, name: String, mime: String, data: Base64) -> Self {
        Self { path, name, mime, data, bytes_to_ask_for: None }
    }

    /// Where each piece that has to be asked for starts.
    pub fn piece_starts(&self) -> impl Iterator<Item = u64> + use<> {
        (0..self.bytes_to_ask_for.unwrap_or(0)).step_by(PIECE_BYTES as usize)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: String,
    pub args: Value,
    pub client_id: ClientId,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    ExecuteTool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToExtension {
    Ping,
    /// Answered by `Status`.
    GetStatus {
        version: u32,
    },
    /// Comes before the client's first request, and again whenever it reconnects.
    ClientJoined {
        client_id: ClientId,
        session: SessionSpec,
    },
    /// `quit` is false when the connection was lost and the client may be back.
    ClientLeft {
        client_id: ClientId,
        quit: bool,
    },
    /// Ends the client's session now, even a lasting one. `ClientLeft` follows.
    EndSession {
        client_id: ClientId,
    },
    Heartbeat {
        client_id: ClientId,
    },
    ToolRequest {
        id: u64,
        method: Method,
        params: ToolCall,
    },
    Cancel {
        id: u64,
    },
    /// Answers [`Progress::PieceWanted`] in that call.
    Piece {
        id: u64,
        file: usize,
        start: u64,
        data: Base64,
    },
    /// Answers `SecretRequest`. With neither `secret` nor `failure`, none has that name.
    SecretResponse {
        id: u64,
        secret: Option<StoredSecret>,
        failure: Option<LookupFailure>,
    },
    /// One DevTools message of a relay's client, which only the router reads.
    Cdp {
        client_id: ClientId,
        text: String,
    },
    Chunk(chunks::Chunk),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToHost {
    Pong,
    /// Also sent unasked when the person renames the browser.
    Status(Status),
    ToolResponse {
        id: u64,
        #[serde(flatten)]
        answer: Answer,
    },
    Progress {
        id: u64,
        progress: Progress,
    },
    SecretRequest {
        id: u64,
        name: String,
    },
    Audit(AuditEntry),
    /// One DevTools message for a relay's client. Without `text`, the router has hung up.
    Cdp {
        client_id: ClientId,
        text: Option<String>,
    },
    Chunk(chunks::Chunk),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Result { content: Outcome },
    Error { content: Outcome },
}

impl From<Outcome> for Answer {
    fn from(content: Outcome) -> Self {
        if content.error.is_some() { Self::Error { content } } else { Self::Result { content } }
    }
}

impl From<Answer> for Outcome {
    fn from((Answer::Result { content } | Answer::Error { content }): Answer) -> Self {
        content
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Status {
    pub version: u32,
    pub extension_version: String,
    /// Random, and the same for a profile through every restart, so that a session finds its browser again.
    pub install_id: String,
    /// The name that `--browser` takes.
    pub browser_name: String,
    pub launched: bool,
    /// It knows [`Attachment::bytes_to_ask_for`]. The store may hold an extension back while the binary is updated.
    #[serde(default)]
    pub asks_for_pieces: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// Input is about to reach the page. If the browser dies now, the caller can say that it may have.
    InputSent,
    /// The next [`PIECE_BYTES`] of the attachment at this place in the call's list.
    PieceWanted {
        file: usize,
        start: u64,
    },
    Step {
        done: u32,
        total: Option<u32>,
        message: String,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredSecret {
    pub value: String,
    pub sites: Vec<SitePattern>,
}

impl std::fmt::Debug for StoredSecret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StoredSecret").field("sites", &self.sites).finish_non_exhaustive()
    }
}

/// A secret may exist, but its value cannot be had.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LookupFailure {
    pub cause: String,
    /// Empty if the list of secrets could not be read either.
    pub sites: Vec<SitePattern>,
}

/// One finished call, or a guard's question or answer, for the audit log. It holds no argument and no page content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditEntry {
    /// Milliseconds since 1970.
    pub time_ms: u64,
    pub session: String,
    pub door: Door,
    pub tool: String,
    /// The origin that the gate judged last. Absent for a call in a private window.
    pub site: Option<String>,
    /// `allowed`, or the code of the gate's refusal. For a guard: `asked`, `approved`, `remembered` or `denied`.
    pub decision: String,
    pub duration_ms: u64,
    pub error: Option<ErrorCode>,
}
