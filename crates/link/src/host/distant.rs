//! A host for an extension on another machine. Whoever holds it has authenticated both the extension and the clients.

use std::sync::Arc;

use tabreins_protocol::hub::HEARTBEAT;
use tabreins_protocol::wire::ToExtension;
use tokio::io::{DuplexStream, duplex, split};
use tokio::sync::Semaphore;

use super::clients::{self, Disconnect};
use super::port::Incoming;
use super::{CLIENTS_AT_ONCE, HostState};

/// A writer waits once this much is unread.
const PIPE_BYTES: usize = 64 * 1024;

#[derive(Clone)]
pub struct DistantHost {
    host: Arc<HostState>,
    permits: Arc<Semaphore>,
}

impl DistantHost {
    /// Also gives the extension's end of the port, which carries [`crate::frames`]. Dropping that ends the host.
    pub fn start() -> (Self, DuplexStream) {
        let (near, far) = duplex(PIPE_BYTES);
        let (input, output) = split(near);
        let host = Arc::new(HostState::new(String::new(), output, Disconnect::Lost));
        let serving = host.clone();
        tokio::spawn(async move {
            let mut incoming = Incoming::new(input);
            // It keeps no secrets and no log, so what is not for a client is dropped.
            let hear = async {
                while let Some(received) = incoming.next().await {
                    serving.pass_to_client(received).await;
                }
            };
            tokio::select! { () = hear => {}, () = ping(&serving) => {} }
            serving.ended.send_replace(true);
        });
        (Self { host, permits: Arc::new(Semaphore::new(CLIENTS_AT_ONCE)) }, far)
    }

    /// A stream for one more client.
    pub fn connect(&self) -> DuplexStream {
        let (near, far) = duplex(PIPE_BYTES);
        tokio::spawn(clients::serve_client(self.host.clone(), near, self.permits.clone().try_acquire_owned().ok()));
        far
    }
}

async fn ping(host: &HostState) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        host.extension.send(&ToExtension::Ping).await;
    }
}
