//! The one string that names an element: `ref_12`, `button "Save"`, `text=…`, `css=…`, or several joined by `>>`.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    ErrorCode, Ref, Role, ToolError,
    quote::{quoted, shortened},
};

const MAX_BYTES: usize = 4096;
const INSIDE: &str = ">>";
const FORMS: &str = "Write ref_12, button \"Save\", text=Save, css=#save, or row \"Mug\" >> button \"Delete\".";

/// One or more steps, each looked for inside the one before it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Target {
    outer: Vec<TargetStep>,
    last: TargetStep,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetStep {
    Ref(Ref),
    Role { role: Role, name: Option<String> },
    Text(String),
    Css(String),
}

impl Target {
    /// The steps around the element, outermost first.
    pub fn outer(&self) -> &[TargetStep] {
        &self.outer
    }

    /// The step that names the element itself.
    pub fn last(&self) -> &TargetStep {
        &self.last
    }

    pub fn steps(&self) -> impl Iterator<Item = &TargetStep> {
        self.outer.iter().chain([&self.last])
    }

    /// `step`, looked for inside this target.
    pub fn then(mut self, step: TargetStep) -> Target {
        self.outer.push(std::mem::replace(&mut self.last, step));
        self
    }

    /// The first ref among the steps, which implies the tab.
    pub fn first_ref(&self) -> Option<Ref> {
        self.steps().find_map(|step| if let TargetStep::Ref(reference) = step { Some(*reference) } else { None })
    }
}

impl From<TargetStep> for Target {
    fn from(last: TargetStep) -> Target {
        Target { outer: Vec::new(), last }
    }
}

impl From<Ref> for Target {
    fn from(reference: Ref) -> Target {
        TargetStep::Ref(reference).into()
    }
}

impl FromStr for Target {
    type Err = ToolError;

    fn from_str(text: &str) -> Result<Target, ToolError> {
        if text.len() > MAX_BYTES {
            return Err(ErrorCode::TooLarge.with(format!("A target is at most {MAX_BYTES} bytes long. {FORMS}")));
        }
        let refuse = |problem: String| {
            ErrorCode::InvalidArgument.with(format!("The target {} {problem}. {FORMS}", quoted(&shortened(text, 80))))
        };
        let (first, mut rest) = read_step(text).map_err(refuse)?;
        let mut target = Target::from(first);
        while let Some(inner) = rest {
            let (step, after) = read_step(inner).map_err(refuse)?;
            (target, rest) = (target.then(step), after);
        }
        Ok(target)
    }
}

/// A step and what follows its `>>`, or what is wrong with it.
type ParsedStep<'a> = Result<(TargetStep, Option<&'a str>), String>;

fn read_step(text: &str) -> ParsedStep<'_> {
    let text = text.trim();
    // A pasted line of a report of changes starts with its marker.
    let text = ["+ ", "- ", "~ "].iter().find_map(|marker| text.strip_prefix(marker)).unwrap_or(text).trim_start();
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let (keyword, rest) = (word.to_ascii_lowercase(), rest.trim_start());
    match (keyword.as_str(), rest.strip_prefix('=').map(str::trim_start)) {
        ("css", Some(selector)) => read_css(selector),
        ("text" | "label", Some(words)) => read_text(words),
        ("ref", Some(reference)) => read_step(reference),
        ("role", Some(role)) => read_step(role),
        ("xpath", Some(_)) => Err("is XPath, which is not supported".into()),
        _ if text.starts_with("//") => Err("is XPath, which is not supported".into()),
        _ => read_unprefixed(text, word, rest),
    }
}

fn read_unprefixed<'a>(text: &'a str, word: &str, after_word: &'a str) -> ParsedStep<'a> {
    let name_part = after_word.strip_prefix("[name=").unwrap_or(after_word);
    // The apostrophe of "Don't" opens no name.
    let apostrophe = text[word.len()..].starts_with(['\'', '’']);
    let named = if apostrophe { None } else { read_quoted(name_part) };
    if let Some((name, after)) = named {
        let (remarks, rest) = split_step(after);
        let step = match (printed_ref(remarks), role_called(word)) {
            (Some(reference), _) => TargetStep::Ref(reference),
            (None, Some(role)) if role != Role::Text => TargetStep::Role { role, name: Some(name) },
            (None, None) if !word.is_empty() => return Err(unknown_role(word)),
            (None, _) => text_step(name)?,
        };
        return Ok((step, rest));
    }
    let (own, rest) = split_step(text);
    let tail = own[word.len()..].trim();
    let step = match (own.parse().ok().or_else(|| printed_ref(own)), role_called(word)) {
        (Some(reference), _) => TargetStep::Ref(reference),
        _ if word.eq_ignore_ascii_case("ref") && tail.starts_with('_') => return Err("is not a whole ref".into()),
        _ if looks_like_css(own, word) => return read_css(text),
        (None, Some(_)) if !apostrophe && tail.starts_with(is_opening_quote) => {
            return Err("has no closing quote".into());
        }
        (None, Some(role)) if tail.is_empty() && means_the_role(word, role) => TargetStep::Role { role, name: None },
        (None, Some(role)) if role.is_control() && role.as_str() == word && own[word.len()..].starts_with(' ') => {
            TargetStep::Role { role, name: Some(tail.to_owned()) }
        }
        _ => text_step(own.to_owned())?,
    };
    Ok((step, rest))
}

/// "Search" and "Menu" are far likelier to be words on the page than roles.
fn means_the_role(word: &str, role: Role) -> bool {
    role.as_str() == word || role.is_control() && role.as_str().eq_ignore_ascii_case(word)
}

fn looks_like_css(text: &str, word: &str) -> bool {
    let tail = &text[word.len()..];
    let selector_follows = tail.chars().nth(1).is_some_and(|c| c.is_ascii_alphabetic());
    let opens = if word.is_empty() { tail.starts_with(['#', '.', '[']) } else { tail.starts_with(['#', '[']) };
    opens && selector_follows
}

fn read_text(text: &str) -> ParsedStep<'_> {
    if let Some((words, after)) = read_quoted(text)
        && let ("", rest) = split_step(after)
    {
        return Ok((text_step(words)?, rest));
    }
    let (words, rest) = split_step(text);
    Ok((text_step(words.to_owned())?, rest))
}

fn text_step(words: String) -> Result<TargetStep, String> {
    if words.trim().is_empty() { Err("names nothing".into()) } else { Ok(TargetStep::Text(words)) }
}

fn read_css(text: &str) -> ParsedStep<'_> {
    let (selector, rest) = split_step(text);
    if selector.is_empty() { Err("has no selector".into()) } else { Ok((TargetStep::Css(selector.to_owned()), rest)) }
}

/// Splits at the first `>>` that is outside double quotes and has something on its right, so `text=Next >>` is whole.
fn split_step(text: &str) -> (&str, Option<&str>) {
    let outside_quotes = |at: &usize| text[..*at].replace("\\\"", "").matches('"').count().is_multiple_of(2);
    let separator = text.match_indices(INSIDE).map(|(at, _)| at).find(outside_quotes);
    match separator.map(|at| (text[..at].trim(), text[at + INSIDE.len()..].trim())) {
        Some((step, rest)) if !rest.trim_matches('>').is_empty() => (step, Some(rest)),
        _ => (text.trim(), None),
    }
}

/// The ref in the part of a snapshot line that follows the name.
fn printed_ref(remarks: &str) -> Option<Ref> {
    let before_values = remarks.split('"').next()?;
    before_values.split_whitespace().filter(|word| word.starts_with('[')).find_map(|word| word.parse().ok())
}

fn is_opening_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '“' | '‘' | '`')
}

/// The string in quotes at the start of `text`, and what follows it.
fn read_quoted(text: &str) -> Option<(String, &str)> {
    let opening = text.chars().next().filter(|c| is_opening_quote(*c))?;
    let body = &text[opening.len_utf8()..];
    let closing = match opening {
        '“' => '”',
        '‘' => '’',
        same => same,
    };
    let mut string = String::new();
    let mut characters = body.char_indices();
    while let Some((at, character)) = characters.next() {
        let after = &body[at + character.len_utf8()..];
        match character {
            '\\' => string.push(match characters.next()?.1 {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let digits: String = characters.by_ref().take(4).map(|(_, digit)| digit).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                other => other,
            }),
            // A quote in mid-name, as in 'Don't save', closes nothing.
            _ if character == closing && ends_a_name(after) => return Some((string, after)),
            _ => string.push(character),
        }
    }
    None
}

fn ends_a_name(after: &str) -> bool {
    let next = after.split_whitespace().next().unwrap_or_default();
    next.is_empty() || next.starts_with(['[', ']', '(', '>', ':']) || next.contains('=') || next == "required"
}

fn role_called(word: &str) -> Option<Role> {
    match word.to_ascii_lowercase().as_str() {
        "image" => Some(Role::Img),
        "input" | "textarea" | "textfield" | "field" => Some(Role::Textbox),
        "select" | "dropdown" => Some(Role::Combobox),
        "frame" => Some(Role::Iframe),
        "label" | "statictext" => Some(Role::Text),
        name => Role::named(name),
    }
}

fn unknown_role(word: &str) -> String {
    let word = word.to_ascii_lowercase();
    let nearest = Role::ALL.iter().min_by_key(|role| strsim::damerau_levenshtein(role.as_str(), &word));
    format!("has the unknown role {word}; the nearest is {}", nearest.unwrap_or(&Role::Button))
}

impl fmt::Display for TargetStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TargetStep::Ref(reference) => reference.fmt(f),
            TargetStep::Role { role, name: None } => role.fmt(f),
            TargetStep::Role { role, name: Some(name) } => write!(f, "{role} {}", quoted(name)),
            TargetStep::Text(words) => {
                let in_quotes = quoted(words);
                let plain = in_quotes.len() == words.len() + 2 && words.trim() == words && !words.contains('>');
                write!(f, "text={}", if plain && !words.starts_with(is_opening_quote) { words } else { &in_quotes })
            }
            TargetStep::Css(selector) => write!(f, "css={}", selector.replace(['\n', '\r'], " ")),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outer.iter().try_for_each(|step| write!(f, "{step} {INSIDE} "))?;
        self.last.fmt(f)
    }
}

impl TryFrom<String> for Target {
    type Error = ToolError;

    fn try_from(text: String) -> Result<Target, ToolError> {
        text.parse()
    }
}

impl From<Target> for String {
    fn from(target: Target) -> String {
        target.to_string()
    }
}
