//! What is noted about an element, so that it can be known again.

use std::ops::Range;

use tabreins_protocol::{
    Role,
    flow::{Fingerprint, Neighbour},
    order::Order,
    quote::shortened,
};

use super::names::{Likeness, likeness};
use crate::{
    Tree,
    items::{NODES_READ, is_item},
    risk::Trigger,
    words,
};

const NEIGHBOURS: usize = 2;
/// So many controls to either side are searched for names like the element's.
const CONTROLS_COMPARED: usize = 100;
const OTHERS_KEPT: usize = 8;
const ROW_TEXTS: usize = 4;
const TEXT_CHARS: usize = 100;
/// Best first.
const KEY_ATTRIBUTES: [&str; 7] = ["data-testid", "id", "name", "href", "autocomplete", "placeholder", "type"];

impl Tree {
    pub fn fingerprint(&self, index: usize) -> Fingerprint {
        let index = self.labelled_control(index).unwrap_or(index);
        let (name, row) = (self.known_as(index), self.row_for_healing(index));
        let all = self.controls_in(0..self.nodes.len());
        let in_row = row.as_ref().map(|(row, _)| self.controls_in(self.subtree(*row)));
        let controls = in_row.as_deref().unwrap_or(&all);
        let place = controls.partition_point(|control| *control < index);
        let (before, after) =
            (&controls[..place], &controls[place + usize::from(controls.get(place) == Some(&index))..]);
        let neighbour = |at: &usize| {
            let key = self.unique_keys(*at, controls).next();
            Neighbour(self.role(*at).to_string(), self.known_as(*at), key.unwrap_or_default())
        };
        let link = self.link_of(index);
        let compared = before.iter().rev().take(CONTROLS_COMPARED).chain(after.iter().take(CONTROLS_COMPARED));
        let mut others = Vec::from_iter(compared.map(|at| self.known_as(*at)).filter_map(|other| {
            Some((likeness(&name, &other) as u8, other)).filter(|(like, _)| *like < Likeness::Unrelated as u8)
        }));
        let twins = controls.iter().filter(|at| **at != index && link.is_some() && self.link_of(**at) == link);
        others.extend(twins.map(|at| (0, self.known_as(*at))));
        others.order();
        others.dedup();
        let has_namesake = others.iter().any(|(_, other)| *other == name);
        Fingerprint {
            role: self.role(index).to_string(),
            keys: self.unique_keys(index, controls).collect(),
            link: link.unwrap_or_default().into(),
            namesakes: Some(self.namesakes_of(index, &all))
                .filter(|count| *count > 0 && !(before.is_empty() && after.is_empty())),
            section: has_namesake.then(|| self.context(index).unwrap_or_default()),
            before: before.iter().rev().take(NEIGHBOURS).map(neighbour).collect(),
            after: after.iter().take(NEIGHBOURS).map(neighbour).collect(),
            others: others.into_iter().map(|(_, it)| it).filter(|it| *it != name).take(OTHERS_KEPT).collect(),
            language: self.language_of(index),
            risky: self.is_risky(index),
            markup: Some(self.markup_of(index, row.as_ref().map(|(row, _)| *row))),
            row: row.map(|(_, texts)| texts).unwrap_or_default(),
            name,
        }
    }

    pub(super) fn namesakes_of(&self, index: usize, controls: &[usize]) -> usize {
        let name = self.known_as(index);
        let may_be = |at: usize| self.role(at) == Role::Row || !words::start_differently(&self.shared_name(at), &name);
        let is_namesake = |at: usize| may_be(at) && self.known_as(at) == name;
        controls.iter().filter(|at| **at != index && self.role(**at) == self.role(index) && is_namesake(**at)).count()
    }

    /// Those behind a modal dialog are left out.
    pub(super) fn controls_in(&self, scope: Range<usize>) -> Vec<usize> {
        self.notable_in(scope).filter(|at| self.is_control(*at) && !self.nodes[*at].inert).collect()
    }

    pub(super) fn known_as(&self, index: usize) -> String {
        let name = self.label(index).1;
        shortened(
            &words::tidy(&if name.is_empty() && self.is_control(index) { self.hint(index) } else { name }),
            TEXT_CHARS,
        )
    }

    pub(super) fn is_risky(&self, index: usize) -> bool {
        self.risky_control(index, Trigger::Press).is_some()
    }

    pub(super) fn language_of(&self, index: usize) -> String {
        let root = self.lineage(index).find(|at| self.tag(*at) == "html");
        let tag = root.and_then(|root| self.fact(root).filled("lang")).unwrap_or_default();
        tag.split(['-', '_']).next().unwrap_or_default().to_lowercase()
    }

    /// All that could tell the control from others.
    pub(super) fn keys_of(&self, index: usize) -> Vec<String> {
        let attributes = KEY_ATTRIBUTES.into_iter().filter_map(|name| Some((name, self.key_value(index, name)?)));
        let classes = self.classes_of(index);
        let mut keys = Vec::from_iter(
            attributes.chain(classes.map(|class| ("class", class))).map(|(name, it)| format!("{name}={it}")),
        );
        keys.extend(self.form_submitted_by(index).map(|field| format!("submits={field}")));
        keys.extend(self.action_of(index).map(|address| format!("action={address}")));
        keys
    }

    fn classes_of(&self, index: usize) -> impl Iterator<Item = &str> {
        let fact = self.fact(index);
        fact.attribute("class").or(fact.attribute("plain-class")).unwrap_or_default().split_whitespace()
    }

    pub(super) fn link_of(&self, index: usize) -> Option<&str> {
        self.key_value(index, "href").or_else(|| self.action_of(index))
    }

    fn submitted_form(&self, index: usize) -> Option<usize> {
        let fact = self.fact(index);
        let submits =
            fact.attribute_is("type", "submit") || self.tag(index) == "button" && fact.filled("type").is_none();
        submits.then(|| self.form_of(index)).flatten()
    }

    fn action_of(&self, index: usize) -> Option<&str> {
        self.fact(self.submitted_form(index)?).filled("action")
    }

    fn key_value(&self, index: usize, attribute: &str) -> Option<&str> {
        self.fact(index).filled(attribute).filter(|value| match attribute {
            // Numbers in these are places in a list, or are made up anew at each build.
            "data-testid" | "id" | "name" => !value.contains(|it: char| it.is_numeric() || ":«".contains(it)),
            "href" => *value != "#" && !value.starts_with("javascript:") && value.len() <= 2 * TEXT_CHARS,
            "autocomplete" => !matches!(*value, "on" | "off"),
            "type" => !matches!(*value, "text" | "button" | "submit" | "checkbox" | "radio"),
            _ => true,
        })
    }

    fn unique_keys<'a>(&'a self, index: usize, controls: &'a [usize]) -> impl Iterator<Item = String> + 'a {
        let is_unique = move |key: &String| {
            let (name, value) = key.split_once('=').unwrap_or_default();
            let has_it = |other: usize| match name {
                "class" => self.classes_of(other).any(|it| it == value),
                "action" => self.action_of(other) == Some(value),
                "submits" => self.form_submitted_by(other) == Some(value),
                _ => self.fact(other).attribute(name) == Some(value),
            };
            // A class such as `primary` goes to whichever control matters most.
            let says_its_name = || {
                let own = words::split(&self.known_as(index));
                words::split(value).iter().any(|word| word.len() > 2 && own.contains(word))
            };
            (name != "class" || says_its_name()) && !controls.iter().any(|other| *other != index && has_it(*other))
        };
        self.keys_of(index).into_iter().filter(is_unique)
    }

    /// The name of the first field of the form that the control submits.
    fn form_submitted_by(&self, index: usize) -> Option<&str> {
        self.descendants(self.submitted_form(index)?)
            .filter(|at| self.is_seen(*at) && self.is_field(*at))
            .find_map(|at| self.key_value(at, "name"))
    }

    /// The control's row or card, and as many of its texts as tell it from those beside it.
    pub(super) fn row_for_healing(&self, index: usize) -> Option<(usize, Vec<String>)> {
        // A table's header is no entry of it.
        if self.lineage(index).take(4).any(|at| self.role(at) == Role::ColumnHeader) {
            return None;
        }
        let declared = || self.item_of(index).filter(|item| item.index != index && is_item(self.role(item.index)));
        let item = self.row_of(index, true).or_else(declared)?;
        let own_name = self.known_as(index);
        let mut texts =
            Vec::from_iter(item.labels.into_iter().filter(|text| !words::same_but_for_marks(text, &own_name)));
        let siblings = self.parent(item.index).into_iter().flat_map(|list| self.children(list));
        let mut alike = Vec::from_iter(siblings.filter(|other| *other != item.index).take(10 * NODES_READ));
        for text in self.labels_in(item.index).map(|text| self.text_of(text)) {
            alike.retain(|other| texts.iter().all(|text| self.shows_whole(*other, text)));
            if !texts.is_empty() && texts.len() < ROW_TEXTS && alike.iter().any(|other| !self.shows_whole(*other, text))
            {
                texts.push(text);
            }
        }
        (!texts.is_empty()).then(|| (item.index, texts.into_iter().map(|text| shortened(text, TEXT_CHARS)).collect()))
    }

    pub(super) fn shows_whole(&self, row: usize, text: &str) -> bool {
        let is_it = |shown: &str| match text.strip_suffix('…') {
            Some(start) => words::starts_with(shown, start),
            None => words::same(shown, text),
        };
        self.descendants(row).take(4 * NODES_READ).any(|inner| is_it(self.text_of(inner)))
    }
}

/// Controls of one family take the same input, and a redesign may turn one into another.
pub(super) fn family(role: Role) -> Role {
    use Role::*;
    match role {
        Link | Clickable | MenuItem | Tab => Button,
        Searchbox | SpinButton | Combobox | Listbox => Textbox,
        Switch | MenuItemCheckbox => Checkbox,
        MenuItemRadio => Radio,
        other => other,
    }
}
