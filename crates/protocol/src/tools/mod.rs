//! The tools, and a call to one of them parsed into types.

#[macro_use]
mod declare;
pub mod argument;
mod catalog;
mod file_kind;
mod misnamed;
mod pointer_path;
mod rules;
pub mod schema;
mod sets;
mod traits;

use std::time::Duration;

pub use argument::{Argument, Param, ParamKind, truth};
use argument::{Members, invalid};
pub use catalog::*;
pub use file_kind::FileKind;
pub use pointer_path::PointerPath;
use serde_json::{Map, Value};
pub use sets::ToolSet;
pub use traits::{InDialog, Needs, Shows, Traits};

use crate::{Ref, TabId, Target, ToolError, limits};

/// The most that a tool can do. The gate judges each thing it really does, where it lands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    Act,
    RunScript,
    MoveFiles,
}

/// The most that a tool changes, in a page or on disk, with any arguments. MCP clients decide by it whether to ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    Nothing,
    /// It may make a file or a tab, or change how a tab is shown, but nothing is lost.
    Harmlessly,
    Anything,
}

#[derive(Debug)]
pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub changes: Changes,
    pub effect: Effect,
    pub description: &'static str,
    /// For people, in `--help` and the reference. Its first paragraph is a summary.
    pub help: &'static str,
    own_params: &'static [Param],
    take: fn(&mut Members) -> Result<ToolArgs, ToolError>,
}

record!(Common {
    /// The tab to use. The default is the one that a ref implies, or else the one that the session used last.
    tab: Option<TabId> = "",
    /// How long the call may take. The default is 10,000 for an action and 30,000 for any other call.
    timeout_ms: Option<u32> = "",
});

impl Tool {
    pub fn named(name: &str) -> Result<&'static Tool, ToolError> {
        argument::named(name, TOOLS, |tool| tool.name)
    }

    pub fn is_listed(&self) -> bool {
        UNLISTED.iter().all(|unlisted| unlisted.name != self.name)
    }

    /// The tool's own arguments, the first of which a shell takes by position, then those that every tool has.
    pub fn params(&self) -> impl Iterator<Item = &'static Param> {
        self.own_params.iter().chain(Common::PARAMS)
    }
}

/// One call to a tool.
#[derive(Clone, Debug)]
pub struct Request {
    pub tool: &'static Tool,
    pub args: ToolArgs,
    pub tab: Option<TabId>,
    pub timeout_ms: Option<u32>,
    /// The arguments as given, under their right names.
    pub written: Map<String, Value>,
}

impl Request {
    pub fn parse(tool: &str, args: Value) -> Result<Self, ToolError> {
        Self::to(Tool::named(tool)?, args)
    }

    /// Takes the unlisted tools too.
    pub fn parse_any(tool: &str, args: Value) -> Result<Self, ToolError> {
        Self::to(UNLISTED.iter().find(|unlisted| unlisted.name == tool).map_or_else(|| Tool::named(tool), Ok)?, args)
    }

    fn to(tool: &'static Tool, args: Value) -> Result<Self, ToolError> {
        let mut members = Members::new(args, tool.params())?;
        let written = members.as_map().clone();
        let Common { tab, timeout_ms } = Common::take(&mut members)?;
        let args = (tool.take)(&mut members)?;
        rules::check(&args)?;
        file_kind::check(&args)?;
        Ok(Self { tool, args, tab, timeout_ms: timeout_ms.filter(|ms| *ms > 0), written })
    }

    pub fn traits(&self) -> Traits<'_> {
        self.args.traits()
    }

    /// How long the call may take. A batch's steps each have their own.
    pub fn timeout(&self) -> Duration {
        let Traits { time, pause, .. } = self.traits();
        self.timeout_ms.map_or(time, |ms| Duration::from_millis(ms.into()).min(limits::LONGEST_CALL)) + pause
    }

    /// A ref implies its tab.
    pub fn first_ref(&self) -> Option<Ref> {
        self.traits().targets.into_iter().find_map(Target::first_ref)
    }

    /// This call, or a batch's steps.
    pub fn each(&self) -> Vec<&Request> {
        match &self.args {
            ToolArgs::Batch(batch) => batch.steps.iter().map(|step| &step.request).collect(),
            _ => vec![self],
        }
    }

    /// The files that the agent's process must send along.
    pub fn paths_read(&self) -> Vec<&str> {
        self.each().into_iter().flat_map(|request| request.traits().uploads).map(String::as_str).collect()
    }

    /// The paths that the result will be written to, so that they can be refused before anything happens.
    pub fn paths_written(&self) -> Vec<&str> {
        self.each().into_iter().filter_map(|request| request.traits().save).collect()
    }
}

/// One step of a batch or a flow.
#[derive(Clone, Debug)]
pub struct Step {
    pub request: Request,
    pub optional: bool,
}

impl Argument for Step {
    const KIND: ParamKind = WrittenStep::KIND;

    fn read(value: Value) -> Result<Self, ToolError> {
        let step = WrittenStep::read(value)?;
        if Tool::named(&step.tool)?.name == "batch" {
            return Err(invalid("a batch cannot hold a batch. List its steps here instead."));
        }
        let request = Request::parse(&step.tool, step.args.unwrap_or_default().into())?;
        Ok(Self { request, optional: step.optional })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ErrorCode;

    fn refusal(tool: &str, args: Value) -> ToolError {
        Request::parse(tool, args).unwrap_err()
    }

    #[test]
    fn values_written_as_strings_work_like_clean_ones() {
        let args = json!({"at": "[3, 4.5]", "Count": "2", "button": " RIGHT", "target": null, "timeoutMs": 5.0});
        let request = Request::parse("Click", args).unwrap();
        let ToolArgs::Click(click) = request.args else { panic!("not a click") };
        assert_eq!((click.at, click.count, click.button), (Some([3.0, 4.5]), Some(2), Some(Button::Right)));
        assert_eq!(request.timeout_ms, Some(5));
    }

    #[test]
    fn a_field_keeps_its_value_as_text() {
        let fields = r#"[{"target": "ref_1", "value": true}, {"target": "ref_2", "value": "007"}]"#;
        let ToolArgs::Fill(fill) = Request::parse("fill", json!({"fields": fields})).unwrap().args else {
            panic!("not a fill")
        };
        assert_eq!(fill.fields.iter().map(|field| field.value.as_str()).collect::<Vec<_>>(), ["true", "007"]);
    }

    #[test]
    fn unknown_names_are_refused_with_the_nearest_one() {
        assert!(refusal("click", json!({"traget": "ref_1"})).message.contains("Did you mean `target`?"));
        assert!(refusal("snapshoot", json!({})).message.contains("Did you mean `snapshot`?"));
    }

    #[test]
    fn a_bad_step_is_named_before_anything_runs() {
        let error = refusal("batch", json!({"steps": [{"tool": "snapshot"}, {"tool": "find"}]}));
        assert_eq!(error.message, "`steps`: item 2: `query` is required.");
    }

    #[test]
    fn arguments_that_exclude_each_other_are_refused() {
        assert_eq!(refusal("click", json!({"target": "ref_1", "at": [1, 1]})).code, ErrorCode::InvalidArgument);
        assert_eq!(refusal("keyboard", json!({})).code, ErrorCode::InvalidArgument);
    }

    #[test]
    fn a_script_past_the_limit_is_too_large() {
        let script = "1".repeat(limits::SCRIPT_BYTES + 1);
        assert_eq!(refusal("evaluate", json!({"script": script})).code, ErrorCode::TooLarge);
    }
}
