//! Adding to the end of a file, for `read` with `append`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tabreins_protocol::outcome::text_to_append;

/// What is appended comes from a page, so it must not land in a script or a configuration.
const ENDINGS: [&str; 6] = ["csv", "md", "markdown", "txt", "html", "htm"];

pub(crate) fn may_grow(file: &Path) -> Result<(), String> {
    let ending = file.extension().unwrap_or_default();
    if ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
        return Ok(());
    }
    Err(format!("cannot be appended to. Give it one of these endings: {}.", ENDINGS.join(", ")))
}

/// Answers with the file's new size.
pub(crate) fn append(place: &Path, text: &str, first_rows: Option<&str>, has_header: bool) -> io::Result<u64> {
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    let mut file = File::options().read(true).append(true).create(true).open(place)?;
    // Two agents may be filling one file.
    file.lock()?;
    let before = io::read_to_string(&file)?;
    let added = text_to_append(&before, text, first_rows, has_header).map_err(io::Error::other)?;
    file.write_all(added.as_bytes())?;
    Ok(file.metadata()?.len())
}
