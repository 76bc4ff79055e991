//! The best guess at what a control with no name is for, from the markup of its icon.

use tabreins_protocol::{Role, quote::shortened};

use crate::{Tree, facts::Fact, words};

const NODES_READ: usize = 12;
const HINT_CHARS: usize = 40;
/// Words that mark a class as an icon's.
const ICON_SETS: [&str; 11] =
    ["icon", "ico", "fa", "bi", "mdi", "glyphicon", "lucide", "octicon", "feather", "ti", "anticon"];
/// Words that say how an icon looks and not what it shows.
const NOISE: &str = "svg png jpg jpeg gif webp btn button solid regular light outline outlined fw xs sm md lg xl 2x small large \
    only js wrapper container inner link";
/// Words that tell in any class.
const PURPOSES: &str = "close dismiss delete remove trash edit search menu hamburger next prev previous back play pause \
    share like star cart settings add plus minus expand collapse toggle copy download upload send refresh";

impl Tree {
    pub(crate) fn hint(&self, index: usize) -> String {
        let elements =
            || self.subtree(index).take(NODES_READ).filter(|inner| !self.is_text(*inner)).map(|inner| self.fact(inner));
        let own = self.fact(index);
        let identifier =
            |key: &str| own.filled(key).filter(|value| !value.contains(char::is_numeric)).and_then(telling_words);
        // Text that is hidden from screen readers alone, such as a cross.
        let drawn =
            Some(words::tidy(self.text_of(index))).filter(|text| !text.is_empty() && self.value(index).is_empty());
        let hint = elements().find_map(icon_name).or(drawn).or_else(|| elements().find_map(purpose));
        let hint = hint.or_else(|| self.svg_title(index));
        let hint = hint.or_else(|| {
            ["data-testid", "name", "id"].into_iter().filter(|_| self.role(index) != Role::Link).find_map(identifier)
        });
        shortened(&hint.unwrap_or_default(), HINT_CHARS)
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
    source.into_iter().chain(classes).find_map(telling_words)
}

fn purpose(fact: &Fact) -> Option<String> {
    words::split(fact.attribute("class")?)
        .into_iter()
        .find(|word| PURPOSES.split_whitespace().any(|purpose| purpose == word))
}

fn telling_words(identifier: &str) -> Option<String> {
    let mut words = words::split(identifier);
    words.retain(|word| {
        let is_noise = ICON_SETS.contains(&word.as_str()) || NOISE.split_whitespace().any(|noise| noise == word);
        !is_noise && !word.contains(char::is_numeric)
    });
    Some(words.join(" ")).filter(|words| !words.is_empty())
}
