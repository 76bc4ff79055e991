//! The audit log: JSON Lines on this machine, shared by all hosts, rotated by size.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tabreins_protocol::wire::AuditEntry;

use crate::home::{self, Home};

const VERSION: u32 = 1;
const FILE_BYTES: u64 = 5_000_000;
const FILES_KEPT: u64 = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditLine {
    pub version: u32,
    pub browser: String,
    #[serde(flatten)]
    pub entry: AuditEntry,
}

/// Files are numbered upwards and never renamed, so a reader's place stays good through a rotation.
#[derive(Clone, Copy, Default)]
pub struct LogPosition {
    file: u64,
    offset: u64,
}

pub struct AuditLog {
    folder: PathBuf,
    file_bytes: u64,
}

impl AuditLog {
    pub fn of(home: &Home) -> Self {
        Self { folder: home.join("audit"), file_bytes: FILE_BYTES }
    }

    fn path(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number:06}.jsonl"))
    }

    fn numbers(&self) -> Vec<u64> {
        let number = |path: &PathBuf| path.file_name()?.to_str()?.strip_suffix(".jsonl")?.parse().ok();
        let mut numbers: Vec<u64> = home::entries(&self.folder).iter().filter_map(number).collect();
        numbers.sort_unstable();
        numbers
    }

    pub(crate) fn append(&self, browser: &str, entry: AuditEntry) -> io::Result<()> {
        home::create_private_folder(&self.folder)?;
        let numbers = self.numbers();
        let mut newest = numbers.last().copied().unwrap_or(1);
        if fs::metadata(self.path(newest)).is_ok_and(|file| file.len() >= self.file_bytes) {
            newest += 1;
            for old in numbers.into_iter().filter(|number| number + FILES_KEPT <= newest) {
                let _ = fs::remove_file(self.path(old));
            }
        }
        let mut line = serde_json::to_vec(&AuditLine { version: VERSION, browser: browser.to_owned(), entry })?;
        line.push(b'\n');
        // One write in append mode, so that lines from several hosts never mix.
        home::private_file().append(true).open(self.path(newest))?.write_all(&line)
    }

    /// The lines after `position`, which moves to their end. A damaged line is passed over.
    pub fn read_on(&self, position: &mut LogPosition) -> io::Result<Vec<AuditLine>> {
        let (mut lines, start) = (Vec::new(), *position);
        for file in self.numbers().into_iter().filter(|file| *file >= start.file) {
            *position = LogPosition { file, offset: if file == start.file { start.offset } else { 0 } };
            let mut reader = BufReader::new(File::open(self.path(file))?);
            reader.seek(SeekFrom::Start(position.offset))?;
            let mut text = Vec::new();
            while reader.read_until(b'\n', &mut text)? > 0 && text.ends_with(b"\n") {
                position.offset += text.len() as u64;
                lines.extend(serde_json::from_slice::<AuditLine>(&text).ok());
                text.clear();
            }
        }
        Ok(lines)
    }
}

#[cfg(test)]
mod tests {
    use tabreins_protocol::wire::Door;

    use super::*;

    #[test]
    fn rotation_drops_the_oldest_lines_and_a_follower_misses_none() {
        let folder = tempfile::tempdir().unwrap();
        let log = AuditLog { folder: folder.path().into(), file_bytes: 1 };
        let times = |lines: Vec<AuditLine>| lines.into_iter().map(|line| line.entry.time_ms).collect::<Vec<_>>();
        let mut follower = LogPosition::default();
        for time_ms in 0..10 {
            let (session, tool, decision) = ("work".into(), "click".into(), "allowed".into());
            let entry = AuditEntry {
                time_ms,
                session,
                door: Door::Mcp,
                tool,
                site: None,
                decision,
                duration_ms: 1,
                error: None,
            };
            log.append("chromium", entry).unwrap();
            assert_eq!(times(log.read_on(&mut follower).unwrap()), [time_ms]);
        }
        assert_eq!(times(log.read_on(&mut LogPosition::default()).unwrap()), [6, 7, 8, 9]);
    }
}
