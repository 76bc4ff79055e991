//! Matching the fields of all the cards, some of which lack a field or have one more.

use std::collections::HashMap;

use super::fields::{Card, Field, Kind, Place};

/// Cards that are hardly alike would make a column of every field. Past this, the last column takes the rest.
const MOST_COLUMNS: usize = 100;

pub struct Column<'a> {
    pub place: &'a Place,
    /// The fields of each card: none, one, or a run such as its tags.
    pub cells: Vec<Vec<&'a Field>>,
}

/// A place, and what kind of text stands there.
type Sign<'a> = (&'a Place, Figures);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Figures {
    None,
    Some,
    Money,
}

fn sign_of(field: &Field) -> Sign<'_> {
    let figures = match () {
        () if !field.text.contains(char::is_numeric) => Figures::None,
        () if field.text.contains(['$', '€', '£', '¥', '₹']) => Figures::Money,
        () => Figures::Some,
    };
    (&field.place, figures)
}

/// In the order in which the cards show them.
pub fn of(cards: &[Card]) -> Vec<Column<'_>> {
    let repeated = repeated_places(cards);
    let is_run = |a: &Field, b: &Field| a.place == b.place && repeated.contains(&&a.place);
    let mut fullest_first: Vec<(usize, Vec<&[Field]>)> =
        cards.iter().map(|card| card.fields.chunk_by(is_run).collect()).enumerate().collect();
    fullest_first.sort_by_key(|(_, runs)| std::cmp::Reverse(runs.len()));

    let (mut columns, mut order) = (Vec::<Column>::new(), Vec::<(usize, Sign)>::new());
    let mut known: HashMap<Vec<Sign>, Vec<usize>> = HashMap::new();
    for (card, runs) in fullest_first {
        let chosen = known.entry(runs.iter().map(|run| sign_of(&run[0])).collect()).or_insert_with_key(|signs| {
            let mut next = 0;
            let mut chosen = Vec::new();
            for (sign, found) in signs.iter().zip(matched(signs, &order)) {
                let found = found.or((columns.len() >= MOST_COLUMNS).then_some(MOST_COLUMNS - 1));
                let column = found.unwrap_or_else(|| {
                    columns.push(Column { place: sign.0, cells: vec![Vec::new(); cards.len()] });
                    order.insert(next, (columns.len() - 1, *sign));
                    columns.len() - 1
                });
                next = order.iter().position(|(it, _)| *it == column).map_or(0, |at| at + 1);
                chosen.push(column);
            }
            chosen
        });
        chosen.iter().zip(runs).for_each(|(column, run)| columns[*column].cells[card].extend(run));
    }
    let mut numbered: Vec<(usize, Column)> = columns.into_iter().enumerate().collect();
    numbered.sort_by_key(|(column, _)| order.iter().position(|(it, _)| it == column));
    numbered.into_iter().map(|(_, column)| column).collect()
}

/// The places at which the cards have different numbers of like fields in a row, as they have tags.
fn repeated_places(cards: &[Card]) -> Vec<&Place> {
    let mut lengths: HashMap<&Place, (usize, usize)> = HashMap::new();
    for run in cards.iter().flat_map(|card| card.fields.chunk_by(|a, b| a.place == b.place)) {
        let (least, most) = lengths.entry(&run[0].place).or_insert((run.len(), run.len()));
        (*least, *most) = (run.len().min(*least), run.len().max(*most));
    }
    let is_marked = |place: &Place| !place.classes.is_empty() || place.path.contains("/li");
    let varying =
        lengths.into_iter().filter(|(place, (least, most))| least < most && (is_marked(place) || most - least > 2));
    varying.map(|(place, _)| place).collect()
}

/// 0 if they cannot be the same field.
fn likeness((one, figures): Sign, (other, other_figures): Sign) -> usize {
    let shared = one.classes.iter().filter(|class| other.classes.contains(class)).count();
    let same_path = one.path == other.path;
    let is_bare = |place: &Place| place.classes.is_empty();
    let may_be_same = match () {
        () if one.kind != other.kind || one.label != other.label => false,
        () if one.label.is_some() || shared > 0 || one.kind != Kind::Text && one.kind != Kind::Button => true,
        // A link comes and goes with a text, as a class does with a state.
        () => (is_bare(one) || is_bare(other)) && one.path.replace("/a", "") == other.path.replace("/a", ""),
    };
    let of_classes = 8 * (shared + 1) / (one.classes.len().max(other.classes.len()) + 1);
    usize::from(may_be_same) * (1 + of_classes + 2 * usize::from(same_path) + 2 * usize::from(figures == other_figures))
}

/// The column of each field, such that they keep their order and are as alike as can be. A label counts in any order.
fn matched(signs: &[Sign], order: &[(usize, Sign)]) -> Vec<Option<usize>> {
    let mut best = vec![vec![0; order.len() + 1]; signs.len() + 1];
    for field in (0..signs.len()).rev() {
        for column in (0..order.len()).rev() {
            let paired = likeness(signs[field], order[column].1) + best[field + 1][column + 1];
            best[field][column] = paired.max(best[field + 1][column]).max(best[field][column + 1]);
        }
    }
    let by_label =
        |(place, _): &Sign| order.iter().find(|(_, (it, _))| place.label.is_some() && it.label == place.label);
    let mut found: Vec<Option<usize>> = signs.iter().map(|sign| Some(by_label(sign)?.0)).collect();
    let (mut field, mut column) = (0, 0);
    while field < signs.len() && column < order.len() {
        let alike = likeness(signs[field], order[column].1);
        if alike > 0 && best[field][column] == alike + best[field + 1][column + 1] {
            found[field] = Some(order[column].0);
            (field, column) = (field + 1, column + 1);
        } else if best[field][column] == best[field][column + 1] {
            column += 1;
        } else {
            field += 1;
        }
    }
    found
}
