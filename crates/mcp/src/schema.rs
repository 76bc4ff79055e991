//! The tools as MCP lists them.

use rmcp::model::{MetaObject, Tool, ToolAnnotations};
use tabreins_protocol::limits::BATCH_TEXT_BYTES;
use tabreins_protocol::tools::{Changes, ToolSet, schema::object};

use crate::Dialect;

/// Claude Code moves a result of over 50,000 characters to a file, unless its tool says that it may be longer.
const RESULT_SIZE: &str = "anthropic/maxResultSizeChars";
/// The arguments by which a caller asks for a long result.
const ASKING_FOR_MUCH: [&str; 3] = ["max_tokens", "steps", "actions"];

pub fn tools(dialect: Dialect, set: ToolSet) -> Vec<Tool> {
    match dialect.dialect_tools() {
        None => set
            .tools()
            .map(|it| {
                annotated(Tool::new(it.name, it.description, object(set.params(it))), it.title.into(), it.changes)
            })
            .collect(),
        Some(dialect_tools) => dialect_tools
            .iter()
            .map(|it| {
                annotated(Tool::new(it.name, it.description, object(it.params.iter())), title(it.name), it.changes)
            })
            .collect(),
    }
}

fn annotated(mut tool: Tool, title: String, changes: Changes) -> Tool {
    let properties = tool.input_schema.get("properties");
    if properties.is_some_and(|properties| ASKING_FOR_MUCH.iter().any(|name| properties.get(name).is_some())) {
        // A batch stops only after the step that passes its limit.
        let size = serde_json::Map::from_iter([(RESULT_SIZE.to_owned(), (2 * BATCH_TEXT_BYTES).into())]);
        tool.meta = Some(MetaObject(size));
    }
    let only_reads = changes == Changes::Nothing;
    let hints = ToolAnnotations::with_title(&title).read_only(only_reads).idempotent(only_reads).open_world(true);
    tool.with_title(title).annotate(hints.destructive(changes == Changes::Anything))
}

/// `firefox_get_tabs` is "Get tabs".
fn title(name: &str) -> String {
    let words = name.trim_start_matches("firefox_").trim_end_matches("_mcp").replace('_', " ");
    words[..1].to_uppercase() + &words[1..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_that_can_save_clear_or_act_is_not_read_only() {
        let changing = ["save", "download", "clear", "ask", "action", "script", "steps", "createIfEmpty"];
        let all =
            [Dialect::Native, Dialect::Claude, Dialect::Claudezilla].into_iter().flat_map(|it| tools(it, ToolSet::Dev));
        let read_only: Vec<Tool> = all.filter(|it| it.annotations.as_ref().unwrap().read_only_hint.unwrap()).collect();
        assert!(read_only.iter().any(|tool| tool.name == "snapshot"));
        for tool in read_only {
            let takes = |name| tool.input_schema.get("properties").is_some_and(|it| it.get(name).is_some());
            assert!(!changing.into_iter().any(takes), "{} can change something", tool.name);
        }
        let acting = ToolSet::Dev.tools().filter(|tool| tool.effect != tabreins_protocol::tools::Effect::Read);
        assert!(acting.into_iter().all(|tool| tool.changes != Changes::Nothing));
    }
}
