//! `{{var:NAME}}`. A value stays text: it is escaped for the place where it lands, and is not searched for variables.

use std::collections::HashMap;

use serde_json::Value;
use tabreins_protocol::{ErrorCode, ToolError, quote};

const OPENING: &str = "{{var:";

/// Names match in any case.
#[derive(Clone, Default)]
pub struct Variables(HashMap<String, String>);

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl FromIterator<(String, String)> for Variables {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(assignments: I) -> Self {
        Self(assignments.into_iter().map(|(name, value)| (folded(&name), value)).collect())
    }
}

impl Variables {
    pub fn set_default(&mut self, name: &str, value: String) {
        self.0.entry(folded(name)).or_insert(value);
    }

    pub fn fill(&self, mut step: Value) -> Result<Value, ToolError> {
        self.fill_in("", &mut step).map(|()| step)
    }

    fn fill_in(&self, argument: &str, value: &mut Value) -> Result<(), ToolError> {
        match value {
            Value::String(text) => self.expand(argument, text).map(|expanded| *text = expanded),
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.fill_in(argument, item)),
            Value::Object(members) => {
                members.iter_mut().try_for_each(|(name, member)| self.fill_in(&folded(name), member))
            }
            _ => Ok(()),
        }
    }

    fn expand(&self, argument: &str, template: &str) -> Result<String, ToolError> {
        let invalid = |message: String| ErrorCode::InvalidArgument.with(message);
        let mut pieces = template.split(OPENING);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once("}}").ok_or_else(|| invalid(format!("`{OPENING}` is not closed.")))?;
            let missing = || invalid(format!("variable {0} has no value. Add --var {0}=VALUE.", name.trim()));
            text += &escaped(self.0.get(&folded(name)).ok_or_else(missing)?, argument, &text, rest);
            text += rest;
        }
        Ok(text)
    }
}

fn escaped(value: &str, argument: &str, before: &str, after: &str) -> String {
    let inside_quotes = || before.replace(r"\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
    match argument {
        "target" | "to" if inside_quotes() => {
            let quoted = quote::quoted(value);
            quoted[1..quoted.len() - 1].to_owned()
        }
        "url" if before.contains('?') => url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        "url" if after.starts_with('@') => {
            url::form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>().replace('+', "%20")
        }
        // This reads the same in every kind of string literal, leaves numbers alone, and is no code outside one.
        "script" if value.parse::<f64>().is_err() => {
            let escape = |c: char| if c.is_alphanumeric() { c.to_string() } else { c.escape_unicode().to_string() };
            value.chars().map(escape).collect()
        }
        _ => value.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tabreins_protocol::Target;

    use super::*;

    fn filled(argument: &str, template: &str, value: &str) -> String {
        let variables = Variables::from_iter([("X".into(), value.into())]);
        variables.fill(json!({argument: template})).unwrap()[argument].as_str().unwrap().to_owned()
    }

    #[test]
    fn a_value_stays_text_wherever_it_lands() {
        assert_eq!(filled("value", "{{var:x}}!", "\"{{var:x}}"), "\"{{var:x}}!");
        assert_eq!(filled("url", "{{var:x}}/?q={{var: X }}", "a/b&c"), "a/b&c/?q=a%2Fb%26c");
        assert_eq!(filled("url", "http://ada:{{var:x}}@a.test", "p/@ w"), "http://ada:p%2F%40%20w@a.test");
        assert_eq!(filled("script", "f('{{var:x}}')", "a');"), r"f('a\u{27}\u{29}\u{3b}')");
        let name = r#"5" disk" >> button "Delete"#;
        let target: Target = filled("target", r#"link "{{var:x}}""#, name).parse().unwrap();
        assert_eq!(target.to_string(), format!("link {}", quote::quoted(name)));
    }

    #[test]
    fn a_missing_variable_is_named_with_its_flag() {
        assert!(Variables::default().fill(json!("{{var:city}}")).unwrap_err().message.ends_with("--var city=VALUE."));
    }
}
