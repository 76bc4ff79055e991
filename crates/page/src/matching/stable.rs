//! A target without refs that names one element, for flows that must work on a later visit.

use tabreins_protocol::{Role, Target, target::TargetStep};

use super::TargetSearch;
use crate::Tree;

const ANCESTORS_TRIED: usize = 40;

impl Tree {
    /// Nothing when the page gives no way to tell the element from another.
    pub fn stable_target(&self, index: usize) -> Option<Target> {
        let search = TargetSearch { tree: self, given: &[], with_hidden: !self.is_seen(index) };
        let own = self.step_for(index);
        let item = self.item_of(index).filter(|item| item.index != index);
        let rows = item.iter().flat_map(|item| {
            item.labels.iter().map(|label| match self.role(item.index) {
                Role::Generic | Role::Clickable | Role::Paragraph => TargetStep::Text((*label).to_owned()),
                role => TargetStep::Role { role, name: Some((*label).to_owned()) },
            })
        });
        let is_landmark = |at: &usize| !matches!(self.role(*at), Role::Generic | Role::Paragraph | Role::Code);
        let ancestors =
            self.lineage(index).skip(1).take(ANCESTORS_TRIED).filter(is_landmark).map(|at| self.step_for(at));
        // A row may have no text but that of its buttons.
        let by_first_text =
            self.lineage(index).skip(1).find(|at| crate::items::is_item(self.role(*at))).and_then(|row| {
                let first = self
                    .descendants(row)
                    .find(|at| self.is_text(*at) && crate::words::has_letters(self.text_of(*at)))?;
                Some(TargetStep::Role { role: self.role(row), name: Some(self.text_of(first).into()) })
            });
        let outers = rows.chain(ancestors).chain(self.context(index).map(TargetStep::Text)).chain(by_first_text);
        let mut targets =
            std::iter::once(Target::from(own.clone())).chain(outers.map(|outer| Target::from(outer).then(own.clone())));
        targets.find(|target| search.run(target) == [index]).or_else(|| self.by_id(index))
    }

    fn step_for(&self, index: usize) -> TargetStep {
        match self.role(index) {
            Role::Generic | Role::Paragraph | Role::Code if self.is_scroll_pane(index) => {
                TargetStep::Role { role: Role::Scrollable, name: None }
            }
            Role::Generic | Role::Paragraph | Role::Code if !self.text_of(index).is_empty() => {
                TargetStep::Text(self.label(index).1)
            }
            role => {
                let name = if self.is_seen(index) { self.line_name(index) } else { self.name_if_shown(index) };
                let name = if name.is_empty() && self.is_control(index) { self.hint(index) } else { name };
                TargetStep::Role { role, name: Some(name).filter(|name| !name.is_empty()) }
            }
        }
    }

    fn by_id(&self, index: usize) -> Option<Target> {
        let id = self.fact(index).filled("id")?;
        let is_plain = id.starts_with(|c: char| c.is_ascii_alphabetic())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let has_id = |other: &usize| !self.is_text(*other) && self.fact(*other).attribute("id") == Some(id);
        (is_plain && (0..self.nodes.len()).filter(has_id).count() == 1)
            .then(|| TargetStep::Css(format!("#{id}")).into())
    }
}
