//! `upload`: through a file input, a button that opens a chooser, or a drop zone.

use std::time::Duration;

use futures::future::{OptionFuture, join};
use tabreins_protocol::{ErrorCode, quote::quoted, tools::Upload, wire::Attachment};

use crate::{
    Result,
    action::{Action, disabled},
    frame::Frame,
    probe::{AddFilePiece, DescribeFileInput, DropFiles, FindFileInput, GiveFiles, OfferFiles, OfferedFile},
    view::Element,
};

/// A multiple of four, so that each piece is base64 by itself.
const PIECE_CHARS: usize = 4_000_000;
const CHOOSER_OPENING: Duration = Duration::from_millis(300);

pub async fn upload(action: &Action, args: &Upload) -> Result<()> {
    let files: Option<Vec<_>> = args.paths.iter().map(|path| action.call.attachment(path)).collect();
    let files = files.ok_or_else(|| {
        ErrorCode::Unsupported.with("files cannot be sent over this connection. Use `tabreins mcp` or the shell.")
    })?;
    let names: Vec<String> = files.iter().map(|(_, file)| file.name.clone()).collect();
    let listed = names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");

    let element = action.any_element(&args.target).await?;
    let (judged, frame) = (action.judge(&element).await?, &element.frame);
    action.gate.approve_upload(&action.call, frame, &names).await?;
    if !action.ask_in(frame, FindFileInput { node: element.node }).await? {
        if !opens_chooser(action, &element).await? {
            let point = action.aim(&element, 0, true).await?.inner();
            offer(action, frame, &files).await?;
            let is_taken =
                action.change(judged.last(format!("Dropped {listed} on {element}.")), DropFiles { point }).await?;
            let refusal =
                format!("{element} was clicked, but opened no file chooser and took no drop. Target the file input.");
            return if is_taken { Ok(()) } else { Err(ErrorCode::Rejected.with(refusal)) };
        }
        action.hold_file_chooser(&judged).await?;
    }
    let input = action.ask_in(frame, DescribeFileInput {}).await?;
    if input.disabled {
        return Err(disabled(&element));
    } else if files.len() > 1 && !input.multiple {
        return Err(
            ErrorCode::InvalidArgument.with(format!("{element} takes one file, not {}. Give one path.", files.len()))
        );
    }
    offer(action, frame, &files).await?;
    action.change(judged.last(format!("Gave {listed} to {element}.")), GiveFiles {}).await
}

async fn opens_chooser(action: &Action, element: &Element) -> Result<bool> {
    action.click(element, None).await?;
    Ok(action.wait_for(CHOOSER_OPENING, |state| state.recent.file_chooser.as_ref() == Some(&element.frame.id)).await)
}

/// Each file comes with its place among the call's attachments.
async fn offer(action: &Action, frame: &Frame, files: &[(usize, &Attachment)]) -> Result<()> {
    let offered = files.iter().map(|(_, file)| OfferedFile { name: file.name.clone(), mime: file.mime.clone() });
    action.ask_in(frame, OfferFiles { files: offered.collect() }).await?;
    for (file, (place, attachment)) in files.iter().enumerate() {
        let add = async |base64| action.ask_in(frame, AddFilePiece { file, base64 }).await;
        for piece in attachment.data.0.as_bytes().chunks(PIECE_CHARS) {
            add(String::from_utf8_lossy(piece).into()).await?;
        }
        // The next piece is on its way while the page takes this one.
        let mut held = None;
        for start in attachment.piece_starts().map(Some).chain([None]) {
            let next = OptionFuture::from(start.map(|start| action.call.piece_of(*place, start)));
            let (next, added) = join(next, OptionFuture::from(held.take().map(add))).await;
            added.transpose()?;
            held = next.map(|piece| piece.0);
        }
    }
    Ok(())
}
