//! The changes that no line shows: a class, a style, a drawing, a selection, a move across the page.

use tabreins_protocol::{
    Role,
    order::Order,
    quote::{quoted, shortened},
};

use super::{Meanwhile, wording::BRIEF_NAME_CHARS};
use crate::{
    Content, Key, Numbering, Outline, Tree, facts::Flag, observed::Observed, print::Printed, snapshot::counted,
};

const PLACES_TOLD: usize = 3;
const REMARKS_TOLD: usize = 3;
const REDRAWN: &str = "may have been redrawn; `screenshot` shows it";

/// One line for each place. Beside lines that changed, only what the input itself drew or moved is worth the room.
pub fn changes(
    old: &Outline,
    new: &Outline,
    meanwhile: &Meanwhile<'_>,
    beside_lines: bool,
    numbering: &mut Numbering<'_>,
) -> Vec<String> {
    let tree = &new.tree;
    let mut observations = netted(meanwhile.observations);
    observations.retain(|(key, what)| {
        // Taking the focus selects a field's text.
        is_direct(what) || !beside_lines && (Some(*key) != meanwhile.focused || *what != Observed::Selected)
    });
    if observations.iter().any(|(_, what)| matches!(what, Observed::Moved { .. })) {
        observations
            .retain(|(_, what)| !matches!(what, Observed::Style(_) | Observed::Drawing { added: 0, removed: 0, .. }));
    }
    observations.order_by_key(|(_, what)| !is_direct(what));

    let mut places: Vec<(usize, Vec<String>)> = Vec::new();
    for (key, what) in &observations {
        let Some(index) = seen_at(&old.tree, tree, *key, what) else { continue };
        let Some(remark) = remark(tree, index, what) else { continue };
        let place =
            if is_direct(what) && !matches!(what, Observed::Moved { .. }) { index } else { place_of(tree, index) };
        match places.iter_mut().find(|(known, _)| *known == place) {
            Some((_, remarks)) if remarks.len() >= REMARKS_TOLD || remarks.contains(&remark) => {}
            Some((_, remarks)) => remarks.push(remark),
            None => places.push((place, vec![remark])),
        }
    }
    // No mutation tells that a canvas was drawn on, so one is never said to be the same.
    if places.is_empty() && !beside_lines && meanwhile.focused.is_none() {
        let canvas = new.lines.iter().find(|line| tree.tag(line.node) == "canvas");
        places.extend(canvas.map(|line| (line.node, vec![REDRAWN.to_owned()])));
    }
    let mut lines: Vec<String> = places
        .iter()
        .take(PLACES_TOLD)
        .map(|(place, remarks)| format!("{} ({})", name_of(tree, *place, Some(numbering)), remarks.join("; ")))
        .collect();
    if places.len() > PLACES_TOLD {
        lines.push(format!("… and the look of {}", counted(places.len() - PLACES_TOLD, "more element")));
    }
    lines
}

fn is_direct(what: &Observed) -> bool {
    matches!(what, Observed::Canvas | Observed::Moved { .. } | Observed::Drawing { is_touched: true, .. })
}

/// Each look during an action brings its own observations, and a later one may undo or continue an earlier one.
fn netted(observations: &[(Key, Observed)]) -> Vec<(Key, Observed)> {
    use Observed::*;
    let mut net: Vec<(Key, Observed)> = Vec::new();
    for (key, what) in observations.iter().filter(|(_, what)| !what.tells_origin()) {
        let is_kin = |known: &Observed| {
            std::mem::discriminant(known) == std::mem::discriminant(what) && !matches!(what, Attribute(_))
                || matches!((known, what), (Selected | Unselected | Caret, Selected | Unselected | Caret))
        };
        match (net.iter_mut().find(|(at, known)| at == key && is_kin(known)).map(|(_, known)| known), what) {
            (Some(Class { added, removed }), Class { added: gained, removed: lost }) => {
                let only = |names: &[String], others: &[String]| {
                    names.iter().filter(|name| !others.contains(name)).cloned().collect::<Vec<_>>()
                };
                (*added, *removed) = (
                    [only(added, lost), only(gained, removed)].concat(),
                    [only(removed, gained), only(lost, added)].concat(),
                );
            }
            (Some(Moved { x, y, onto }), Moved { x: right, y: down, onto: under }) => {
                (*x, *y, *onto) = (x.saturating_add(*right), y.saturating_add(*down), *under);
            }
            (
                Some(Drawing { added, removed, is_touched }),
                Drawing { added: more, removed: fewer, is_touched: too },
            ) => {
                (*added, *removed, *is_touched) = (*added + more, *removed + fewer, *is_touched || *too);
            }
            (Some(known), _) => *known = what.clone(),
            (None, _) => net.push((*key, what.clone())),
        }
    }
    net
}

/// Where in the new tree a person could have seen it happen.
fn seen_at(old: &Tree, new: &Tree, key: Key, what: &Observed) -> Option<usize> {
    let seen = |tree: &Tree| tree.index_of(key).filter(|index| *index == 0 || tree.is_seen(*index));
    match what {
        Observed::Removed if new.index_of(key).is_some() => None,
        Observed::Removed => new.index_of(old.key(old.parent(seen(old)?)?)),
        Observed::Added => new.parent(seen(new)?),
        Observed::Playing(_) => new.index_of(key),
        _ => seen(new).or_else(|| new.index_of(key).filter(|_| seen(old).is_some())),
    }
}

fn remark(tree: &Tree, index: usize, what: &Observed) -> Option<String> {
    Some(match what {
        Observed::Canvas => REDRAWN.to_owned(),
        Observed::Moved { x, y, onto } => {
            let way = |by: i32, ways: [&str; 2]| {
                (by != 0).then(|| format!("{} px {}", by.unsigned_abs(), ways[usize::from(by > 0)]))
            };
            let under = onto.and_then(|node| tree.index_of(Key { node, ..tree.key(index) }));
            let under = under.map(|under| place_of(tree, under)).filter(|under| !tree.subtree(*under).contains(&index));
            let onto = under.map(|under| format!("onto {}", name_of(tree, under, None)));
            let parts: Vec<String> =
                [way(*x, ["left", "right"]), way(*y, ["up", "down"]), onto].into_iter().flatten().collect();
            (!parts.is_empty()).then(|| format!("moved {}", parts.join(", ")))?
        }
        Observed::Drawing { added, removed, .. } => {
            let count =
                |count: u32, how: &str| (count > 0).then(|| format!("{} {how}", counted(count as usize, "shape")));
            let counts: Vec<String> =
                [count(*added, "added"), count(*removed, "removed")].into_iter().flatten().collect();
            format!("drawing changed{}{}", if counts.is_empty() { "" } else { ": " }, counts.join(", "))
        }
        Observed::Selected => "text selected".to_owned(),
        Observed::Unselected => "selection cleared".to_owned(),
        Observed::Caret => "caret moved".to_owned(),
        Observed::Playing(true) => "playing".to_owned(),
        Observed::Playing(false) => "paused".to_owned(),
        Observed::Scrolled => "scrolled".to_owned(),
        Observed::Class { added, removed } => {
            let signed = |sign: char, names: &[String]| {
                names.iter().map(|name| format!(" {sign}{}", quoted(name))).collect::<String>()
            };
            (added.len() + removed.len() > 0).then(|| format!("class{}{}", signed('+', added), signed('-', removed)))?
        }
        Observed::Style(properties) => format!("style {} changed", quoted(&properties.join(" "))),
        Observed::Attribute(name) => format!("attribute {} changed", quoted(name)),
        Observed::Added => "an element added".to_owned(),
        Observed::Removed => "an element removed".to_owned(),
        Observed::Touched | Observed::Repeats | Observed::Unprompted | Observed::Prompted => return None,
    })
}

/// The control that the node is part of, or else the nearest element with a role or a text.
fn place_of(tree: &Tree, index: usize) -> usize {
    let is_telling = |at: &usize| tree.role(*at) != Role::Generic || !tree.text_of(*at).is_empty();
    tree.control_around(index).or_else(|| tree.lineage(index).find(is_telling)).unwrap_or(0)
}

fn name_of(tree: &Tree, index: usize, numbering: Option<&mut Numbering<'_>>) -> String {
    if matches!(tree.tag(index), "html" | "body") {
        return "the page".to_owned();
    }
    let (role, mut name) = tree.label(index);
    if tree.descendants(index).any(|inner| tree.has(inner, Flag::Editable) && tree.is_sensitive(inner)) {
        name.clear();
    }
    let mut content = Content::new(role, shortened(&name, BRIEF_NAME_CHARS));
    if name.is_empty() && tree.is_control(index) {
        content.hint = tree.hint(index);
    }
    let numbering = numbering.filter(|_| tree.is_control(index) || matches!(tree.tag(index), "canvas" | "svg"));
    Printed::new(&content, numbering.map(|numbering| numbering.reference(tree, index))).to_string()
}
