//! Replacing secrets in results. Encoders disagree about which characters to escape, so a secret is sought one
//! character at a time, each in any of its spellings.

use serde_json::Value;
use tabreins_page::facts::{Child, Fact};
use tabreins_protocol::{ErrorCode, Outcome, Part, outcome::Base64};

#[derive(Clone, Default)]
pub struct Scrubber(Vec<Sought>);

#[derive(Clone, PartialEq)]
struct Sought {
    placeholder: String,
    /// For each character of the value, the ways in which it may be written.
    spellings: Vec<Vec<String>>,
}

impl Scrubber {
    pub fn add(&mut self, name: &str, value: &str) {
        // Pages trim text, and snapshots join runs of spaces.
        let tidied = value.split_whitespace().collect::<Vec<_>>().join(" ");
        for form in [value, &tidied].into_iter().filter(|form| !form.is_empty()) {
            let sought = Sought {
                placeholder: format!("{{{{secret:{name}}}}}"),
                spellings: form.chars().map(spellings).collect(),
            };
            if !self.0.contains(&sought) {
                self.0.push(sought);
            }
        }
    }

    /// Before anything is cut short or searched, for half a secret can no longer be recognised.
    pub fn facts(&self, facts: &mut [Fact]) {
        if self.0.is_empty() {
            return;
        }
        for Fact { children, attributes, value, .. } in facts {
            let texts = children.iter_mut().filter_map(|child| match child {
                Child::Text(text) => Some(text),
                _ => None,
            });
            for text in texts.chain(attributes.iter_mut().map(|(_, value)| value)).chain([value]) {
                *text = self.text(text).into();
            }
        }
    }

    pub fn text(&self, text: &str) -> String {
        let (mut clean, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(character) = rest.chars().next() {
            let found = self.0.iter().filter_map(|sought| Some((sought.length_at(rest)?, &sought.placeholder))).max();
            match found {
                Some((_, placeholder)) => clean.push_str(placeholder),
                None => clean.push(character),
            }
            rest = &rest[found.map_or(character.len_utf8(), |(length, _)| length)..];
        }
        clean
    }

    pub fn outcome(&self, outcome: Outcome) -> Outcome {
        if self.0.is_empty() {
            return outcome;
        }
        let Outcome { mut tab, parts, mut error } = outcome;
        let place = tab.iter_mut().flat_map(|heading| &mut heading.place).flat_map(|it| [&mut it.title, &mut it.url]);
        place.chain(error.iter_mut().map(|error| &mut error.message)).for_each(|text| *text = self.text(text));
        match parts.into_iter().map(|part| self.part(part)).collect() {
            Ok(parts) => Outcome { tab, parts, error },
            Err(_) => {
                ErrorCode::Internal.with("the call ran, but its result is withheld: it may hold a secret.").into()
            }
        }
    }

    fn part(&self, part: Part) -> serde_json::Result<Part> {
        Ok(match part {
            Part::Image { .. } | Part::PictureToRead { .. } | Part::DownloadToMove { .. } | Part::Step { .. } => part,
            Part::Lines { text, cursor } => Part::Lines { text: self.text(&text), cursor },
            Part::Value(value) => Part::Value(self.value(value, true)),
            Part::FileToSave { path, data } => {
                let text = data.decode().ok().and_then(|bytes| String::from_utf8(bytes).ok());
                Part::FileToSave { path, data: text.map_or(data, |text| Base64::encode(self.text(&text))) }
            }
            // Going by way of JSON reaches every string, those of parts that are added later too.
            other => serde_json::from_value(self.value(serde_json::to_value(other)?, false))?,
        })
    }

    /// In a value `from_page`, keys and numbers can be the secret as well.
    fn value(&self, value: Value, from_page: bool) -> Value {
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Number(number) if from_page => {
                let (written, clean) = (number.to_string(), self.text(&number.to_string()));
                if clean == written { number.into() } else { clean.into() }
            }
            Value::Array(items) => items.into_iter().map(|item| self.value(item, from_page)).collect(),
            Value::Object(members) => {
                let clean_key = |key: String| if from_page { self.text(&key) } else { key };
                members.into_iter().map(|(key, member)| (clean_key(key), self.value(member, from_page))).collect()
            }
            other => other,
        }
    }
}

impl Sought {
    /// The length in bytes of the longest spelling of the secret that `text` starts with.
    fn length_at(&self, text: &str) -> Option<usize> {
        let (first, others) = self.spellings.split_first()?;
        let mut ends: Vec<usize> = ends_after(text, 0, first).collect();
        for spellings in others {
            if ends.is_empty() {
                return None;
            }
            ends = ends.iter().flat_map(|start| ends_after(text, *start, spellings)).collect();
            ends.sort_unstable();
            ends.dedup();
        }
        ends.into_iter().max()
    }
}

fn ends_after(text: &str, start: usize, spellings: &[String]) -> impl Iterator<Item = usize> {
    spellings.iter().filter(move |it| text[start..].starts_with(it.as_str())).map(move |it| start + it.len())
}

/// Plain, URL-encoded, HTML-escaped and JSON-escaped; and each of those escaped again, as a result quotes it.
fn spellings(character: char) -> Vec<String> {
    let plain = character.to_string();
    let percent: String = plain.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let units = || plain.encode_utf16();
    let mut once = vec![plain.clone(), percent.to_lowercase(), percent, json_escaped(&plain)];
    once.push(units().map(|unit| format!("\\u{unit:04x}")).collect());
    once.push(units().map(|unit| format!("\\u{unit:04X}")).collect());
    let particular: &[&str] = match character {
        ' ' => &["+"],
        '/' => &["\\/"],
        '&' => &["&amp;"],
        '<' => &["&lt;"],
        '>' => &["&gt;"],
        '"' => &["&quot;", "&#34;"],
        '\'' => &["&#39;", "&#x27;"],
        _ => &[],
    };
    once.extend(particular.iter().map(ToString::to_string));
    let twice =
        once.iter().flat_map(|it| [json_escaped(it), url::form_urlencoded::byte_serialize(it.as_bytes()).collect()]);
    let mut all: Vec<String> = twice.chain(once.iter().cloned()).collect();
    all.sort();
    all.dedup();
    all
}

fn json_escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;
    use tabreins_protocol::quote::quoted;
    use url::{Url, form_urlencoded::byte_serialize};

    use super::*;

    fn scrubber(value: &str) -> Scrubber {
        let mut scrubber = Scrubber::default();
        scrubber.add("PW", value);
        scrubber
    }

    #[test]
    fn keys_numbers_and_saved_files_are_scrubbed() {
        let file = |text: &str| Part::FileToSave { path: "out.json".into(), data: Base64::encode(text) };
        let parts = vec![Part::Value(json!({"4921": [4921, 7]})), file("pin 4921"), Part::Note("is 4921".into())];
        let clean = scrubber("4921").outcome(Outcome { parts, ..Outcome::default() });
        let value = Part::Value(json!({"{{secret:PW}}": ["{{secret:PW}}", 7]}));
        assert_eq!(clean.parts, [value, file("pin {{secret:PW}}"), Part::Note("is {{secret:PW}}".into())]);
    }

    #[test]
    fn a_secret_that_starts_with_another_is_scrubbed_whole() {
        let mut scrubber = scrubber("hunter");
        scrubber.add("LONG", "hunter2000");
        assert_eq!(scrubber.text("hunter2000 hunter hunt"), "{{secret:LONG}} {{secret:PW}} hunt");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_encoding_of_a_secret_is_scrubbed(middle in "[a-c\"\\\\/%+&' =é中😀]{1,12}") {
            let value = format!("S{middle}E");
            let form: String = byte_serialize(value.as_bytes()).collect();
            let query = Url::parse(&format!("https://a.test/?{value}")).unwrap().query().unwrap().to_owned();
            let json = json_escaped(&value);
            let json_in_form = byte_serialize(json.as_bytes()).collect();
            for written in [value.clone(), form, query, json, json_in_form] {
                prop_assert_eq!(scrubber(&value).text(&format!("<{written}>")), "<{{secret:PW}}>");
            }
            let shown = quoted(&json_escaped(&value));
            prop_assert_eq!(scrubber(&value).text(&shown), "\"{{secret:PW}}\"");
        }
    }
}
