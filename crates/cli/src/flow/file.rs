//! Reading a flow file. Whatever is wrong with one is named with its line and column, before any step runs.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Value, error::Category, json, value::RawValue};
use tabreins_protocol::flow::{SEEN_PREFIX, VERSION_WITH_TABS};
use tabreins_protocol::tools::{Argument, Step};
use tabreins_protocol::{ErrorCode, Request, ToolError, limits};

use super::forms;
use super::variables::Variables;

const SCRIPT_ENDINGS: [&str; 3] = ["js", "mjs", "cjs"];

pub struct FlowFile {
    pub path: PathBuf,
    pub text: String,
    pub is_script: bool,
    pub content: Content,
}

#[derive(Default)]
pub struct Content {
    /// Each with the line on which it starts.
    pub steps: Vec<(usize, Step)>,
    /// Where each step is in the text.
    pub spans: Vec<Range<usize>>,
    /// A step's `tab` counts the flow's own tabs.
    pub numbers_tabs: bool,
    /// The fingerprints of each target, as JSON text.
    pub seen: BTreeMap<String, String>,
}

type Members<'a> = BTreeMap<String, &'a RawValue>;

impl FlowFile {
    pub fn read(path: &Path, given: &Variables, script_ms: Option<u32>) -> Result<Self, ToolError> {
        let refusal = |what: String| ErrorCode::InvalidArgument.with(format!("{}{what}", path.display()));
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(limits::MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| refusal(format!(" cannot be read: {error}.")))?;
        if bytes.len() > limits::MESSAGE_BYTES {
            return Err(ErrorCode::TooLarge.with(format!("{} is over 10 MB. Split the flow.", path.display())));
        }
        // A byte order mark says whether it is UTF-16 instead.
        let (text, _, false) = encoding_rs::UTF_8.decode(&bytes) else {
            return Err(refusal(" cannot be read: it is not in UTF-8. Save it in that encoding.".into()));
        };
        let is_script =
            path.extension().is_some_and(|it| SCRIPT_ENDINGS.iter().any(|ending| it.eq_ignore_ascii_case(ending)));
        let content = if is_script {
            let request = Request::parse("code", json!({"script": text, "timeout_ms": script_ms}))?;
            Content { steps: vec![(1, Step { request, optional: false })], ..Content::default() }
        } else {
            parse(&text, given)
                .map_err(|((line, column), what)| refusal(format!(", line {line}, column {column}: {what}")))?
        };
        Ok(Self { path: path.to_owned(), text: text.into_owned(), is_script, content })
    }

    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches('.').to_owned()
    }
}

pub fn written(step: &Step) -> Value {
    json!({"tool": step.request.tool.name, "args": step.request.written, "optional": step.optional})
}

type FlowError = ((usize, usize), String);

fn syntax_fault(text: &str, error: &serde_json::Error) -> FlowError {
    let (line, column) = (error.line(), error.column().max(1));
    let cause = error.to_string().replace(&format!(" at line {line} column {}", error.column()), "");
    let rest = text.lines().nth(line.saturating_sub(1)).and_then(|text| text.get(column - 1..)).unwrap_or_default();
    let advice = match error.classify() {
        Category::Eof => "the file ends too early. Is it empty, or cut short?".to_owned(),
        _ => format!("{cause}. {}", forms::habit_at(rest).unwrap_or("A flow is JSON.")),
    };
    ((line, column), advice)
}

fn parse(text: &str, given: &Variables) -> Result<Content, FlowError> {
    let text = &forms::plain_json(text);
    let whole: &RawValue = serde_json::from_str(text).map_err(|error| syntax_fault(text, &error))?;
    let line_starts: Vec<usize> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let offset = |raw: &RawValue| raw.get().as_ptr().addr() - text.as_ptr().addr();
    let line = |raw: &RawValue| line_starts.partition_point(|start| *start <= offset(raw));
    let fault = |raw: &RawValue, what: String| {
        ((line(raw), text[line_starts[line(raw) - 1]..offset(raw)].chars().count() + 1), what)
    };
    let value =
        |raw: &RawValue| serde_json::from_str::<Value>(raw.get()).map_err(|error| fault(raw, error.to_string()));

    let expected = |raw: &RawValue, what: &str| fault(raw, format!("expected {what}."));
    let (mut steps, mut variables) = (whole.get().starts_with('[').then_some(whole), given.clone());
    let members: Result<Members, _> =
        if steps.is_some() { Ok(Members::new()) } else { serde_json::from_str(whole.get()) };
    let members = members.map_err(|_| expected(whole, r#"{"version": 1, "steps": [...]}"#))?;
    let member = |name: &str| members.iter().find(|(written, _)| forms::is(written, name)).map(|(_, raw)| *raw);
    let mut content = Content::default();
    if let Some(version) = member("version") {
        content.numbers_tabs = match u32::read(value(version)?) {
            Ok(1) => false,
            Ok(VERSION_WITH_TABS) => true,
            _ => return Err(fault(version, format!("this tabreins reads versions 1 and 2, not {version}."))),
        };
    }
    for (name, raw) in members.iter().filter(|(name, raw)| !forms::is_remark(name) && raw.get() != "null") {
        match name.trim().to_lowercase().as_str() {
            "version" => {}
            "steps" if steps.is_none() => steps = Some(*raw),
            // The values that variables have unless `--var` gives others.
            "vars" | "variables" => {
                let defaults: Members =
                    serde_json::from_str(raw.get()).map_err(|_| expected(raw, "names with their values"))?;
                for (name, raw) in defaults.into_iter().filter(|(_, raw)| raw.get() != "null") {
                    let refusal = |error: ToolError| fault(raw, format!("variable {name}: {}", error.message));
                    let text = String::read(value(raw)?).map_err(refusal)?;
                    match name.strip_prefix(SEEN_PREFIX) {
                        Some(target) => drop(content.seen.insert(target.into(), text)),
                        None => variables.set_default(&name, text),
                    }
                }
            }
            _ => return Err(fault(raw, format!("unknown member {name:?}. A flow has `version`, `vars` and `steps`."))),
        }
    }
    let listed = steps.map(|raw| serde_json::from_str(raw.get()).map_err(|_| expected(raw, "a list of steps")));
    let listed: Vec<&RawValue> = listed.transpose()?.unwrap_or_default();
    if listed.is_empty() {
        return Err(fault(steps.unwrap_or(whole), "the flow has no steps.".to_owned()));
    }
    let step = |(at, raw): (usize, &RawValue)| {
        let step = variables.fill(forms::usual_step(value(raw)?)).and_then(Step::read);
        Ok((line(raw), step.map_err(|error| fault(raw, format!("step {}: {}", at + 1, error.message)))?))
    };
    content.spans = listed.iter().map(|raw| offset(raw)..offset(raw) + raw.get().len()).collect();
    content.steps = listed.into_iter().enumerate().map(step).collect::<Result<_, _>>()?;
    Ok(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(text: &str) -> FlowError {
        parse(text, &Variables::default()).map(drop).unwrap_err()
    }

    #[test]
    fn faults_are_named_with_their_line_and_column() {
        let (place, advice) = fault("{\"version\": 1, // First\r\n \"steps\": [{} {}]}");
        assert!(place == (2, 15) && advice.starts_with("expected `,`"), "{place:?} {advice}");
        assert_eq!(
            fault("{\"version\": 3, \"steps\": []}"),
            ((1, 13), "this tabreins reads versions 1 and 2, not 3.".into())
        );
        let bad_step = "{\"version\": 1, \"steps\": [\n{\"tool\": \"snapshot\"},\n  {\"tool\": \"find\"}]}";
        assert_eq!(fault(bad_step), ((3, 3), "step 2: `query` is required.".into()));
    }

    #[test]
    fn each_way_of_writing_that_has_one_meaning_is_taken() {
        let find = r#"{"tool": "find", "args": {"query": "a//b,]"}}"#;
        for text in [
            format!("Here it is:\n```json\n{{\"version\": 1, \"steps\": [{find}]}}\n```\nRun it."),
            format!("# Search\n{{/* now */ \"Steps\": [{find}, // last\n], }}"),
            format!(r#"{{"$schema": "x", "name": "Search", "variables": {{}}, "steps": [{find}]}}"#),
            format!("[{find}]"),
            r#"[{"tool": "find", "query": "a//b,]", "comment": "{{var:unset}}"}]"#.into(),
            r#"[{"tool": "find", "id": 1, "args": {"query": "a//b,]", "remarks": "x"}}]"#.into(),
            r#"[{"name": "find", "arguments": {"query": "a//b,]"}}]"#.into(),
            r#"[{"name": "Look", "find": {"query": "a//b,]"}}]"#.into(),
        ] {
            let steps = parse(&text, &Variables::default()).unwrap_or_else(|fault| panic!("{text}: {fault:?}")).steps;
            let expected = json!({"tool": "find", "args": {"query": "a//b,]"}, "optional": false});
            assert_eq!(steps.iter().map(|(_, step)| written(step)).collect::<Vec<_>>(), [expected], "{text}");
        }
    }

    #[test]
    fn what_is_unclear_is_refused_by_name() {
        for (text, named) in [
            (r#"[{"tool": "find", "query": "a", "optinal": true}]"#, "optinal"),
            (r#"[{"tool": "find", "query": "a", "args": {"query": "b"}}]"#, "query"),
            (r#"{"step": []}"#, "\"step\""),
            (r#"[{"tool": "wait", "ms": NaN}]"#, "no value"),
            ("[{'tool': 'snapshot'}]", "double quotes"),
            ("steps:\n  - tool: snapshot", "YAML"),
        ] {
            assert!(fault(text).1.contains(named), "{text}: {:?}", fault(text));
        }
    }

    #[test]
    fn a_given_variable_wins_over_its_default() {
        let text = r#"{"version": "1", "vars": {"a": 1, "b": 2}, "steps": [{"tool": "find", "args": {"query": "{{var:a}}{{var:b}}"}}]}"#;
        let steps = parse(text, &Variables::from_iter([("b".into(), "x".into())])).unwrap().steps;
        assert_eq!(steps[0].1.request.written["query"], "1x");
    }
}
