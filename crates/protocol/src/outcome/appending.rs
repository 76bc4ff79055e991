//! What [`super::Part::TextToAppend`] adds to a file.

/// The text to write after `before`. `first_rows` start a table's `text`, and are left out if the file starts with them.
/// The error says why the table does not belong there.
pub fn text_to_append(
    before: &str,
    text: &str,
    first_rows: Option<&str>,
    has_header: bool,
) -> Result<String, &'static str> {
    // A spreadsheet may have saved it since.
    let before = before.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let line_end = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
    let (gap, added) = match first_rows {
        _ if before.is_empty() => ("", text),
        None => ("\n", text),
        Some(rows) if (before + line_end).starts_with(rows) => ("", text.strip_prefix(rows).unwrap_or(text)),
        Some(_) if has_header => return Err("it starts with other columns than this table has. Save to another file"),
        Some(_) => ("", text),
    };
    Ok([line_end, gap, added].concat())
}
