//! From a page's visible HTML to one of the formats.

use dom_query::{Document, NodeRef};
use tabreins_conversion::{Answer, Converted, Format};

use crate::{code, csv, grid, main_content, markdown, text};

const SHOWN_ATTRIBUTES: [&str; 8] =
    ["href", "src", "alt", "start", "colspan", "rowspan", "aria-rowindex", "aria-colindex"];

pub fn convert(html: &str, title: &str, format: Format, main: bool) -> Answer {
    let document = Document::from(html);
    let body = document.body().ok_or("it has no body")?;
    code::flatten_blocks(&document);
    let mut converted = Converted::default();
    if main && format != Format::Csv {
        main_content::keep(&document, body, title, format == Format::Text, &mut converted);
    }
    converted.notes.extend(document.select("table[aria-rowcount]").nodes().iter().filter_map(grid::missing_rows));
    converted.text = match format {
        Format::Markdown => markdown::of(&body.inner_html())?,
        Format::Text => text::of(body),
        Format::Html => bare_html(body),
        Format::Csv => {
            let (text, first_rows) = csv::of(document.select("table").nodes());
            converted.first_rows = first_rows;
            text
        }
    };
    Ok(converted)
}

/// The structure, without what only served styling and extraction.
fn bare_html(body: NodeRef) -> String {
    body.strip_elements(&["span"]);
    for element in body.descendants().iter().filter(|node| node.is_element()) {
        let is_listing = element.has_name("code") && element.parent().is_some_and(|parent| parent.has_name("pre"));
        if element.has_name("div") && element.children_it(false).all(|child| child.has_name("div")) {
            element.children().iter().for_each(|child| element.insert_before(child));
            element.remove_from_parent();
        } else if !is_listing {
            element.retain_attrs(&SHOWN_ATTRIBUTES);
        }
    }
    body.inner_html().trim().to_owned()
}
