//! The hub that a grid's browsers dial. It has no route for agents, and its pairings end with the process.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use anyhow::Context;
use axum::middleware::from_fn_with_state;
use rcgen::{CertifiedKey, PublicKeyData};
use tabreins_protocol::hub::{HubAddress, is_loopback};
use url::Host;

use super::GridOptions;
use crate::credentials::digest;
use crate::listener::{self, HubListener};
use crate::pairing_store::PairingStore;
use crate::{Hub, admission};

pub struct CallbackHub {
    pub hub: Arc<Hub>,
    pub address: HubAddress,
    /// Beyond loopback: the digest of the key of a certificate made for this run, which the browser is told to trust.
    pub pin: Option<String>,
}

impl CallbackHub {
    pub async fn open(options: &GridOptions) -> anyhow::Result<Self> {
        let (host, listen) = match &options.callback {
            Some(callback) => named(callback),
            None => {
                let own = options.driver.local_address().await?;
                (if own.is_ipv6() { format!("[{own}]") } else { own.to_string() }, SocketAddr::new(own, 0))
            }
        };
        let (tls, pin) = if listen.ip().is_loopback() {
            (None, None)
        } else {
            let names = [host.trim_matches(['[', ']']).to_owned()];
            let CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed(names)?;
            let pin = digest(signing_key.subject_public_key_info());
            (Some(listener::tls(vec![cert.der().clone()], signing_key.into())?), Some(pin))
        };
        let listener = HubListener::bind(listen, tls).await.with_context(|| format!("cannot listen on {listen}"))?;
        let address = format!("{host}:{}", listener.port()?).parse::<HubAddress>()?;
        let hub = Hub::new(PairingStore::Passing(Mutex::default()), false);
        let guard = from_fn_with_state(Arc::new(None::<HubAddress>), admission::refuse_web_pages);
        tokio::spawn(listener.serve(hub.door_for_browsers().layer(guard), hub.closing.clone()));
        Ok(Self { hub, address, pin })
    }
}

/// The name that the nodes use need not be that of any interface here, as with a container's name for its host.
fn named(callback: &HubAddress) -> (String, SocketAddr) {
    let url = callback.url();
    let interface: IpAddr = match (url.host(), is_loopback(url)) {
        (Some(Host::Ipv4(address)), true) => address.into(),
        (Some(Host::Ipv6(address)), true) => address.into(),
        (_, true) => Ipv4Addr::LOCALHOST.into(),
        (Some(Host::Ipv6(_)), false) => Ipv6Addr::UNSPECIFIED.into(),
        (_, false) => Ipv4Addr::UNSPECIFIED.into(),
    };
    (url.host_str().unwrap_or_default().to_owned(), SocketAddr::new(interface, url.port().unwrap_or(0)))
}
