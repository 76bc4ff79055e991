//! `relay`: a CDP endpoint, until the command is ended.

use clap::Args;
use tabreins_link::Home;
use tabreins_protocol::gateway::DEFAULT_PORT;
use tabreins_protocol::wire::Door;
use tabreins_relay::BoundRelay;

use crate::exit::{say, unless_interrupted};
use crate::flags::SessionFlags;

#[derive(Args)]
pub struct RelayArgs {
    /// The port on 127.0.0.1, or 0 for any that is free
    #[arg(long, default_value_t = DEFAULT_PORT)]
    port: u16,
    #[command(flatten)]
    flags: SessionFlags,
}

impl RelayArgs {
    pub async fn serve(self, home: Home) -> anyhow::Result<()> {
        let spec = self.flags.spec(Door::Relay)?;
        let endpoint = BoundRelay::open(self.port, self.flags.open(home, spec.clone())?, spec).await?;
        let clients = endpoint.clients();
        say(endpoint.url())?;
        let served = unless_interrupted(endpoint.serve()).await?;
        clients.close().await;
        Ok(served.unwrap_or(Ok(()))?)
    }
}
