//! Markdown by `htmd`, with links, tables and strike-outs written for a reader who pays by the token.

use htmd::{
    Element, HtmlToMarkdown,
    element_handler::{Context, HandlerResult, Handlers},
    node::Node,
    options::{BulletListMarker, HrStyle, Options},
};

use crate::{
    grid::{Grid, Slot},
    text,
};

pub fn of(html: &str) -> Result<String, String> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        hr_style: HrStyle::Dashes,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .add_handler(vec!["a"], link)
        .add_handler(vec!["table"], table)
        .add_handler(vec!["del"], struck_out)
        .build();
    converter.convert(html).map(|markdown| text::finished(&markdown)).map_err(|cause| cause.to_string())
}

/// A link cannot hold paragraphs, so a whole card is linked by its first line.
fn link(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let content = handlers.walk_children_content(element.node, element.context);
    let Some(address) = element.node.attr("href") else { return Some(content.into()) };
    let address = address.replace('(', "%28").replace(')', "%29").replace(' ', "%20");
    let label = content.trim_start().lines().next()?.trim_end();
    let label = label.split_once("# ").filter(|(marks, _)| marks.chars().all(|c| c == '#')).map_or(label, |it| it.1);
    Some(content.replacen(label, &format!("[{label}]({address})"), 1).into())
}

/// The converter's own tables are padded with spaces, and know no spans.
fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let grid = Grid::of(element.node);
    let on_one_line = |node: &Node| {
        let content = handlers.walk_children_content(node, Context::BLOCK);
        content.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
    };
    let line = |row: &Vec<Slot<Node>>| {
        let cells: Vec<String> = row.iter().map(|slot| slot.once().map(on_one_line).unwrap_or_default()).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let (first, others) = grid.rows.split_first()?;
    let caption = grid.caption.as_ref().map(|caption| on_one_line(caption) + "\n\n").unwrap_or_default();
    let (rule, body) = ("| --- ".repeat(first.len()), others.iter().map(line).collect::<String>());
    Some(format!("\n\n{caption}{}{rule}|\n{body}\n", line(first)).into())
}

fn struck_out(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    Some(text::struck_out(&handlers.walk_children_content(element.node, element.context)).into())
}
