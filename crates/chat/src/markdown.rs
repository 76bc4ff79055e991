//! A model's Markdown as steps for building elements. No HTML is ever parsed, and nothing loads by itself: a page can
//! steer a model into writing an image whose address carries away what it has read.

use pulldown_cmark::{Event, Options, Parser, Tag};
use url::Url;

/// Deeper elements keep only their text.
const DEEPEST: usize = 24;

#[derive(Debug, PartialEq)]
pub enum MarkdownEvent {
    Open(MarkdownElement),
    Text(String),
    Close,
}

#[derive(Debug, PartialEq)]
pub enum MarkdownElement {
    /// One with no attributes.
    Plain(&'static str),
    Link(Url),
    /// With its first number.
    Numbered(u64),
    /// A `pre` or a `table`, which may have to scroll sideways.
    Wide(&'static str),
}

/// Every `Open` has its `Close`.
pub fn steps(markdown: &str) -> Vec<MarkdownEvent> {
    let (mut steps, mut opened, mut in_head) = (Vec::new(), Vec::new(), false);
    let whole = |tag, text: &str| {
        [MarkdownEvent::Open(MarkdownElement::Plain(tag)), MarkdownEvent::Text(text.into()), MarkdownEvent::Close]
    };
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(tag) => {
                in_head = tag == Tag::TableHead || in_head && tag != Tag::TableRow;
                let element = element(&tag, in_head).filter(|_| opened.len() < DEEPEST);
                opened.push(element.is_some());
                steps.extend(element.map(MarkdownEvent::Open));
            }
            Event::End(_) => steps.extend((opened.pop() == Some(true)).then_some(MarkdownEvent::Close)),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                steps.push(MarkdownEvent::Text(text.to_string()))
            }
            Event::Code(code) => steps.extend(whole("code", &code)),
            Event::SoftBreak | Event::HardBreak => steps.extend(whole("br", "")),
            Event::Rule => steps.extend(whole("hr", "")),
            _ => {}
        }
    }
    steps
}

fn element(tag: &Tag, in_head: bool) -> Option<MarkdownElement> {
    Some(MarkdownElement::Plain(match tag {
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
            let url = Url::parse(dest_url).ok()?;
            return matches!(url.scheme(), "http" | "https" | "mailto").then_some(MarkdownElement::Link(url));
        }
        Tag::List(Some(first)) => return Some(MarkdownElement::Numbered(*first)),
        Tag::CodeBlock(_) | Tag::HtmlBlock => return Some(MarkdownElement::Wide("pre")),
        Tag::Table(_) => return Some(MarkdownElement::Wide("table")),
        Tag::Paragraph => "p",
        Tag::Heading { .. } => "h2",
        Tag::BlockQuote(_) => "blockquote",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if in_head => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => return None,
    }))
}
