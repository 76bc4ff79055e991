//! A PDF's text, page by page.

use base64::{Engine, prelude::BASE64_STANDARD};
use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use tabreins_conversion::{ContentKind, Converted, ReadResult};

const LIGATURES: [(char, &str); 5] = [('ﬀ', "ff"), ('ﬁ', "fi"), ('ﬂ', "fl"), ('ﬃ', "ffi"), ('ﬄ', "ffl")];

pub fn convert(base64: &str) -> ReadResult {
    let bytes = BASE64_STANDARD.decode(base64).map_err(|cause| cause.to_string())?;
    let document = Document::load_mem(&bytes).map_err(|_| "the file is damaged, or is no PDF")?;
    // Loading has already opened a file whose password is empty.
    if document.is_encrypted() {
        return Err("the PDF needs a password".into());
    }
    let pages: Vec<String> = document.get_pages().into_keys().map(|number| text_of(&document, number)).collect();
    let marked = (1..).zip(&pages).map(|(number, text)| format!("--- Page {number} of {} ---\n{text}", pages.len()));
    let without_text = pages.iter().filter(|text| text.is_empty()).count();
    let note = format!("No text was found on {without_text} of {} pages; `screenshot` shows them.", pages.len());
    Ok(Converted {
        text: marked.collect::<Vec<_>>().join("\n\n"),
        kind: ContentKind::Pdf,
        notes: Vec::from_iter((without_text > 0).then_some(note)),
        ..Converted::default()
    })
}

fn text_of(document: &Document, page: u32) -> String {
    let mut text = String::new();
    if output_doc_page(document, &mut PlainTextOutput::new(&mut text), page).is_err() {
        return String::new();
    }
    let text = LIGATURES.iter().fold(text, |text, (ligature, letters)| text.replace(*ligature, letters));
    let mut lines: Vec<String> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    lines.dedup_by(|next, before| next.is_empty() && before.is_empty());
    lines.join("\n").trim().to_owned()
}
