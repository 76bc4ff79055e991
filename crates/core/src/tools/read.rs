//! The `read` tool.

use std::{cell::RefCell, time::Duration};

use futures::FutureExt;
use tabreins_conversion::{Converted, Format};
use tabreins_protocol::{
    ErrorCode, Part, ToolError,
    outcome::{Base64, CANVAS_NOT_READ},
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
    pictures,
    probe::{CopyScreen, DescribeEditor, Focus},
    reading::{MainCanvas, Reader, ToRead, incomplete},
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
        takes_cards: collector.is_none_or(|collector| !collector.borrow().has_read_table),
    };
    let reader = Reader { viewer, converter };
    let patience = |error: &ToolError| match error.code {
        ErrorCode::StaleRef if args.target.is_none() => MOVING_ON,
        _ => viewer.patience(error),
    };
    let mut drawn = None;
    let converted = match collector {
        Some(collector) => reader.collect(collector, order).boxed_local().await?,
        None => {
            let read = viewer.call.retry(patience, async |_| reader.reading(order).await).await?;
            let mut converted = read.converted;
            if let Some(code) = whole_editor(action, read.editor.clone()).boxed_local().await? {
                converted = reader.code(&code, order.format).await?;
            } else if let Some(canvas) = read.canvas {
                let editor = canvas.editor.clone().filter(|_| read.editor.is_none());
                let from_editor = whole_editor(action, editor).boxed_local();
                drawn = add_canvas(action, &reader, &canvas, from_editor, args, &mut converted).boxed_local().await?;
            }
            Some(converted)
        }
    };
    let Some(mut converted) = converted else { return Ok(()) };
    if order.for_file && collector.is_none() {
        converted.partial_grids.iter().try_for_each(|grid| Err(incomplete(grid)))?;
    }
    if order.format == Format::Json && args.saves_json_lines() {
        let objects = converted.text.lines().filter(|line| line.starts_with('{'));
        converted.text = objects.map(|line| line.trim_end_matches(',')).collect::<Vec<_>>().join("\n");
    }
    match &args.save {
        Some(path) => save(viewer, converted, path.clone(), args.append, drawn.take()),
        None if order.format == Format::Json => {
            // Written so, what looks like a ref or a cursor needs no mark that would spoil the JSON.
            let shown = converted.text.replace("[ref_", "[ref\\u005f").replace("cursor=", "cursor\\u003d");
            viewer.say(viewer.first_page(&shown, &converted.notes, max_tokens));
            viewer.say(Part::Records(converted.text));
        }
        None if drawn.is_some() && converted.text.trim().is_empty() => {}
        None => viewer.say(viewer.first_page(&converted.text, &converted.notes, max_tokens)),
    }
    drawn.into_iter().for_each(|part| viewer.say(part));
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

/// Adds what a canvas says to the page's text. If only OCR can tell, it answers with the part that asks for that.
async fn add_canvas(
    action: &Action,
    reader: &Reader<'_>,
    canvas: &MainCanvas,
    from_editor: impl Future<Output = Result<Option<String>>>,
    args: &Read,
    converted: &mut Converted,
) -> Result<Option<Part>> {
    let format = format_of(args)?;
    let found = match reader.exported(canvas).await {
        Some(text) => Some((text, "the site's own export")),
        None => from_editor.await?.or_else(|| canvas.accessible_text()).map(|text| (text, "its accessible content")),
    };
    if let Some((text, source)) = found {
        let own = reader.code(&text, format).await?.text;
        converted.text = format!("{}\n\n{own}", converted.text.trim_end()).trim_start_matches('\n').to_owned();
        converted.notes.retain(|note| !note.starts_with("Not all the text of an editor"));
        converted.notes.insert(0, format!("The page draws on a canvas. The last block is its text, from {source}."));
        return Ok(None);
    }
    // What OCR reads passes no hider, and the DOM driver of Chromium can picture only the tab in front.
    let may_picture = !action.hider().has_value_here() && action.driver().captures_beyond_viewport();
    if !may_picture || args.append || format == Format::Html {
        return Ok(Some(Part::Note(CANVAS_NOT_READ.into())));
    }
    let element = action.element_at(canvas.pass.frame(), canvas.node).await?;
    Ok(Some(Part::CanvasToRead(pictures::for_ocr(action, &element).await?)))
}

fn format_of(args: &Read) -> Result<Format> {
    Ok(match args.chosen_format()? {
        ReadFormat::Markdown => Format::Markdown,
        ReadFormat::Text => Format::Text,
        ReadFormat::Html => Format::Html,
        ReadFormat::Csv => Format::Csv,
        ReadFormat::Json => Format::Json,
    })
}

fn save(
    viewer: &Viewer,
    Converted { mut text, first_rows, notes, .. }: Converted,
    path: String,
    append: bool,
    drawn: Option<Part>,
) {
    if !text.ends_with('\n') {
        text.push('\n');
    }
    viewer.say(if append {
        let has_header = first_rows.as_ref().is_some_and(|rows| rows.are_header);
        Part::TextToAppend { path, text, first_rows: first_rows.map(|rows| rows.text), has_header }
    } else {
        Part::FileToSave { path, data: Base64::encode(text) }
    });
    drawn.into_iter().for_each(|part| viewer.say(part));
    notes.iter().for_each(|note| viewer.say(Part::Note(format!("({})", one_line(note)))));
}
