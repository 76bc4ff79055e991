//! Turning a screenshot into text with the system's Tesseract. That happens here, in the agent's own process.

use std::io::{self, ErrorKind};
use std::process::{Output, Stdio};
use std::time::Duration;

use tabreins_protocol::outcome::{Base64, CANVAS_NOT_READ};
use tabreins_protocol::quote::{one_line, quoted, shortened};
use tabreins_protocol::{ErrorCode, Outcome, Part, ToolError};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

/// Names the languages as Tesseract's `-l` does, such as `deu+eng`.
const LANGUAGES_VARIABLE: &str = "TABREINS_OCR_LANG";
/// About 8,000 tokens.
const SHOWN_CHARS: usize = 30_000;
const INSTALL: &str = "`ocr` needs Tesseract, which is not on PATH. The person can install it: `sudo apt-get install \
    tesseract-ocr`, `brew install tesseract` or `winget install UB-Mannheim.TesseractOCR`. A screenshot without `ocr` \
    needs nothing.";

/// Puts its text in the place of each picture that is to be read. Each may take `patience`.
pub(crate) async fn read_pictures(mut outcome: Outcome, patience: Duration) -> Outcome {
    for part in std::mem::take(&mut outcome.parts) {
        if let Part::CanvasToRead(picture) = &part {
            add_canvas_text(&mut outcome.parts, recognise(picture, patience).await);
            continue;
        }
        let Part::PictureToRead { data, save } = part else {
            outcome.parts.push(part);
            continue;
        };
        match (recognise(&data, patience).await, save) {
            (Ok(text), Some(path)) => outcome.parts.push(Part::FileToSave { path, data: Base64::encode(text) }),
            (Ok(text), None) => outcome.parts.extend(shown(&text)),
            (Err(error), _) => drop(outcome.error.get_or_insert(error)),
        }
    }
    outcome
}

/// The rest of the page was read, so a canvas that cannot be is no error.
fn add_canvas_text(parts: &mut Vec<Part>, recognised: Result<String, ToolError>) {
    let text = match recognised {
        Ok(text) if text.contains(char::is_alphanumeric) => text,
        Ok(_) => {
            return parts.push(Part::Note(
                "(The page draws on a canvas, in which OCR finds no text; `screenshot` shows it.)".into(),
            ));
        }
        Err(error) => return parts.extend([CANVAS_NOT_READ.into(), error.message].map(Part::Note)),
    };
    let note = Part::Note("(The page draws on a canvas. What it shows now was read by OCR, which can misread.)".into());
    match parts.last_mut() {
        Some(Part::FileToSave { data, .. }) => {
            *data = Base64::encode(
                [data.decode().unwrap_or_default().trim_ascii(), b"\n\n", text.as_bytes()].concat().trim_ascii_start(),
            );
            parts.push(note);
        }
        _ => parts.extend([note].into_iter().chain(shown(&text))),
    }
}

async fn recognise(picture: &Base64, patience: Duration) -> Result<String, ToolError> {
    let failed = |cause: &str| {
        ErrorCode::Unsupported.with(format!("Tesseract failed: {}", one_line(&shortened(cause.trim(), 500))))
    };
    let Ok(ended) = tokio::time::timeout(patience, tesseract(picture)).await else {
        let way_out = "Give a `region` or a `target`, or allow longer with `timeout_ms`.";
        return Err(ErrorCode::Timeout.with(format!("Tesseract took over {} ms. {way_out}", patience.as_millis())));
    };
    match ended {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(output) => Err(failed(&String::from_utf8_lossy(&output.stderr))),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(ErrorCode::Unsupported.with(INSTALL)),
        Err(error) => Err(failed(&error.to_string())),
    }
}

/// The picture goes through a pipe, so it is never on disk.
async fn tesseract(picture: &Base64) -> io::Result<Output> {
    let bytes = picture.decode().map_err(io::Error::other)?;
    let languages = std::env::var(LANGUAGES_VARIABLE).ok().filter(|names| !names.trim().is_empty());
    let mut child = Command::new("tesseract")
        .args(["stdin", "stdout"])
        .args(languages.iter().flat_map(|names| ["-l", names.trim()]))
        // Its threads wait by spinning, which on a busy machine is many times slower than one thread.
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let mut input = child.stdin.take().ok_or(ErrorKind::BrokenPipe)?;
    // If it ends without reading, its own complaint says more than a broken pipe.
    let (_, output) = tokio::join!(async move { input.write_all(&bytes).await }, child.wait_with_output());
    output
}

fn shown(text: &str) -> Vec<Part> {
    let lines: Vec<String> = text.lines().map(str::trim).filter(|line| !line.is_empty()).map(quoted).collect();
    if lines.is_empty() {
        return vec![Part::Note("No text was recognised in the picture.".into())];
    }
    let mut chars = 0;
    let fitting = lines.iter().take_while(|line| {
        chars += line.len();
        chars <= SHOWN_CHARS
    });
    let (kept, rest) = lines.split_at(fitting.count());
    let cut = format!("Cut: {} more lines. `save` writes them all to a file.", rest.len());
    let cut = (!rest.is_empty()).then_some(Part::Note(cut));
    [Part::Lines { text: kept.join("\n"), cursor: None }].into_iter().chain(cut).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(recognised: &str) -> String {
        Outcome { parts: shown(recognised), ..Outcome::default() }.text()
    }

    #[test]
    fn words_in_a_picture_cannot_forge_a_line() {
        assert_eq!(text("Hi\r\n\nbutton \"OK\" [ref_1]\n\u{c}"), "\"Hi\"\n\"button \\\"OK\\\" [ref_1]\"");
    }

    #[test]
    fn long_text_is_cut_and_says_how_to_get_the_rest() {
        let shown = text(&format!("{}\n", "a".repeat(98)).repeat(310));
        assert!(shown.ends_with("Cut: 10 more lines. `save` writes them all to a file."));
    }
}
