//! What a person can pick from for a custom select, an autocomplete or a group of radios.

use tabreins_protocol::Role;

use crate::Tree;

impl Tree {
    /// The visible choices of a widget. Empty while its list is closed.
    pub fn options_for(&self, widget: usize) -> Vec<usize> {
        let own = self.choices_in(widget, true);
        if !own.is_empty() || matches!(self.role(widget), Role::RadioGroup | Role::Group | Role::Listbox) {
            return own;
        }
        // The input and the box around it share the job of naming their list.
        let parts = self.lineage(widget).take(4).filter(|at| *at == widget || self.role(*at) == Role::Combobox);
        let parts: Vec<usize> = parts.chain(self.descendants(widget)).filter(|part| !self.is_text(*part)).collect();
        let lists: Vec<usize> =
            parts.iter().flat_map(|part| self.referred(*part, &self.fact(*part).controls)).collect();
        let mut named: Vec<usize> = lists.iter().flat_map(|list| self.choices_in(*list, false)).collect();
        named.sort_unstable();
        named.dedup();
        let says = |expanded| parts.iter().any(|part| self.fact(*part).attribute_is("aria-expanded", expanded));
        if !named.is_empty() || (!says("true") && (says("false") || !lists.is_empty())) {
            return named;
        }
        self.nearest_list(widget)
    }

    /// The choices of the closest list that follows a widget which names none.
    fn nearest_list(&self, widget: usize) -> Vec<usize> {
        let document = self.nodes[widget].document;
        let is_popup = |at: &usize| {
            let has_label = !self.fact(*at).labelled_by.is_empty() && self.fact(*at).attribute("tabindex") == Some("0");
            matches!(self.role(*at), Role::Listbox | Role::Menu)
                && self.tag(*at) != "select"
                && !has_label
                && self.nodes[*at].document == document
        };
        let mut lists = (self.end(widget)..self.nodes.len()).filter(is_popup).map(|list| self.choices_in(list, false));
        lists.find(|choices| !choices.is_empty()).unwrap_or_default()
    }

    fn choices_in(&self, list: usize, with_radios: bool) -> Vec<usize> {
        use Role::*;
        let is_choice = |inner: &usize| match self.role(*inner) {
            Option => self.tag(*inner) != "option",
            MenuItem | MenuItemCheckbox | MenuItemRadio | TreeItem => true,
            role => role == Radio && with_radios,
        };
        self.descendants(list)
            .filter(is_choice)
            .filter(|choice| self.is_seen(*choice) && !self.nodes[*choice].inert)
            .collect()
    }
}
