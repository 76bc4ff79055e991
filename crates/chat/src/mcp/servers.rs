//! The person's servers from one message to the next. Each is asked for its tools at every message, but a message
//! waits only briefly, and not at all for a server that has kept one waiting before.

use std::{cell::RefCell, rc::Rc, time::Duration};

use futures::{
    FutureExt,
    future::{Either, LocalBoxFuture, Shared, join_all, select},
};

use super::McpConnection;
use crate::{
    failure::{Failure, FailureKind},
    settings::McpServer,
    toolbox::ToolSpec,
    web::Web,
};

const PATIENCE: Duration = Duration::from_secs(3);

type Listed = Result<Vec<ToolSpec>, Failure>;

pub struct McpServers {
    web: Rc<dyn Web>,
    known: RefCell<Vec<Rc<KnownServer>>>,
}

struct KnownServer {
    connection: Rc<McpConnection>,
    state: RefCell<ServerState>,
}

#[derive(Default)]
struct ServerState {
    /// The outcome of the last listing that ended.
    listed: Option<Listed>,
    /// The listing that is under way. It goes on when nothing waits for it.
    listing: Option<Shared<LocalBoxFuture<'static, ()>>>,
    /// Its latest listing has taken longer than a message waits.
    is_slow: bool,
}

impl McpServers {
    pub fn new(web: Rc<dyn Web>) -> Self {
        Self { web, known: RefCell::default() }
    }

    /// Each server's tools as they were last listed, or why it has none.
    pub(crate) async fn tools(&self, servers: &[McpServer]) -> Vec<(Rc<McpConnection>, Listed)> {
        let known: Vec<_> = servers.iter().map(|server| self.find(server)).collect();
        self.known.replace(known.clone());
        let awaited: Vec<_> = known.iter().filter_map(|server| self.ask_again(server)).collect();
        if !awaited.is_empty() {
            drop(select(join_all(awaited), self.web.sleep(PATIENCE)).await);
        }
        let outcome = |server: &Rc<KnownServer>| {
            let mut state = server.state.borrow_mut();
            state.is_slow |= state.listing.is_some();
            (server.connection.clone(), state.listed.clone().unwrap_or(Err(FailureKind::Silent.with(""))))
        };
        known.iter().map(outcome).collect()
    }

    fn find(&self, server: &McpServer) -> Rc<KnownServer> {
        let found = self.known.borrow().iter().find(|known| known.connection.server == *server).cloned();
        found.unwrap_or_else(|| {
            let connection = Rc::new(McpConnection::new(self.web.clone(), server));
            Rc::new(KnownServer { connection, state: RefCell::default() })
        })
    }

    /// Gives the listing if it is worth waiting for.
    fn ask_again(&self, server: &Rc<KnownServer>) -> Option<Shared<LocalBoxFuture<'static, ()>>> {
        let under_way = server.state.borrow().listing.clone();
        let listing = under_way.unwrap_or_else(|| {
            let listing = server.clone().list().boxed_local().shared();
            server.state.borrow_mut().listing = Some(listing.clone());
            self.web.spawn(listing.clone().boxed_local());
            listing
        });
        (!server.state.borrow().is_slow).then_some(listing)
    }
}

impl KnownServer {
    async fn list(self: Rc<Self>) {
        let (listed, is_slow) =
            match select(Box::pin(self.connection.tools()), self.connection.web.sleep(PATIENCE)).await {
                Either::Left((listed, _)) => (listed, false),
                Either::Right(((), rest)) => (rest.await, true),
            };
        self.state.replace(ServerState { listed: Some(listed), listing: None, is_slow });
    }
}
