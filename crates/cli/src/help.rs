//! `--help`, with the commands grouped by job.

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Set up", &["install", "doctor", "extension", "secret", "skill", "completions", "uninstall"]),
    ("Connect an agent", &["mcp", "relay", "hub"]),
    ("Open and close pages", &["navigate", "tabs", "viewport", "end"]),
    ("Look at a page", &["snapshot", "find", "read", "screenshot", "inspect", "wait"]),
    ("Act on a page", &["click", "fill", "keyboard", "mouse", "upload", "dialog", "evaluate", "batch"]),
    ("Repeat and review", &["record", "run", "loop", "log"]),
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
    let more = "`tabreins COMMAND --help` shows a command's arguments.";
    command.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}Options:\n{{options}}\n\n{more}"))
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
