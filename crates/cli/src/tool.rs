//! Each tool as a shell command, made from its declaration.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::{Map, Value, json};
use tabreins_link::Home;
use tabreins_protocol::tools::{Param, ParamKind, Tool, truth};
use tabreins_protocol::wire::Door;
use tabreins_protocol::{ErrorCode, Outcome, Request, ToolError};

use crate::exit::{self, Exit, say};
use crate::flags::SessionFlags;
use crate::help::{kind_in_words, unwrapped};

const FIRST: &str = "first";

/// `--browser` and `--args` are flags of every command, and also stand for a tool's arguments of those names.
fn own_params(tool: &Tool) -> impl Iterator<Item = &'static Param> {
    tool.params().filter(|param| !["browser", "args"].contains(&param.name))
}

pub fn command(tool: &'static Tool) -> Command {
    let first = own_params(tool).take(1).map(|param| {
        Arg::new(FIRST).value_name(param.name.to_uppercase()).help(help(param)).allow_negative_numbers(true)
    });
    let named = own_params(tool).enumerate().map(|(at, param)| {
        let flag = Arg::new(param.name).long(param.name.replace('_', "-")).help(help(param)).hide(at == 0);
        let flag = flag.value_name(param.name.to_uppercase()).alias(param.name.contains('_').then_some(param.name));
        match param.kind {
            ParamKind::Flag => flag.num_args(0..=1).default_missing_value("true").value_name("BOOL"),
            ParamKind::List(_) => flag.action(ArgAction::Append).allow_hyphen_values(true),
            _ => flag.allow_hyphen_values(true),
        }
    });
    let text = unwrapped(tool.help);
    let (summary, details) = text.split_once("\n\n").unwrap_or((text.as_str(), ""));
    let command = Command::new(tool.name).args(first.chain(named)).args(shell_flags());
    SessionFlags::augment_args(command).about(summary.to_owned()).after_help(details.to_owned())
}

pub fn shell_flags() -> [Arg; 2] {
    [
        Arg::new("args")
            .long("args")
            .value_name("JSON")
            .help("Give any of the arguments as one JSON object, or `-` to read that from standard input"),
        Arg::new("json")
            .long("json")
            .action(ArgAction::SetTrue)
            .help("Print the result or the error as `{ok, tab, text, data, error: {code, message}}`"),
    ]
}

fn help(param: &Param) -> String {
    match param.kind {
        ParamKind::Choice(_) | ParamKind::List(ParamKind::Record(_)) => {
            format!("{} [{}]", unwrapped(param.help), kind_in_words(&param.kind).replace('`', ""))
        }
        _ => unwrapped(param.help),
    }
}

pub async fn call(home: Home, tool: &'static Tool, matches: &ArgMatches) -> anyhow::Result<Exit> {
    let (as_json, flags) = (matches.get_flag("json"), SessionFlags::from_arg_matches(matches)?);
    let prepare =
        || Ok((Request::parse(tool.name, arguments(tool, matches)?)?, flags.open(home, flags.spec(Door::Shell)?)?));
    let (request, session) = match prepare() {
        Ok(prepared) => prepared,
        Err(error) => return refuse(error, as_json),
    };
    let outcome = exit::unless_interrupted(session.perform(&request, drop)).await?;
    session.close().await;
    match outcome {
        Some(outcome) if as_json => print(&outcome, true),
        Some(outcome) => print(&session.files().store_pictures(outcome, "screenshot"), false),
        None => Ok(Exit::Interrupted),
    }
}

fn arguments(tool: &Tool, matches: &ArgMatches) -> Result<Value, ToolError> {
    let mut arguments = matches.get_one::<String>("args").map_or(Ok(Map::new()), |json| read_object(json))?;
    let mut given: Vec<(&str, Value)> = Vec::new();
    let mut first = matches.get_one::<String>(FIRST).cloned();
    for param in own_params(tool) {
        let values: Vec<&String> = matches.get_many(param.name).into_iter().flatten().collect();
        given.push(match values[..] {
            [] => continue,
            // In `fill --submit '[…]'` the word after the switch is the positional argument.
            [word] if matches!(param.kind, ParamKind::Flag) && truth(word).is_none() && first.is_none() => {
                first = Some(word.clone());
                (param.name, true.into())
            }
            [value] => (param.name, json!(value)),
            _ => (param.name, json!(values)),
        });
    }
    given.extend(own_params(tool).next().zip(first).map(|(param, value)| (param.name, value.into())));
    // In `page_tool NAME --args JSON`, the object is what the page's tool gets.
    if tool.params().any(|param| param.name == "args") && given.iter().any(|(name, _)| *name == "name") {
        arguments = Map::from_iter([("args".to_owned(), arguments.into())]);
    }
    for (name, value) in given {
        if arguments.insert(name.to_owned(), value).is_some() {
            return Err(ErrorCode::InvalidArgument.with(format!("`{name}` is given twice. Keep one.")));
        }
    }
    Ok(arguments.into())
}

fn read_object(json: &str) -> Result<Map<String, Value>, ToolError> {
    let parsed = match json {
        "-" => serde_json::from_reader(std::io::stdin().lock()),
        _ => serde_json::from_str(json),
    };
    parsed.map_err(|error| ErrorCode::InvalidArgument.with(format!("--args must be a JSON object: {error}.")))
}

pub fn refuse(error: ToolError, as_json: bool) -> anyhow::Result<Exit> {
    print(&error.into(), as_json)
}

pub fn print(outcome: &Outcome, as_json: bool) -> anyhow::Result<Exit> {
    let (text, error) = (outcome.text(), outcome.error.as_ref());
    if as_json {
        let tab = outcome.tab.as_ref().map(|tab| tab.id);
        say(json!({"ok": error.is_none(), "tab": tab, "text": text, "data": outcome.data(), "error": error}))?;
    } else if error.is_some() {
        eprintln!("{text}");
    } else {
        say(text)?;
    }
    Ok(Exit::after(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(words: &[&str]) -> Result<Value, ToolError> {
        let tool = Tool::named(words[0]).unwrap();
        arguments(tool, &command(tool).try_get_matches_from(words).unwrap())
    }

    #[test]
    fn the_first_argument_is_positional_and_the_rest_are_flags() {
        assert_eq!(parsed(&["click", "ref_1", "--timeout-ms", "5"]), Ok(json!({"target": "ref_1", "timeout_ms": "5"})));
        assert_eq!(
            parsed(&["click", "--target", "ref_1", "--timeout_ms=5"]),
            Ok(json!({"target": "ref_1", "timeout_ms": "5"}))
        );
        assert_eq!(parsed(&["upload", "--paths", "a", "--paths", "-b"]), Ok(json!({"paths": ["a", "-b"]})));
    }

    #[test]
    fn a_switch_works_with_or_without_a_value_wherever_it_stands() {
        assert_eq!(parsed(&["fill", "--submit", "[]"]), Ok(json!({"fields": "[]", "submit": true})));
        assert_eq!(parsed(&["fill", "[]", "--submit", "no"]), Ok(json!({"fields": "[]", "submit": "no"})));
    }

    #[test]
    fn args_after_the_name_of_a_pages_tool_are_that_tools_own() {
        let meant = Ok(json!({"name": "add", "args": {"name": "Mug"}}));
        assert_eq!(parsed(&["page_tool", "add", "--args", r#"{"name": "Mug"}"#]), meant);
        assert_eq!(parsed(&["page_tool", "--args", r#"{"name": "add", "args": {"name": "Mug"}}"#]), meant);
    }

    #[test]
    fn an_argument_given_twice_is_refused() {
        assert!(parsed(&["click", "ref_1", "--args", r#"{"target": "ref_2"}"#]).unwrap_err().message.contains("twice"));
    }
}
