//! `loop`: the focus loop from a shell, and its Stop hook.

use anyhow::Context;
use clap::{Args, Subcommand};
use serde_json::json;
use tabreins_link::Home;
use tabreins_link::focus::{Asker, Loops, NewLoop, StopEvent};

use crate::exit::say;

#[derive(Subcommand)]
pub enum LoopTask {
    /// Give an agent this prompt again each time it stops, for an hour at most
    Start {
        /// The prompt, of up to 100,000 characters
        prompt: String,
        /// End after this many repeats. The default, 10,000, is also the most
        #[arg(long, value_name = "N")]
        max_iterations: Option<u32>,
        /// End when the agent's last message holds <promise>TEXT</promise>
        #[arg(long, value_name = "TEXT", visible_alias = "promise")]
        completion_promise: Option<String>,
        #[command(flatten)]
        whose: Whose,
    },
    /// End the loop
    Stop {
        /// End every agent's loop
        #[arg(long, conflicts_with = "agent")]
        all: bool,
        #[command(flatten)]
        whose: Whose,
    },
    /// Print the loop as JSON
    Status(Whose),
    /// Be the agent's Stop hook, which gets JSON on standard input
    Hook,
}

#[derive(Args)]
pub struct Whose {
    /// The agent's session id. The default is the agent that runs this command, or else the one in this folder
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
}

impl LoopTask {
    pub fn perform(self, home: &Home) -> anyhow::Result<()> {
        let loops = || Loops::open(home);
        let printed = match self {
            Self::Start { prompt, max_iterations, completion_promise: promise, whose } => {
                loops()?.start(&Asker::shell(whose.agent), NewLoop { prompt, max_iterations, promise })?;
                "Started the loop. It needs `tabreins loop hook` as the agent's Stop hook.".to_owned()
            }
            Self::Stop { all: true, .. } => format!("Loops stopped: {}.", loops()?.stop_all()?),
            Self::Stop { whose, .. } => match loops()?.stop(&Asker::shell(whose.agent))? {
                Some(stopped) => format!("Stopped the loop at iteration {}.", stopped.iteration),
                None => "No loop was running.".to_owned(),
            },
            Self::Status(whose) => {
                let running = loops()?.of(&Asker::shell(whose.agent))?;
                running.map_or(json!({"active": false}), |running| running.status()).to_string()
            }
            // A failure here must not exit with 2, which would keep the agent from stopping.
            Self::Hook => {
                let stop: StopEvent = serde_json::from_reader(std::io::stdin().lock())
                    .context("standard input is not a Stop hook's JSON, so the agent may stop")?;
                let Some(answer) = loops()?.answer(&stop)? else { return Ok(()) };
                answer.to_string()
            }
        };
        Ok(say(printed)?)
    }
}
