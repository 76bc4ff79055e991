//! The person's saved prompts. The panel writes them, and the worker reads them for agents.

use serde::{Deserialize, Serialize};

use crate::order::Order;

pub const STORE_KEY: &str = "saved-prompts";
pub const NAME_CHARS: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompts(pub Vec<Prompt>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub name: String,
    pub text: String,
}

/// A name as it is kept: in lower case, without its slash, and with hyphens for spaces.
pub fn name(written: &str) -> Option<String> {
    let name = written.trim().trim_start_matches('/').split_whitespace().collect::<Vec<_>>().join("-").to_lowercase();
    let is_word = name.chars().all(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));
    (is_word && (1..=NAME_CHARS).contains(&name.chars().count())).then_some(name)
}

impl Prompts {
    pub fn find(&self, written: &str) -> Option<&Prompt> {
        let wanted = name(written)?;
        self.0.iter().find(|prompt| prompt.name == wanted)
    }

    /// Replaces any prompt of the same name.
    pub fn set(&mut self, prompt: Prompt) {
        self.0.retain(|other| other.name != prompt.name);
        self.0.push(prompt);
        self.0.order_by(|one, other| one.name.cmp(&other.name));
    }

    /// `/name more` is that prompt and then the rest. Anything else stays, even if it starts with a slash.
    pub fn expand(&self, typed: &str) -> String {
        let typed = typed.trim();
        let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        match self.find(first).filter(|_| first.starts_with('/')) {
            Some(prompt) => format!("{}\n\n{}", prompt.text, rest.trim()).trim_end().into(),
            None => typed.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_name_is_expanded() {
        let prompts = Prompts(vec![Prompt { name: name(" /Sum Up ").unwrap(), text: "Summarise.".into() }]);
        assert_eq!(prompts.expand(" /SUM-UP\r\nin French"), "Summarise.\n\nin French");
        assert_eq!(prompts.expand("/usr/bin or /sum-up?"), "/usr/bin or /sum-up?");
        assert_eq!(prompts.expand("/sum it"), "/sum it");
    }
}
