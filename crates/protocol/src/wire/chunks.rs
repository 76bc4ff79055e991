//! Browsers cap a native message, so a long one travels as consecutive pieces of its JSON text.

use serde::{Deserialize, Serialize};

use crate::{ErrorCode, ToolError};

/// Escaping JSON text again at most doubles it, which stays under the browser's 1 MiB.
pub const CHUNK_BYTES: usize = 480 * 1024;
/// Room for the largest upload in base64.
const JOINED_BYTES: usize = 150_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    pub text: String,
    pub last: bool,
}

/// The pieces of a message's JSON text. A message of at most [`CHUNK_BYTES`] is sent as it is.
pub fn split(mut json: &str) -> impl Iterator<Item = Chunk> {
    std::iter::from_fn(move || {
        let (text, rest) = json.split_at(json.floor_char_boundary(CHUNK_BYTES));
        json = rest;
        (!text.is_empty()).then(|| Chunk { text: text.to_owned(), last: rest.is_empty() })
    })
}

/// Puts pieces together again. Whole messages may pass between them, but not another message's pieces.
#[derive(Debug, Default)]
pub struct Joiner {
    text: String,
    overflowed: bool,
}

impl Joiner {
    /// The message's JSON text, once its last piece is in.
    pub fn push(&mut self, chunk: Chunk) -> Result<Option<String>, ToolError> {
        self.overflowed |= self.text.len() + chunk.text.len() > JOINED_BYTES;
        if !self.overflowed {
            self.text.push_str(&chunk.text);
        }
        if !chunk.last {
            return Ok(None);
        }
        match std::mem::take(self) {
            Self { overflowed: true, .. } => {
                Err(ErrorCode::TooLarge.with("a message is over 150 MB. Send less at once."))
            }
            Self { text, .. } => Ok(Some(text)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_fit_a_native_message_and_join_to_the_original() {
        let json = serde_json::to_string(&"\"é😀\\".repeat(200_000)).unwrap();
        let mut joiner = Joiner::default();
        let mut joined = Vec::new();
        for chunk in split(&json) {
            assert!(serde_json::to_vec(&chunk).unwrap().len() < 1024 * 1024);
            joined.extend(joiner.push(chunk).unwrap());
        }
        assert_eq!(joined, [json]);
    }
}
