//! The files that one call uploads. A large one is read a piece at a time, so that no process holds all of it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use tabreins_protocol::outcome::Base64;
use tabreins_protocol::wire::{Attachment, PIECE_BYTES};
use tabreins_protocol::{ErrorCode, ToolError};

/// A file that was checked and opened before the call began.
pub struct OpenFile {
    pub path: String,
    pub name: String,
    pub mime: String,
    pub file: File,
    pub bytes: u64,
}

#[derive(Default)]
pub struct Uploads {
    in_memory: Vec<Attachment>,
    on_disk: Vec<OpenFile>,
}

impl Uploads {
    pub fn in_memory(in_memory: Vec<Attachment>) -> Self {
        Self { in_memory, on_disk: Vec::new() }
    }

    pub fn on_disk(on_disk: Vec<OpenFile>) -> Self {
        Self { in_memory: Vec::new(), on_disk }
    }

    /// What goes with the call itself. Unless the other end asks for pieces, that is everything.
    pub fn take_attachments(&mut self, asks_for_pieces: bool) -> Result<Vec<Attachment>, ToolError> {
        let attach = |open: &mut OpenFile| {
            let bytes_to_ask_for = Some(open.bytes).filter(|bytes| asks_for_pieces && *bytes > PIECE_BYTES);
            let data = open.read(0, if bytes_to_ask_for.is_some() { 0 } else { u64::MAX })?;
            Ok(Attachment {
                path: open.path.clone(),
                name: open.name.clone(),
                mime: open.mime.clone(),
                data,
                bytes_to_ask_for,
            })
        };
        self.on_disk.iter_mut().map(attach).chain(self.in_memory.drain(..).map(Ok)).collect()
    }

    pub fn piece(&mut self, file: usize, start: u64) -> Result<Base64, ToolError> {
        let unknown = || ErrorCode::Internal.with("the extension asked for a file that the call does not upload.");
        self.on_disk.get_mut(file).ok_or_else(unknown)?.read(start, PIECE_BYTES)
    }
}

impl OpenFile {
    fn read(&mut self, start: u64, most: u64) -> Result<Base64, ToolError> {
        let mut content = vec![0; self.bytes.saturating_sub(start).min(most) as usize];
        let read = self.file.seek(SeekFrom::Start(start)).and_then(|_| self.file.read_exact(&mut content));
        let cause = match read.and_then(|()| self.file.metadata()) {
            Ok(now) if now.len() == self.bytes => return Ok(Base64::encode(content)),
            Err(error) if error.kind() != std::io::ErrorKind::UnexpectedEof => format!("cannot be read: {error}."),
            _ => "changed while it was being sent. Upload it when it is complete.".to_owned(),
        };
        Err(ErrorCode::FileError.with(format!("{:?} {cause}", self.path)))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_large_file_goes_in_pieces_unless_it_changes() {
        let content: Vec<u8> = (0..PIECE_BYTES + 7).map(|at| (at % 251) as u8).collect();
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&content).unwrap();
        let (path, name, mime) = Default::default();
        let open = OpenFile { path, name, mime, file: file.try_clone().unwrap(), bytes: content.len() as u64 };
        let mut uploads = Uploads::on_disk(vec![open]);

        assert_eq!(uploads.take_attachments(false).unwrap()[0].data, Base64::encode(&content));
        assert_eq!(uploads.take_attachments(true).unwrap()[0].bytes_to_ask_for, Some(PIECE_BYTES + 7));
        assert_eq!(uploads.piece(0, PIECE_BYTES).unwrap(), Base64::encode(&content[PIECE_BYTES as usize..]));
        for bytes in [PIECE_BYTES + 8, 10] {
            file.set_len(bytes).unwrap();
            assert!(uploads.piece(0, 0).unwrap_err().message.contains("changed while"));
        }
    }
}
