//! Naming the columns of cards: by a label, else by a role, else by a class that is a word.

use super::{
    columns::Column,
    fields::{Card, Field, Kind},
};
use crate::records::{Records, TICK_BOXES};

/// How classes start that say how an element looks, and not what it is.
const LOOKS: &str = "absolute align aspect bg block bold bolder border box btn capitalize cell center clearfix col \
    container css cursor dark decoration display ellipsis fixed flex float focus font gap grid group grow hidden hover \
    inline inner italic items jsx justify large leading left light line max medium min mui muted ng normal object \
    opacity outer overflow position pull relative right ring rounded row sc select self shadow shrink size small space \
    svelte tabular text tracking transition truncate tw underline uppercase visible whitespace wrap wrapper";
const STATES: &str = "active checked disabled even first has is last odd read selected unread";
/// Parts of a class that add nothing to its other words.
const FILLERS: &str = "card container item js link text value wrap wrapper";
const NAME_CHARS: usize = 40;

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

pub fn named(cards: &[Card], columns: &[Column]) -> Records {
    let each = |column: &Column, part: fn(&Field) -> &str, most: usize| -> Vec<String> {
        let cell = |fields: &Vec<&Field>| fields.iter().take(most).map(|it| part(it)).collect::<Vec<_>>().join(", ");
        column.cells.iter().map(cell).collect()
    };
    let links = |column: &Column| each(column, |field| &field.link, 1);
    let is_link = |column: &Column| {
        column.place.kind != Kind::Picture
            && 2 * links(column).iter().filter(|it| !it.is_empty()).count() >= cards.len()
    };
    let heading = columns.iter().position(|column| column.place.kind == Kind::Heading && column.place.label.is_none());
    let length = |at: &usize| columns[*at].cells.iter().flatten().map(|field| field.text.len()).sum::<usize>();
    let longest_link = (0..columns.len()).rev().filter(|at| is_link(&columns[*at])).max_by_key(length);
    let mut own_links: Vec<String> = cards.iter().map(|card| card.link.clone()).collect();
    let linked = heading.filter(|at| is_link(&columns[*at])).or(longest_link);
    if let Some(linked) = linked.filter(|_| own_links.iter().all(String::is_empty)) {
        own_links = links(&columns[linked]);
    }

    let mut records = Records::default();
    let card_words: Vec<String> = cards.first().map(|card| words_of(&card.classes)).unwrap_or_default();
    for (at, column) in columns.iter().enumerate() {
        let by_role = match column.place.kind {
            Kind::Heading => "heading",
            Kind::Time => "date",
            Kind::Button => "button",
            Kind::Picture => "image",
            _ if column.cells.iter().flatten().all(|field| TICK_BOXES.contains(&&*field.text)) => "checked",
            _ if heading.is_none() && linked == Some(at) => "title",
            _ if is_link(column) => "link",
            _ => "text",
        };
        let by_class = || column.place.classes.iter().find_map(|class| meaning_of(class, &card_words));
        let key = column.place.label.clone().or((heading == Some(at)).then(|| "title".to_owned()));
        let key = key.or_else(|| common_name(column)).or_else(by_class).unwrap_or_else(|| by_role.to_owned());
        let texts = each(column, |field| &field.text, usize::MAX);
        let key = if column.place.kind == Kind::Picture {
            let key = records.add(&key, each(column, |field| &field.source, 1));
            let is_said = |(text, card): (&String, &Card)| {
                text.is_empty() || card.fields.iter().any(|it| it.place.kind != Kind::Picture && it.text == *text)
            };
            if !texts.iter().zip(cards).all(is_said) {
                records.add(&format!("{key} text"), texts);
            }
            key
        } else {
            records.add(&key, texts)
        };
        if links(column).iter().zip(&own_links).any(|(link, own)| !link.is_empty() && link != own) {
            records.add(&format!("{key} url"), links(column));
        }
    }
    records.add_unless_empty("url", own_links);
    records
}

/// What the markup calls the field in every card.
fn common_name(column: &Column) -> Option<String> {
    let mut fields = column.cells.iter().flatten();
    let first = fields.next()?;
    let name =
        first.name.clone().filter(|name| (1..=NAME_CHARS).contains(&name.chars().count()) && *name != first.text);
    name.filter(|_| fields.all(|field| field.name == first.name))
}

/// In lower case, parted at signs and where a capital follows a small letter.
fn words_of(names: &str) -> Vec<String> {
    let letters: Vec<char> = names.chars().collect();
    let parts =
        letters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric() && !(a.is_lowercase() && b.is_uppercase()));
    parts.filter(|part| part[0].is_alphanumeric()).map(|part| String::from_iter(part).to_lowercase()).collect()
}

/// "price" for `product-card__price--sale`, and nothing for `text-sm` or `css-1x2y3z`.
fn meaning_of(class: &str, card_words: &[String]) -> Option<String> {
    let is_word = |word: &String| {
        word.len() > 1 && word.chars().all(|c| c.is_ascii_lowercase()) && word.contains(['a', 'e', 'i', 'o', 'u', 'y'])
    };
    let all = words_of(class.split("--").next()?);
    if class.contains(':')
        || lists(LOOKS, all.first()?)
        || lists(STATES, all.first()?)
        || all[0].len() < 3 && all[0] != "js"
    {
        return None;
    }
    let mut words = words_of(
        class.split("--").next()?.split("__").filter(|part| words_of(part).iter().all(is_word)).last().unwrap_or(class),
    );
    words.retain(|word| !card_words.contains(word) && !lists(FILLERS, word));
    (words.iter().all(is_word) && words.iter().any(|word| word.len() > 2)).then(|| words.join(" "))
}
