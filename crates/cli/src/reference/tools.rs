//! The tools, their errors, and the dialects' tools.

use tabreins_mcp::Dialect;
use tabreins_protocol::tools::{Changes, Param, TOOLS, Tool};
use tabreins_protocol::{ErrorCode, limits};

use super::table;
use crate::help::{kind_in_words, unwrapped};

pub fn own() -> String {
    let shared: Vec<&Param> = TOOLS[0].params().filter(|param| is_shared(param)).collect();
    let looking = TOOLS.iter().filter(|tool| tool.changes == Changes::Nothing).map(|tool| format!("`{}`", tool.name));
    format!(
        "# Tools\n\nEach tool is an MCP tool and a [shell command](commands.md). [Snapshots](snapshots.md#targets) explains \
         targets. MCP marks only {} as read-only, because every other tool can save or change something.\n\n\
         Every tool takes these arguments:\n\n{}{}## Limits\n\n{}",
        looking.collect::<Vec<_>>().join(" and "),
        arguments(shared),
        TOOLS.iter().map(section).collect::<String>(),
        limits(),
    )
}

fn is_shared(param: &Param) -> bool {
    TOOLS.iter().all(|tool| tool.params().any(|other| other.name == param.name))
}

fn section(tool: &Tool) -> String {
    let own = tool.params().filter(|param| !is_shared(param));
    let dev_arguments: Vec<_> =
        tool.params().filter(|param| tool.is_dev_argument(param)).map(|param| format!("`{}`", param.name)).collect();
    let dev = match dev_arguments.join(", ") {
        _ if tool.is_dev() => "MCP lists it with `tabreins mcp --tools dev`.\n\n".to_owned(),
        names if names.is_empty() => names,
        names => format!("MCP lists {names} with `tabreins mcp --tools dev`.\n\n"),
    };
    format!("## `{}`\n\n{}\n\n{dev}{}", tool.name, unwrapped(tool.help), arguments(own))
}

/// A dialect's arguments have only the description that agents get.
fn arguments<'a>(params: impl IntoIterator<Item = &'a Param>) -> String {
    let row = |param: &Param| {
        let required = if param.required { ", required" } else { "" };
        let meaning = if param.help.is_empty() { param.description.replace('<', "\\<") } else { unwrapped(param.help) };
        [format!("`{}`", param.name), kind_in_words(&param.kind) + required, meaning]
    };
    let rows: Vec<_> = params.into_iter().map(row).collect();
    if rows.is_empty() { String::new() } else { table(["argument", "type", "meaning"], rows) }
}

fn limits() -> String {
    let megabytes = |bytes: u64| format!("{} MB", bytes / 1_000_000);
    let rows = [
        ("The arguments of one call", megabytes(limits::MESSAGE_BYTES as u64)),
        ("The files of one call", megabytes(limits::UPLOAD_BYTES)),
        ("A script", megabytes(limits::SCRIPT_BYTES as u64)),
        ("`timeout_ms`", format!("{} minutes", limits::LONGEST_CALL.as_secs() / 60)),
        ("The steps of a `batch`", limits::BATCH_STEPS.to_string()),
        ("The console entries of a tab, and its requests", format!("{} each", limits::LOG_ENTRIES)),
    ];
    table(["what", "at most"], rows.map(|(what, most)| [what.to_owned(), most]))
}

pub fn errors() -> String {
    let rows = ErrorCode::MEANINGS.iter().map(|(code, meaning)| [format!("`{code}`"), unwrapped(meaning)]);
    format!(
        "# Errors\n\nAn error starts with its code, and then says what was seen and what to try. Codes never change, but \
         a later version may add some.\n\n{}",
        table(["code", "meaning"], rows)
    )
}

pub fn of_dialects() -> String {
    let mut page = "# The dialects' tools\n\n[Dialects](dialects.md) says how to turn these on.\n\n".to_owned();
    for (name, dialect) in [("claude", Dialect::Claude), ("claudezilla", Dialect::Claudezilla)] {
        page += &format!("## `{name}`\n\n");
        for (tool, description, params) in dialect.declared() {
            page += &format!("### `{tool}`\n\n{description}\n\n{}", arguments(params));
        }
    }
    page
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_tool_and_argument_is_explained() {
        for tool in super::TOOLS {
            assert!(!tool.help.is_empty(), "`{}` has no doc comment", tool.name);
            assert!(tool.params().all(|param| !param.help.is_empty()), "an argument of `{}` has none", tool.name);
        }
    }
}
