//! What a field is for, where the page shows that only by what stands beside or above it.

use tabreins_protocol::Role;

use crate::{
    Tree,
    facts::Flag,
    roles::{holds_a_value, is_cell},
    words,
};

const LEVELS_CLIMBED: usize = 5;
const SIBLINGS_READ: usize = 12;
const NODES_READ: usize = 60;
const LABEL_BYTES: usize = 150;
/// Longer text that is not marked up as a label is a sentence.
const CAPTION_CHARS: usize = 40;

impl Tree {
    pub(crate) fn is_field(&self, index: usize) -> bool {
        let role = self.role(index);
        role.is_control() && (holds_a_value(role) || is_toggle(role))
    }

    /// The `label` beside a field that has none, unless it is linked to another field.
    pub(crate) fn find_label_beside(&self, field: usize) -> Option<usize> {
        let fact = self.fact(field);
        let is_named = !fact.labels.is_empty()
            // A drawn select may name itself by the value that it shows.
            || self.referred(field, &fact.labelled_by).any(|label| !self.subtree(field).contains(&label))
            || fact.filled("aria-label").or(fact.filled("title")).is_some()
            || is_toggle(self.role(field)) && !self.text_of(field).is_empty();
        // The text beside a list's checkbox is the entry itself, and often does something else when it is clicked.
        let is_entry = |at: usize| matches!(self.role(at), Role::ListItem | Role::Row);
        if is_named || is_toggle(self.role(field)) && self.lineage(field).take(LEVELS_CLIMBED).any(is_entry) {
            return None;
        }
        self.label_in(self.text_beside(field)?).filter(|label| self.labelled_control(*label).is_none())
    }

    /// The heading of a field's column, or else a few words beside it.
    pub(crate) fn caption(&self, field: usize) -> Option<String> {
        if !self.is_field(field) {
            return None;
        }
        let is_caption = |text: &&str| text.chars().count() <= CAPTION_CHARS && !text.ends_with(['.', '!']);
        let beside = || {
            let node = self.text_beside(field)?;
            let is_taken = self.label_in(node).is_some_and(|label| self.labelled_control(label).is_some());
            // The row's own line says as much.
            let is_entry = is_toggle(self.role(field)) && is_cell(self.role(node));
            Some(self.text_of(node)).filter(is_caption).filter(|_| !is_taken && !is_entry)
        };
        self.column_heading(field).or_else(beside).map(|text| words::tidy(text.trim_end_matches([':', '*', ' '])))
    }

    /// Whether the words of its caption are about more than this field, so that `text=` must not lead to it.
    pub(crate) fn shares_its_caption(&self, field: usize) -> bool {
        self.is_field(field) && (is_toggle(self.role(field)) || self.column_heading(field).is_some())
    }

    fn column_heading(&self, field: usize) -> Option<&str> {
        let cell = self.lineage(field).take(2 * LEVELS_CLIMBED).find(|at| is_cell(self.role(*at)))?;
        let row = self.parent(cell).filter(|row| self.role(*row) == Role::Row)?;
        let table = self.lineage(row).find(|at| matches!(self.role(*at), Role::Table | Role::Grid | Role::TreeGrid))?;
        let cells =
            |row: usize| self.children(row).filter(|at| is_cell(self.role(*at)) && !self.has(*at, Flag::Undisplayed));
        let span = |cell: usize| self.fact(cell).attribute("colspan").and_then(|it| it.parse().ok()).unwrap_or(1_u16);
        let is_heading = |cell: usize| self.role(cell) == Role::ColumnHeader || self.text_of(cell).is_empty();
        let rows = (table..row).filter(|at| self.role(*at) == Role::Row);
        let headings = rows.take_while(|row| cells(*row).all(is_heading)).take(SIBLINGS_READ);
        let headings = headings.filter(|row| cells(*row).any(|cell| self.role(cell) == Role::ColumnHeader));
        let width = |row: usize| cells(row).map(|cell| usize::from(span(cell))).sum::<usize>();
        // Where a cell reaches down from another row, counting would give the wrong column.
        let above = headings.filter(|above| width(*above) == width(row)).last()?;
        let column: usize = cells(row).take_while(|at| *at < cell).map(|cell| usize::from(span(cell))).sum();
        let heading = cells(above).flat_map(|cell| std::iter::repeat_n(cell, span(cell).into())).nth(column)?;
        Some(self.text_of(heading)).filter(|text| words::has_words(text) && text.len() <= LABEL_BYTES)
    }

    /// The neighbour of the field, or of a box around it, that a person would take for its label.
    fn text_beside(&self, field: usize) -> Option<usize> {
        let holds_control =
            |node: usize| self.subtree(node).take(NODES_READ).any(|at| self.is_field(at) && self.is_seen(at));
        let counts = |node: &usize| {
            self.is_seen(*node)
                && !self.nodes[*node].in_editor
                && (words::has_words(self.text_of(*node)) || holds_control(*node))
        };
        let is_wording = |node: &usize| {
            let is_other =
                |at: usize| matches!(self.role(at), Role::Heading | Role::Menu) || self.role(at).is_control();
            self.text_of(*node).len() <= LABEL_BYTES
                && !holds_control(*node)
                && (self.label_in(*node).is_some() || !self.subtree(*node).take(NODES_READ).any(is_other))
        };
        let is_toggle = is_toggle(self.role(field));
        let is_boundary = |at: &usize| self.role(*at) == Role::Row || matches!(self.tag(*at), "body" | "form" | "li");
        for at in self.lineage(field).take(LEVELS_CLIMBED).take_while(|at| !is_boundary(at)) {
            let earlier = || self.earlier_siblings(at).take(SIBLINGS_READ).filter(counts);
            let end = self.parent(at).map_or(0, |parent| self.end(parent));
            let following = std::iter::successors(Some(at), |at| Some(self.end(*at)).filter(|next| *next < end));
            let later: Vec<usize> = following.skip(1).take(SIBLINGS_READ).filter(counts).collect();
            let before = earlier().next();
            let after = later.first().copied().filter(is_wording);
            let after = after.filter(|node| is_toggle || at == field && self.tag(*node) == "label");
            // In a run of fields and labels, the ends show which comes first.
            let labels_follow = before.filter(is_wording).is_none()
                || later.last().is_some_and(is_wording) && (is_toggle || earlier().last().is_some_and(holds_control));
            if after.is_some() && labels_follow {
                return after;
            } else if before.is_some() {
                return before.filter(is_wording);
            }
        }
        None
    }

    /// The `label` that has all of a node's text.
    fn label_in(&self, node: usize) -> Option<usize> {
        let label = self.subtree(node).take(NODES_READ).find(|at| self.tag(*at) == "label")?;
        words::same_but_for_marks(self.text_of(label), self.text_of(node)).then_some(label)
    }
}

fn is_toggle(role: Role) -> bool {
    matches!(role, Role::Checkbox | Role::Radio | Role::Switch)
}
