//! An element in terms of CSS, for a program that lacks our roles and names.

use tabreins_protocol::{Role, flow::Markup, quote::quoted};

use crate::Tree;

impl Tree {
    pub(super) fn markup_of(&self, index: usize, row: Option<usize>) -> Markup {
        let frames = self.lineage(index).skip(1).filter(|at| !self.is_text(*at) && self.fact(*at).is_frame());
        let mut frames = Vec::from_iter(frames.map(|frame| self.selector_for(frame)));
        frames.reverse();
        let is_aria_role = !matches!(self.role(index), Role::Clickable | Role::Draggable | Role::Generic | Role::Text);
        let has_no_role_in_html = self.date_format(index).is_some() || self.fact(index).is_input(&["file", "color"]);
        let is_implied =
            !matches!(self.tag(index), "div" | "span" | "summary") || self.fact(index).filled("role").is_some();
        let is_named = !self.labels_beside.contains_key(&index) && !self.name(index).is_empty();
        Markup {
            frames,
            selector: self.selector_for(index),
            tag: self.tag(index).into(),
            is_aria: self.role(index).is_control() && is_aria_role && is_implied && !has_no_role_in_html && is_named,
            row_role: row.map(|row| self.role(row).to_string()).unwrap_or_default(),
        }
    }

    /// By an attribute that is its alone, or else by its way down from the root.
    fn selector_for(&self, index: usize) -> String {
        let document = self.nodes[index].document;
        let by_attribute = ["data-testid", "name", "id", "title", "placeholder"].into_iter().find_map(|name| {
            let value = self.fact(index).filled(name).filter(|it| !it.contains(char::is_control))?;
            let shares_it = |other: usize| {
                let is_like =
                    other != index && self.tag(other) == self.tag(index) && self.nodes[other].document == document;
                is_like && self.fact(other).attribute(name) == Some(value)
            };
            (!(0..self.nodes.len()).any(shares_it)).then(|| format!("{}[{name}={}]", self.tag(index), quoted(value)))
        });
        by_attribute.unwrap_or_else(|| {
            let lineage = self.lineage(index).filter(|at| !self.is_text(*at));
            let mut steps = Vec::from_iter(lineage.take_while(|at| self.nodes[*at].document == document).map(|at| {
                let siblings = self.parent(at).into_iter().flat_map(|parent| self.children(parent));
                let earlier = siblings.take_while(|other| *other < at).filter(|other| self.tag(*other) == self.tag(at));
                format!("{}:nth-of-type({})", self.tag(at), earlier.count() + 1)
            }));
            steps.reverse();
            steps.join(" > ")
        })
    }
}
