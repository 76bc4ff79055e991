//! Adding to the end of a file, for `read` with `append`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// What is appended comes from a page, so it must not land in a script or a configuration.
const ENDINGS: [&str; 6] = ["csv", "md", "markdown", "txt", "html", "htm"];

pub(crate) fn may_grow(file: &Path) -> Result<(), String> {
    let ending = file.extension().unwrap_or_default();
    if ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
        return Ok(());
    }
    Err(format!("cannot be appended to. Give it one of these endings: {}.", ENDINGS.join(", ")))
}

/// Answers with the file's new size. `first_rows` start a table's `text`, and are left out if the file starts with them.
pub(crate) fn append(place: &Path, text: &str, first_rows: Option<&str>, has_header: bool) -> io::Result<u64> {
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    let mut file = File::options().read(true).append(true).create(true).open(place)?;
    // Two agents may be filling one file.
    file.lock()?;
    let before = io::read_to_string(&file)?;
    // A spreadsheet may have saved it since.
    let before = before.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let line_end = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
    let (gap, added) = match first_rows {
        _ if before.is_empty() => ("", text),
        None => ("\n", text),
        Some(rows) if (before + line_end).starts_with(rows) => ("", text.strip_prefix(rows).unwrap_or(text)),
        Some(_) if has_header => {
            return Err(io::Error::other("it starts with other columns than this table has. Save to another file"));
        }
        Some(_) => ("", text),
    };
    file.write_all([line_end, gap, added].concat().as_bytes())?;
    Ok(file.metadata()?.len())
}
