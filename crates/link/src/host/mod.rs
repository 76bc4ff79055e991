//! The native messaging host. The extension starts one for its profile, and it passes on the calls of many clients.

mod clients;
mod distant;
mod port;
mod queue;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use interprocess::local_socket::tokio::prelude::*;
use tabreins_protocol::Outcome;
use tabreins_protocol::wire::{self, ClientId, LookupFailure, Status, ToExtension, ToHost};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;

use self::clients::{Caller, Disconnect, Relayed};
pub use self::distant::DistantHost;
use self::port::{Incoming, PortMessage, PortWriter};
use crate::audit::AuditLog;
use crate::directory::{self, HostListing};
use crate::home::{self, Home};
use crate::secrets::Secrets;
use crate::{launch, process, socket};

const CLIENTS_AT_ONCE: usize = 256;
const LAST_WORDS_TIME: Duration = Duration::from_secs(1);

struct HostState {
    token: String,
    /// What it means when a client's stream ends without a farewell.
    hanging_up: Disconnect,
    extension: PortWriter,
    calls: Mutex<PendingCalls>,
    ended: watch::Sender<bool>,
}

/// The calls that the extension has yet to answer, by the numbers that it knows them by.
#[derive(Default)]
struct PendingCalls {
    last_id: u64,
    open: HashMap<u64, Caller>,
    /// Where DevTools messages go. None may be dropped, so a client that falls too far behind is cut off.
    relayed: HashMap<ClientId, Relayed>,
}

/// Serves the extension at the other end of `input` and `output` until it hangs up.
pub async fn serve(
    home: Home,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> anyhow::Result<()> {
    let folder = directory::folder(&home);
    home::create_private_folder(&folder).with_context(|| format!("could not create {}", folder.display()))?;
    let address = socket::address_in(&folder);
    let listener = socket::listen(&address).with_context(|| format!("could not listen at {}", address.display()))?;
    // A client on this machine never hangs up to come back later, so its process has ended.
    let host = Arc::new(HostState::new(crate::random_id(), output, Disconnect::Quit { end_session: false }));
    host.extension.send(&ToExtension::Ping).await;

    let mut served = JoinSet::new();
    let admit = async {
        let permits = Arc::new(Semaphore::new(CLIENTS_AT_ONCE));

        loop {
            let stream = listener.accept().await?;
            while served.try_join_next().is_some() {}
            served.spawn(clients::serve_client(host.clone(), stream, permits.clone().try_acquire_owned().ok()));
        }
    };
    let mut listing = None;
    let result = tokio::select! {
        result = host.hear_extension(&home, Incoming::new(input), address, &mut listing) => result,
        result = admit => result,
        () = process::asked_to_end()? => Ok(()),
    };
    if let Some(listing) = listing {
        listing.mark_away(&home);
    }
    // What is still queued for a client may be an answer, or word that input was sent.
    host.ended.send_replace(true);
    let _ = tokio::time::timeout(LAST_WORDS_TIME, served.join_all()).await;
    Ok(result?)
}

impl HostState {
    fn new(token: String, output: impl AsyncWrite + Send + Unpin + 'static, hanging_up: Disconnect) -> Self {
        let (extension, ended) = (PortWriter::new(output), watch::Sender::new(false));
        Self { token, hanging_up, extension, calls: Mutex::default(), ended }
    }

    fn calls(&self) -> MutexGuard<'_, PendingCalls> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Never waits for a client, so that no client can hold up another's answers.
    async fn hear_extension(
        self: &Arc<Self>,
        home: &Home,
        mut incoming: Incoming<impl AsyncRead + Unpin>,
        address: PathBuf,
        listing: &mut Option<HostListing>,
    ) -> std::io::Result<()> {
        while let Some(received) = incoming.next().await {
            let Some(message) = self.pass_to_client(received).await else { continue };
            match message {
                ToHost::Pong => self.extension.send(&ToExtension::GetStatus { version: wire::VERSION }).await,
                ToHost::Status(status) => listing.insert(self.listing(status, address.clone())).publish(home)?,
                ToHost::SecretRequest { id, name } => {
                    drop(tokio::spawn(self.clone().send_secret(home.clone(), id, name)))
                }
                ToHost::Audit(entry) => {
                    let browser = listing.as_ref().map_or("", |listing| &listing.name);
                    if let Err(error) = AuditLog::of(home).append(browser, entry) {
                        eprintln!("tabreins: could not write the audit log: {error}");
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Gives back a message that is for the host itself.
    async fn pass_to_client(&self, received: PortMessage) -> Option<ToHost> {
        let message = match received {
            PortMessage::Message(message) => *message,
            PortMessage::UnreadableAnswer { id, reason } => {
                self.answer(id, socket::too_old_to_read(reason).into());
                return None;
            }
            PortMessage::UnreadableQuestion { reason } => {
                let open = std::mem::take(&mut self.calls().open);
                for (id, caller) in open {
                    caller.answer(socket::too_old_to_read(&reason).into());
                    self.extension.send(&ToExtension::Cancel { id }).await;
                }
                return None;
            }
        };
        match message {
            ToHost::ToolResponse { id, answer } => self.answer(id, answer.into()),
            ToHost::Progress { id, progress } => {
                if let Some(caller) = self.calls().open.get(&id) {
                    caller.tell(progress);
                }
            }
            ToHost::Cdp { client_id, text } => {
                if let Some(client) = self.calls().relayed.get(&client_id) {
                    client.send(text);
                }
            }
            own => return Some(own),
        }
        None
    }

    fn answer(&self, id: u64, outcome: Outcome) {
        if let Some(caller) = self.calls().open.remove(&id) {
            caller.answer(outcome);
        }
    }

    async fn send_secret(self: Arc<Self>, home: Home, id: u64, name: String) {
        // A keychain may wait for the person to unlock it.
        let lookup = tokio::task::spawn_blocking(move || Secrets(&home).get(&name)).await;
        let lookup = lookup.unwrap_or_else(|panic| Err(LookupFailure { cause: panic.to_string(), sites: Vec::new() }));
        let (secret, failure) = lookup.map_or_else(|failure| (None, Some(failure)), |secret| (secret, None));
        self.extension.send(&ToExtension::SecretResponse { id, secret, failure }).await;
    }

    fn listing(&self, status: Status, address: PathBuf) -> HostListing {
        HostListing {
            version: socket::VERSION,
            host_version: env!("CARGO_PKG_VERSION").to_owned(),
            wire_version: status.version,
            extension_version: status.extension_version,
            instance: status.install_id,
            name: status.browser_name,
            pid: std::process::id(),
            browser_pid: process::parent(),
            launched: home::folder_in_variable(launch::FOLDER_VARIABLE).filter(|_| status.launched),
            address,
            token: self.token.clone(),
            asks_for_pieces: status.asks_for_pieces,
            away: false,
        }
    }
}
