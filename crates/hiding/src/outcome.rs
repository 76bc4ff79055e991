//! Hiding in a call's result. Each kind of part is named here, so a new one does not compile until it has its rule.

use tabreins_protocol::{
    Outcome, Part, SitePattern,
    outcome::{Base64, Change, ConsoleEntry, Download, Event, Exchange, NetworkEntry, Place, StreamMessage},
    quote::quoted,
};
use url::Url;

use crate::{Hider, page::change};

/// As a file may hold them: Markdown escapes a bracket in a link.
const MARKER_STARTS: [&str; 3] = ["{{secret:", "(hidden)", "(hidden\\)"];

impl Hider {
    /// Paths, cursors, pictures and the bytes of downloads stay as they are.
    pub fn outcome(&self, mut outcome: Outcome) -> Outcome {
        outcome.tab.iter_mut().flat_map(|tab| &mut tab.place).for_each(|place| self.place(place));
        outcome.error.iter_mut().for_each(|error| self.in_sentence(&mut error.message));
        outcome.parts.iter_mut().for_each(|part| self.part(part));
        outcome
    }

    /// A title is from its address's site, whichever sites this hider is for.
    pub fn place(&self, Place { title, url }: &mut Place) {
        let parsed = Url::parse(url).ok();
        let hider = self.on(parsed.as_ref().and_then(SitePattern::origin_of));
        let host = parsed.as_ref().and_then(Url::host_str).map(|host| host.trim_start_matches("www."));
        // A page with no title is named after its address, in a form that cannot be read back.
        let is_address = host.is_some_and(|host| title.split('/').take(3).any(|part| part.contains(host)));
        if change(url, |url| hider.address(url)) && is_address && title.contains(['/', '@']) {
            title.clone_from(url);
        } else {
            change(title, |title| hider.sentence(title));
        }
    }

    pub fn console_entry(&self, ConsoleEntry { text, source, .. }: &mut ConsoleEntry) {
        change(text, |text| self.log(text));
        source.iter_mut().for_each(|source| self.in_address(source));
    }

    pub fn network_entry(&self, entry: &mut NetworkEntry) {
        self.in_address(&mut entry.url);
        for StreamMessage { sent, text } in &mut entry.messages {
            change(text, |text| if *sent { self.request_body(text) } else { self.log(text) });
        }
    }

    pub fn exchange(&self, exchange: &mut Exchange) {
        let Exchange { entry, request_headers, request_body, response_headers, response_body } = exchange;
        self.network_entry(entry);
        for (name, value) in request_headers.iter_mut().chain(response_headers) {
            change(value, |value| self.header(name, value));
        }
        if let Some(body) = request_body {
            change(body, |body| self.request_body(body));
        }
        if let Some(body) = response_body {
            change(body, |body| self.log(body));
        }
    }

    fn part(&self, part: &mut Part) {
        match part {
            Part::Did(sentence) | Part::Note(sentence) => self.in_sentence(sentence),
            Part::Lines { text, .. } | Part::Records(text) => self.in_text(text),
            Part::Changes { lines, .. } => {
                for Change::Added(line) | Change::Removed(line) | Change::Altered(line) in lines {
                    self.in_text(line);
                }
            }
            Part::Event(event) => self.event(event),
            Part::Tabs(rows) => rows.iter_mut().flat_map(|row| &mut row.place).for_each(|place| self.place(place)),
            Part::Outline(outline) => {
                for row in &mut outline.rows {
                    let texts = [&mut row.name].into_iter().chain(&mut row.value).chain(&mut row.href);
                    texts.for_each(|text| self.in_text(text));
                }
            }
            Part::Value(value) => *value = self.json(value.take()),
            Part::Console { entries, .. } => entries.iter_mut().for_each(|entry| self.console_entry(entry)),
            Part::Network { entries, .. } => entries.iter_mut().for_each(|entry| self.network_entry(entry)),
            Part::Exchange(exchange) => self.exchange(exchange),
            Part::Downloads(downloads) => downloads.iter_mut().for_each(|download| self.download(download)),
            Part::FileToSave { data, .. } if self.seeks_anything() => {
                if let Some(mut text) = text_of(data)
                    && change(&mut text, |text| self.text(text))
                {
                    *data = Base64::encode(text);
                }
            }
            Part::TextToAppend { text, first_rows, .. } => {
                [text].into_iter().chain(first_rows).for_each(|text| self.in_text(text));
            }
            Part::DownloadToMove { name, .. } | Part::DownloadToSave { name, .. } => self.in_text(name),
            Part::FileToSave { .. }
            | Part::PrivateFileToSave { .. }
            | Part::Pool(_)
            | Part::Image { .. }
            | Part::PictureToRead { .. }
            | Part::CanvasToRead(_)
            | Part::Step { .. }
            | Part::Saved { .. } => {}
        }
    }

    fn event(&self, event: &mut Event) {
        match event {
            Event::Navigated { url, .. } => self.in_address(url),
            Event::NewTab { url, .. } => url.iter_mut().for_each(|url| self.in_address(url)),
            Event::Dialog(dialog) => self.in_text(&mut dialog.message),
            Event::Download(download) => self.download(download),
            Event::RequestFailed(entry) => self.network_entry(entry),
            Event::ConsoleError(text) => drop(change(text, |text| self.log(text))),
            Event::LoadRefused(error) => self.in_sentence(&mut error.message),
        }
    }

    fn download(&self, Download { name, url, path, .. }: &mut Download) {
        self.in_address(url);
        [name].into_iter().chain(path).for_each(|text| self.in_text(text));
    }

    fn in_text(&self, text: &mut String) {
        change(text, |text| self.text(text));
    }

    fn in_sentence(&self, text: &mut String) {
        change(text, |text| self.sentence(text));
    }

    fn in_address(&self, address: &mut String) {
        change(address, |address| self.address(address));
    }
}

/// Says so if a part saves a text in which something is hidden, since whoever uses the file must know.
pub fn note_on_file(part: &Part) -> Option<Part> {
    let count = |text: &str| MARKER_STARTS.iter().map(|marker| text.matches(marker).count()).sum::<usize>();
    let (path, count) = match part {
        Part::FileToSave { path, data } => (path, count(&text_of(data)?)),
        Part::TextToAppend { path, text, .. } => (path, count(text)),
        _ => return None,
    };
    let places = if count == 1 { "1 place".to_owned() } else { format!("{count} places") };
    (count > 0)
        .then(|| Part::Note(format!("In {}, a password, card number or secret is hidden in {places}.", quoted(path))))
}

/// Nothing for a picture or a PDF, whose first bytes already tell.
fn text_of(data: &Base64) -> Option<String> {
    const START_CHARS: usize = 24;
    let start = Base64(data.0.get(..START_CHARS).unwrap_or(&data.0).to_owned()).decode().ok()?;
    let is_binary = start.starts_with(b"%PDF") || str::from_utf8(&start).is_err_and(|it| it.error_len().is_some());
    if is_binary { None } else { String::from_utf8(data.decode().ok()?).ok() }
}
