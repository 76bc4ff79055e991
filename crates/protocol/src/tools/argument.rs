//! The types that arguments can have, and how each is read from JSON as people and models write it.

use serde_json::{Map, Value};

use crate::{ErrorCode, Level, SitePattern, TabId, Target, TextPattern, ToolError, quote::shortened};

/// One argument of a tool. MCP schemas, shell flags and the reference page are made from these.
#[derive(Debug)]
pub struct Param {
    pub name: &'static str,
    pub kind: ParamKind,
    pub required: bool,
    /// Empty where the name says it all, since every word costs an agent tokens.
    pub description: &'static str,
    /// For people, in `--help` and the reference.
    pub help: &'static str,
}

#[derive(Debug)]
pub enum ParamKind {
    Text,
    Integer,
    Number,
    Flag,
    Choice(&'static [&'static str]),
    List(&'static ParamKind),
    /// An object with these members, or with any members when there are none.
    Record(&'static [Param]),
}

pub trait Argument: Sized {
    const KIND: ParamKind;
    const REQUIRED: bool = true;

    fn read(value: Value) -> Result<Self, ToolError>;

    fn absent() -> Option<Self> {
        None
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> ToolError {
    ErrorCode::InvalidArgument.with(message)
}

fn expected(what: &str, value: &Value) -> ToolError {
    invalid(format!("expected {what}, got {}.", shortened(&value.to_string(), 60)))
}

/// Names and choices match whatever their case and separators.
pub(crate) fn folded(word: &str) -> String {
    word.chars().filter(|c| !matches!(c, '_' | '-') && !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

pub(super) fn likeness(written: &str, name: &str) -> f64 {
    strsim::jaro_winkler(&folded(written), &folded(name))
}

fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    known.max_by(|a, b| likeness(word, a).total_cmp(&likeness(word, b)))
}

/// The tool of that name, or a refusal that names the nearest.
pub fn named<'a, T>(name: &str, tools: &'a [T], name_of: fn(&T) -> &'static str) -> Result<&'a T, ToolError> {
    tools.iter().find(|tool| folded(name_of(tool)) == folded(name)).ok_or_else(|| {
        let names = || tools.iter().map(name_of);
        let (nearest, all) = (nearest(name, names()).unwrap_or_default(), names().collect::<Vec<_>>().join(", "));
        invalid(format!("unknown tool {:?}. Did you mean `{nearest}`? Known: {all}.", shortened(name, 60)))
    })
}

/// Arrays, objects and numbers often arrive written out inside a string.
fn unwrapped(value: Value) -> Value {
    match &value {
        Value::String(text) => serde_json::from_str(text.trim()).unwrap_or(value),
        _ => value,
    }
}

/// The members of an object, checked against the parameters it may have.
pub struct Members(Map<String, Value>);

impl Members {
    pub fn new<'a>(value: Value, params: impl Iterator<Item = &'a Param>) -> Result<Self, ToolError> {
        let params: Vec<&Param> = params.collect();
        let names: Vec<&str> = params.iter().map(|param| param.name).collect();
        let mut members = Map::new();
        for (written, value) in Map::read(value)?.into_iter().filter(|(_, value)| !value.is_null()) {
            let Some(name) = names.iter().find(|name| folded(name) == folded(&written)) else {
                if names.is_empty() {
                    return Err(invalid("give no arguments."));
                }
                let advice = super::misnamed::advice(&written, &params).map(|advice| advice + " ").unwrap_or_default();
                let (written, all) = (shortened(&written, 60), names.join(", "));
                return Err(invalid(format!("unknown argument {written:?}. {advice}Known: {all}.")));
            };
            if members.insert((*name).to_owned(), value).is_some() {
                return Err(invalid(format!("`{name}` is given twice. Keep one.")));
            }
        }
        Ok(Self(members))
    }

    pub fn take<T: Argument>(&mut self, name: &str) -> Result<T, ToolError> {
        let value = self.0.remove(name);
        let blank = |value: &Value| value.as_str().is_some_and(|text| text.trim().is_empty());
        match value.filter(|value| T::REQUIRED || matches!(T::KIND, ParamKind::Text) || !blank(value)) {
            Some(value) => T::read(value).map_err(|error| error.code.with(format!("`{name}`: {}", error.message))),
            None => T::absent().ok_or_else(|| invalid(format!("`{name}` is required."))),
        }
    }

    pub fn as_map(&self) -> &Map<String, Value> {
        &self.0
    }
}

impl<T: Argument> Argument for Option<T> {
    const KIND: ParamKind = T::KIND;
    const REQUIRED: bool = false;

    fn read(value: Value) -> Result<Self, ToolError> {
        T::read(value).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl Argument for bool {
    const KIND: ParamKind = ParamKind::Flag;
    const REQUIRED: bool = false;

    fn read(value: Value) -> Result<Self, ToolError> {
        String::read(value.clone()).ok().as_deref().and_then(truth).ok_or_else(|| expected("true or false", &value))
    }

    fn absent() -> Option<Self> {
        Some(false)
    }
}

/// The ways that yes and no are written, also for a checkbox.
pub fn truth(text: &str) -> Option<bool> {
    match folded(text).as_str() {
        "true" | "yes" | "on" | "1" | "checked" | "check" => Some(true),
        "false" | "no" | "off" | "0" | "unchecked" | "uncheck" => Some(false),
        _ => None,
    }
}

impl Argument for String {
    const KIND: ParamKind = ParamKind::Text;

    fn read(value: Value) -> Result<Self, ToolError> {
        match value {
            Value::String(text) => Ok(text),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            _ => Err(expected("a string", &value)),
        }
    }
}

/// What a field is to hold. It is declared as text, and a list for a multiple picker is taken as its JSON.
#[derive(Clone, Debug)]
pub struct FieldValue(String);

impl std::ops::Deref for FieldValue {
    type Target = String;

    fn deref(&self) -> &String {
        &self.0
    }
}

impl Argument for FieldValue {
    const KIND: ParamKind = ParamKind::Text;

    fn read(value: Value) -> Result<Self, ToolError> {
        if value.is_array() { Ok(Self(value.to_string())) } else { String::read(value).map(Self) }
    }
}

/// Text, or any other JSON, which then stands for its own text.
#[derive(Clone, Debug)]
pub struct JsonOrText(pub String);

impl Argument for JsonOrText {
    const KIND: ParamKind = ParamKind::Text;

    fn read(value: Value) -> Result<Self, ToolError> {
        Ok(Self(value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
    }
}

impl Argument for f64 {
    const KIND: ParamKind = ParamKind::Number;

    fn read(value: Value) -> Result<Self, ToolError> {
        let value = unwrapped(value);
        value.as_f64().ok_or_else(|| expected("a number", &value))
    }
}

impl Argument for u32 {
    const KIND: ParamKind = ParamKind::Integer;

    fn read(value: Value) -> Result<Self, ToolError> {
        let value = unwrapped(value);
        let whole = value.as_f64().filter(|n| n.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(n));
        whole.map(|number| number as u32).ok_or_else(|| expected("a whole number, 0 or more", &value))
    }
}

impl Argument for TabId {
    const KIND: ParamKind = ParamKind::Integer;

    fn read(value: Value) -> Result<Self, ToolError> {
        let number = u32::read(value.clone()).ok().and_then(|number| i32::try_from(number).ok());
        number.map(TabId).ok_or_else(|| expected("a tab's number, as `tabs` lists it", &value))
    }
}

impl<T: Argument> Argument for Vec<T> {
    const KIND: ParamKind = ParamKind::List(&T::KIND);

    fn read(value: Value) -> Result<Self, ToolError> {
        let items = match unwrapped(value.clone()) {
            Value::Array(items) => items,
            _ => vec![value],
        };
        let numbered = |at: usize, error: ToolError| error.code.with(format!("item {}: {}", at + 1, error.message));
        items.into_iter().enumerate().map(|(at, item)| T::read(item).map_err(|error| numbered(at, error))).collect()
    }
}

impl<const N: usize> Argument for [f64; N] {
    const KIND: ParamKind = ParamKind::List(&ParamKind::Number);

    fn read(value: Value) -> Result<Self, ToolError> {
        let numbers = match value.as_str() {
            Some(text) => text
                .split(|c: char| c.is_whitespace() || "[](),".contains(c))
                .filter(|part| !part.is_empty())
                .map(|part| f64::read(part.into()))
                .collect(),
            None => Vec::<f64>::read(value.clone()),
        };
        numbers.ok().and_then(|all| all.try_into().ok()).ok_or_else(|| expected(&format!("{N} numbers"), &value))
    }
}

impl Argument for Map<String, Value> {
    const KIND: ParamKind = ParamKind::Record(&[]);

    fn read(value: Value) -> Result<Self, ToolError> {
        match unwrapped(value) {
            Value::Object(members) => Ok(members),
            Value::Null => Ok(Map::new()),
            other => Err(expected("an object", &other)),
        }
    }
}

impl Argument for Level {
    const KIND: ParamKind = ParamKind::Choice(&["read", "act", "full"]);

    fn read(value: Value) -> Result<Self, ToolError> {
        Ok([Level::Read, Level::Act, Level::Full][choose(value, &["read", "act", "full"])?])
    }
}

pub fn choose(value: Value, words: &[&str]) -> Result<usize, ToolError> {
    let written = folded(&String::read(value.clone())?);
    let position = words.iter().position(|word| folded(word) == written);
    position.ok_or_else(|| expected(&format!("one of {}", words.join(", ")), &value))
}

macro_rules! parsed_from_text {
    ($($type:ty),*) => {$(
        impl Argument for $type {
            const KIND: ParamKind = ParamKind::Text;

            fn read(value: Value) -> Result<Self, ToolError> {
                String::read(value)?.parse()
            }
        }
    )*};
}

parsed_from_text!(Target, TextPattern, SitePattern, crate::keys::Chords, crate::keys::Modifiers);
