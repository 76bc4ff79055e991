//! Text whose lines and indentation matter: what an editor holds, and code that a page shows.

use std::ops::Range;

use rustc_hash::FxHashSet;
use tabreins_protocol::Role;

use crate::{Tree, facts::Flag, roles::is_cell, words};

/// How far back the white space before a text is sought.
const INDENTATION_NODES: usize = 8;

impl Tree {
    /// The visible text of these nodes, with a line for each block. Placeholders and other ornaments are left out.
    pub(crate) fn lines_in(&self, nodes: Range<usize>) -> String {
        let mut text = String::new();
        let end_line = |text: &mut String| text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
        let (mut index, mut block_ends) = (nodes.start, Vec::new());
        while index < nodes.end {
            while block_ends.pop_if(|end| *end <= index).is_some() {
                end_line(&mut text);
            }
            let fact = self.fact(index);
            if self.is_text(index) {
                let written =
                    if self.is_seen(index) && !self.is_generated(index) { self.spoken_text(index) } else { "" };
                let is_spaced = !fact.has(Flag::Preformatted) && (text.is_empty() || text.ends_with([' ', '\n']));
                let written = if is_spaced { written.trim_ascii_start() } else { written };
                words::push_verbatim(&mut text, &written.replace('\u{a0}', " "));
            } else if fact.has(Flag::Undisplayed) || index > nodes.start && fact.attribute_is("aria-hidden", "true") {
                index = self.end(index);
                continue;
            } else if &*fact.tag == "br" {
                text.push('\n');
            } else if fact.has(Flag::Block) {
                end_line(&mut text);
                block_ends.push(self.end(index));
            }
            index += 1;
        }
        text.truncate(text.trim_end().len());
        text
    }

    /// The white space that is drawn before the first words from one node to another, where those start a line.
    pub(crate) fn indentation(&self, first: usize, last: usize) -> String {
        let has_words = |at: &usize| self.is_text(*at) && !self.text_of(*at).is_empty();
        let Some(words) = (first..self.end(last)).find(has_words).filter(|at| self.fact(*at).has(Flag::Preformatted))
        else {
            return String::new();
        };
        let block_of = |at: usize| self.lineage(at).find(|outer| self.has(*outer, Flag::Block));
        let (own, block) = (self.spoken_text(words), block_of(words));
        let mut before = own[..own.len() - own.trim_start().len()].to_owned();
        let earlier = (0..words).rev().take(INDENTATION_NODES).take_while(|at| block_of(*at) == block);
        for text in
            earlier.filter(|at| self.is_text(*at) && self.is_seen(*at) && self.fact(*at).has(Flag::Preformatted))
        {
            before.insert_str(0, self.spoken_text(text));
        }
        let line = before.rsplit('\n').next().unwrap_or_default();
        if line.trim().is_empty() { line.replace('\u{a0}', " ") } else { String::new() }
    }

    /// The code in a block that has no other words, where it is not in a `pre`: one element a line, or one for all.
    pub(crate) fn code_block(&self, index: usize) -> Option<String> {
        let worded = |holder: usize| self.children(holder).filter(|child| !self.text_of(*child).is_empty());
        let mut holder = index;
        while let [only] = worded(holder).take(2).collect::<Vec<_>>()[..]
            && self.has(only, Flag::Block)
            && self.role(only) != Role::Row
        {
            holder = only;
        }
        let is_prose = |inner: usize| {
            self.is_seen(inner)
                && matches!(self.role(inner), Role::ColumnHeader | Role::Heading | Role::Paragraph | Role::Textbox)
        };
        let is_pre = self.lineage(holder).take_while(|at| *at >= index).any(|at| self.tag(at) == "pre");
        if is_pre || self.subtree(index).any(is_prose) {
            return None;
        } else if !worded(holder).any(|child| self.has(child, Flag::Block)) {
            return Some(self.lines_in(self.subtree(holder))).filter(|code| code.contains('\n'));
        } else if !worded(holder).all(|child| self.has(child, Flag::Block)) {
            return None;
        }
        let rows = self.children(holder).filter(|child| self.is_seen(*child) && self.has(*child, Flag::Block));
        let rows: Vec<CodeRow> = rows.map(|row| self.code_row(row)).collect::<Option<_>>()?;
        let has_signs = rows.iter().any(|row| row.sign.is_some());
        let line = |row: &CodeRow| String::from_iter(has_signs.then(|| row.sign.unwrap_or(' '))) + &row.code;
        (rows.len() > 1 && are_line_numbers(&rows)).then(|| rows.iter().map(line).collect::<Vec<_>>().join("\n"))
    }

    fn code_row(&self, row: usize) -> Option<CodeRow> {
        let parts: Vec<usize> =
            self.children(row).filter(|part| !self.is_text(*part) || !self.text_of(*part).is_empty()).collect();
        let is_margin = |(place, part): &(usize, &usize)| {
            let is_code = || self.descendants(**part).any(|at| self.is_text(at) && self.fact(at).has(Flag::Code));
            (self.has(**part, Flag::Block) || self.has(**part, Flag::InlineBox))
                && (place + 1 < parts.len() || *place == 0 && self.has(**part, Flag::InlineBox))
                && self.text_of(**part).chars().all(|c| c.is_ascii_digit() || " +-".contains(c))
                && (*place == 0 || !is_code())
        };
        let (margin, body) = parts.split_at(parts.iter().enumerate().take_while(is_margin).count());
        let cells = body.iter().filter(|part| is_cell(self.role(**part)) && !self.text_of(**part).is_empty()).count();
        let code = self.lines_in(margin.last().map_or(row + 1, |last| self.end(*last))..self.end(row));
        let marks = || margin.iter().map(|part| self.text_of(*part));
        (cells <= 1 && !code.trim_start_matches('\n').contains('\n')).then(|| CodeRow {
            numbers: marks().filter_map(|mark| mark.parse().ok()).collect(),
            sign: marks().find(|mark| matches!(*mark, "+" | "-")).and_then(|mark| mark.chars().next()),
            code: code.trim_start_matches('\n').to_owned(),
        })
    }
}

struct CodeRow {
    numbers: Vec<i64>,
    /// The `+` or `-` of a diff.
    sign: Option<char>,
    code: String,
}

/// Other numbers are data, and must not be dropped.
fn are_line_numbers(rows: &[CodeRow]) -> bool {
    let all: FxHashSet<i64> = rows.iter().flat_map(|row| &row.numbers).copied().collect();
    2 * all.iter().filter(|number| all.contains(&number.saturating_add(1))).count() >= all.len()
}
