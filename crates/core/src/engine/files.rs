//! Reading a file that the person attached to a chat. It is in no tab, but is stopped, hidden and logged like any call.

use std::rc::Rc;

use tabreins_conversion::{ReadJob, ReadResult};
use tabreins_protocol::{
    ErrorCode, Outcome, Part,
    chat::READ_FILE,
    limits::CALL_TIME,
    passage::passage,
    quote::{one_line, quoted},
    wire::{Attachment, ClientId},
};

use super::Engine;
use crate::{Call, Result, converter::Module};

/// About as much as one `read` gives.
const PAGE_CHARS: usize = 30_000;

impl Engine {
    /// The file's text, from the character `start` on.
    pub async fn read_file(self: &Rc<Self>, client: &ClientId, file: Attachment, start: usize) -> Outcome {
        let gate = match self.session_for(client) {
            Ok((_, gate)) => gate,
            Err(error) => return error.into(),
        };
        let call = Call::new(self.deps.clock.clone(), CALL_TIME, Vec::new(), |_| ());
        let reading = async {
            match call.bound(self.text_of(file)).await {
                // Before the text is cut into pages, for half a secret can no longer be recognised.
                Ok(text) => page_of(&gate.hider().text(&text), start),
                Err(error) => error.into(),
            }
        };
        gate.supervise(&call, READ_FILE, reading).await
    }

    async fn text_of(&self, Attachment { name, data, .. }: Attachment) -> Result<String> {
        let unreadable = |why: &str| {
            let message = format!("{} cannot be read: {}.", quoted(&name), one_line(why));
            ErrorCode::Unsupported.with(message).and("`upload` still takes it.")
        };
        let bytes = data.decode().map_err(|_| unreadable("it is damaged"))?;
        if !bytes.starts_with(b"%PDF-") {
            return decoded(&bytes).ok_or_else(|| unreadable("it is no text, PDF or picture"));
        }
        let job = ReadJob::Pdf { base64: data.0 };
        let answer: Option<ReadResult> = self.deps.converter.ask(Module::Reader, &job).await?;
        let converted = answer.unwrap_or_else(|| Err("it has a form that the reader does not know".into()));
        converted.map(|converted| converted.text).map_err(|why| unreadable(&why))
    }
}

/// Spreadsheets and Windows programs also write UTF-16 and Latin-1. `None` for what is no text.
fn decoded(bytes: &[u8]) -> Option<String> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned),
    };
    (!text.contains('\0')).then(|| text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn page_of(text: &str, start: usize) -> Outcome {
    let mut rest = text.chars().skip(start);
    let page: String = rest.by_ref().take(PAGE_CHARS).collect();
    let shown = if page.trim().is_empty() { "(No text.)".into() } else { passage(&page) };
    let more = rest.next().map(|_| Part::Note(format!("Cut here. For the rest, start={}", start + PAGE_CHARS)));
    let parts = [Part::Lines { text: shown, cursor: None }].into_iter().chain(more).collect();
    Outcome { parts, ..Outcome::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_in_the_encodings_that_programs_save() {
        for bytes in [&b"\xef\xbb\xbfcaf\xc3\xa9\r\n"[..], b"caf\xe9\n", b"\xff\xfec\0a\0f\0\xe9\0\n\0"] {
            assert_eq!(decoded(bytes).as_deref(), Some("café\n"));
        }
        assert_eq!(decoded(b"PK\x03\x04\0\0"), None);
    }

    #[test]
    fn a_long_file_says_where_its_rest_starts() {
        let text = format!("{}end", "é".repeat(PAGE_CHARS));
        assert!(page_of(&text, 0).text().ends_with("é\nCut here. For the rest, start=30000"));
        assert_eq!(page_of(&text, PAGE_CHARS).text(), "end");
    }
}
