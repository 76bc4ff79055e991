//! The files that one call uploads. A large one is read a piece at a time, so that no process holds all of it.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use tabreins_protocol::outcome::Base64;
use tabreins_protocol::wire::{Attachment, PIECE_BYTES};
use tabreins_protocol::{ErrorCode, ToolError};

#[derive(Default)]
pub struct Uploads {
    attachments: Vec<Attachment>,
    large: Vec<LargeFile>,
}

/// It stays open from when its path was checked, so that no other file can take its place.
struct LargeFile {
    /// Among the attachments.
    place: usize,
    path: String,
    file: File,
    as_opened: Metadata,
}

impl Uploads {
    pub fn in_memory(attachments: Vec<Attachment>) -> Self {
        Self { attachments, large: Vec::new() }
    }

    pub fn add(&mut self, path: String, name: String, mime: String, mut file: File) -> io::Result<()> {
        let (as_opened, mut content) = (file.metadata()?, Vec::new());
        if as_opened.len() > PIECE_BYTES {
            self.large.push(LargeFile { place: self.attachments.len(), path: path.clone(), file, as_opened });
        } else {
            file.read_to_end(&mut content)?;
        }
        self.attachments.push(Attachment::new(path, name, mime, Base64::encode(content)));
        Ok(())
    }

    /// What goes with the call itself. Unless the other end asks for pieces, that is everything.
    pub fn take_attachments(&mut self, asks_for_pieces: bool) -> Result<Vec<Attachment>, ToolError> {
        for large in &mut self.large {
            let attachment = &mut self.attachments[large.place];
            if asks_for_pieces {
                attachment.bytes_to_ask_for = Some(large.as_opened.len());
            } else {
                attachment.data = large.read(0, u64::MAX)?;
            }
        }
        Ok(std::mem::take(&mut self.attachments))
    }

    pub fn piece(&mut self, place: usize, start: u64) -> Result<Base64, ToolError> {
        let unknown = || ErrorCode::Internal.with("the extension asked for a file that the call does not upload.");
        self.large.iter_mut().find(|large| large.place == place).ok_or_else(unknown)?.read(start, PIECE_BYTES)
    }
}

impl LargeFile {
    fn read(&mut self, start: u64, most: u64) -> Result<Base64, ToolError> {
        let mut content = vec![0; self.as_opened.len().saturating_sub(start).min(most) as usize];
        let read = self.file.seek(SeekFrom::Start(start)).and_then(|_| self.file.read_exact(&mut content));
        let state = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        let cause = match read.and_then(|()| self.file.metadata()) {
            Ok(now) if state(&now) == state(&self.as_opened) => return Ok(Base64::encode(content)),
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => format!("cannot be read: {error}."),
            _ => "changed while it was being sent. Upload it when it is complete.".to_owned(),
        };
        Err(ErrorCode::FileError.with(format!("{:?} {cause}", self.path)))
    }
}

#[cfg(test)]
mod tests {
    use std::{io::Write, time::SystemTime};

    use super::*;

    fn large_upload() -> (Uploads, File, Vec<u8>) {
        let content: Vec<u8> = (0..PIECE_BYTES + 7).map(|at| (at % 251) as u8).collect();
        let (mut uploads, mut file) = (Uploads::default(), tempfile::tempfile().unwrap());
        file.write_all(&content).unwrap();
        uploads.add("a".into(), "a".into(), String::new(), file.try_clone().unwrap()).unwrap();
        (uploads, file, content)
    }

    #[test]
    fn a_large_file_goes_in_pieces_to_whoever_asks_for_them() {
        let (mut uploads, _, content) = large_upload();
        assert_eq!(uploads.take_attachments(true).unwrap()[0].bytes_to_ask_for, Some(PIECE_BYTES + 7));
        assert_eq!(uploads.piece(0, PIECE_BYTES).unwrap(), Base64::encode(&content[PIECE_BYTES as usize..]));
        assert_eq!(large_upload().0.take_attachments(false).unwrap()[0].data, Base64::encode(&content));
    }

    #[test]
    fn a_file_that_changes_on_the_way_is_refused() {
        let changes: [fn(&File) -> io::Result<()>; 3] =
            [|it| it.set_len(PIECE_BYTES + 8), |it| it.set_len(10), |it| it.set_modified(SystemTime::UNIX_EPOCH)];
        for change in changes {
            let (mut uploads, file, _) = large_upload();
            change(&file).unwrap();
            assert!(uploads.piece(0, 0).unwrap_err().message.contains("changed while"));
        }
    }
}
