//! The `read` tool.

use std::time::Duration;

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
    page::Page,
    reading::{Order, incomplete},
};

const READ_TOKENS: usize = 8_000;
/// How long a page that moves on under the call is followed.
const MOVING_ON: Duration = Duration::from_secs(2);

pub async fn run(page: &Page, args: &Read, converter: &dyn Converter) -> Result<()> {
    let max_tokens = args.max_tokens.map_or(READ_TOKENS, |tokens| tokens as usize);
    if let Some(cursor) = &args.cursor {
        page.say(page.next_page(cursor, max_tokens)?);
        return Ok(());
    }
    let order = Order {
        format: format_of(args)?,
        main: args.scope != Some(ReadScope::Page),
        target: args.target.as_ref(),
        for_file: args.save.is_some(),
        may_request: true,
    };
    let patience = |error: &ToolError| match error.code {
        ErrorCode::StaleRef if args.target.is_none() => MOVING_ON,
        _ => page.patience(error),
    };
    let converted = match &page.call.collector {
        Some(collector) => page.collect(collector, converter, order).boxed_local().await?,
        None => Some(page.call.retry(patience, async |_| page.reading(converter, order).await).await?.converted),
    };
    let Some(converted) = converted else { return Ok(()) };
    if order.for_file && page.call.collector.is_none() {
        converted.partial_grids.iter().try_for_each(|grid| Err(incomplete(grid)))?;
    }
    match &args.save {
        Some(path) => save(page, converted, path.clone(), args.append),
        None => page.say(page.first_page(&converted.text, &converted.notes, max_tokens)),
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

fn save(page: &Page, Converted { mut text, first_rows, notes, .. }: Converted, path: String, append: bool) {
    if !text.ends_with('\n') {
        text.push('\n');
    }
    page.say(if append {
        let has_header = first_rows.as_ref().is_some_and(|rows| rows.are_header);
        Part::TextToAppend { path, text, first_rows: first_rows.map(|rows| rows.text), has_header }
    } else {
        Part::FileToSave { path, data: Base64::encode(text) }
    });
    notes.iter().for_each(|note| page.say(Part::Note(format!("({})", one_line(note)))));
}
