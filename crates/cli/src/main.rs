//! The `tabreins` command.

mod agents;
mod bundle;
mod doctor;
mod exit;
mod flags;
mod flow;
mod focus;
mod help;
mod hub;
mod install;
mod log;
mod reference;
mod relay;
mod secret;
mod teach;
mod tool;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Command, FromArgMatches, Subcommand};
use tabreins_link::{Home, host, launch, setup::registration};
use tabreins_mcp::{Dialect, LocalDeps, Server};
use tabreins_protocol::ErrorCode;
use tabreins_protocol::tools::{Argument, TOOLS, Tool, ToolSet};
use tabreins_protocol::wire::Door;

use crate::exit::{Exit, say};
use crate::flags::SessionFlags;

const SKILL: &str = include_str!("../../../packaging/SKILL.md");

#[derive(Subcommand)]
enum CliTask {
    /// Be an agent's MCP server, on standard input and output
    Mcp {
        /// Offer Tabreins's own tool names, or those of Claude in Chrome or Claudezilla
        #[arg(long, value_parser = Dialect::NAMES, ignore_case = true, default_value = "native")]
        dialect: String,
        /// `dev` also lists the tools and arguments for checking your own web app
        #[arg(long, value_parser = ToolSet::WORDS.to_vec(), ignore_case = true, default_value = "default")]
        tools: String,
        /// Work in this folder if it exists, for an editor that starts its servers elsewhere
        #[arg(long, value_name = "DIR", num_args = 0..=1)]
        workspace: Option<Option<String>>,
        /// First do what `install` does, unless that has been done
        #[arg(long)]
        install: bool,
        #[command(flatten)]
        flags: SessionFlags,
    },
    /// Let Playwright, Puppeteer and other DevTools clients use the browser
    Relay(relay::RelayArgs),
    /// Connect agents on this machine to browsers on others
    Hub(hub::HubArgs),
    /// Replay saved steps (flows) or run scripts, with no model
    Run(flow::RunArgs),
    /// Record a task as you do it in the browser, and save it as a flow
    #[command(
        after_help = "The browser asks you first. Press Done in the page's bar, close the tab or press Ctrl-C to save."
    )]
    Teach(teach::TeachArgs),
    /// Print TypeScript declarations of what a script can use
    Types,
    /// End this shell's session and close its tabs
    End {
        /// End the MCP session of that name instead
        #[arg(long, requires = "session")]
        mcp: bool,
        #[command(flatten)]
        which: flags::WhichSession,
    },
    /// Connect Tabreins to your browsers, and with --agent to your agents
    Install(install::Install),
    /// Undo `install`, or with --agent only that part. Secrets and the audit log are kept
    Uninstall(agents::NamedAgents),
    /// Print instructions (an Agent Skill) for agents that use the shell
    Skill,
    /// Write the extension's files, or print the folder that holds them
    #[command(subcommand)]
    Extension(install::ExtensionTask),
    /// Check the set-up, and say how to fix each problem
    #[command(
        after_help = "It waits up to 35 s for a browser that is still connecting, and exits with 1 if it finds a problem."
    )]
    Doctor(doctor::Doctor),
    /// Show the log of what agents did
    #[command(after_help = "The log holds no arguments and no page content. Four files of 5 MB are kept.")]
    Log(log::Log),
    /// Store passwords that agents can type without seeing them
    #[command(subcommand)]
    Secret(secret::SecretTask),
    /// Give a coding agent the same prompt each time it stops
    #[command(subcommand)]
    Loop(focus::LoopTask),
    /// Print a script that completes these commands in your shell
    Completions {
        /// The shell. For bash, put `eval "$(tabreins completions bash)"` in `~/.bashrc`
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    Reference { folder: Option<PathBuf> },
    #[command(hide = true, name = launch::KEEPER_COMMAND)]
    KeepBrowser,
}

fn command() -> Command {
    let command = CliTask::augment_subcommands(Command::new("tabreins"))
        .subcommands(TOOLS.iter().map(tool::command))
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true);
    help::grouped(command)
}

fn main() -> ExitCode {
    let result = tokio::runtime::Builder::new_current_thread().enable_all().build().map(|runtime| {
        let result = runtime.block_on(start());
        // A read of standard input cannot be cancelled, and must not keep the process.
        runtime.shutdown_background();
        result
    });
    result.unwrap_or_else(|error| Err(error.into())).unwrap_or_else(exit::complain).into()
}

async fn start() -> anyhow::Result<Exit> {
    let home = Home::locate()?;
    if registration::is_call_from_browser(&std::env::args_os().skip(1).collect::<Vec<_>>()) {
        return host::serve(home, tokio::io::stdin(), tokio::io::stdout()).await.map(|()| Exit::Success);
    }
    let matches = match command().try_get_matches() {
        Ok(matches) => matches,
        Err(error) if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            let text = error.to_string();
            let cause = text.split("\n\nUsage").next().unwrap_or_default().trim_start_matches("error: ");
            return tool::refuse(ErrorCode::InvalidArgument.with(cause), true);
        }
        Err(error) => error.exit(),
    };
    match matches.subcommand().and_then(|(name, matches)| Some((Tool::named(name).ok()?, matches))) {
        Some((tool, matches)) => tool::call(home, tool, matches).await,
        None => perform(home, CliTask::from_arg_matches(&matches)?).await,
    }
}

async fn perform(home: Home, task: CliTask) -> anyhow::Result<Exit> {
    match task {
        CliTask::Mcp { flags, dialect, tools, workspace, install } => {
            workspace.flatten().inspect(|folder| enter_workspace(folder));
            if install && let Err(error) = install::install_if_needed(&home) {
                eprintln!("tabreins: could not install: {error:#}");
            }
            let (dialect, listed) = (dialect.parse()?, ToolSet::read(tools.into())?);
            if dialect != Dialect::Native && listed == ToolSet::Dev {
                let cause = "a dialect lists only its own tools. Leave out --dialect or --tools.";
                return Err(ErrorCode::InvalidArgument.with(cause).into());
            }
            serve_mcp(home, flags, dialect, listed).await?;
        }
        CliTask::Relay(relay) => relay.serve(home).await?,
        CliTask::Hub(hub) => hub.perform(home).await?,
        CliTask::Run(run) => return run.replay(home).await,
        CliTask::Teach(teach) => return teach.record(home).await,
        CliTask::Types => say(reference::types::declarations().trim_end())?,
        CliTask::End { mcp, which } => {
            let flags = SessionFlags::from(which);
            flags.open(home, flags.spec(if mcp { Door::Mcp } else { Door::Shell })?)?.end().await?;
            say("Ended the session.")?;
        }
        CliTask::Install(how) => return how.perform(&home).await,
        CliTask::Uninstall(agents) => return install::uninstall(&home, &agents),
        CliTask::Skill => say(SKILL.trim_end())?,
        CliTask::Extension(task) => task.perform(&home)?,
        CliTask::Doctor(doctor) => return doctor.examine(&home).await,
        CliTask::Log(log) => log.show(&home).await?,
        CliTask::Secret(task) => task.perform(&home)?,
        CliTask::Loop(task) => task.perform(&home)?,
        CliTask::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "tabreins", &mut script);
            say(String::from_utf8(script)?.trim_end())?;
        }
        CliTask::Reference { folder } => reference::write(folder.as_deref())?,
        CliTask::KeepBrowser => launch::keeper::keep(&home, bundle::extension).await?,
    }
    Ok(Exit::Success)
}

/// An editor with no project open gives nothing, or its variable's name. The server then stays where it was started.
fn enter_workspace(folder: &str) {
    let below_home = folder.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    if let Err(error) = std::env::set_current_dir(below_home.unwrap_or_else(|| folder.into())) {
        eprintln!("tabreins: --workspace {folder:?} is not used: {error}");
    }
}

async fn serve_mcp(home: Home, flags: SessionFlags, dialect: Dialect, listed: ToolSet) -> anyhow::Result<()> {
    let spec = flags.spec(Door::Mcp)?;
    let named = spec.lasting;
    let session = Arc::new(flags.open(home.clone(), spec)?);
    let server =
        Server::new(session.clone(), named, dialect, LocalDeps { home, bundle: bundle::extension }).listing(listed);
    let serving = async { tokio::join!(session.warm_up(), tabreins_mcp::serve_stdio(server)).1 };
    let served = exit::unless_interrupted(serving).await?;
    session.close().await;
    served.unwrap_or(Ok(()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_tool_or_argument_clashes_with_a_command_or_flag() {
        super::command().debug_assert();
    }
}
