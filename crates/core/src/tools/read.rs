//! The `read` tool.

use std::{cell::RefCell, time::Duration};

use futures::FutureExt;
use tabreins_conversion::{Converted, Format};
use tabreins_protocol::{
    ErrorCode, Part, ToolError,
    outcome::Base64,
    quote::one_line,
    tools::{Read, ReadFormat, ReadScope, Selection},
};

use crate::{
    Result,
    action::Action,
    converter::Converter,
    frame::{Frame, NodeId},
    gate::Act,
    paging::Collector,
    probe::{CopyScreen, DescribeEditor, Focus},
    reading::{Reader, ToRead, incomplete},
    view::Viewer,
};

const READ_TOKENS: usize = 8_000;
/// How long a page that moves on under the call is followed.
const MOVING_ON: Duration = Duration::from_secs(2);

pub async fn run(
    action: &Action,
    args: &Read,
    converter: &dyn Converter,
    collector: Option<&RefCell<Collector>>,
) -> Result<()> {
    let viewer: &Viewer = action;
    let max_tokens = args.max_tokens.map_or(READ_TOKENS, |tokens| tokens as usize);
    if let Some(cursor) = &args.cursor {
        viewer.say(viewer.next_page(cursor, max_tokens)?);
        return Ok(());
    }
    let order = ToRead {
        format: format_of(args)?,
        main: args.scope != Some(ReadScope::Page),
        target: args.target.as_ref(),
        for_file: args.save.is_some(),
        may_request: true,
        is_paged: collector.is_some(),
    };
    let reader = Reader { viewer, converter };
    let patience = |error: &ToolError| match error.code {
        ErrorCode::StaleRef if args.target.is_none() => MOVING_ON,
        _ => viewer.patience(error),
    };
    let converted = match collector {
        Some(collector) => reader.collect(collector, order).boxed_local().await?,
        None => {
            let read = viewer.call.retry(patience, async |_| reader.reading(order).await).await?;
            Some(match whole_editor(action, read.editor).boxed_local().await? {
                Some(code) => reader.code(&code, order.format).await?,
                None => read.converted,
            })
        }
    };
    let Some(converted) = converted else { return Ok(()) };
    if order.for_file && collector.is_none() {
        converted.partial_grids.iter().try_for_each(|grid| Err(incomplete(grid)))?;
    }
    match &args.save {
        Some(path) => save(viewer, converted, path.clone(), args.append),
        None => viewer.say(viewer.first_page(&converted.text, &converted.notes, max_tokens)),
    }
    Ok(())
}

pub async fn selection(viewer: &Viewer, args: &Selection, converter: &dyn Converter) -> Result<()> {
    let seen = Reader { viewer, converter }.look_for_reading().await?.tree().without_hidden(&args.text);
    viewer.say(viewer.first_page(&viewer.hider().text(&seen), &[], READ_TOKENS));
    Ok(())
}

/// An editor gives up its whole text only to input, so it is asked only where the session may act already.
async fn whole_editor(action: &Action, editor: Option<(Frame, NodeId)>) -> Result<Option<String>> {
    let may_act = |(frame, _): &(Frame, NodeId)| action.gate.check::<Act>(&action.call, frame).is_ok();
    let Some((frame, node)) = editor.filter(may_act) else { return Ok(None) };
    let judged = action.judge::<Act>(&action.element_at(&frame, node).await?).await?;
    let drawn = action.ask(&judged.reading(), DescribeEditor { node }).await?;
    if drawn.is_terminal {
        return action.change(&judged, CopyScreen { node }).await;
    } else if !action.change(&judged, Focus { node, select: false }).await? {
        return Ok(None);
    }
    action.say(Part::Note("(The editor now has the focus, with its caret at the start.)".into()));
    action.whole_text(&judged, &drawn, "ArrowLeft").await
}

fn format_of(args: &Read) -> Result<Format> {
    Ok(match args.chosen_format()? {
        ReadFormat::Markdown => Format::Markdown,
        ReadFormat::Text => Format::Text,
        ReadFormat::Html => Format::Html,
        ReadFormat::Csv | ReadFormat::Json => Format::Csv,
    })
}

fn save(viewer: &Viewer, Converted { mut text, first_rows, notes, .. }: Converted, path: String, append: bool) {
    if !text.ends_with('\n') {
        text.push('\n');
    }
    viewer.say(if append {
        let has_header = first_rows.as_ref().is_some_and(|rows| rows.are_header);
        Part::TextToAppend { path, text, first_rows: first_rows.map(|rows| rows.text), has_header }
    } else {
        Part::FileToSave { path, data: Base64::encode(text) }
    });
    notes.iter().for_each(|note| viewer.say(Part::Note(format!("({})", one_line(note)))));
}
