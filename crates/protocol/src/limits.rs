//! The limits that the contract states.

use std::time::Duration;

pub const MESSAGE_BYTES: usize = 10_000_000;
pub const UPLOAD_BYTES: u64 = 100_000_000;
pub const SCRIPT_BYTES: usize = 1_000_000;
pub const SCRIPT_MEMORY_BYTES: usize = 64_000_000;
pub const SCRIPT_CALLS: usize = 1_000;
pub const SCRIPT_TIME: Duration = Duration::from_secs(50);
pub const ACTION_TIME: Duration = Duration::from_secs(10);
pub const CALL_TIME: Duration = Duration::from_secs(30);
/// For a `read` that may scroll through a list. MCP clients give up after a minute.
pub const LIST_TIME: Duration = Duration::from_secs(50);
pub const LIST_ROWS: usize = 20_000;
pub const AUDIT_TIME: Duration = Duration::from_secs(50);
/// The most that `timeout_ms` can ask for.
pub const LONGEST_CALL: Duration = Duration::from_secs(3600);
pub const WAIT_MS: u32 = 30_000;
pub const KEY_REPEATS: u32 = 100;
pub const PATH_POINTS: usize = 1_000;
pub const BATCH_STEPS: usize = 100;
pub const BATCH_ROUNDS: u32 = 1_000;
pub const VIEWPORT_PIXELS: u32 = 10_000;
/// Of each kind, for each tab.
pub const LOG_ENTRIES: usize = 1_000;
/// About 25,000 tokens, which is as much as clients take in one result.
pub const BATCH_TEXT_BYTES: usize = 100_000;
/// In all, or for each role that is asked for.
pub const OUTLINE_ROWS: u32 = 500;
