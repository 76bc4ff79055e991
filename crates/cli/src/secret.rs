//! `secret`: values that agents can type but not read.

use std::io::{self, IsTerminal, Read};

use anyhow::Context;
use clap::Subcommand;
use tabreins_link::Home;
use tabreins_link::secrets::{SecretPlace, Secrets, totp};
use tabreins_protocol::wire::StoredSecret;
use tabreins_protocol::{ErrorCode, SitePattern, ToolError};

use crate::exit::say;

const NAME_CHARS: usize = 64;
const VALUE_BYTES: usize = 64_000;

#[derive(Subcommand)]
pub enum SecretTask {
    /// Store a value, read from a hidden prompt or from standard input
    Set {
        /// The name by which agents type it, as `{{secret:NAME}}`
        #[arg(value_parser = name)]
        name: String,
        /// A site on which it may be typed. Repeat it for several
        #[arg(long, value_name = "PATTERN", required = true, value_parser = site)]
        site: Vec<SitePattern>,
        /// The value is a seed for one-time codes, in Base32 or as an otpauth:// address. Agents type the current code
        #[arg(long)]
        totp: bool,
    },
    /// List names and sites, never values
    List,
    /// Forget a secret
    #[command(aliases = ["rm", "delete"])]
    Remove {
        /// The secret's name
        name: String,
    },
}

fn name(text: &str) -> Result<String, String> {
    let name = text.trim();
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    let fits = plain && (1..=NAME_CHARS).contains(&name.len());
    fits.then(|| name.to_owned()).ok_or_else(|| format!("use 1 to {NAME_CHARS} letters, digits, `_`, `-` or `.`"))
}

fn site(text: &str) -> Result<SitePattern, ToolError> {
    text.parse::<SitePattern>()?.with_one_owner()
}

impl SecretTask {
    pub fn perform(self, home: &Home) -> anyhow::Result<()> {
        let secrets = Secrets(home);
        match self {
            Self::Set { name, site, totp } => {
                let value = read_value(&name)?;
                let value = if totp { totp::seed_from(&value) } else { Ok(value) };
                let value = value.map_err(|error| ErrorCode::InvalidArgument.with(error.to_string()))?;
                let place = secrets.set(&name, StoredSecret { value, sites: site }, totp)?;
                say(format!("Stored in {}. Agents type it as {{{{secret:{name}}}}}.", in_words(place)))?;
            }
            Self::List => {
                for (name, sites, place) in secrets.list()? {
                    let sites: Vec<String> = sites.iter().map(ToString::to_string).collect();
                    say(format!("{name}\t{}\t{}", sites.join(", "), in_words(place)))?;
                }
            }
            Self::Remove { name } => {
                secrets.remove(&name)?;
                say(format!("Removed {name}."))?;
            }
        }
        Ok(())
    }
}

fn in_words(place: SecretPlace) -> &'static str {
    match place {
        SecretPlace::Keychain => "the system keychain",
        SecretPlace::File => "a file that only you can read",
    }
}

/// The line ending that `echo` adds is not part of the value. Spaces are.
fn read_value(name: &str) -> anyhow::Result<String> {
    let text = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("Value of {name} (hidden): "))
    } else {
        io::read_to_string(io::stdin().take(VALUE_BYTES as u64 + 3))
    };
    let text = text.context("could not read the value")?;
    let line = text.strip_suffix('\n').map_or(&*text, |line| line.strip_suffix('\r').unwrap_or(line));
    match line.len() {
        0 => Err(ErrorCode::InvalidArgument.with("the value is empty. Type it at the prompt, or pipe it in.").into()),
        1..=VALUE_BYTES => Ok(line.to_owned()),
        _ => Err(ErrorCode::TooLarge.with("a secret may be 64 kB at most.").into()),
    }
}
