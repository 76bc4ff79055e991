//! The `read` tool.

use std::{cell::RefCell, time::Duration};

use futures::FutureExt;
use tabreins_conversion::{Converted, Format};
use tabreins_protocol::{
    ErrorCode, Part, ToolError,
    outcome::Base64,
    quote::one_line,
    tools::{Read, ReadFormat, ReadScope},
};

use crate::{
    Result,
    converter::Converter,
    paging::Collector,
    reading::{Reader, ToRead, incomplete},
    view::Viewer,
};

const READ_TOKENS: usize = 8_000;
/// How long a page that moves on under the call is followed.
const MOVING_ON: Duration = Duration::from_secs(2);

pub async fn run(
    viewer: &Viewer,
    args: &Read,
    converter: &dyn Converter,
    collector: Option<&RefCell<Collector>>,
) -> Result<()> {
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
        None => Some(viewer.call.retry(patience, async |_| reader.reading(order).await).await?.converted),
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

fn format_of(args: &Read) -> Result<Format> {
    Ok(match args.chosen_format()? {
        ReadFormat::Markdown => Format::Markdown,
        ReadFormat::Text => Format::Text,
        ReadFormat::Html => Format::Html,
        ReadFormat::Csv => Format::Csv,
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
