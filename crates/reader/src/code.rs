//! Listings. Highlighters cut them into elements with classes such as `comment`, which extraction would take for clutter.

use dom_query::{Document, NodeRef};

const LANGUAGE_PREFIXES: [&str; 5] = ["language-", "lang-", "highlight-source-", "highlight-", "brush:"];

/// Makes each `pre` one `code` element with plain text, and a class that names its language.
pub fn flatten_blocks(document: &Document) {
    for block in document.select("pre").nodes() {
        let code = document.tree.new_element("code");
        if let Some(language) = language_of(block) {
            code.set_attr("class", &format!("language-{language}"));
        }
        let mut lines = String::new();
        push_lines(*block, &mut lines);
        code.set_text(lines.replace('\u{a0}', " ").trim_end().trim_start_matches('\n'));
        block.remove_children();
        block.append_child(&code);
    }
}

fn push_lines(node: NodeRef, lines: &mut String) {
    for child in node.children_it(false) {
        if child.is_text() {
            lines.push_str(&child.text());
        } else if child.has_name("br") {
            lines.push('\n');
        } else if !child.has_name("button") {
            // A line that is an element of its own is often followed by a line break as well.
            let is_followed =
                || child.next_sibling().is_some_and(|next| next.is_text() && next.text().starts_with('\n'));
            push_lines(child, lines);
            if crate::text::is_block(child) && !lines.ends_with('\n') && !is_followed() {
                lines.push('\n');
            }
        }
    }
}

fn language_of(block: &NodeRef) -> Option<String> {
    let near = block.first_element_child().into_iter().chain([*block]).chain(block.ancestors_it(Some(2)));
    near.filter_map(|node| node.class()).find_map(|classes| {
        let classes = classes.replace(": ", ":");
        let named = |class: &str| Some(LANGUAGE_PREFIXES.iter().find_map(|it| class.strip_prefix(it))?.to_owned());
        let is_plain = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || "+#-".contains(c));
        classes.split_whitespace().filter_map(named).find(is_plain)
    })
}
