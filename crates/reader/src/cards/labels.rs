//! Telling the labels in cards from their values.

use std::collections::HashMap;

use super::fields::{Card, Field, Kind, Place};
use crate::records::on_one_line;

const LABEL_CHARS: usize = 40;

/// Takes each label out of the cards, and gives it to the field that it names.
pub fn attach(cards: &mut [Card]) {
    attach_separate(cards);
    attach_prefixes(cards);
}

/// All the fields of all the cards, by their place.
fn by_place(cards: &[Card]) -> HashMap<&Place, Vec<&Field>> {
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    cards.iter().flat_map(|card| &card.fields).for_each(|field| places.entry(&field.place).or_default().push(field));
    places
}

fn is_short(text: &str) -> bool {
    (1..=LABEL_CHARS).contains(&text.chars().count()) && text.contains(char::is_alphabetic)
}

fn label_of(text: &str) -> String {
    on_one_line(text.trim_end_matches([':', '：', ' ']))
}

/// A term, a text that ends in a colon, or one that leads the same pair in all the cards.
fn attach_separate(cards: &mut [Card]) {
    let mut leaders: HashMap<String, usize> = HashMap::new();
    for field in cards.iter().flat_map(|card| &card.fields) {
        if field.leads_pair && field.place.kind == Kind::Text && field.link.is_empty() {
            *leaders.entry(field.text.clone()).or_default() += 1;
        }
    }
    let count = cards.len();
    let is_label = |field: &Field| {
        let is_everywhere = || field.leads_pair && count > 1 && leaders.get(&field.text) == Some(&count);
        field.place.kind == Kind::Term
            || field.place.kind == Kind::Text
                && is_short(&field.text)
                && (field.text.ends_with([':', '：']) || is_everywhere())
    };
    for card in cards {
        let mut label = None;
        card.fields.retain_mut(|field| {
            if is_label(field) {
                label = Some(label_of(&field.text));
                return false;
            }
            field.place.label = label.take();
            true
        });
    }
}

/// As in "Price: 3", where every text in that place starts so, and with the same few words.
fn attach_prefixes(cards: &mut [Card]) {
    fn split(field: &Field) -> Option<(&str, &str)> {
        let parts = field.text.split_once(": ").or(field.text.split_once(":\n")).or(field.text.split_once('：'));
        parts.filter(|(label, _)| is_short(label) && !label.contains('\n'))
    }
    let mut counts: HashMap<(Place, String), usize> = HashMap::new();
    for (place, fields) in by_place(cards) {
        let labels: Vec<&str> = fields.iter().filter_map(|field| Some(split(field)?.0)).collect();
        // Unless other lines of a card stand in the same place, a subject that starts with "Re:" has no label.
        let is_labelled =
            labels.len() == fields.len() || fields.len() >= cards.len() + labels.len().min(cards.len()) / 2;
        if is_labelled && place.kind != Kind::Heading && place.label.is_none() {
            labels.into_iter().for_each(|label| *counts.entry((place.clone(), label.to_owned())).or_default() += 1);
        }
    }
    let common: Vec<&Place> = counts.iter().filter(|(_, count)| **count > 1).map(|((place, _), _)| place).collect();
    for field in cards.iter_mut().flat_map(|card| &mut card.fields).filter(|field| common.contains(&&field.place)) {
        if let Some((label, value)) = split(field).map(|(label, value)| (label_of(label), value.trim().to_owned())) {
            (field.place.label, field.text) = (Some(label), value);
        }
    }
}
