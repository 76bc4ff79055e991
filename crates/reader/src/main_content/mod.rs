//! Cuts a page down to its main content. The extractor only says which texts it would keep. The cutting is done on the
//! page's own tree, so code, tables and headings keep their form.

mod article;
mod clutter;
mod measure;
mod thread;

use std::collections::HashSet;

use dom_query::{Document, NodeId, NodeRef};
use measure::TextMeasures;
use tabreins_conversion::{ContentKind, Converted};
use thread::Posts;

/// With less running text than this, a page is no article.
const ARTICLE_PROSE: usize = 300;
/// With less than this, a text is there for the replies or the tables that come with it.
const SHORT_PROSE: usize = 1_000;

/// With `words_only`, pictures' captions go as the pictures do, and so does a headline that the title repeats.
pub fn keep(document: &Document, body: NodeRef, title: &str, words_only: bool, converted: &mut Converted) {
    let measures = TextMeasures::of(body);
    let picked = article::pick(document, body, title, &measures, words_only);
    let prose = measures.prose_in(&picked);
    let is_beside_tables = prose < SHORT_PROSE && prose < measures.text_in(&body.find(&["table"]));
    let posts = Posts::find(body, &measures);
    let Some(region) = common_ancestor(&picked).filter(|_| prose >= ARTICLE_PROSE && !is_beside_tables) else {
        converted.kind = keep_short_page(body, posts.is_empty() && !is_beside_tables, &measures);
        return;
    };
    let thread = posts.iter().filter(|posts| posts.are_the_point(&picked, &measures));
    let mut thread: Vec<NodeRef> = thread.flat_map(|posts| posts.nodes.clone()).collect();
    if !thread.is_empty() {
        converted.kind = ContentKind::Thread;
        thread.push(region);
        keep_thread(body, common_ancestor(&thread).unwrap_or(body), &measures);
    } else if let Some(manual) = manual_around(region, body) {
        converted.kind = ContentKind::Article;
        keep_region(body, manual, &measures);
    } else {
        converted.kind = ContentKind::Article;
        if posts.iter().any(Posts::are_comments) {
            converted.notes.push("Left out: comments; scope=page has them.".into());
        }
        let headline = headline(body, picked[0], title).filter(|it| !(words_only && is_in_title(*it, title)));
        keep_only(body, picked.into_iter().chain(headline));
    }
}

/// A short page that marks its content is cut to that. Anything else is an application's screen, and is read whole.
fn keep_short_page(body: NodeRef, may_be_article: bool, measures: &TextMeasures) -> ContentKind {
    let only = |tag| Some(body.find(&[tag])).filter(|found| found.len() == 1).map(|found| found[0]);
    let is_written = |region: &NodeRef| measures.get(*region).prose > 0 || !region.find(&["pre"]).is_empty();
    let Some(region) = only("main").or_else(|| only("article").filter(|_| may_be_article)).filter(is_written) else {
        return ContentKind::Page;
    };
    keep_region(body, region, measures);
    ContentKind::Article
}

/// Documentation is lists, links and short lines, which an extractor of articles takes for clutter.
fn manual_around<'a>(region: NodeRef<'a>, body: NodeRef<'a>) -> Option<NodeRef<'a>> {
    let landmark = lineage(region).find(|node| node.has_name("main") || node.has_name("article"));
    let whole = landmark.or_else(|| lineage(region).find(|node| !node.find(&["h1"]).is_empty())).unwrap_or(region);
    let listings = if whole.id == body.id { region } else { whole };
    (!listings.find(&["pre"]).is_empty() || listings.find(&["code"]).len() >= 5).then_some(whole)
}

/// The opening post lies between the headline and the replies, whether or not the extractor picked it.
fn keep_thread(body: NodeRef, region: NodeRef, measures: &TextMeasures) {
    let Some(headline) = headline(body, region, "").filter(|_| region.find(&["h1"]).is_empty()) else {
        return keep_region(body, region, measures);
    };
    let opening = body.descendants_it().skip_while(|node| node.id != headline.id).take_while(|it| it.id != region.id);
    let opening: Vec<NodeRef> = opening.filter(|node| node.is_nonempty_text() || node.has_name("img")).collect();
    keep_only(body, opening.into_iter().chain([region]));
    clutter::furniture_in(body, measures).iter().for_each(NodeRef::remove_from_parent);
}

/// Keeps all of a region but its menus and buttons.
fn keep_region(body: NodeRef, region: NodeRef, measures: &TextMeasures) {
    let first_text = region.descendants_it().find(NodeRef::is_nonempty_text);
    let headline = first_text.filter(|_| region.find(&["h1"]).is_empty()).and_then(|it| headline(body, it, ""));
    keep_only(body, [region].into_iter().chain(headline));
    clutter::furniture_in(region, measures).iter().for_each(NodeRef::remove_from_parent);
}

fn headline<'a>(body: NodeRef<'a>, first_text: NodeRef, title: &str) -> Option<NodeRef<'a>> {
    let before: Vec<NodeRef> = body.descendants_it().take_while(|node| node.id != first_text.id).collect();
    let is_titled = |node: &&NodeRef| (node.has_name("h1") || node.has_name("h2")) && is_in_title(**node, title);
    let titled = before.iter().filter(is_titled).max_by_key(|node| node.normalized_char_count());
    titled.or_else(|| before.iter().rfind(|node| node.has_name("h1"))).copied()
}

fn is_in_title(heading: NodeRef, title: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let heading = letters(&heading.text());
    !heading.is_empty() && letters(title).contains(&heading)
}

/// Removes everything but these nodes, what they hold and what holds them.
fn keep_only<'a>(body: NodeRef<'a>, kept: impl Iterator<Item = NodeRef<'a>>) {
    let (mut whole, mut path) = (HashSet::new(), HashSet::new());
    for node in kept {
        whole.insert(node.id);
        lineage(node).take_while(|around| path.insert(around.id)).for_each(drop);
    }
    let mut waiting = vec![body];
    while let Some(node) = waiting.pop() {
        for child in node.children().into_iter().filter(|_| !whole.contains(&node.id)) {
            if path.contains(&child.id) {
                waiting.push(child);
            } else if !(child.has_name("br") || child.is_text() && !child.is_nonempty_text()) {
                child.remove_from_parent();
            }
        }
    }
}

/// The node itself, then its ancestors.
fn lineage(node: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    std::iter::successors(Some(node), NodeRef::parent)
}

fn common_ancestor<'a>(nodes: &[NodeRef<'a>]) -> Option<NodeRef<'a>> {
    let mut shared: Vec<NodeRef> = lineage(*nodes.first()?).filter(NodeRef::is_element).collect();
    for node in nodes {
        let own: Vec<NodeId> = lineage(*node).map(|around| around.id).collect();
        shared.drain(..shared.iter().position(|around| own.contains(&around.id))?);
    }
    shared.first().copied()
}
