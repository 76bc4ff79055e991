//! What was meant by an argument that a tool does not have.

use super::{
    Param, ParamKind,
    argument::{folded, likeness},
};

/// Below this, two names have only a few letters in common by chance.
const ALIKE: f64 = 0.82;

/// Our names, each with what other browser tools call it. Where a word is listed twice, the first that fits wins.
const OTHER_NAMES: [(&str, &str); 22] = [
    ("target", "selector css ref element locator uid xpath field from source start label name text id"),
    ("at", "coordinate coordinates position point x y"),
    ("to", "destination end endref endelement"),
    ("keys", "key press shortcut combo"),
    ("text", "value input content string prompttext"),
    ("value", "text values option checked content"),
    ("url", "href link address uri page"),
    ("query", "text q search description name"),
    ("script", "code function expression js javascript source"),
    ("paths", "file files filepath filename"),
    ("save", "path file filename filepath output"),
    ("download", "save path filename"),
    ("ms", "time duration seconds delay"),
    ("hold_ms", "duration delay ms"),
    ("timeout_ms", "timeout"),
    ("tab", "tabid page pageid index id"),
    ("count", "clickcount clicks double doubleclick"),
    ("repeat", "times count"),
    ("amount", "pixels distance delta deltay"),
    ("gone", "textgone hidden"),
    ("steps", "actions calls commands"),
    ("args", "arguments input params"),
];

/// A sentence that points to the right argument, if one is plainly meant.
pub(super) fn advice(written: &str, params: &[&Param]) -> Option<String> {
    let inner = params.iter().filter_map(|outer| match outer.kind {
        ParamKind::List(ParamKind::Record(members)) => Some(members.iter().map(move |member| (member, Some(*outer)))),
        _ => None,
    });
    let all: Vec<(&Param, Option<&Param>)> = params.iter().map(|param| (*param, None)).chain(inner.flatten()).collect();
    let named = |name: &str| all.iter().find(|(param, _)| folded(param.name) == folded(name));
    let by_other_name = || {
        let fitting = OTHER_NAMES.iter().filter(|(_, others)| others.split(' ').any(|other| other == folded(written)));
        // Text is a target's last meaning.
        let last = |(name, _): &&(&str, &str)| *name == "target" && ["text", "name", "id", "source"].contains(&written);
        fitting.filter(|(name, _)| named(name).is_some()).min_by_key(last).and_then(|(name, _)| named(name))
    };
    let by_spelling = || {
        let close = all.iter().filter(|(param, _)| likeness(written, param.name) >= ALIKE);
        close.max_by(|a, b| likeness(written, a.0.name).total_cmp(&likeness(written, b.0.name)))
    };
    let (param, outer) = named(written).or_else(by_other_name).or_else(by_spelling)?;
    let is_css = param.name == "target" && ["selector", "css"].contains(&folded(written).as_str());
    let css = if is_css { " A selector is written css=#id." } else { "" };
    Some(match outer {
        Some(Param { name, kind: ParamKind::List(ParamKind::Record(members)), .. }) => {
            let members: Vec<_> = members.iter().filter(|it| it.name != "optional").map(|it| it.name).collect();
            format!("Did you mean `{name}`? It holds `{}`: [{{{}}}].{css}", param.name, members.join(", "))
        }
        _ => format!("Did you mean `{}`?{css}", param.name),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::Request;

    fn refusal(tool: &str, argument: &str) -> String {
        Request::parse(tool, json!({argument: "x"})).unwrap_err().message
    }

    #[test]
    fn a_name_from_another_tool_points_to_ours() {
        for (tool, written, meant) in [
            ("click", "selector", "target"),
            ("click", "coordinate", "at"),
            ("click", "text", "target"),
            ("find", "text", "query"),
            ("keyboard", "key", "keys"),
            ("keyboard", "value", "text"),
            ("evaluate", "function", "script"),
            ("screenshot", "path", "save"),
            ("upload", "path", "paths"),
            ("wait", "timeout", "timeout_ms"),
            ("snapshot", "max_token", "max_tokens"),
        ] {
            let message = refusal(tool, written);
            assert!(message.contains(&format!("Did you mean `{meant}`?")), "{tool}: {message}");
        }
    }

    #[test]
    fn a_member_of_a_list_points_to_the_list() {
        for (written, member) in [("target", "target"), ("selector", "target"), ("text", "value")] {
            let message = refusal("fill", written);
            assert!(message.contains(&format!("`fields`? It holds `{member}`: [{{target, value}}]")), "{message}");
        }
    }

    #[test]
    fn a_name_like_none_gets_no_guess() {
        let message = refusal("click", "force");
        assert!(!message.contains("Did you mean") && message.contains("Known: target, at"), "{message}");
    }
}
