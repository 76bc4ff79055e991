//! The route to a session's browser: through a host on this machine, or through a [`Remote`].

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use interprocess::local_socket::tokio::Stream;
use tabreins_protocol::wire::{ClientId, SessionSpec};
use tabreins_protocol::{ErrorCode, ToolError};
use tokio::io::DuplexStream;
use tokio::time::timeout;

use super::connection::{Connection, greet_distant};
use super::local_route::LocalRoute;

/// Calls wait while a heartbeat looks for a lost browser.
const REJOINING_TIME: Duration = Duration::from_secs(2);

/// A browser on another machine.
#[async_trait]
pub trait Remote: Send + Sync {
    /// Sets about getting a browser, where one has to be asked for.
    fn start_browser(&self) {}
    /// The browser's name, and a stream to its [`crate::host::DistantHost`]. `wanted` is a name that it must have.
    async fn dial(&self, wanted: Option<&str>) -> Result<(String, DuplexStream), ToolError>;
    /// The browser for a further session.
    fn for_sibling(self: Arc<Self>) -> Arc<dyn Remote>;
    /// Gives back what was summoned.
    async fn release(&self) {}
}

pub enum Route {
    Local(Box<LocalRoute>),
    Remote(RemoteRoute),
}

pub struct RemoteRoute {
    remote: Arc<dyn Remote>,
    spec: SessionSpec,
    /// The last one, which may have been lost since.
    connection: Option<Arc<Connection>>,
}

impl RemoteRoute {
    fn open(&self) -> Option<Arc<Connection>> {
        self.connection.clone().filter(|connection| connection.is_open())
    }

    async fn join(&mut self, wanted: Option<&str>) -> Result<(String, Arc<Connection>), ToolError> {
        let (name, stream) = self.remote.dial(wanted).await?;
        if let Some(open) = self.open() {
            return Ok((name, open));
        }
        // The host may report the lost connection's client as gone only after this one has joined.
        let connection = greet_distant(stream, (ClientId(crate::random_id()), self.spec.clone())).await?;
        Ok((name, self.connection.insert(Arc::new(connection)).clone()))
    }

    async fn reach(&mut self, wanted: Option<&str>) -> Result<(String, Arc<Connection>), ToolError> {
        self.remote.start_browser();
        self.join(wanted).await
    }
}

impl Route {
    pub fn far(remote: Arc<dyn Remote>, spec: SessionSpec) -> Self {
        Self::Remote(RemoteRoute { remote, spec, connection: None })
    }

    pub fn set_title(&mut self, title: String) {
        match self {
            Self::Local(route) => route.spec.title = title,
            Self::Remote(route) => route.spec.title = title,
        }
    }

    /// The way for another session. A distant one is not reached yet, so that siblings do not wait for each other.
    pub async fn branch(&mut self, spec: SessionSpec) -> Result<Self, ToolError> {
        Ok(match self {
            Self::Local(route) => Self::Local(Box::new(route.branch(spec).await?)),
            Self::Remote(route) => Self::far(route.remote.clone().for_sibling(), spec),
        })
    }

    pub async fn warm_up(&mut self) {
        match self {
            Self::Local(route) => drop(route.launch_if_needed().await),
            Self::Remote(route) => route.remote.start_browser(),
        }
    }

    pub async fn connection(&mut self) -> Result<Arc<Connection>, ToolError> {
        match self {
            Self::Local(route) => route.connection().await,
            Self::Remote(route) => match route.open() {
                Some(open) => Ok(open),
                None => Ok(route.reach(None).await?.1),
            },
        }
    }

    /// True once after a launched browser was replaced.
    pub fn take_relaunch(&mut self) -> bool {
        match self {
            Self::Local(route) => std::mem::take(&mut route.was_relaunched),
            Self::Remote(_) => false,
        }
    }

    pub async fn switch_to(&mut self, name: Option<String>) -> Result<String, ToolError> {
        match self {
            Self::Local(route) => route.switch_to(name).await,
            Self::Remote(route) => Ok(route.reach(name.as_deref()).await?.0),
        }
    }

    pub async fn further_stream(&mut self) -> Result<Stream, ToolError> {
        match self {
            Self::Local(route) => route.further_stream().await,
            Self::Remote(_) => Err(ErrorCode::Unsupported.with("the relay reaches only a browser on this machine.")),
        }
    }

    pub async fn beat(&mut self) {
        match self {
            Self::Local(route) => route.beat().await,
            Self::Remote(route) => {
                if route.connection.is_some() && route.open().is_none() {
                    let _ = timeout(REJOINING_TIME, route.join(None)).await;
                }
                route.connection.iter().for_each(|connection| connection.heartbeat());
            }
        }
    }

    pub async fn leave(&mut self, end_session: bool) {
        match self {
            Self::Local(route) => route.leave(end_session).await,
            Self::Remote(route) => {
                if let Some(connection) = route.connection.take() {
                    connection.quit(end_session).await;
                }
                route.remote.release().await;
            }
        }
    }
}
