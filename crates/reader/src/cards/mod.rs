//! Like cards as records. Each card is cut into fields, and like fields of all the cards make a column.

mod columns;
mod fields;
mod keys;
mod labels;

use dom_query::Document;
use tabreins_conversion::{ContentKind, Converted, FirstRows, Format, ReadResult, RowFacts};

pub fn convert(html: &str, format: Format) -> ReadResult {
    let document = Document::from(html);
    let holders = document.body().ok_or("it has no body")?.element_children();
    let mut cards: Vec<_> = holders.iter().map(fields::Card::of).collect();
    labels::attach(&mut cards);
    let records = keys::named(&cards, &columns::of(&cards));
    let converted = Converted { kind: ContentKind::Cards, ..Converted::default() };
    if format == Format::Json {
        return Ok(Converted { text: records.json(), ..converted });
    }
    let (header, lines) = records.csv();
    Ok(Converted {
        text: header.clone() + &lines.concat(),
        rows: vec![RowFacts::default(); lines.len() + 1],
        first_rows: Some(FirstRows { text: header, are_header: true }),
        ..converted
    })
}
