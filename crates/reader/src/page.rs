//! From a page's visible HTML to one of the formats.

use dom_query::{Document, NodeRef};
use tabreins_conversion::{Converted, Format, ReadResult};

use crate::{code, csv, grid, main_content, markdown, records::Records, text};

const SHOWN_ATTRIBUTES: [&str; 8] =
    ["href", "src", "alt", "start", "colspan", "rowspan", "aria-rowindex", "aria-colindex"];

pub fn convert(html: &str, title: &str, format: Format, main: bool) -> ReadResult {
    let document = Document::from(html);
    let body = document.body().ok_or("it has no body")?;
    code::flatten_blocks(&document);
    let mut converted = Converted::default();
    if main && !format.has_rows() {
        main_content::keep(&document, body, title, format == Format::Text, &mut converted);
    }
    let tables = document.select("table");
    converted.partial_grids = tables.nodes().iter().filter_map(grid::partial).collect();
    match format {
        Format::Markdown => converted.text = markdown::of(&body.inner_html())?,
        Format::Text => converted.text = text::of(body),
        Format::Html => converted.text = bare_html(body),
        Format::Csv => csv::write(tables.nodes(), &mut converted),
        Format::Json => converted.text = Records::of_table(tables.nodes(), &mut converted.notes).json(),
    }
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
