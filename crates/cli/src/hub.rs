//! `hub`: the meeting point itself, and its pairings.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::{Args, Subcommand, value_parser};
use serde_json::json;
use tabreins_hub::pairing_store::{CODE_LIFETIME, Offer, Pairing, PairingStore};
use tabreins_hub::{BoundHub, HubOptions, TOKEN_VARIABLE};
use tabreins_link::{Home, asked_to_end};
use tabreins_protocol::ErrorCode;
use tabreins_protocol::hub::{DEFAULT_PORT, HubAddress, NAME_CHARS};

use crate::bundle;
use crate::exit::say;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct HubArgs {
    #[command(subcommand)]
    task: Option<PairingTask>,
    /// The port, or 0 for any that is free
    #[arg(long, default_value_t = DEFAULT_PORT)]
    port: u16,
    /// The address to listen on. One that other machines can reach needs --tls-cert and --tls-key
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// A PEM certificate chain that the browser trusts
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's PEM key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// The address by which others reach the hub, such as that of a proxy
    #[arg(long, value_name = "URL")]
    url: Option<HubAddress>,
}

#[derive(Subcommand)]
enum PairingTask {
    /// Make a code for the person and a token for the agent
    Pair {
        /// The agent's name, as the person will see it
        agent: String,
        /// How long the code works
        #[arg(long, value_name = "SECONDS", default_value_t = CODE_LIFETIME.as_secs())]
        #[arg(value_parser = value_parser!(u64).range(1..=3600))]
        expires_in: u64,
        /// Print `{id, code, token}` as JSON
        #[arg(long)]
        json: bool,
    },
    /// List the pairings
    List {
        /// Print `[{id, agent, state, browser}]` as JSON
        #[arg(long)]
        json: bool,
    },
    /// End a pairing now
    Revoke {
        /// The pairing's id, or its agent's name
        pairing: String,
    },
}

impl HubArgs {
    pub async fn perform(self, home: Home) -> anyhow::Result<()> {
        let register = PairingStore::of(&home);
        match self.task {
            Some(PairingTask::Pair { agent, expires_in, json }) => pair(&register, agent.trim(), expires_in, json),
            Some(PairingTask::List { json }) => list(&register.all(), json),
            Some(PairingTask::Revoke { pairing }) => revoke(&register, pairing.trim()),
            None => {
                let (listen, tls) = (SocketAddr::new(self.listen, self.port), self.tls_cert.zip(self.tls_key));
                let endpoint = BoundHub::open(HubOptions { listen, tls, public: self.url }).await?;
                let ending = asked_to_end()?;
                say(endpoint.address())?;
                if register.all().is_empty() {
                    eprintln!("Nobody is paired yet. Run `tabreins hub pair NAME` on this machine.");
                }
                endpoint.serve(home, bundle::extension, ending).await;
                Ok(())
            }
        }
    }
}

fn pair(register: &PairingStore, agent: &str, seconds: u64, as_json: bool) -> anyhow::Result<()> {
    if !(1..=NAME_CHARS).contains(&agent.chars().count()) || agent.contains(char::is_control) {
        let advice = format!("an agent's name is one line of 1 to {NAME_CHARS} characters.");
        return Err(ErrorCode::InvalidArgument.with(advice).into());
    }
    let offer = register.offer(agent, Duration::from_secs(seconds)).context("could not store the pairing")?;
    if as_json {
        return Ok(say(json!(offer))?);
    }
    let Offer { code, token, .. } = offer;
    Ok(say(format!(
        "Code:  {code}\nToken: {token}\n\n\
         The code is for the person. On the Tabreins options page they choose Pair with a hub, and enter the hub's\n\
         address and the code. It works once, within {seconds} seconds.\n\n\
         The token is for the agent, and is not shown again. Send it as `Authorization: Bearer` to the hub's /mcp,\n\
         or set {TOKEN_VARIABLE} for `tabreins mcp --hub URL`."
    ))?)
}

fn list(pairings: &[Pairing], as_json: bool) -> anyhow::Result<()> {
    let rows = pairings.iter().map(|pairing| match &pairing.browser {
        Some(browser) => (pairing, "paired", Some(browser.name.as_str())),
        None => (pairing, if pairing.has_lapsed() { "expired" } else { "waiting" }, None),
    });
    let lines: Vec<String> = match as_json {
        true => {
            let rows =
                rows.map(|(it, state, name)| json!({"id": it.id, "agent": it.agent, "state": state, "browser": name}));
            vec![json!(rows.collect::<Vec<_>>()).to_string()]
        }
        false if pairings.is_empty() => vec!["No pairings. `tabreins hub pair NAME` makes one.".into()],
        false => rows
            .map(|(it, state, name)| format!("{}  {state:7}  {}  {}", it.id, it.agent, name.unwrap_or("-")))
            .collect(),
    };
    Ok(lines.iter().try_for_each(say)?)
}

fn revoke(register: &PairingStore, wanted: &str) -> anyhow::Result<()> {
    let mut meant = register.all();
    meant.retain(|it| it.id.eq_ignore_ascii_case(wanted) || it.agent.to_lowercase() == wanted.to_lowercase());
    let ids: Vec<&str> = meant.iter().map(|pairing| pairing.id.as_str()).collect();
    let refusal = match meant.as_slice() {
        [only] => {
            register.revoke(only).context("could not revoke the pairing")?;
            return Ok(say(format!("Revoked {} ({}).", only.id, only.agent))?);
        }
        [] => ErrorCode::NotFound.with(format!("no pairing is {wanted:?}. `tabreins hub list` shows them.")),
        _ => ErrorCode::Ambiguous.with(format!("several agents are named {wanted:?}. Give one of {}.", ids.join(", "))),
    };
    Err(refusal.into())
}
