//! Reading a flow file. Whatever is wrong with one is named with its line and column, before any step runs.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, error::Category, json, value::RawValue};
use tabreins_protocol::tools::{Argument, Step};
use tabreins_protocol::{ErrorCode, ToolError, limits};

use super::variables::Variables;

const VERSION: u32 = 1;

pub struct FlowFile {
    pub path: PathBuf,
    /// Each with the line on which it starts.
    pub steps: Vec<(usize, Step)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"{"version": 1, "steps": [...]}"#)]
struct Written<'a> {
    #[serde(borrow)]
    version: &'a RawValue,
    /// The values that variables have unless `--var` gives others.
    #[serde(default, borrow)]
    vars: Option<BTreeMap<String, &'a RawValue>>,
    #[serde(borrow)]
    steps: Vec<&'a RawValue>,
}

impl FlowFile {
    pub fn read(path: &Path, given: &Variables) -> Result<Self, ToolError> {
        let refusal = |what: String| ErrorCode::InvalidArgument.with(format!("{}{what}", path.display()));
        let text = File::open(path).and_then(|file| io::read_to_string(file.take(limits::MESSAGE_BYTES as u64 + 1)));
        let text =
            text.map_err(|error| refusal(format!(" cannot be read: {error}. A flow is a JSON file in UTF-8.")))?;
        if text.len() > limits::MESSAGE_BYTES {
            return Err(ErrorCode::TooLarge.with(format!("{} passes 10 MB. Split the flow.", path.display())));
        }
        let steps = parse(text.trim_start_matches('\u{feff}'), given);
        Ok(Self {
            path: path.to_owned(),
            steps: steps
                .map_err(|((line, column), what)| refusal(format!(", line {line}, column {column}: {what}")))?,
        })
    }

    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches('.').to_owned()
    }
}

pub fn written(step: &Step) -> Value {
    json!({"tool": step.request.tool.name, "args": step.request.written, "optional": step.optional})
}

type FlowError = ((usize, usize), String);

fn parse(text: &str, given: &Variables) -> Result<Vec<(usize, Step)>, FlowError> {
    let written: Written = serde_json::from_str(text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
        let advice = match error.classify() {
            Category::Syntax => {
                format!("{cause}. A flow is plain JSON, with no comments, code fences or trailing commas.")
            }
            Category::Eof => "the file ends too early. Is it empty, or cut short?".to_owned(),
            _ => format!("{cause}."),
        };
        ((line, column.max(1)), advice)
    })?;
    let line_starts: Vec<usize> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let offset = |raw: &RawValue| raw.get().as_ptr().addr() - text.as_ptr().addr();
    let line = |raw: &RawValue| line_starts.partition_point(|start| *start <= offset(raw));
    let fault = |raw: &RawValue, what: String| {
        ((line(raw), text[line_starts[line(raw) - 1]..offset(raw)].chars().count() + 1), what)
    };
    let value =
        |raw: &RawValue| serde_json::from_str::<Value>(raw.get()).map_err(|error| fault(raw, error.to_string()));

    if u32::read(value(written.version)?) != Ok(VERSION) {
        return Err(fault(written.version, format!("this tabreins reads version {VERSION}, not {}.", written.version)));
    }
    if written.steps.is_empty() {
        return Err(fault(written.version, "the flow has no steps.".to_owned()));
    }
    let mut variables = given.clone();
    for (name, raw) in written.vars.unwrap_or_default().into_iter().filter(|(_, raw)| raw.get() != "null") {
        let default =
            String::read(value(raw)?).map_err(|error| fault(raw, format!("variable {name}: {}", error.message)))?;
        variables.set_default(&name, default);
    }
    let step = |(at, raw): (usize, &RawValue)| {
        let step = variables.fill(value(raw)?).and_then(Step::read);
        Ok((line(raw), step.map_err(|error| fault(raw, format!("step {}: {}", at + 1, error.message)))?))
    };
    written.steps.into_iter().enumerate().map(step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(text: &str) -> FlowError {
        parse(text, &Variables::default()).map(drop).unwrap_err()
    }

    #[test]
    fn faults_are_named_with_their_line_and_column() {
        let (place, advice) = fault("{\"version\": 1,\r\n \"steps\": [{},]}");
        assert!(place == (2, 15) && advice.starts_with("trailing comma. "), "{place:?} {advice}");
        assert_eq!(fault("{\"version\": 2, \"steps\": []}"), ((1, 13), "this tabreins reads version 1, not 2.".into()));
        let bad_step = "{\"version\": 1, \"steps\": [\n{\"tool\": \"snapshot\"},\n  {\"tool\": \"find\"}]}";
        assert_eq!(fault(bad_step), ((3, 3), "step 2: `query` is required.".into()));
    }

    #[test]
    fn a_given_variable_wins_over_its_default() {
        let text = r#"{"version": "1", "vars": {"a": 1, "b": 2}, "steps": [{"tool": "find", "args": {"query": "{{var:a}}{{var:b}}"}}]}"#;
        let steps = parse(text, &Variables::from_iter([("b".into(), "x".into())])).unwrap();
        assert_eq!(steps[0].1.request.written["query"], "1x");
    }
}
