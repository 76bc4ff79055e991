//! Other products' tool names, as translations onto ours. A translation only calls tools and reads their typed outcomes.

/// A dialect's tools: each one's name, what it may change, its handler, arguments and description.
macro_rules! dialect_tools {
    ($($name:literal $changes:ident => $handler:path, $arguments:ty, $description:literal;)*) => {
        &[$($crate::dialects::DialectTool {
            name: $name,
            changes: tabreins_protocol::tools::Changes::$changes,
            description: $description,
            params: <$arguments>::PARAMS,
            prepare: |cx, arguments| {
                Ok(Box::pin($handler(cx, <$arguments as tabreins_protocol::tools::Argument>::read(arguments)?)))
            },
        }),*]
    };
}

mod claude;
mod claudezilla;
mod translation;

use std::pin::Pin;
use std::str::FromStr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tabreins_link::AgentSession;
use tabreins_protocol::tools::{Changes, Param, argument::named};
use tabreins_protocol::wire::Progress;
use tabreins_protocol::{ErrorCode, Outcome, Request, ToolError};

use crate::LocalDeps;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Native,
    Claude,
    Claudezilla,
}

/// A failure is a whole outcome, because it may tell what was done before it.
type DialectResult = Result<Outcome, Outcome>;
/// A call whose arguments were understood. Nothing happens until it is awaited.
type Prepared<'a> = Pin<Box<dyn Future<Output = DialectResult> + Send + 'a>>;

pub(crate) struct DialectTool {
    pub name: &'static str,
    pub changes: Changes,
    pub description: &'static str,
    pub params: &'static [Param],
    prepare: for<'a> fn(CallContext<'a>, Value) -> Result<Prepared<'a>, ToolError>,
}

/// What one call works with.
#[derive(Clone, Copy)]
pub(crate) struct CallContext<'a> {
    pub session: &'a AgentSession,
    pub deps: &'a LocalDeps,
    pub memory: &'a Mutex<DialectMemory>,
    pub report: &'a (dyn Fn(Progress) + Sync),
}

/// What a dialect's later calls refer back to.
#[derive(Default)]
pub(crate) struct DialectMemory {
    screenshots: claude::RecentScreenshots,
    page_states: claudezilla::PageStates,
    /// The id of the focus loop that this client started.
    focus_loop: Option<String>,
}

impl Dialect {
    pub const NAMES: [&str; 3] = ["native", "claude", "claudezilla"];

    /// `None` for our own tools.
    pub(crate) fn dialect_tools(self) -> Option<&'static [DialectTool]> {
        match self {
            Self::Native => None,
            Self::Claude => Some(claude::TOOLS),
            Self::Claudezilla => Some(claudezilla::TOOLS),
        }
    }

    /// The name, description and arguments of each of the dialect's tools, for the reference.
    pub fn declared(self) -> impl Iterator<Item = (&'static str, &'static str, &'static [Param])> {
        self.dialect_tools().unwrap_or_default().iter().map(|tool| (tool.name, tool.description, tool.params))
    }

    /// Errors name our own tools, so a model is told what those are called here.
    pub(crate) fn glossary(self) -> &'static str {
        match self {
            Self::Native => "",
            Self::Claude => claude::GLOSSARY,
            Self::Claudezilla => claudezilla::GLOSSARY,
        }
    }

    pub(crate) async fn call(self, cx: CallContext<'_>, name: &str, arguments: Value) -> Outcome {
        let Some(dialect_tools) = self.dialect_tools() else {
            return cx.session.call(name, arguments, cx.report).await;
        };
        match cx.prepare(dialect_tools, name, arguments) {
            Ok(prepared) => translation::with_way_out_of_dialog(prepared.await.unwrap_or_else(|failed| failed)),
            Err(error) => error.into(),
        }
    }
}

impl FromStr for Dialect {
    type Err = ToolError;

    fn from_str(name: &str) -> Result<Self, ToolError> {
        let all = Self::NAMES.into_iter().zip([Self::Native, Self::Claude, Self::Claudezilla]);
        let unknown = || ErrorCode::InvalidArgument.with(format!("the dialects are {}.", Self::NAMES.join(", ")));
        all.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, it)| it).ok_or_else(unknown)
    }
}

impl<'a> CallContext<'a> {
    fn prepare(self, dialect_tools: &[DialectTool], name: &str, arguments: Value) -> Result<Prepared<'a>, ToolError> {
        (named(name, dialect_tools, |declared| declared.name)?.prepare)(self, arguments)
    }

    /// Calls one of our own tools, listed or not.
    async fn ask(self, tool: &str, arguments: Value) -> DialectResult {
        translation::judged(self.session.perform(&Request::parse_any(tool, arguments)?, self.report).await)
    }

    fn memory(self) -> MutexGuard<'a, DialectMemory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
