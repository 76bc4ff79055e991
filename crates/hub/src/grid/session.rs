//! One WebDriver session. A task of its own keeps it, so that it is given back however its user ends.

use std::sync::Arc;
use std::time::Duration;

use tabreins_link::host::DistantHost;
use tabreins_protocol::hub::Invitation;
use tabreins_protocol::{ErrorCode, ToolError};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::callback_hub::CallbackHub;
use super::{GridConfig, capabilities};
use crate::pairing_store::CODE_LIFETIME;
use crate::{Hub, log};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// A grid takes back a session that gets no command for a while: five minutes, in Selenium's case.
const REMIND_EVERY: Duration = Duration::from_secs(20);
/// How long a browser that runs may take to dial, or to dial again.
const ARRIVAL_TIME: Duration = Duration::from_secs(60);
/// How long a session that is no longer wanted is still waited for, so that it can be given back.
const LAST_CHANCE: Duration = Duration::from_secs(30);
const AGENT_NAME: &str = "Agent";

#[derive(Clone)]
enum GridState {
    Asked,
    Running { hub: Arc<Hub>, pairing: String },
    Over(ToolError),
}

pub struct GridSession {
    state: watch::Receiver<GridState>,
    released: CancellationToken,
}

impl GridSession {
    pub fn begin(config: Arc<GridConfig>) -> Self {
        let (state_sender, state) = watch::channel(GridState::Asked);
        let grid_session = Self { state, released: config.closing.child_token() };
        let (released, outstanding) = (grid_session.released.clone(), config.outstanding.subscribe());
        tokio::spawn(async move {
            if let Err(cause) = keep(config, &state_sender, &released).await {
                state_sender.send_replace(GridState::Over(ErrorCode::NoBrowser.with(format!("{cause:#}"))));
            }
            drop(outstanding);
        });
        grid_session
    }

    pub fn is_over(&self) -> bool {
        matches!(*self.state.borrow(), GridState::Over(_))
    }

    /// Waits while the grid finds a node, and until the browser has dialled.
    pub async fn host(&self) -> Result<DistantHost, ToolError> {
        let mut state = self.state.clone();
        loop {
            let now = state.borrow_and_update().clone();
            let changed = match now {
                GridState::Over(error) => return Err(error),
                GridState::Asked => state.changed().await,
                GridState::Running { hub, pairing } => tokio::select! {
                    host = hub.connected.arrival(&pairing) => return Ok(host),
                    changed = state.changed() => changed,
                },
            };
            changed.map_err(|_| ErrorCode::NoBrowser.with("the grid's browser was given back."))?;
        }
    }

    /// Returns once the grid has the session back.
    pub async fn end(&self) {
        self.released.cancel();
        let mut state = self.state.clone();
        while state.changed().await.is_ok() {}
    }
}

impl Drop for GridSession {
    fn drop(&mut self) {
        self.released.cancel();
    }
}

async fn keep(
    config: Arc<GridConfig>,
    state_sender: &watch::Sender<GridState>,
    released: &CancellationToken,
) -> anyhow::Result<()> {
    let CallbackHub { hub, address, pin } =
        config.callback_hub.get_or_try_init(|| CallbackHub::open(&config.options)).await?;
    let offer = hub.pairing_store.offer(AGENT_NAME, CODE_LIFETIME)?;
    let invitation = Invitation { hub: address.clone(), code: offer.code, agent: AGENT_NAME.into() };
    let (packing, pin) = (config.clone(), pin.clone());
    let request = tokio::task::spawn_blocking(move || capabilities::request(&packing, invitation, pin));
    let Some(request) = released.run_until_cancelled(request).await else { return Ok(()) };

    let driver = &config.options.driver;
    let session = tokio::select! {
        session = driver.new_session(request??, CODE_LIFETIME) => session?,
        () = async { released.cancelled().await; sleep(LAST_CHANCE).await } => return Ok(()),
    };
    state_sender.send_replace(GridState::Running { hub: hub.clone(), pairing: offer.id.clone() });
    if let Some(loss) = released.run_until_cancelled(until_lost(&config, hub, &offer.id, &session)).await {
        state_sender.send_replace(GridState::Over(loss.and(format!("It was to dial {address}."))));
    }
    if let Some(pairing) = hub.pairing_store.get(&offer.id) {
        hub.pairing_store.revoke(&pairing)?;
    }
    if let Err(error) = driver.delete_session(&session).await {
        log(format_args!("could not give session {session} back: {error:#}"));
    }
    Ok(())
}

/// A browser that is not connected may only be restarting its extension, so the grid is asked.
async fn until_lost(config: &GridConfig, hub: &Hub, pairing: &str, session: &str) -> ToolError {
    let (mut seen_at, mut reminded_at) = (Instant::now(), Instant::now());
    loop {
        sleep(LOOK_EVERY).await;
        if hub.connected.is_here(pairing) && reminded_at.elapsed() < REMIND_EVERY {
            seen_at = Instant::now();
            continue;
        }
        let answer = config.options.driver.touch(session).await;
        reminded_at = Instant::now();
        match answer {
            _ if hub.connected.is_here(pairing) => seen_at = Instant::now(),
            Err(cause) => return ErrorCode::NoBrowser.with(format!("the grid's browser was lost: {cause:#}")),
            Ok(()) if seen_at.elapsed() > ARRIVAL_TIME => {
                return ErrorCode::NoBrowser.with(
                    "the grid's browser runs, but its extension did not connect. Google's own Chrome builds refuse \
                     extensions, so use Chromium or Chrome for Testing, and give --grid-callback if the node knows \
                     this machine by another name.",
                );
            }
            Ok(()) => {}
        }
    }
}
