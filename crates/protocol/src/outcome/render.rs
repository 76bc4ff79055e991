//! An outcome as the text that an agent reads, and as data for programs.

use std::fmt::{self, Display, Formatter};

use serde_json::{Value, json};

use super::{CANVAS_NOT_READ, Change, Event, OpenDialog, Outcome, Part, Place, TabHeading, TabRow};
use crate::quote::{one_line, quoted, shortened};

const TITLE_CHARS: usize = 150;
const URL_CHARS: usize = 500;

impl Outcome {
    /// Everything but the pictures.
    pub fn text(&self) -> String {
        let error = self.error.iter().map(ToString::to_string);
        let heading = self.tab.iter().filter(|_| self.error.is_none() || !self.parts.is_empty());
        let parts = self.parts.iter().map(ToString::to_string).filter(|text| !text.is_empty());
        error.chain(heading.map(ToString::to_string)).chain(parts).collect::<Vec<_>>().join("\n")
    }

    /// What the call fetched: one value, a list when a batch fetched several, or null.
    pub fn data(&self) -> Value {
        // The cursor of a text is of no use beside all of its records.
        let has_records = |at: usize| matches!(self.parts.get(at + 1), Some(Part::Records(_)));
        let fetched = self.parts.iter().enumerate().filter(|(at, _)| !has_records(*at));
        let mut values: Vec<Value> = fetched.filter_map(|(_, part)| part.data()).collect();
        if values.len() > 1 { values.into() } else { values.pop().unwrap_or_default() }
    }
}

impl Part {
    fn data(&self) -> Option<Value> {
        Some(match self {
            Part::Value(value) => value.clone(),
            Part::Records(json) => serde_json::from_str(json).ok()?,
            Part::Tabs(rows) => json!(rows),
            Part::Console { entries, .. } => json!(entries),
            Part::Network { entries, .. } => json!(entries),
            Part::Exchange(exchange) => json!(exchange),
            Part::Downloads(downloads) => json!(downloads),
            Part::Image { mime, width, height, data } => {
                json!({"mime": mime, "width": width, "height": height, "base64": data})
            }
            Part::Saved { path, bytes } => json!({"path": path, "bytes": bytes}),
            Part::Lines { cursor: Some(cursor), .. } => json!({"cursor": cursor}),
            _ => return None,
        })
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let title = shortened(&self.title, TITLE_CHARS);
        // A title that could pass for part of a result goes in quotes.
        let plain = one_line(&title) == title && !title.contains(['"', '[']);
        write!(f, "{} | {}", if plain { title } else { quoted(&title) }, one_line(&shortened(&self.url, URL_CHARS)))
    }
}

impl Display for TabHeading {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "[tab {}]", self.id)?;
        self.place.iter().try_for_each(|place| write!(f, " {place}"))
    }
}

impl Display for TabRow {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        TabHeading { id: self.id, place: self.place.clone() }.fmt(f)?;
        self.marks.iter().try_for_each(|mark| write!(f, " ({mark})"))
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Change::Added(line) => write!(f, "+ {line}"),
            Change::Removed(line) => write!(f, "- {line}"),
            Change::Altered(line) => write!(f, "~ {line}"),
        }
    }
}

impl Display for OpenDialog {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} dialog {}", self.kind, quoted(&shortened(&self.message, 1_000)))
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let address = |url: &str| one_line(&shortened(url, URL_CHARS));
        match self {
            Event::Navigated { url, status } => {
                write!(f, "Navigated to {}", address(url))?;
                status.iter().filter(|status| **status >= 400).try_for_each(|status| write!(f, " (HTTP {status})"))
            }
            Event::Dialog(dialog) => write!(f, "Open {dialog}. Answer it with `dialog`."),
            Event::NewTab { tab, url } => {
                write!(f, "Opened new tab {tab}")?;
                url.iter().try_for_each(|url| write!(f, ": {}", address(url)))
            }
            Event::Download(download) => write!(f, "Started {download}"),
            Event::RequestFailed(entry) => write!(f, "Failed request {entry}"),
            Event::ConsoleError(text) => write!(f, "Console error {}", quoted(&shortened(text, 300))),
            Event::LoadRefused(error) => write!(f, "A load was stopped, {error}"),
        }
    }
}

fn list(f: &mut Formatter<'_>, items: &[impl Display], when_empty: &str) -> fmt::Result {
    let lines: Vec<String> = items.iter().map(ToString::to_string).collect();
    f.write_str(&if lines.is_empty() { when_empty.to_owned() } else { lines.join("\n") })
}

fn log(f: &mut Formatter<'_>, entries: &[impl Display], earlier: usize) -> fmt::Result {
    if earlier > 0 {
        writeln!(f, "{earlier} earlier entries are left out. Raise `limit` or give a `pattern`.")?;
    }
    list(f, entries, "No entries.")
}

impl Display for Part {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Part::Did(sentence) | Part::Note(sentence) => f.write_str(sentence),
            Part::Lines { text, cursor } => {
                f.write_str(text.trim_end())?;
                cursor.iter().try_for_each(|cursor| write!(f, "\nCut here. For the rest, cursor={cursor}"))
            }
            Part::Changes { lines, omitted } if lines.is_empty() && *omitted > 0 => {
                f.write_str("The page changed; `snapshot` shows it.")
            }
            Part::Changes { lines, omitted } => {
                list(f, lines, "Nothing changed on the page.")?;
                if *omitted > 0 { write!(f, "\n{omitted} more changes; `snapshot` shows them.") } else { Ok(()) }
            }
            Part::Event(event) => event.fmt(f),
            Part::Tabs(rows) => list(f, rows, "This session has no tabs. `navigate` opens one."),
            Part::Pool(_) | Part::Outline(_) => f.write_str(&one_line(&json!(self).to_string())),
            Part::Image { width, height, .. } => write!(f, "Screenshot, {width}x{height} px."),
            Part::Value(value) => f.write_str(&one_line(&value.to_string())),
            Part::Records(_) => Ok(()),
            Part::Console { entries, earlier } => log(f, entries, *earlier),
            Part::Network { entries, earlier } => log(f, entries, *earlier),
            Part::Exchange(exchange) => exchange.fmt(f),
            Part::Downloads(downloads) => list(f, downloads, "No downloads."),
            Part::Step { number, round: Some(round), tool } => write!(f, "Round {round}, step {number} ({tool}):"),
            Part::Step { number, round: None, tool } => write!(f, "Step {number} ({tool}):"),
            Part::FileToSave { path, .. }
            | Part::PrivateFileToSave { path, .. }
            | Part::TextToAppend { path, .. }
            | Part::DownloadToMove { path, .. }
            | Part::DownloadToSave { path, .. } => {
                write!(f, "Not saved: {}", quoted(path))
            }
            Part::PictureToRead { .. } => f.write_str("Not read: `ocr` works only through the `tabreins` binary."),
            Part::CanvasToRead(_) => f.write_str(CANVAS_NOT_READ),
            Part::Saved { path, bytes } => write!(f, "Saved {} ({bytes} bytes).", one_line(path)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ErrorCode, TabId};

    #[test]
    fn a_title_cannot_forge_a_line() {
        let place = Place { title: "Hi\nbutton \"OK\" [ref_1]".into(), url: "http://a.test/".into() };
        let outcome = Outcome { tab: Some(TabHeading { id: TabId(7), place: Some(place) }), ..Outcome::default() };
        assert_eq!(outcome.text(), r#"[tab 7] "Hi\nbutton \"OK\" [ref_1]" | http://a.test/"#);
    }

    #[test]
    fn an_error_starts_with_its_code_and_keeps_earlier_output() {
        let outcome = Outcome { parts: vec![Part::Value(json!(3))], ..ErrorCode::StaleRef.with("Gone.").into() };
        assert_eq!((outcome.text().as_str(), outcome.data()), ("stale_ref: Gone.\n3", json!(3)));
    }
}
