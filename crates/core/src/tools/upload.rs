//! `upload`: through a file input, a button that opens a chooser, or a drop zone.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tabreins_protocol::{ErrorCode, quote::quoted, tools::Upload, wire::Attachment};

use crate::{
    Result,
    gate::{Act, Permitted},
    page::{Page, aim::disabled, press::Press},
    view::Element,
};

/// A multiple of four, so that each piece is base64 by itself.
const PIECE_CHARS: usize = 4_000_000;
const CHOOSER_OPENING: Duration = Duration::from_millis(300);

#[derive(Deserialize)]
struct FileInput {
    multiple: bool,
    disabled: bool,
}

pub async fn upload(page: &Page, args: &Upload) -> Result<()> {
    let attached = |path: &String| page.call.attachments().iter().find(|file| file.path == *path);
    let files: Option<Vec<_>> = args.paths.iter().map(attached).collect();
    let files = files
        .ok_or_else(|| ErrorCode::Unsupported.with("this way in has no files. Use `tabreins mcp` or the shell."))?;
    let names: Vec<String> = files.iter().map(|file| file.name.clone()).collect();
    let listed = names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");

    let element = page.any_element(&args.target).await?;
    let pass = page.admit::<Act>(&element.frame).await?;
    page.gate.approve_upload(&page.call, &element.frame, &names).await?;
    let has_input = page.probe(&pass.reading(), "findFileInput", &json!({"node": element.node})).await?
        || opens_chooser(page, &pass, &element).await?;

    if has_input {
        let input: FileInput = page.probe(&pass.reading(), "fileInput", &()).await?;
        if input.disabled {
            return Err(disabled(&element));
        } else if files.len() > 1 && !input.multiple {
            return Err(ErrorCode::InvalidArgument
                .with(format!("{element} takes one file, not {}. Give one path.", files.len())));
        }
        offer(page, &pass, &files).await?;
        page.finishing_with(format!("Gave {listed} to {element}."));
        page.perform::<()>(&pass, "giveFiles", &()).await?;
    } else {
        let spot = page.aim(&element, 0, true).await?;
        offer(page, &pass, &files).await?;
        page.finishing_with(format!("Dropped {listed} on {element}."));
        if !page.perform::<bool>(&pass, "dropFiles", &spot.inner()).await? {
            return Err(ErrorCode::Rejected.with(format!(
                "{element} was clicked, but opened no file chooser and took no drop. Target the file input."
            )));
        }
    }
    page.finished();
    page.settle(Some(&element.frame)).await
}

async fn opens_chooser(page: &Page, pass: &Permitted<Act>, element: &Element) -> Result<bool> {
    let press = async |attempt| page.press_on(element, Press::default(), attempt).await;
    page.call.retry(|error| page.patience(error), press).await?;
    page.settle(Some(&element.frame)).await?;
    let opened =
        page.wait_for(CHOOSER_OPENING, |state| state.recent.file_chooser.as_ref() == Some(&element.frame.id)).await;
    if opened {
        page.driver().hold_file_chooser(pass).await?;
    }
    Ok(opened)
}

async fn offer(page: &Page, pass: &Permitted<Act>, files: &[&Attachment]) -> Result<()> {
    let (reading, described) = (pass.reading(), files.iter().map(|file| json!({"name": file.name, "mime": file.mime})));
    page.probe::<()>(&reading, "offerFiles", &described.collect::<Vec<_>>()).await?;
    for (number, file) in files.iter().enumerate() {
        for piece in file.data.0.as_bytes().chunks(PIECE_CHARS) {
            page.probe::<()>(
                &reading,
                "addFilePiece",
                &json!({"file": number, "base64": String::from_utf8_lossy(piece)}),
            )
            .await?;
        }
    }
    page.begin_action(pass.frame()).await
}
