//! How a command speaks and ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use tabreins_protocol::{ErrorCode, ToolError};

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Success = 0,
    Failure = 1,
    Misuse = 2,
    PersonNeeded = 3,
    Interrupted = 130,
}

impl Exit {
    pub fn after(error: Option<&ToolError>) -> Self {
        match error.map(|error| error.code) {
            None => Self::Success,
            Some(ErrorCode::InvalidArgument) => Self::Misuse,
            Some(ErrorCode::NeedsApproval) => Self::PersonNeeded,
            Some(_) => Self::Failure,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Prints a line. Unlike `println!` it does not panic when the reader has gone, as under `| head`.
pub fn say(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

pub fn complain(error: anyhow::Error) -> Exit {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return Exit::Success;
    }
    match error.downcast_ref::<ToolError>() {
        Some(error) => {
            eprintln!("{error}");
            Exit::after(Some(error))
        }
        None => {
            eprintln!("tabreins: {error:#}");
            Exit::Failure
        }
    }
}

/// Drops the work on Ctrl-C or a request to end, so that the caller can still clear up.
pub async fn unless_interrupted<T>(work: impl Future<Output = T>) -> io::Result<Option<T>> {
    let interrupted = tabreins_link::asked_to_end()?;
    Ok(tokio::select! { done = work => Some(done), () = interrupted => None })
}
