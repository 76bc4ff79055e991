//! `--help`, with the commands grouped by job.

use clap::Command;
use tabreins_protocol::tools::ParamKind;

pub const ABOUT_ALL: &str = "\
`tabreins COMMAND --help` explains a command. Each tool is a command too. Its first
argument needs no flag, and the others are written like `--timeout-ms 3000`.

Results go to standard output and errors to standard error. The exit code is 0 for
success, 1 for a failure and 2 for a wrong argument. It is 3 when the person must
answer in the browser: repeat the command once they have.";

const GROUPS: [(&str, &[&str]); 7] = [
    ("Set up", &["install", "doctor", "extension", "secret", "skill", "completions", "uninstall"]),
    ("Connect an agent", &["mcp", "relay", "hub"]),
    ("Open and close pages", &["navigate", "tabs", "viewport", "end"]),
    ("Look at a page", &["snapshot", "find", "read", "screenshot", "inspect", "wait"]),
    (
        "Act on a page",
        &["click", "fill", "keyboard", "mouse", "upload", "dialog", "page_tool", "evaluate", "batch", "code"],
    ),
    ("Check your own app", &["audit", "mock", "storage"]),
    ("Repeat and review", &["record", "teach", "run", "types", "loop", "log"]),
];

/// clap has headings for flags only, so the list of commands is written into its template.
pub fn grouped(command: Command) -> Command {
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list += &format!("{heading}:\n");
        for member in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = member.get_about().map(ToString::to_string).unwrap_or_default();
            let first_sentence = about.split(". ").next().unwrap_or_default().trim_end_matches('.');
            list += &format!("  {:13}{first_sentence}\n", member.get_name());
        }
        list += "\n";
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}Options:\n{{options}}\n\n{ABOUT_ALL}"
    ))
}

/// A doc comment with each paragraph, and each item of a list, on one line.
pub fn unwrapped(comment: &str) -> String {
    let mut text = String::new();
    for line in comment.lines().map(str::trim) {
        text += match line {
            "" => "\n\n",
            _ if text.is_empty() || text.ends_with('\n') => "",
            _ if line.starts_with("- ") => "\n",
            _ => " ",
        };
        text += line;
    }
    text
}

pub fn kind_in_words(kind: &ParamKind) -> String {
    match kind {
        ParamKind::Text => "text".to_owned(),
        ParamKind::Integer => "whole number".to_owned(),
        ParamKind::Number => "number".to_owned(),
        ParamKind::Flag => "true or false".to_owned(),
        ParamKind::Choice(words) => format!("`{}`", words.join("`, `")),
        ParamKind::List(ParamKind::Number) => "list of numbers".to_owned(),
        ParamKind::List(item) => format!("list of {}", kind_in_words(item)),
        ParamKind::Record(params) => {
            format!("`{{{}}}`", params.iter().map(|param| param.name).collect::<Vec<_>>().join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_in_one_group() {
        let command = crate::command();
        let mut shown: Vec<&str> =
            command.get_subcommands().filter(|it| !it.is_hide_set()).map(|it| it.get_name()).collect();
        let mut grouped: Vec<&str> = super::GROUPS.iter().flat_map(|(_, names)| *names).copied().collect();
        shown.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, shown);
    }
}
