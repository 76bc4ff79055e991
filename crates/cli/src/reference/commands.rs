//! The commands and their flags, as `--help` gives them.

use clap::{Arg, Args, Command};
use tabreins_protocol::tools::Tool;

use super::table;
use crate::{flags::SessionFlags, help, tool};

pub fn page() -> String {
    let mut whole = crate::command();
    whole.build();
    let mut common = SessionFlags::augment_args(Command::new("common").args(tool::shell_flags()));
    common.build();
    let mut page = format!("# Commands\n\n{}\n\n## Common flags\n\n", help::ABOUT_ALL);
    page += "Every tool takes these flags. `mcp`, `run` and `relay` take all but the first two.\n\n";
    page += &flags(&common, |_| true);
    for command in whole.get_subcommands().filter(|command| Tool::named(command.get_name()).is_err()) {
        page += &section(command, "tabreins");
    }
    page
}

fn section(command: &Command, parent: &str) -> String {
    if command.is_hide_set() || command.get_name() == "help" {
        return String::new();
    }
    let name = format!("{parent} {}", command.get_name());
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let details = command.get_after_help().map(|details| format!(" {details}")).unwrap_or_default();
    let own = flags(command, |flag| flag.get_help_heading() != Some(crate::flags::HEADING));
    let below: String = command.get_subcommands().map(|child| section(child, &name)).collect();
    format!("## `{name}`\n\n{about}.{details}\n\n{own}{below}")
}

fn flags(command: &Command, is_listed: impl Fn(&Arg) -> bool) -> String {
    let listed = command.get_arguments().filter(|flag| flag.get_id() != "help" && is_listed(flag));
    let rows: Vec<_> = listed.map(|flag| [written(flag), meaning(flag)]).collect();
    if rows.is_empty() { String::new() } else { table(["argument", "meaning"], rows) }
}

fn written(flag: &Arg) -> String {
    let short = flag.get_short().map(|letter| format!(", `-{letter}`")).unwrap_or_default();
    format!("`{flag}`{short}")
}

fn meaning(flag: &Arg) -> String {
    let mut text = format!("{}.", flag.get_help().map(ToString::to_string).unwrap_or_default().replace('<', "\\<"));
    if flag.get_action().takes_values() {
        let choices: Vec<_> = flag.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())).collect();
        if !choices.is_empty() {
            text += &format!(" The choices are {}.", choices.join(", "));
        }
        if let [default] = flag.get_default_values() {
            text += &format!(" The default is `{}`.", default.to_string_lossy());
        }
    }
    text
}
