//! How closely one node answers to one step of a target.

use tabreins_protocol::{Role, target::TargetStep};

use crate::{
    Tree,
    roles::{is_cell, is_dialog},
    words,
};

/// Elements with more text than this are not matched by a part of it.
const CONTAINER_NODES: usize = 20_000;

/// Closest first. Only the closest matches on a page count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    Name,
    /// What a person reads on it, its placeholder or its hint.
    Wording,
    ButForMarks,
    /// Plain text gives way to a control that says the same.
    PlainText,
    PlainTextButForMarks,
    KindredRole,
    /// One of its cells or texts is this, whole.
    HoldsText,
    HoldsPhrase,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Element,
    /// Another step follows inside it.
    Container,
}

/// The element that `index` stands for under this step, and how close it is.
pub fn of(tree: &Tree, index: usize, step: &TargetStep, purpose: Purpose) -> Option<(usize, Closeness)> {
    match step {
        TargetStep::Role { role, name } => {
            by_role(tree, index, *role, name.as_deref(), purpose).map(|closeness| (index, closeness))
        }
        TargetStep::Text(text) => by_text(tree, index, text, purpose),
        TargetStep::Ref(_) | TargetStep::Css(_) => None,
    }
}

fn by_role(tree: &Tree, index: usize, role: Role, name: Option<&str>, purpose: Purpose) -> Option<Closeness> {
    let own = tree.role(index);
    let is_role = own == role || (role == Role::Scrollable && tree.has(index, crate::facts::Flag::Scrolls));
    if !is_role && !are_kindred(own, role) {
        return None;
    }
    let Some(name) = name else {
        return if is_role {
            Some(Closeness::Name)
        } else {
            (own != Role::Clickable).then_some(Closeness::KindredRole)
        };
    };
    match by_name(tree, index, name) {
        Some(closeness) => Some(if is_role { closeness } else { Closeness::KindredRole }),
        None if purpose == Purpose::Element && (own.is_control() || own == Role::Heading) => None,
        None => by_what_it_holds(tree, index, name, purpose),
    }
}

/// Roles that models mistake for each other.
fn are_kindred(own: Role, asked: Role) -> bool {
    use Role::*;
    match asked {
        Textbox => matches!(own, Searchbox | Combobox | SpinButton),
        Searchbox => matches!(own, Textbox | Combobox),
        Button | Link => own == Clickable,
        Checkbox => own == Switch,
        MenuItem => matches!(own, MenuItemCheckbox | MenuItemRadio),
        Table => matches!(own, Grid | TreeGrid),
        _ => (is_cell(asked) && is_cell(own)) || (is_dialog(asked) && is_dialog(own)),
    }
}

fn by_name(tree: &Tree, index: usize, wanted: &str) -> Option<Closeness> {
    let name = match tree.role(index) {
        _ if !tree.is_seen(index) => tree.name_if_shown(index).into(),
        Role::Row if !words::same(&tree.given_name(index), wanted) => tree.row_text(index).into(),
        _ => tree.shared_name(index),
    };
    let is_field = crate::roles::holds_a_value(tree.role(index));
    let text =
        if is_field { tree.fact(index).attribute("placeholder").unwrap_or_default() } else { tree.text_of(index) };
    let has_no_name_of_its_own = name.is_empty() || tree.labels_beside.contains_key(&index);
    let hints = || tree.caption(index).into_iter().chain(tree.markup_hints(index));
    if is_printed_as(&name, wanted) {
        Some(Closeness::Name)
    } else if !text.is_empty() && is_printed_as(text, wanted)
        || has_no_name_of_its_own && tree.is_control(index) && { hints() }.any(|hint| words::same(&hint, wanted))
    {
        Some(Closeness::Wording)
    } else {
        words::same_but_for_marks(&name, wanted).then_some(Closeness::ButForMarks)
    }
}

/// A long name is printed cut short, and may be pasted back like that.
fn is_printed_as(name: &str, wanted: &str) -> bool {
    const SHORTEST_CUT: usize = 30;
    words::same(name, wanted)
        || wanted.strip_suffix('…').is_some_and(|start| start.len() >= SHORTEST_CUT && words::starts_with(name, start))
}

fn by_what_it_holds(tree: &Tree, index: usize, wanted: &str, purpose: Purpose) -> Option<Closeness> {
    let says = |inner: usize| {
        let labels = || ["aria-label", "alt"].into_iter().filter_map(|key| tree.fact(inner).attribute(key));
        let is_value = || !tree.is_sensitive(inner) && words::same(&tree.fact(inner).value, wanted);
        words::same(tree.text_of(inner), wanted)
            || (!tree.is_text(inner)
                && tree.is_seen(inner)
                && (labels().any(|label| words::same(label, wanted))
                    || (!tree.fact(inner).value.is_empty() && is_value())))
    };
    if tree.subtree(index).take(CONTAINER_NODES).any(says) {
        return Some(Closeness::HoldsText);
    }
    let may_hold = purpose == Purpose::Container && tree.subtree(index).len() <= CONTAINER_NODES;
    (may_hold && words::holds_phrase(tree.text_of(index), &wanted.replace('|', " "))).then_some(Closeness::HoldsPhrase)
}

fn by_text(tree: &Tree, index: usize, wanted: &str, purpose: Purpose) -> Option<(usize, Closeness)> {
    let fact = tree.fact(index);
    let is_control = tree.role(index).is_control() && tree.tag(index) != "option";
    let is_labelled = !tree.is_text(index) && (fact.attribute("aria-label").is_some() || tree.role(index) == Role::Img);
    if (is_control || is_labelled)
        && let Some(closeness) = by_name(tree, index, wanted)
        && !(tree.shares_its_caption(index)
            && tree.caption(index).is_some_and(|it| words::same(&it, wanted))
            && tree.name(index).is_empty())
    {
        let closeness = closeness.max(Closeness::Wording);
        return Some((
            index,
            if is_control || purpose == Purpose::Container { closeness } else { Closeness::PlainTextButForMarks },
        ));
    }
    let text = if tree.is_text(index) && !tree.is_seen(index) { tree.spoken_text(index) } else { tree.text_of(index) };
    let is_exact = is_printed_as(text, wanted);
    if !is_exact && !words::same_but_for_marks(text, wanted) {
        let holds = purpose == Purpose::Container && tree.is_text(index) && words::holds_phrase(text, wanted);
        return holds.then_some((index, Closeness::HoldsPhrase));
    }
    let element = tree.index_of(tree.key(index))?;
    let pressed = tree.lineage(element).take(12).find_map(|at| {
        // The text in a card or a list is pressed where it is, since the middle may hold something else.
        let is_one_thing = tree.role(at).is_control()
            && !matches!(
                tree.role(at),
                Role::Clickable | Role::Combobox | Role::Draggable | Role::Listbox | Role::Textbox | Role::TreeItem
            );
        let own = tree.is_control(at).then(|| if is_one_thing || tree.text_of(at) == text { at } else { element });
        own.or_else(|| tree.labelled_control(at))
    });
    Some(match (pressed.is_some() || purpose == Purpose::Container, is_exact) {
        (true, true) => (pressed.unwrap_or(element), Closeness::Wording),
        (true, false) => (pressed.unwrap_or(element), Closeness::ButForMarks),
        (false, true) => (element, Closeness::PlainText),
        (false, false) => (element, Closeness::PlainTextButForMarks),
    })
}
