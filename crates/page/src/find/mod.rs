//! Lexical search over the whole outline.

mod query;

pub(crate) use query::SYNONYMS;

use query::{FindQuery, Scores};
use tabreins_protocol::{Role, order::Order, quote::shortened};

use crate::{Content, Line, Numbering, Outline, ShownValue, print::Printed, words};

const MATCHES_LISTED: usize = 20;
const EXCERPT_CHARS: usize = 200;
const EXCERPT_LEAD_BYTES: usize = 60;
const ITEM_LINES_READ: usize = 30;
/// These find alerts and invalid fields, whatever they say.
const PROBLEM_WORDS: [&str; 7] = ["alert", "error", "invalid", "problem", "validation", "warning", "wrong"];

/// What a word is worth by where it stands, against 1 in the name.
const IN_LABEL: f32 = 0.85;
const IN_ITEM: f32 = 0.8;
const IN_MARKUP: f32 = 0.55;
const NEARBY: f32 = 0.5;
/// A match must answer this much of the query, and come this close to the best one.
const LEAST_COVERAGE: f32 = 0.3;
const LEAST_SHARE_OF_BEST: f32 = 0.55;

/// The best matches, one a line.
pub fn find(outline: &Outline, query: &str, numbering: &mut Numbering<'_>) -> String {
    let found = ranked(outline, query);
    let mut text: String =
        found.iter().take(MATCHES_LISTED).map(|line| introduce(outline, *line, query, numbering) + "\n").collect();
    if found.is_empty() {
        let behind =
            if outline.tree.modal.is_some() { " What is behind the modal dialog was not searched." } else { "" };
        text = format!("(No matches. Try other words, or take a snapshot.{behind})");
    } else if found.len() > MATCHES_LISTED {
        text += &format!("({} more matches. Add words to narrow them.)", found.len() - MATCHES_LISTED);
    }
    text
}

/// The lines that match, best first.
pub(crate) fn ranked(outline: &Outline, text: &str) -> Vec<usize> {
    let mut query = FindQuery::new(text);
    let mut own: Vec<(Scores, f32)> = outline.lines.iter().map(|line| own_scores(outline, line, &mut query)).collect();
    let for_problems = query.exact_scores(&PROBLEM_WORDS);
    if !for_problems.is_zero() {
        outline.problems().into_iter().for_each(|line| own[line] = (own[line].0.or(for_problems, 1.0), 1.0));
    }
    let weights = query.weights(own.iter().map(|(scores, _)| scores), own.len());
    let mut heading = None;
    let mut scored = Vec::new();
    for (index, line) in outline.lines.iter().enumerate() {
        let (role, (named, precision)) = (line.content.role, own[index]);
        heading = if role == Role::Heading { Some(index) } else { heading };
        let by_role = query.role_scores(role);
        if outline.tree.nodes[line.node].inert || (named.is_zero() && by_role.is_zero()) {
            continue;
        }
        let mut scores = named.or(by_role, 1.0);
        let is_control = outline.tree.is_control(line.node) && role != Role::Text;
        if is_control && !scores.is_full(query.len()) {
            let before = index.checked_sub(1).filter(|before| !outline.lines[*before].has_ref);
            let nearby = outline.ancestors(index).take(6).chain(before).chain(heading);
            scores = nearby.fold(scores, |scores, line| scores.or(own[line].0, NEARBY));
            scores = item_lines(outline, line).fold(scores, |scores, line| scores.or(own[line].0, IN_ITEM));
        }
        let coverage = scores.weighted(&weights);
        // A role alone answers only a query that asks for nothing else.
        if coverage >= LEAST_COVERAGE && (query.is_only_roles() || query.is_met_beyond_roles(&scores)) {
            let is_whole = words::same_but_for_marks(&line.content.name, text);
            let bonus = 0.2 * precision + if is_control { 0.2 } else { 0.0 } + if is_whole { 0.2 } else { 0.0 };
            scored.push((coverage * (1.0 + bonus), index));
        }
    }
    scored.order_by(|a, b| b.0.total_cmp(&a.0));
    let best = scored.first().map_or(0.0, |(score, _)| *score);
    scored.into_iter().take_while(|(score, _)| *score >= best * LEAST_SHARE_OF_BEST).map(|(_, line)| line).collect()
}

/// How well a line's own words answer each word of the query, and how much of its name the query accounts for.
fn own_scores(outline: &Outline, line: &Line, query: &mut FindQuery) -> (Scores, f32) {
    let (mut scores, precision) = query.scores(&line.content.name);
    if outline.tree.is_text(line.node) || line.content.role == Role::Text {
        return (scores, precision);
    }
    let fact = outline.tree.fact(line.node);
    let value = if let ShownValue::Shown(value) = &line.content.value { value.as_str() } else { "" };
    let drawn = if line.has_ref && value.is_empty() && line.content.role.is_control() {
        outline.tree.text_of(line.node)
    } else {
        ""
    };
    let drawn = Some(drawn).filter(|drawn| drawn.len() < EXCERPT_CHARS && *drawn != line.content.name);
    let labels = ["placeholder", "title"].into_iter().filter_map(|key| fact.attribute(key));
    for label in labels.chain([line.content.hint.as_str(), value]).chain(drawn) {
        scores = scores.or(query.scores(label).0, IN_LABEL);
    }
    if line.has_ref {
        for markup in ["name", "id", "type", "autocomplete", "data-testid", "href"]
            .into_iter()
            .filter_map(|key| fact.attribute(key))
        {
            scores = scores.or(query.scores(markup).0, IN_MARKUP);
        }
    }
    (scores, precision)
}

fn item_lines(outline: &Outline, line: &Line) -> impl Iterator<Item = usize> {
    let nodes = outline.tree.item_of(line.node).map_or(0..0, |item| outline.tree.subtree(item.index));
    let first = outline.lines.partition_point(|line| line.node < nodes.start);
    (first..outline.lines.len()).take(ITEM_LINES_READ).take_while(move |line| outline.lines[*line].node < nodes.end)
}

/// A match with a ref, its context, and of a long text the part that matched.
pub(crate) fn introduce(outline: &Outline, index: usize, query: &str, numbering: &mut Numbering<'_>) -> String {
    let (tree, line) = (&outline.tree, &outline.lines[index]);
    if let Some(select) = outline.select_of(index).map(|select| &outline.lines[select]) {
        let owner = Content::new(select.content.role, select.content.name.clone());
        let owner = Printed::new(&owner, Some(numbering.reference(tree, select.node)));
        return format!("{} of {owner}", Printed::new(&line.content, None));
    }
    let content = Content { name: excerpt(&line.content.name, query), ..Content::clone(&line.content) };
    let element = tree.lineage(line.node).find(|at| tree.end(*at) > line.last).unwrap_or(line.node);
    let context = (content.role != Role::Row)
        .then(|| tree.context(line.node))
        .flatten()
        .filter(|context| !content.name.contains(context));
    Printed { context, ..Printed::new(&content, Some(numbering.reference(tree, element))) }.to_string()
}

fn excerpt(text: &str, query: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let mut wanted = words::split(query);
    wanted.order_by_key(|word| std::cmp::Reverse(word.len()));
    let found = std::iter::once(query.to_ascii_lowercase()).chain(wanted).find_map(|word| lower.find(&word));
    match found.filter(|at| text.len() > EXCERPT_CHARS && *at > EXCERPT_LEAD_BYTES) {
        Some(at) => {
            format!("…{}", shortened(&text[text.floor_char_boundary(at - EXCERPT_LEAD_BYTES)..], EXCERPT_CHARS))
        }
        None => shortened(text, EXCERPT_CHARS),
    }
}
