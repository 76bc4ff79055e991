//! What a page says is wrong: alerts, invalid fields, and the texts about them.

use rustc_hash::FxHashSet;
use tabreins_protocol::Role;

use crate::{Line, Outline, Tree, words};

/// A larger element with such a class is a part of the page that can show an error, and not the error.
const MESSAGE_BYTES: usize = 400;
const LEVELS_CLIMBED: usize = 4;
/// More lines than this are the page's content, as in a list of failed builds.
const MOST_LINES_BY_CLASS: usize = 24;

impl Outline {
    /// At least those of these lines that [`Self::problems`] gives. The rest of the page is read only if one may be.
    pub(crate) fn problems_among(&self, mut lines: impl Iterator<Item = usize>) -> FxHashSet<usize> {
        let tree = &self.tree;
        let has_messages = tree.judged().any(|at| !tree.fact(at).described_by.is_empty());
        let may_start_one = |line: usize| {
            let Line { content, node, .. } = &self.lines[line];
            let has_class = || tree.lineage(*node).take(LEVELS_CLIMBED).any(|at| tree.has_problem_class(at));
            has_messages || content.role == Role::Alert || content.states.contains(&"invalid") || has_class()
        };
        let mut checked = FxHashSet::default();
        let may_be_one = |line: usize| {
            std::iter::once(line).chain(self.ancestors(line)).take_while(|at| checked.insert(*at)).any(may_start_one)
        };
        if lines.any(may_be_one) { self.problems() } else { FxHashSet::default() }
    }

    /// The lines of each, with those under them.
    pub(crate) fn problems(&self) -> FxHashSet<usize> {
        let tree = &self.tree;
        let is_invalid = |line: usize| self.lines[line].content.states.contains(&"invalid");
        let fields = (0..self.lines.len()).filter(|line| is_invalid(*line)).map(|line| self.lines[line].node);
        let messages: FxHashSet<usize> =
            fields.flat_map(|field| tree.referred(field, &tree.fact(field).described_by)).collect();
        let (mut declared, mut by_class) = (FxHashSet::default(), FxHashSet::default());
        for (index, line) in self.lines.iter().enumerate().filter(|(_, line)| !tree.nodes[line.node].inert) {
            let around = || tree.lineage(line.node).take(LEVELS_CLIMBED);
            if line.content.role == Role::Alert
                || is_invalid(index)
                || line.parent.is_some_and(|parent| declared.contains(&parent))
                || !messages.is_empty() && around().any(|at| messages.contains(&at))
            {
                declared.insert(index);
            } else if line.parent.is_some_and(|parent| by_class.contains(&parent))
                || around().any(|at| tree.has_problem_class(at)) && !around().any(|at| tree.role(at) == Role::Code)
            {
                by_class.insert(index);
            }
        }
        if by_class.len() <= MOST_LINES_BY_CLASS {
            declared.extend(by_class);
        }
        declared
    }

    /// The lines of a message that something was done, such as follows a form that was sent.
    pub(crate) fn confirmations(&self) -> impl Iterator<Item = usize> {
        let tree = &self.tree;
        let confirms = |at: usize| {
            let classes = tree.fact(at).attribute("class").filter(|_| !tree.is_text(at) && !tree.is_control(at));
            classes.is_some_and(|classes| classes.contains("success")) && tree.text_of(at).len() <= MESSAGE_BYTES
        };
        // A sentence, and not a badge in a row.
        let is_sentence = |line: &Line| line.content.name.contains(' ') && line.content.name.ends_with(['.', '!']);
        (0..self.lines.len()).filter(move |index| {
            let line = &self.lines[*index];
            is_sentence(line)
                && !tree.nodes[line.node].inert
                && !self.ancestors(*index).any(|above| self.lines[above].content.role == Role::Row)
                && tree.lineage(line.node).take(LEVELS_CLIMBED).any(confirms)
        })
    }
}

impl Tree {
    /// Many pages mark a message only by a class, such as `field-error` or `is-invalid`.
    fn has_problem_class(&self, index: usize) -> bool {
        let may_be = |class: &&str| ["rror", "nvalid", "lert", "lash"].iter().any(|part| class.contains(part));
        let tells = |class: &str| {
            let words = words::split(class);
            let is_telling =
                |word: &String| word.starts_with("error") || ["invalid", "alert", "flash"].contains(&&**word);
            !class.contains(':')
                && words.iter().any(is_telling)
                && !words.iter().any(|word| word == "no" || word == "not")
        };
        // The colour of a button or a link is no message.
        let is_pressed = matches!(self.role(index), Role::Button | Role::Link | Role::Img);
        let classes =
            self.fact(index).attribute("class").filter(may_be).filter(|_| !self.is_text(index) && !is_pressed);
        classes
            .is_some_and(|classes| self.text_of(index).len() <= MESSAGE_BYTES && classes.split_whitespace().any(tells))
    }
}
