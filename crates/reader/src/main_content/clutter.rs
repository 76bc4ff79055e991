//! What stands around and inside a text without being part of it, known by its tag, role or name.

use dom_query::NodeRef;

use super::measure::TextMeasures;

const FURNITURE_ROLES: [&str; 8] =
    ["banner", "contentinfo", "dialog", "alertdialog", "menu", "menubar", "search", "toolbar"];
const FURNITURE_WORDS: &str = "nav navbar navigation breadcrumb breadcrumbs sidebar toc share sharing cookie \
    consent advert advertisement newsletter";
const ARTICLE_CLUTTER_WORDS: &str = "ad ads advertising promo sponsored related recommended trending popular subscribe \
    subscription signup sharedaddy byline author bio dateline timestamp date meta tags \
    comments comment respond disclaimer copyright footer outbrain taboola teaser \
    pagination modal popup cta readmore";
const CAPTION_WORDS: &str = "caption credit credits gallery slideshow carousel";

/// The lower-case words of an element's class and id: `postFooter` and `post-footer` are both two.
pub fn name_words(node: NodeRef) -> Vec<String> {
    let names = format!("{} {}", node.attr_or("class", ""), node.attr_or("id", ""));
    // Blogs put a post's own tags and categories among its classes.
    let is_topic = |name: &&str| ["tag-", "category-", "has-", "no-", "with-"].iter().any(|it| name.starts_with(it));
    let mut words = Vec::new();
    for part in names.split_whitespace().filter(|name| !is_topic(name)).flat_map(|name| name.split(['-', '_'])) {
        let humps = part.as_bytes().chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()));
        words.extend(humps.map(|hump| String::from_utf8_lossy(hump).to_lowercase()));
    }
    words
}

fn is_named(words: &[String], list: &str) -> bool {
    words.iter().any(|word| list.split(' ').any(|listed| listed == word))
}

fn is_furniture(node: NodeRef, words: &[String], measures: &TextMeasures) -> bool {
    let is_in_heading =
        || node.ancestors_it(Some(2)).any(|it| ["h2", "h3", "h4", "th"].iter().any(|tag| it.has_name(tag)));
    node.has_name("nav")
        || node.has_name("button") && !is_in_heading()
        || node.has_name("aside") && measures.get(node).is_mostly_links()
        || node.attr("role").is_some_and(|role| FURNITURE_ROLES.contains(&&*role))
        || is_named(words, FURNITURE_WORDS)
}

/// Menus, dialogs and buttons. A section's id is its subject, such as `navigation`, so names count only among links.
pub fn furniture_in<'a>(region: NodeRef<'a>, measures: &TextMeasures) -> Vec<NodeRef<'a>> {
    outermost(region, measures, |node| {
        let is_links = measures.get(node).is_mostly_links() && measures.get(node).prose == 0 && !is_heading(node);
        let words = if is_links { name_words(node) } else { Vec::new() };
        is_furniture(node, &words, measures) && node.find(&["h1"]).is_empty()
    })
}

/// Furniture, and what news sites and blogs set around an article.
pub fn around_articles<'a>(body: NodeRef<'a>, measures: &TextMeasures, with_captions: bool) -> Vec<NodeRef<'a>> {
    outermost(body, measures, |node| {
        let words = if is_heading(node) || is_in_sentence(node, measures) { Vec::new() } else { name_words(node) };
        let is_caption = || node.has_name("figcaption") || is_named(&words, CAPTION_WORDS);
        is_furniture(node, &words, measures)
            || is_named(&words, ARTICLE_CLUTTER_WORDS)
            || &*node.attr_or("role", "") == "form"
            || with_captions && is_caption()
    })
}

pub fn is_heading(node: NodeRef) -> bool {
    node.node_name().is_some_and(|name| matches!(str::as_bytes(&name), [b'h', b'1'..=b'6']))
}

fn is_in_sentence(node: NodeRef, measures: &TextMeasures) -> bool {
    let has_words_beside =
        |parent: NodeRef| parent.children_it(false).any(|it| it.is_text() && measures.get(it).prose > 0);
    !crate::text::is_block(node) && node.parent().is_some_and(has_words_beside)
}

/// A wrapper of most of the running text is never clutter, whatever it is called. Tables and listings stay whole.
fn outermost<'a>(root: NodeRef<'a>, measures: &TextMeasures, is_clutter: impl Fn(NodeRef) -> bool) -> Vec<NodeRef<'a>> {
    let (mut found, mut waiting) = (Vec::new(), root.element_children());
    while let Some(node) = waiting.pop() {
        if measures.get(node).prose * 5 <= measures.get(root).prose * 2 && is_clutter(node) {
            found.push(node);
        } else if !node.has_name("table") && !node.has_name("pre") {
            waiting.extend(node.element_children());
        }
    }
    found
}
