//! The best guess at what a control with no name is for, from the markup of its icon.

use tabreins_protocol::{Role, quote::shortened};

use crate::{
    Tree,
    facts::{Fact, Flag},
    words,
};

const NODES_READ: usize = 12;
const VOWELS: [char; 6] = ['a', 'e', 'i', 'o', 'u', 'y'];
const HINT_CHARS: usize = 40;
/// Words that mark a class as an icon's.
const ICON_SETS: [&str; 11] =
    ["icon", "ico", "fa", "bi", "mdi", "glyphicon", "lucide", "octicon", "feather", "ti", "anticon"];
/// Words that say how an icon looks and not what it shows.
const NOISE: &str = "svg png jpg jpeg gif webp btn button solid regular light outline outlined fw xs sm md lg xl 2x small large \
    only js ui wrapper container inner link";
/// Words that tell in any class.
const PURPOSES: &str = "close dismiss delete remove trash edit search menu hamburger next prev previous back play pause \
    share like star cart settings add plus minus expand collapse toggle copy download upload send refresh";
/// Words that tell at the end of a class, unless it only styles text.
const LAST_WORDS: &str = "up down more reply repost bold italic underline strike undo redo save print filter sort help";
/// Words of classes that say where a control is, or what state it is in.
const STYLING: &str = "active selected disabled focus focused hover hovered current primary secondary default flex grid block inline hidden \
    absolute relative fixed left right center top bottom rounded round circle border shadow pointer cursor item items \
    control action actions tool toolbar widget group text font ghost plain base root mod is has";
/// Every list that drops down has such an icon.
const ARROWS: &str = "angle arrow caret chevron down dropdown triangle";
const CLASSES_OF_A_NAME: usize = 3;
/// A first word this short is the mark of a library, as in `ql-bold`.
const PREFIX_LETTERS: usize = 3;

impl Tree {
    pub(crate) fn hint(&self, index: usize) -> String {
        self.caption(index)
            .map_or_else(|| self.markup_hints(index).next().unwrap_or_default(), |it| shortened(&it, HINT_CHARS))
    }

    /// The guesses, best first. A target may use any of them.
    pub(crate) fn markup_hints(&self, index: usize) -> impl Iterator<Item = String> {
        // The lines of an editor, and the table in a canvas, are not an icon's parts.
        let is_surface = self.has(index, Flag::Editable) || self.role(index) == Role::Canvas;
        let parts = self.subtree(index).take(if is_surface { 1 } else { NODES_READ });
        let elements = || parts.clone().filter(|inner| !self.is_text(*inner)).map(|inner| self.fact(inner));
        let own = self.fact(index);
        let identifier =
            |key: &str| own.filled(key).filter(|value| !value.contains(char::is_numeric)).and_then(telling_words);
        // Text that is hidden from screen readers alone, such as a cross.
        let lists_entries = matches!(self.role(index), Role::Listbox | Role::Toolbar);
        let drawn =
            (!is_surface && !lists_entries && self.value(index).is_empty()).then(|| words::tidy(self.text_of(index)));
        let is_icon = !is_surface && !self.is_field(index);
        let icon = elements().find_map(icon_name);
        let own_word = last_word(own).filter(|_| is_icon);
        // An arrow may be drawn by a class such as `triangle-n`, where the button's own says `up`.
        let names_purpose =
            |icon: &String| icon.split(' ').any(|word| is_in(PURPOSES, word) || is_in(LAST_WORDS, word));
        // The wrapper's class may carry on from the control's: `port-output` around `port`.
        let carries_on = |outer: &&Fact| {
            // Later classes come and go with the pointer.
            let first = own.attribute("class").and_then(|classes| classes.split_whitespace().next());
            let classes = outer.attribute("class").zip(first);
            classes.is_some_and(|(outer, own)| outer.len() > own.len() && outer.starts_with(own))
        };
        let wrapper = self.parent(index).map(|parent| self.fact(parent)).filter(carries_on);
        let guesses = [
            icon.clone().filter(|icon| own_word.is_none() || names_purpose(icon)),
            drawn.filter(|text| !text.is_empty()),
            elements().find_map(purpose),
            own_word,
            icon,
            self.svg_title(index),
            ["data-testid", "name", "id"].into_iter().filter(|_| self.role(index) != Role::Link).find_map(identifier),
            wrapper
                .into_iter()
                .chain(elements())
                .filter(|_| is_icon)
                .find_map(|fact| last_word(fact).or_else(|| class_name(fact))),
        ];
        let is_its_arrow = move |guess: &String| {
            self.role(index) == Role::Combobox && guess.split(' ').all(|word| is_in(ARROWS, word))
        };
        guesses
            .into_iter()
            .flatten()
            .filter(move |guess| !is_its_arrow(guess))
            .map(|guess| shortened(&guess, HINT_CHARS))
    }

    fn svg_title(&self, index: usize) -> Option<String> {
        let svg = self.descendants(index).take(NODES_READ).find(|inner| self.tag(*inner) == "svg")?;
        Some(self.given_name(svg)).filter(|title| !title.is_empty())
    }
}

fn icon_name(fact: &Fact) -> Option<String> {
    let source = match &*fact.tag {
        "use" => fact.filled("href").and_then(|href| href.rsplit('#').next()),
        "img" => fact.filled("src").and_then(|src| src.split('?').next()?.rsplit('/').next()),
        _ => fact.filled("data-icon"),
    };
    let is_icon = |class: &&str| words::split(class).iter().any(|word| ICON_SETS.contains(&word.as_str()));
    let classes = fact.attribute("class").unwrap_or_default().split_whitespace().filter(is_icon);
    let from_class = |class: &str| {
        let name = telling_words(class)?;
        Some(if words::split(class).pop().is_some_and(|word| word == "icon") { last_words(name) } else { name })
    };
    source.and_then(telling_words).or_else(|| { classes }.find_map(from_class))
}

fn purpose(fact: &Fact) -> Option<String> {
    words::split(fact.attribute("class")?).into_iter().find(|word| is_in(PURPOSES, word))
}

fn last_word(fact: &Fact) -> Option<String> {
    let classes = fact.attribute("class")?.split_whitespace().filter(|class| !class.contains(':'));
    let mut split = classes.map(words::split).filter(|words| !words.iter().any(|word| word == "font" || word == "no"));
    split.find_map(|mut words| words.pop().filter(|word| is_in(LAST_WORDS, word)))
}

/// What the last of a few classes says. Many classes, or digits in them, are styling and not a name.
fn class_name(fact: &Fact) -> Option<String> {
    let classes: Vec<&str> = fact.attribute("class")?.split_whitespace().collect();
    let few = classes.iter().rev().filter(|_| classes.len() <= CLASSES_OF_A_NAME);
    few.filter(|class| class.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c))).find_map(|class| {
        let mut words = words::split(class);
        if words.len() > 1 && words[0].len() <= PREFIX_LETTERS {
            words.remove(0);
        }
        words.retain(|word| !is_in(STYLING, word));
        let is_drawn_button = &*fact.tag != "button" && words.last().is_some_and(|word| word == "button");
        let name = last_words(telling_words(&words.join(" "))? + if is_drawn_button { " button" } else { "" });
        // Generated names, such as `sc-bdVaJa`, split into scraps.
        name.split(' ').all(|word| word.len() > 2 && word.contains(VOWELS)).then_some(name)
    })
}

/// A long class starts with what the whole page shares.
fn last_words(name: String) -> String {
    name.rmatch_indices(' ').nth(1).map_or(name.clone(), |(gap, _)| name[gap + 1..].to_owned())
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn telling_words(identifier: &str) -> Option<String> {
    let mut words = words::split(identifier);
    words.retain(|word| {
        let is_noise = ICON_SETS.contains(&word.as_str()) || is_in(NOISE, word);
        !is_noise && !word.contains(char::is_numeric)
    });
    Some(words.join(" ")).filter(|words| !words.is_empty())
}
